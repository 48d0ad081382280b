"""Statements whose quotation may be in a prompt that its client has not written down yet.

A hook's copy of a prompt proves nothing, since clients send their own notices through that hook
too. So the request waits here, as a disposable file, until the transcript can be checked.
"""

import time
from contextlib import suppress

import msgspec

from everlog.errors import BadInput, NotFound
from everlog.facts import remember
from everlog.facts.fact import Remembered
from everlog.facts.proof import NotAccepted, NotQuoted
from everlog.facts.remember import Request
from everlog.home import Home
from everlog.index import stamps
from everlog.records import make_id
from everlog.views import files, spool

_LONGEST_WAIT = 3600  # seconds from the prompt to its transcript
_WAITING = (
    "Not stored yet: the user's latest prompt has not reached the transcript. The statement will "
    "be checked when it has, and stored if the quotation proves it."
)


def store_or_hold(home: Home, request: Request) -> Remembered:
    """Store a statement, capturing first if a hook has seen a prompt that the archive lacks."""
    if _prompt_is_missing(home):
        home.capture()
    try:
        return remember.store(home, request)
    except (NotQuoted, NotAccepted):
        if not _prompt_is_missing(home):
            raise
    fields = msgspec.to_builtins(request)
    with home.guarded():
        files.write(home.path / files.WAITING / f"{make_id(fields)}.json", fields)
    return Remembered(None, [], [], [_WAITING], waiting=True)


def retry(home: Home) -> None:
    """Store the waiting statements that are proved by now, and drop those that never will be."""
    for path in sorted((home.path / files.WAITING).glob("[!.]*")):
        with suppress(BadInput, NotFound, msgspec.ValidationError):
            try:
                remember.store(home, msgspec.convert(files.read(path), Request))
            except (NotQuoted, NotAccepted):
                if _prompt_is_missing(home):
                    continue
        path.unlink(missing_ok=True)


def _prompt_is_missing(home: Home) -> bool:
    since = time.time() - _LONGEST_WAIT
    if not (prompts := [item.prompt for item in spool.read(home.path) if item.prompt.ts > since]):
        return False
    with home.reading() as index:
        through = dict(stamps.by_session(index, int(since * 1e6)))
    return any(said.ts * 1e6 > through.get(said.session, 0) for said in prompts)
