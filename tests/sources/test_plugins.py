"""The manual's example plugin: installed, at work, removed again, and broken."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from sources.writers import lines, write

from everlog import Memory, install
from everlog.archive import originals
from everlog.errors import Error
from everlog.hooks import worker
from everlog.install.doctor import examine
from everlog.sources import entry_points, registry

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/parrot"
SAID = ["The vault opens with marmalade.", "Squawk.", "Feed the parrot sunflower seeds at noon."]


class Site:
    """A folder on the import path, with packages laid out as an installer leaves them."""

    def __init__(self, folder):
        self.folder = folder

    def install(self, file=None, old="", new=""):
        shutil.copytree(EXAMPLE / "everlog_parrot", self.folder / "everlog_parrot")
        project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
        [(group, points)] = project["entry-points"].items()
        listed = "".join(f"{name} = {target}\n" for name, target in points.items())
        about = self.folder / "everlog_parrot-1.0.dist-info"
        write(about / "entry_points.txt", f"[{group}]\n{listed}".encode())
        write(about / "METADATA", b"Metadata-Version: 2.1\nName: everlog-parrot\nVersion: 1.0\n")
        if file:
            [path] = self.folder.glob(f"*/{file}")
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new))
        self._look_again()

    def remove(self):
        for path in self.folder.iterdir():
            shutil.rmtree(path)
        self._look_again()

    def _look_again(self):
        for name in [name for name in sys.modules if name.startswith("everlog_parrot")]:
            del sys.modules[name]
        sys.path_importer_cache.pop(str(self.folder), None)
        registry.forget_loaded()


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path / "site")
    site.folder.mkdir()
    monkeypatch.syspath_prepend(site.folder)
    monkeypatch.setenv("PYTHONPATH", str(site.folder))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    yield site
    site.remove()


@pytest.fixture
def chat(user_home):
    said = [
        {"n": n, "by": ("me", "bird")[n % 2], "says": text, "at": f"2026-03-14T10:0{n}:00Z"}
        for n, text in enumerate(SAID)
    ]
    path = user_home / ".parrot/chats/monday.jsonl"
    write(path, lines({"parrot": "monday"}, *said))
    return path


def texts(memory):
    return [record.text for record in memory.records() if record.client == "parrot"]


def archived(memory):
    streams = memory.home.glob("**/originals/parrot/*.zst")
    return b"".join(piece.data() for path in streams for piece in originals.pieces(path)).decode()


def checks(home, name):
    return [(check.state, check.detail) for check in examine(home).checks if check.name == name]


def test_the_manual_shows_the_example_whole():
    manual = (ROOT / "docs/sources.md").read_text("utf-8")
    for path in (EXAMPLE / "pyproject.toml", *EXAMPLE.glob("*/*.py")):
        assert path.read_text("utf-8") in manual


def test_the_example_is_connected_captured_and_answered(site, chat, tmp_path):
    site.install()
    assert ("parrot", "everlog_parrot:CLIENT", "everlog-parrot") in entry_points.find()
    assert metadata.entry_points(group=entry_points.GROUP)["parrot"].load().title == "Parrot"
    home, settings = tmp_path / "home", chat.parents[1] / "settings.json"
    install.connect(home, ["parrot"], write=True)
    with Memory(home) as memory:
        assert memory.sync().stored == 3
        assert texts(memory) == SAID
    assert checks(home, "parrot") == [("ok", "Hooks and MCP server are in place.")]

    [[hook]] = (group["hooks"] for group in json.loads(settings.read_text())["hooks"]["hear"])
    event = {"hook_event_name": "hear", "heard": "Do you remember what opens the vault?"}
    with worker_held(home):
        reply = subprocess.check_output(
            hook["command"], shell=True, input=json.dumps(event).encode()
        )
    assert "marmalade" in json.loads(reply)["whisper"]

    install.disconnect(home, write=True)
    assert not settings.exists()


def worker_held(home):
    """While this is open, a hook starts no worker."""
    file = worker.lock(home).open("a")
    assert worker.try_lock(file.fileno())
    return file


@pytest.fixture
def orphan(site, chat, tmp_path):
    """A home with the plugin's records, after the plugin was removed."""
    site.install()
    with Memory(tmp_path / "home") as memory:
        memory.sync()
    write(tmp_path / "home/config.toml", b'[capture.folders]\nparrot = "~/.parrot"')
    site.remove()
    with Memory(tmp_path / "home") as memory:
        yield memory


