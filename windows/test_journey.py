"""A user's first day, through the real commands, in folders with spaces and accents.

`make windows` runs this under Wine. It runs as it is on Linux, macOS and Windows too.
"""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import httpx2
import platformdirs
import pytest

from everlog import disk

EXAMPLES = Path(__file__).parents[1] / "examples"
transcript = runpy.run_path(str(EXAMPLES / "transcript.py"))
SAID = "The crème brûlée printer at the café needs the 請求書 template."
SETTINGS = '{\r\n  "theme": "thé"\r\n}\r\n'.encode()
# The rest of the environment is left out, and with it whatever points at a real client.
KEPT = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "LANG", "HF_HUB_OFFLINE")
MODELS = os.environ.get("EVERLOG_TEST_MODELS") or platformdirs.user_cache_dir("everlog-tests")
UNDER_WINE = "WINECONFIGDIR" in os.environ


class User:
    def __init__(self, folder):
        self.folder, self.home = folder, folder / "ma mémoire"
        self.project = folder / "café 語 shop"
        self.settings = folder / ".claude" / "settings.json"
        self.env = {name: os.environ[name] for name in KEPT if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(folder))
        self.env |= {"EVERLOG_MODELS": MODELS, "EVERLOG_HOME": str(self.home)}
        for path in (self.project, folder / ".claude", folder / ".codex"):
            path.mkdir(parents=True)
        self.settings.write_bytes(SETTINGS)

    def run(self, command, input=""):
        options = {"env": self.env, "cwd": self.project, "capture_output": True, "timeout": 300}
        done = subprocess.run(command, input=input.encode(), **options)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode()

    def everlog(self, *arguments, input=""):
        return self.run([sys.executable, "-m", "everlog", *arguments], input)

    @contextmanager
    def running(self, command):
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(command, env=self.env, cwd=self.project, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def talk(self, name, said):
        """Write a session as Claude Code does, and give its file."""
        start = datetime.now().astimezone() - timedelta(hours=1)
        session = transcript["Session"](transcript["Project"](str(self.project)), name, start)
        session.user(said)
        session.say("I will look at that.")
        folder = self.folder / ".claude" / "projects"
        before = set(folder.rglob("*.jsonl"))
        session.save(folder)
        (path,) = set(folder.rglob("*.jsonl")) - before
        return path

    def hook(self, event, path, **more):
        """Run the command that `setup` wrote, and give the context that it adds."""
        (group,) = json.loads(self.settings.read_bytes())["hooks"][event]
        payload = {"hook_event_name": event, "session_id": path.stem, "cwd": str(self.project)}
        payload |= {"transcript_path": str(path), **more}
        command, failures = in_its_shell(*group["hooks"]), self.home / "failures.jsonl"
        for _ in range(5):  # on a busy machine a hook gives up, and notes that
            before = disk.stamp(failures)
            output = self.run(command, json.dumps(payload, ensure_ascii=False))
            if disk.stamp(failures) == before:
                break
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def wait_until_stored(self, text):
        """Looks at the files, since a command might capture the text itself."""
        deadline = time.monotonic() + 120
        while not any(text.encode() in day.read_bytes() for day in self.home.rglob("log/*.jsonl")):
            assert time.monotonic() < deadline, "the worker has not captured it"
            time.sleep(0.2)

    def found(self, text, *options):
        command = [sys.executable, "-m", "everlog", *options, "search", text, "--json"]
        done = subprocess.run(command, env=self.env, input=b"", capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return [hit["text"] for hit in json.loads(done.stdout)["hits"]]

    @contextmanager
    def server(self):
        """Start the MCP server as Codex's settings say, and give a function that calls a tool."""
        config = tomllib.loads((self.folder / ".codex" / "config.toml").read_text("utf-8"))
        entry = config["mcp_servers"]["everlog"]
        with self.running([entry["command"], *entry["args"]]) as process:

            def send(method, **fields):
                message = {"jsonrpc": "2.0", "method": method, **fields}
                process.stdin.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
                process.stdin.flush()
                return "id" in fields and json.loads(process.stdout.readline())["result"]

            def call(name, **arguments):
                result = send("tools/call", id=2, params={"name": name, "arguments": arguments})
                assert not result.get("isError"), result
                return result["content"][0]["text"]

            hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
            send("initialize", id=1, params=hello | {"clientInfo": {"name": "t", "version": "1"}})
            send("notifications/initialized")
            yield call
            process.stdin.close()
            assert process.wait(60) == 0

    @contextmanager
    def viewer(self):
        command = [sys.executable, "-m", "everlog", "serve", "--no-open", "--port", "0"]
        with self.running(command) as process:
            address = httpx2.URL(process.stdout.readline().decode().strip())
            options = {"trust_env": False, "follow_redirects": True, "timeout": 120}
            with httpx2.Client(base_url=address.copy_with(query=None), **options) as browser:
                browser.get(address).raise_for_status()
                yield browser


def in_its_shell(hook):
    command, shell = hook["command"], hook.get("shell", "bash")
    if UNDER_WINE:  # which has neither PowerShell nor Git Bash, so the words are run directly
        assert shell == "powershell"
        words = re.findall(r"'((?:[^']|'')*)'|(\S+)", command[2 : command.index(" 2>$null")])
        return [quoted.replace("''", "'") or plain for quoted, plain in words]
    if shell == "powershell":
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", command]
    if os.name == "nt":
        git = Path(shutil.which("git"))
        bash = next(path for folder in git.parents if (path := folder / "bin/bash.exe").exists())
        return [bash, "-c", command]
    return shlex.split(command)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("users") / "Zoë O'Brien")
    user.first = user.talk("printer", SAID)
    user.run([sys.executable, EXAMPLES / "history.py", user.folder / ".claude"])
    user.everlog("setup", "--yes")
    yield user
    noted = [line for p in user.home.glob("failures.jsonl") for line in p.read_bytes().splitlines()]
    assert [line for line in noted if b"no answer within" not in line] == []


def test_setup_stores_the_history_and_keeps_the_settings(user):
    assert user.found("請求書") == [SAID]
    assert json.loads(user.settings.read_bytes())["theme"] == "thé"


def test_hooks_brief_a_session_and_capture_it(user):
    path = user.talk("ovens", "Déjà vu: the ovens overheat again.")
    assert "crème brûlée" in user.hook("SessionStart", path, source="startup")
    assert user.hook("UserPromptSubmit", path, prompt="Où en sommes-nous ?")
    user.hook("Stop", user.talk("awning", "The awning is torn."))
    user.wait_until_stored("The awning is torn.")


def test_the_mcp_server_finds_and_notes(user):
    with user.server() as call:
        assert SAID in call("search", text="請求書")
        assert "crème brûlée" in call("recall", query="which template does the printer need?")
        call("note", text="Señor Müller repairs it.")
    assert user.found("Señor Müller") == ["Señor Müller repairs it."]


def test_the_viewer_serves_its_pages_and_their_files(user):
    with user.viewer() as browser:
        assert "brûlée" in browser.get("/search", params={"q": "請求書"}).text
        for path in ("/", "/sessions", "/files", "/episodes", "/facts", "/marks"):
            page = browser.get(path).raise_for_status().text
        types = {".css": "text/css", ".js": "javascript"}
        files = re.findall(r'"(/static/[^"?]+(\.css|\.js))', page)
        assert files
        for path, suffix in files:
            assert types[suffix] in browser.get(path).raise_for_status().headers["content-type"]


def test_forget_destroys_a_text_while_the_server_and_the_viewer_are_open(user):
    secret = "zanzibar4471"
    user.talk("safe", f"The safe opens with {secret}, voilà.")
    user.everlog("sync")
    with user.server() as call, user.viewer() as browser:
        assert secret in call("search", text="safe opens")
        assert secret in browser.get("/search", params={"q": "safe opens"}).text
        call("facts")
        browser.get("/").raise_for_status()
        user.everlog("forget", "--text", secret, "--yes")
        assert secret not in call("search", text="safe opens")
        assert secret not in browser.get("/search", params={"q": "safe opens"}).text
    user.everlog("sync")
    files = [path for path in user.home.rglob("*") if path.is_file() and path.stat().st_size]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []
    assert user.found(secret) == []
    user.everlog("verify")


def test_the_index_is_rebuilt_while_the_server_is_open(user):
    with user.server() as call:
        assert SAID in call("search", text="請求書")
        user.everlog("rebuild")
        assert SAID in call("search", text="請求書")


@pytest.mark.parametrize("options", [[], ["--passphrase"]], ids=["plain", "encrypted"])
def test_a_backup_gives_back_every_byte(user, tmp_path, options):
    file, home, out = (tmp_path / name for name in ("été 1.backup", "déjà là", "re çu"))
    user.everlog("backup", file, *options, input="clé secrète\r\n")
    user.everlog("--home", home, "backup", file, "--restore", *options, input="clé secrète\n")
    assert user.found("請求書", "--home", home) == [SAID]
    user.everlog("--home", home, "verify")
    user.everlog("--home", home, "restore", "--to", out)
    (restored,) = out.rglob(user.first.name)
    assert restored.read_bytes() == user.first.read_bytes()


def test_the_model_embeds_every_turn_and_the_doctor_finds_no_fault(user):
    user.everlog("embed")
    report = user.everlog("doctor")
    assert re.search(r"ok +claude-code", report)
    assert re.search(r" (\d+) of \1 turns embedded", report)
    answer = json.loads(user.everlog("recall", "printer template", "--limit=1", "--json"))
    assert [hit["text"] for hit in answer["hits"]] == [SAID]


def test_uninstall_gives_the_settings_back(user):
    user.everlog("uninstall", "--yes")
    assert user.settings.read_bytes() == SETTINGS
