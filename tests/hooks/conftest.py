import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from everlog.home import Home
from everlog.hooks import worker, worker_main
from everlog.views import requests

PROMPT_EVENTS = {"gemini-cli": "BeforeAgent", "cursor": "beforeSubmitPrompt"}


class Machine:
    """A user's machine: Claude Code's transcripts, and hooks run as a client runs them."""

    def __init__(self, user):
        self.user, self.home, self.shop = user, user / "ever log", user / "shop"
        self.home.mkdir(mode=0o700)
        self.shop.mkdir()
        self._posix = pytest.importorskip("fcntl", reason="holds the worker with a POSIX lock")
        # Most tests hold the worker's lock, and sync only when they choose to.
        self._lock = worker.lock(self.home).open("a")
        self.hold_worker()

    def hold_worker(self):
        """Waits for a worker that is running."""
        self._posix.flock(self._lock, self._posix.LOCK_EX)

    def free_worker(self):
        self._posix.flock(self._lock, self._posix.LOCK_UN)

    def close(self):
        self.hold_worker()
        self._lock.close()

    def work(self, *, thoroughly=True):
        worker.wanted(self.home).unlink(missing_ok=True)
        if thoroughly:
            requests.add(self.home, requests.Request())
        with Home(self.home) as home:
            worker_main.catch_up(home)
        assert not self.failures()

    def configure(self, text):
        (self.home / "config.toml").write_text(text)

    def command(self, client="claude-code"):
        return [sys.executable, "-m", "everlog", "--home", str(self.home), "hook", client]

    def payload(self, event, session="live", **more):
        fields = {"session_id": session, "cwd": str(self.shop), "hook_event_name": event}
        fields["transcript_path"] = str(self.transcript(session))
        return json.dumps(fields | more).encode()

    def run(self, data, client="claude-code", **options):
        done = subprocess.run(self.command(client), input=data, capture_output=True, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if done.stdout else None

    def hook(self, event, client="claude-code", **more):
        """The context that the model gets."""
        output = self.run(self.payload(event, **more), client)
        if output is None:
            return ""
        if client == "cursor":
            return output["additional_context"]
        assert output["hookSpecificOutput"]["hookEventName"] == event
        return output["hookSpecificOutput"]["additionalContext"]

    def prompt(self, text, client="claude-code", **more):
        return self.hook(PROMPT_EVENTS.get(client, "UserPromptSubmit"), client, prompt=text, **more)

    def transcript(self, session):
        return self.user / ".claude" / "projects" / "shop" / f"{session}.jsonl"

    def append(self, session, *entries):
        self.transcript(session).parent.mkdir(parents=True, exist_ok=True)
        with self.transcript(session).open("a") as file:
            file.writelines(json.dumps(entry) + "\n" for entry in entries)

    def say(self, content, role="user", *, session="old", minutes=0, **message):
        """Add to a transcript a message from so many minutes ago."""
        ts = datetime.now(UTC) - timedelta(minutes=minutes)
        entry = {"type": role, "uuid": str(uuid4()), "sessionId": session, "cwd": str(self.shop)}
        entry |= {"timestamp": ts.isoformat(), "gitBranch": "fix/signature"}
        self.append(session, entry | {"message": {"role": role, "content": content, **message}})

    def use(self, tool, arguments, output, *, minutes, error=False):
        call = {"type": "tool_use", "id": str(uuid4()), "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        self.say([call], "assistant", minutes=minutes)
        self.say([result | {"is_error": error}], minutes=minutes)

    def failures(self):
        path = self.home / "failures.jsonl"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


@pytest.fixture
def machine(user_home):
    made = Machine(user_home.resolve())
    yield made
    made.close()


@pytest.fixture
def used(machine):
    """A machine on which a bug was fixed five hours ago."""
    machine.say("Webhook signatures are rejected in production.", minutes=300)
    failure = "ValueError: signature mismatch for payload checksum\nOUTPUT-ONLY webhook signatures"
    machine.use("Bash", {"command": "pytest"}, failure, minutes=299, error=True)
    edit = {"file_path": str(machine.shop / "webhook.py"), "old_string": "a", "new_string": "b"}
    machine.use("Edit", edit, "Updated.", minutes=298)
    machine.use("Bash", {"command": "pytest"}, "3 passed", minutes=297)
    machine.say("The webhook signatures now cover the raw body.", "assistant", minutes=296)
    machine.work()
    return machine
