"""One history and one running viewer: the example history, and some that is hard to show."""

import importlib
import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest
from viewer import stories
from viewer.texts import HOSTILE, KEY, PRIVATE_KEY

from everlog import Memory
from everlog.viewer.server import Server

EXAMPLES = Path(__file__).parents[2] / "examples"


@contextmanager
def running(home):
    with Server(home, "UTC", port=0) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


@contextmanager
def admitted(server):
    origin = server.url.partition("/?")[0]
    options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
    with httpx2.Client(base_url=origin, headers={"origin": origin}, **options) as client:
        client.get(server.url)
        yield client


def hostile(session):
    session.user(HOSTILE)
    session.think(HOSTILE)
    session.write("<img src=x onerror=hurt()>.html", HOSTILE)
    session.edit("<img src=x onerror=hurt()>.html", "<style>", "<style media=all>")
    session.fail("pytest '<img src=x onerror=hurt()>'", f"FAILED test_x.py::test_x - {HOSTILE}")
    session.say(HOSTILE)


def secretive(session):
    session.user(f"Use the staging key {KEY} for the ledger.")
    session.write("deploy/id.pem", PRIVATE_KEY)
    line = PRIVATE_KEY.splitlines()[6]
    session.edit("deploy/id.pem", line, line[::-1])
    session.write(".env", f"GITHUB_TOKEN={KEY}\n")
    session.fail(f"pytest --token {KEY}", f"FAILED test_a.py::test_a - {'x ' * 125}{KEY}")
    # An excerpt around "quartz" ends inside the key.
    session.say(f"quartz {'.' * 370}{KEY} and [a link](https://example.invalid/?key={KEY}) `{KEY}`")


def delegated(path, start):
    """Two subagents that work at the same time."""
    lines = [(None, "user", "Survey both halves"), ("north", "user", "Survey the north")]
    lines += [("south", "user", "Survey the south"), ("north", "assistant", "North has owls")]
    lines += [("south", "assistant", "South has herons"), (None, "assistant", "Both are surveyed")]
    with path.open("w") as file:
        for n, (agent, role, text) in enumerate(lines):
            line = {"type": role, "uuid": f"survey-{n}", "parentUuid": None, "sessionId": "survey"}
            line["timestamp"] = (start + timedelta(seconds=n)).isoformat()
            line["message"] = {"role": role, "content": [{"type": "text", "text": text}]}
            print(json.dumps(line | {"isSidechain": bool(agent), "agentId": agent}), file=file)


def lengthy(path):
    with path.open("w") as file:
        for n in range(400):
            role, ts = ("user", "assistant")[n % 2], 1_700_000_000 + 600 * n
            line = {"ts": ts, "actor": role, "role": role, "type": "text", "text": f"Stanza {n}."}
            print(json.dumps(line | {"model": None, "session": "long/one?"}), file=file)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("viewer"), datetime.now(UTC)
    sources = folder / "sources"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        importlib.import_module("history").write(sources, now)
        transcript = importlib.import_module("transcript")
    for days, story, root in ((40, hostile, '/srv/"><img src=x>'), (41, secretive, "/srv/vault")):
        session = transcript.Session(transcript.Project(root), "one", now - timedelta(days))
        story(session)
        session.save(sources / "projects")
    delegated(sources / "projects" / "survey.jsonl", now - timedelta(42))
    lengthy(sources / "long.jsonl")
    stories.write(sources)
    with Memory(folder / "home", "UTC") as memory:
        assert memory.ingest(sources).unparsed == 2  # the lines without a time
        memory.add(
            f"Marker: {HOSTILE}", role="assistant", session=HOSTILE, actor=HOSTILE, ts="2022-05-01"
        )
    return folder / "home"


@pytest.fixture(scope="session")
def memory(home):
    with Memory(home, "UTC") as memory:
        yield memory


@pytest.fixture(scope="session")
def server(home):
    with running(home) as server:
        yield server


@pytest.fixture(scope="session")
def client(server):
    with admitted(server) as client:
        yield client


@pytest.fixture
def fresh(tmp_path):
    """A client of a viewer on an empty home."""
    with running(tmp_path / "home") as server, admitted(server) as client:
        yield client


@pytest.fixture(scope="session")
def id_of(memory):
    return lambda text, **filters: memory.search(text, **filters).hits[0].id
