"""The hook's process: start the worker, print any context, and exit 0."""

import gc
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from everlog import paths
from everlog.hooks import beside_setup, events, failures, need, worker
from everlog.sources import client_folders
from everlog.views.requests import Request

DEADLINE = 4.0  # seconds
_LARGEST_PAYLOAD = 64 << 20


def main(home: str | None, client: str, event: str = "", *, plugin: bool = False) -> NoReturn:
    gc.disable()  # a tenth of the time that imports take, and the process is about to end
    try:
        if os.environ.get("EVERLOG_HOOKS", "").lower() != "off":
            _Hook(paths.find_home(home), client, event, plugin).run()
    finally:
        # Whatever happened, and without waiting for a thread that has missed the deadline.
        os._exit(0)


class _Hook:
    def __init__(self, home: Path, client: str, name: str, plugin: bool) -> None:
        self._home, self._client, self._name = home, client, name
        self._plugin, self._left_to_setup = plugin, False
        self._where = f"hook {client}"
        self._event: events.Event | None = None
        self._context: list[str] = []
        self._withheld = False

    def run(self) -> None:
        # In a thread, since neither a silent stdin nor a busy database can be interrupted.
        thread = threading.Thread(target=self._answer, daemon=True)
        thread.start()
        thread.join(DEADLINE)
        if late := thread.is_alive():
            failures.note(self._home, self._where, f"no answer within {DEADLINE:g} seconds")
        if self._left_to_setup:
            return
        event = self._event
        if event:
            # An OSError here means that the client has stopped listening.
            with failures.noted(self._home, self._where), suppress(OSError):
                sys.stdout.buffer.write(events.reply(event, list(self._context)))
                sys.stdout.buffer.flush()
        if event and event.transcript:
            with failures.noted(self._home, self._where):
                client_folders.remember_transcript(self._home, event.client, event.transcript)
        request: Request | None = Request()
        if event and not self._withheld:
            with failures.noted(self._home, self._where):
                request = need.of(self._home, event)
            if late and event.kind != "failure":  # the worker prepares what the hook could not
                request = (request or Request(cwd=event.cwd))._replace(thorough=True)
        if request:
            with failures.noted(self._home, self._where):
                worker.start(self._home, request=request)

    def _answer(self) -> None:
        with failures.noted(self._home, self._where):
            self._event = event = events.parse(
                self._client, sys.stdin.buffer.read(_LARGEST_PAYLOAD), self._name
            )
            if self._plugin and beside_setup.has_hook(event.client, event.name):
                self._left_to_setup = True
                return
            if event.kind == "failure":
                from everlog.hooks import hint

                failure = hint.Failure(event.command, event.error, event.cwd, event.session)
                self._context += filter(None, [hint.answer(self._home, event.client, failure)])
            elif event.kind in ("start", "prompt", "compacting") or event.window:
                from everlog.hooks.turn import Turn

                turn = Turn(self._home, event, self._context)
                turn.answer()
                self._withheld = turn.withheld