def test_a_home_works_without_the_plugin(orphan, chat, tmp_path):
    assert orphan.sync().stored == 0
    verified = orphan.verify()
    assert verified.problems == []
    assert "`parrot` is not installed" in verified.notices[0]
    orphan.rebuild()
    orphan.reparse()
    assert texts(orphan) == SAID
    assert orphan.recall("vault", mode="words").hits[0].text == SAID[0]
    assert [session.client for session in orphan.sessions()] == ["parrot"]
    assert archived(orphan) == chat.read_text()
    assert examine(orphan.home).ok


@pytest.mark.parametrize("by", ["id", "text", "session"])
def test_a_home_forgets_without_the_plugin(orphan, site, by):
    first = next(iter(orphan.records(client="parrot")))
    chosen = {
        "id": {"ids": first.id},
        "text": {"text": "marmalade"},
        "session": {"session": "monday"},
    }
    orphan.forget(**chosen[by])
    kept = texts(orphan)
    assert "marmalade" not in archived(orphan) + "".join(kept)
    assert (SAID[2] in archived(orphan)) == (SAID[2] in kept) == (by != "session")
    assert orphan.verify().problems == []

    site.install()  # and Parrot still has its own file
    orphan.sync()
    orphan.reparse()
    assert texts(orphan) == kept
    assert "marmalade" not in archived(orphan)
    assert orphan.verify().problems == []


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("__init__.py", "from pathlib", "from no_such", "ModuleNotFoundError"),
        ("__init__.py", "CLIENT =", "raise SystemExit(3)\nCLIENT =", "SystemExit"),
        ("__init__.py", '    "parrot",', '    "polly",', "not a Client of that name"),
        ("__init__.py", "root() / ", "root() + ", "TypeError"),
        ("entry_points.txt", "parrot =", "codex =", "everlog has one of that name"),
        ("reading.py", "def parse", "def parse(", "SyntaxError"),
        ("reading.py", "version=1", "version=2", "another name or version"),
        ("reading.py", 'known["parrot"]', 'known["polly"]', "`transcripts` .KeyError"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work_on(
    site, chat, tmp_path, user_home, file, old, new, said
):
    site.install(file, old, new)
    prompt = {"type": "user", "sessionId": "s", "uuid": "u", "message": {"content": "Hello."}}
    write(user_home / ".claude/projects/p/s.jsonl", lines(prompt))
    with Memory(tmp_path / "home") as memory:
        report = memory.sync()
    assert report.stored == 1
    [notice] = report.notices
    assert re.search(f"of the package everlog-parrot .*{said}", notice)
    assert checks(tmp_path / "home", "plugin") == [("warning", notice)]


def test_a_line_that_a_plugin_fails_on_is_kept_and_reported(site, chat, tmp_path):
    site.install("reading.py", "id = make_id", 'assert by == "me", text\n            id = make_id')
    with Memory(tmp_path / "home") as memory:
        [problem] = memory.sync().problems
        assert (problem.line, problem.reason) == (3, "an error in the plugin (AssertionError)")
        assert texts(memory) == SAID[::2]
        assert archived(memory) == chat.read_text()


def test_a_checkout_has_its_clients_whatever_its_metadata_says(site):
    write(site.folder / "everlog-0.0.1.dist-info/entry_points.txt", b"[console_scripts]\n")
    registry.forget_loaded()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert registry.names() == list(project["entry-points"][entry_points.GROUP])


def test_an_installation_without_its_clients_says_so(site, tmp_path, monkeypatch):
    write(site.folder / "everlog-0.0.1.dist-info/entry_points.txt", b"[console_scripts]\n")
    monkeypatch.setattr(entry_points, "_CHECKOUT", tmp_path / "pyproject.toml")
    registry.forget_loaded()
    with pytest.raises(Error, match="install it again"), Memory(tmp_path / "home") as memory:
        memory.sync()
