"""`forget` amends the index in place, and must leave no more in it than a rebuild would."""

import pytest
from scripted_sessions import Claude
from trust.homes import SECRET, flip, index_content, traces

from everlog.index import amend, renew


@pytest.fixture
def filled(memory, tmp_path):
    for n in range(12):  # each ingest adds a segment to the full-text tables
        talk = Claude(f"session-{n}", cwd=f"/work/{SECRET if n == 3 else 'shop'}")
        talk.user(f"Deploy number {n} yesterday, and keep deploying.")
        if n % 4 == 3:
            talk.user(f"Use {SECRET} for 7only7here, as deployments do.")
            talk.write(f"{SECRET}.py", "print(1)")
            talk.run(f"pytest {SECRET}", f"FAILED {SECRET}.py::test - KeyError: {SECRET}", 1)
        talk.say("It is deployed.")
        memory.ingest(talk.save(tmp_path))
    memory.add("Hello.", actor=SECRET, model=SECRET, session=SECRET)
    return memory


@pytest.mark.parametrize(
    "choice",
    [{"text": SECRET}, {"text": "deploying"}, {"text": "pytest"}, {"session": "session-3"}],
    ids=str,
)
def test_the_amended_index_equals_a_rebuilt_one(filled, monkeypatch, choice):
    before = index_content(filled)
    with monkeypatch.context() as patch:
        patch.delattr(renew, "rebuild")
        filled.forget(**choice)
    amended = index_content(filled)
    assert filled.verify().problems == []

    filled.rebuild()
    assert before != amended == index_content(filled)


def test_a_word_that_loses_one_record_is_still_found_in_the_others(filled):
    filled.forget(text="Deploy number 3")
    assert len(filled.search("umbe", limit=50).hits) == 11


@pytest.mark.parametrize("most_lines", [0, 1000])
def test_no_page_keeps_the_words(filled, monkeypatch, most_lines):
    monkeypatch.setattr(amend, "_MOST_LINES", most_lines)
    assert any(name.startswith("index/index.db") for name in traces(filled.home, "only7her"))
    filled.forget(text="7only7here")
    filled.forget(text=SECRET)
    assert not traces(filled.home, "only7her", SECRET[2:])


def test_words_go_from_the_index_even_if_their_line_no_longer_shows_them(laptop):
    (day,) = laptop.home.glob("archive/*/log/*.jsonl")
    flip(day, day.read_bytes().index(SECRET.encode()) + 5)
    laptop.forget(text=SECRET)
    assert not traces(laptop.home, SECRET)
