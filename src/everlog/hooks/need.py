"""Decide whether an event needs the worker, and for what.

An ordinary turn needs it once, at its end, to capture one transcript.
"""

from pathlib import Path

from everlog.hooks import settings
from everlog.hooks.events import Event
from everlog.views import files
from everlog.views.requests import Request


def of(home: Path, event: Event) -> Request | None:
    if event.kind in ("request", "failure"):
        return None
    state = files.of_session(home, event.client, event.session)
    running, seen = state.with_suffix(".running"), state.with_suffix(".seen")
    thorough = True
    if event.kind == "prompt":
        if files.claim(running):
            return None
        thorough = False  # the last turn was interrupted, or its client reports no end
    elif event.kind == "other":
        running.unlink(missing_ok=True)
        # Many sessions have only one turn, and not every client reports a session's end.
        thorough = files.claim(seen)
    if settings.load(home, event.cwd).excluded:  # whose name is written nowhere
        return Request(thorough, event.client)
    return Request(thorough, event.client, event.transcript, event.cwd)
