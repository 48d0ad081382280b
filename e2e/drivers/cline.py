"""Cline's command-line client.

It takes `--id` only in a terminal, so a resumed turn is typed into one.
"""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from contextlib import suppress

from driver import Driver
from scripted_model import Step


class Cline(Driver):
    name = "cline"
    transcript = ".cline/data/sessions/{session}/*.json"
    passes_instructions = False
    hears_of_failures = True

    def configure(self):
        # Without the first, a background service would outlive the client.
        self.rig.env |= {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_NO_AUTO_UPDATE": "1"}
        settings = {
            "provider": "openai-compatible",
            "apiKey": "dummy",
            "model": "scripted",
            "baseUrl": f"{self.rig.model.url}/v1",
        }
        saved = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z"}
        providers = {
            "lastUsedProvider": "openai-compatible",
            "providers": {"openai-compatible": saved},
        }
        self.rig.save(".cline/data/settings/providers.json", {"version": 1} | providers)

    def turn(self, prompt, session, flags):
        if session:
            self.run(["cline", "--id", session], prompt)
            return session
        self.rig.run("cline", "--act", *flags, prompt)
        return max(self.rig.user.glob(".cline/data/sessions/*/")).name

    def call(self, tool, **arguments):
        return Step(tool=f"everlog__{tool}", args=arguments)

    def shell(self, command):
        return Step(tool="run_commands", args={"commands": [command]})

    def ask_after_compaction(self, prompt):
        """It leaves a short conversation as it is."""
        long = [self.shell(f"seq 900{n}") for n in range(4)]
        self.ask("Count to nine thousand.", *long, Step("Counted."), resume=True)
        self._script([Step("Nothing.")])
        self.run(["cline", "--id", self.session], prompt, compact=True)
        return self._requests(prompt)

    def run(self, command, prompt, *, compact=False):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        place = {"cwd": self.rig.project, "env": self.rig.env, "start_new_session": True}
        with (
            subprocess.Popen(command, **streams, **place) as client,
            os.fdopen(ours, "r+b", 0) as keys,
        ):
            os.close(theirs)
            try:
                # The window's title changes once the session's first prompt is on the screen.
                _watch(keys, lambda screen: b"\x1b]0;> " in screen)
                if compact:
                    _enter(keys, "/compact")
                    _watch(keys, lambda _: self._has_compacted() and _is_quiet(keys))
                _enter(keys, prompt)
                _watch(keys, lambda _: self._has_answered(prompt) and _is_quiet(keys))
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(client.pid, signal.SIGKILL)
        self.rig.run("cline", "hub", "stop")  # a service that it starts in any terminal

    def _has_compacted(self):
        return any(path.name.endswith(".compaction.json") for path in self.transcripts())

    def _has_answered(self, prompt):
        saved = self.rig.user.glob(".cline/data/sessions/*/*.messages.json")
        later = [path.read_text().partition(f"{prompt}</user_input>")[2] for path in saved]
        return not self.rig.model.replies and any('"assistant"' in text for text in later)


def _enter(terminal, text):
    terminal.write(text.encode())
    _watch(terminal, lambda screen: text[-1].encode() in screen and _is_quiet(terminal))
    terminal.write(b"\r")


def _is_quiet(terminal):
    return not select.select([terminal], [], [], 1)[0]


def _watch(terminal, is_done):
    """Read what the client draws until `is_done` accepts it."""
    screen, deadline = b"", time.monotonic() + 90
    while not is_done(screen):
        assert time.monotonic() < deadline, re.sub(rb"\x1b\[[0-9;?]*\w| {2,}", b"", screen)[-2000:]
        if not _is_quiet(terminal):
            screen += terminal.read(1 << 16)
