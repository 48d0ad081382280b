"""Who may see the pages, and what they give away."""

import html
import queue
import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from viewer.texts import KEY, PRIVATE_LINES

from everlog import Memory
from everlog.viewer import server as serving


@pytest.fixture
def stranger(client):
    with httpx2.Client(base_url=client.base_url, trust_env=False) as stranger:
        yield stranger


@pytest.mark.parametrize(
    "path", ["/", "/search?q=webhook", "/?token=wrong", "/?token=é", "/nowhere"]
)
def test_nothing_is_shown_without_the_token(stranger, path):
    page = stranger.get(path)
    assert page.status_code == 403
    assert "everlog serve" in page.text and "webhook" not in page.text


def test_the_token_moves_into_a_cookie_that_scripts_cannot_read(server, stranger):
    answer = stranger.get(server.url.replace("/?", "//search?q=frost&"))
    assert (answer.status_code, answer.headers["location"]) == (303, "/search?q=frost")
    assert "httponly" in answer.headers["set-cookie"].lower()
    assert stranger.get("/").status_code == 200


def test_the_address_given_to_the_browser_works_once(server, stranger, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(serving.webbrowser, "open", opened.put)
    server.open_browser()
    address = opened.get(timeout=10)
    assert address != server.url
    assert stranger.get(address).status_code == 303
    stranger.cookies.clear()
    assert stranger.get(address).status_code == 403


def test_only_loopback_names_are_answered(client):
    port = client.base_url.port
    for host, status in ((f"localhost:{port}", 200), (f"example.invalid:{port}", 403)):
        headers = {"host": host, "origin": f"http://{host}"}
        assert client.get("/marks", headers=headers).status_code == status


@pytest.mark.parametrize("origin", ["https://example.invalid", "http://127.0.0.1:1", "null", None])
def test_another_site_cannot_write_a_mark(client, memory, origin):
    request = client.build_request("POST", "/marks", data={"topic": "planted"})
    del request.headers["origin"]
    request.headers.update({"origin": origin} if origin else {})
    assert client.send(request).status_code == 403
    assert "planted" not in [mark.topic for mark in memory.marks()]


def test_every_page_forbids_outside_content_and_caching(client, stranger):
    for page in (client.get("/"), client.get("/nowhere"), stranger.get("/")):
        policy = page.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert page.headers["cache-control"] == "no-store"


def test_no_page_holds_a_secret_or_a_part_of_one(client, memory):
    records = list(memory.records(project="vault"))
    paths = [f"/{page}/{r.id}" for r in records for page in ("record", "raw")]
    paths += [
        f"/record/{records[0].id}?raw=1",
        f"/episode/{memory.episodes(project='vault')[0].id}",
    ]
    paths += [
        f"/{page}?project=vault" for page in ("", "briefing", "sessions", "episodes", "facts")
    ]
    paths += ["/commands?project=vault", "/decisions", f"/resume?id={records[0].session}"]
    paths += [f"/record/{r.id}?q=quartz+token+key" for r in records]
    paths += [f"/search?q={words}" for words in ("quartz", "staging key", '"PRIVATE KEY"')]
    for file in memory.files(project="vault"):
        paths += [f"/file?path={file.path}&at={c.id}" for c in memory.history(file.path).changes]
    assert len(paths) > 30
    # The edit's own record holds one line of the key with nothing to know it by.
    parts = [KEY[4:14], *(line[:20] for line in PRIVATE_LINES if line != PRIVATE_LINES[5])]
    for path in paths:
        page = client.get(path)
        assert page.status_code == 200, path
        shown = html.unescape(re.sub("</?(?:span|mark)[^>]*>", "", page.text))
        assert not [part for part in parts if part in shown], path


def test_a_diff_from_the_middle_of_a_key_is_masked_by_the_file_around_it(client):
    page = client.get("/file?path=/srv/vault/deploy/id.pem").text
    assert re.search('class="removed"[^>]*><span><button[^>]*class="secret"', page)
    assert PRIVATE_LINES[5][:20] not in page and PRIVATE_LINES[5][::-1][:20] not in page


def test_a_secret_is_fetched_by_its_handle_and_only_with_the_token(client, stranger, id_of):
    page = client.get(f"/raw/{id_of('staging key')}").text
    (handle,) = re.findall(r'data-secret="(\w+)"', page)
    assert client.get(f"/secret/{handle}").text == KEY
    assert stranger.get(f"/secret/{handle}").status_code == 403


def test_a_page_that_is_still_open_cannot_reveal_a_forgotten_secret(fresh, tmp_path):
    with Memory(tmp_path / "home") as memory:
        page = fresh.get(f"/raw/{memory.add(f'My key is {KEY}').id}").text
        memory.forget(text=KEY)
    (handle,) = re.findall(r'data-secret="(\w+)"', page)
    assert fresh.get(f"/secret/{handle}").status_code == 404


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/record/nothing", 404, "No record has the id"),
        ("/record/%00%ff", 404, "No record has the id"),
        ("/raw/a", 400, "Several ids start with"),
        ("/session?id=nothing", 404, "No session is called"),
        ("/session?id=survey&page=0", 400, "Pages count from 1"),
        ("/sessions?day=never", 400, "never"),
        ("/sessions?offset=-1", 400, "whole number"),
        ("/file?path=/nothing", 404, "No conversation read or changed"),
        ("/file?path=/srv/vault/.env&at=whenever", 400, "whenever"),
        ("/?project=<b>", 404, "No project is called &#39;&lt;b&gt;&#39;"),
        ("/?client=nothing", 404, "client called"),
        ("/?year=12", 400, "1970"),
        ("/search?q=a&order=up", 400, "order must be"),
        ("/episodes?status=odd", 400, "status must be"),
        ("/secret/nothing", 404, "reload"),
        ("/static/%2e%2e/app.py", 404, "no such page"),
    ],
)
def test_a_bad_address_gets_a_clear_page(client, path, status, said):
    page = client.get(path)
    assert page.status_code == status
    assert said in re.search('role="alert">(.*)</p>', page.text)[1]


def test_a_bad_form_changes_nothing_and_says_why(client, memory):
    before = memory.stats().records
    for path, form, status, said in (
        ("/marks", {"topic": " "}, 400, "from 1 to 500 characters"),
        ("/marks", {"topic": "kept in the box", "priority": "odd"}, 400, 'value="kept in the box"'),
        ("/marks", {"id": "0123456789", "priority": "high"}, 404, "no longer exists"),
        ("/marks", {"topic": "x" * 70_000}, 413, "up to 64,000 bytes"),
        ("/facts", {"id": "nothing", "change": "pin"}, 404, "No fact has the id"),
        ("/facts", {"change": "burn"}, 400, "must be one of"),
    ):
        page = client.post(path, data=form)
        assert (page.status_code, said in page.text) == (status, True), form
    assert memory.stats().records == before


def command(home, *options):
    return [sys.executable, "-m", "everlog", "--home", home, "serve", "--no-open", *options]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there")
def test_the_command_prints_a_new_address_and_leaves_no_port_open(home, server):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(home, "--port", "0"), **pipes) as process:
        try:
            address = httpx2.URL(process.stdout.readline().strip())
            assert address.host == "127.0.0.1"
            assert address.params["token"] not in server.url
            assert httpx2.get(address, trust_env=False, timeout=60).status_code == 303
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.host, address.port))


def test_a_port_that_is_taken_is_one_sentence(home, client):
    port = str(client.base_url.port)
    done = subprocess.run(command(home, "--port", port), capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr.startswith(f"everlog: Port {port} cannot be used")
