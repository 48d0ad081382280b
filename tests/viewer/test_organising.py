"""Labels, the download and tokens in the viewer."""

import pytest
from scripted_sessions import Claude
from viewer.texts import KEY

from everlog import Memory

NAME = '"><img src=x> Größe'


@pytest.fixture
def viewer(fresh, tmp_path):
    sessions = [Claude("one"), Claude("two", cwd="/work/blog")]
    for n, session in enumerate(sessions, 1):
        session.user(f"Deploy number {n} with {KEY}")
        session.say("Deployed.")
        usage = {"input_tokens": 1000 * n, "output_tokens": 7}
        session.lines[-1]["message"] |= {"id": f"m{n}", "model": f"model-{n}", "usage": usage}
    with Memory(tmp_path / "home", "UTC") as memory:
        memory.ingest([session.save(tmp_path) for session in sessions])
    return fresh


def test_each_form_changes_one_label(viewer):
    for change in ({"name": NAME}, {"star": "yes"}, {"tag": "<b>"}, {"tag": "x"}, {"untag": "x"}):
        page = viewer.post("/session", data={"id": "one", "project": "shop", **change})
    assert page.url.params["project"] == "shop"
    assert "<img src=x>" not in page.text
    assert "Größe</h1>" in page.text
    assert 'aria-pressed="true"' in page.text
    assert page.text.count('name="untag"') == 1
    for params in ({"starred": 1}, {"tag": "<B>"}):
        listed = viewer.get("/sessions", params=params).text
        assert "Größe" in listed
        assert "number 2" not in listed
    assert "No such sessions" in viewer.get("/sessions?tag=x").text
    assert "number 1" in viewer.post("/session", data={"id": "one", "name": ""}).text
    assert viewer.post("/session", data={"id": "one", "tag": "x" * 51}).status_code == 400
    assert viewer.post("/session", data={"id": "gone", "star": "yes"}).status_code == 404


def test_the_download_is_masked_unless_asked_otherwise(viewer):
    viewer.post("/session", data={"id": "one", "name": f"{NAME} {KEY}"})
    masked = viewer.get("/session/download?id=one")
    name = "img-src-x-gr%C3%B6%C3%9Fe-masked.html"
    assert masked.headers["content-disposition"] == f"attachment; filename*=UTF-8''{name}"
    assert "Deploy number 1 with [masked]" in masked.text
    assert KEY not in masked.text + viewer.get("/session?id=one").text
    assert "number 2" not in masked.text
    assert KEY in viewer.get("/session/download?id=one&unmasked=1").text


def test_tokens_follow_the_filters(viewer):
    page = viewer.get("/tokens").text
    assert "3,000 in, of which 0 came from the cache, and 14 out." in page
    assert all(word in page for word in ("day=2025-05-13", "model-1", "model-2", ">blog</a>"))
    narrowed = viewer.get("/tokens?project=blog&day=2025-05-13").text
    assert "2,000 in" in narrowed
    assert "model-1" not in narrowed
    assert "No token counts" in viewer.get("/tokens?day=2025-05-14").text
