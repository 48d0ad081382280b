"""Recognise, in a command's output, an error that an earlier session solved.

The failure hook calls this. It looks each line up in `episodes.db`, so its cost does not grow
with the history.
"""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from everlog import folders
from everlog.episodes import signatures, store
from everlog.episodes.store import Hint
from everlog.views import files


class Failure(NamedTuple):
    command: str
    output: str
    cwd: str | None
    session: str


class Match(NamedTuple):
    hint: Hint
    keys: set[int]  # of the known lines that the output holds


def match(home: Path, failure: Failure, emptied: Callable[[], float]) -> Match | None:
    """The latest hint for this error, from the same program in the same project.

    The session's own hints count only from before its context was last `emptied`, in seconds.
    """
    with store.reading(home) as kept:
        keys = signatures.keys(failure.output) if kept else set()
        found = kept.hints(keys) if kept else []
    if not found:
        return None
    words = set(re.split(r"[\s;&|()/\\'\"]+", failure.command))
    known = files.read(home / files.CATALOGUE).get("folders", {})
    here = folders.project_at(failure.cwd, known)
    for session, hint in found:
        if hint.program not in words or (hint.test and hint.test not in keys):
            continue
        if session == failure.session and hint.ts >= emptied() * 1e6:
            continue
        if hint.cwd is None or folders.project_at(hint.cwd, known) == here:
            return Match(hint, keys.intersection(key for _, other in found for key in other.keys))
    return None


def text(hint: Hint, zone: tzinfo | None) -> str:
    """Two or three lines, already masked."""
    day = datetime.fromtimestamp(hint.ts / 1e6, zone)
    lines = [f"This error was solved before, on {day:%Y-%m-%d} (`{hint.source}`).", hint.fix]
    return "\n".join([*lines, f"Did not help: {hint.dead_ends}"] if hint.dead_ends else lines)
