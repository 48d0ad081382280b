"""Work out which file, which time and which lines a user means."""

import os
import re
import sys
from bisect import bisect_right
from datetime import datetime
from pathlib import Path

from everlog.errors import BadInput
from everlog.index import Index, projects
from everlog.index.activity import calls, touches
from everlog.folders import full_path
from everlog.index.filters import Time, period
from everlog.index.past_sessions import History
from everlog.index.scope import Scope
from everlog.records import micros
from everlog.replay.timeline import Point
from everlog.replay.timeline import Timeline

_LISTED = 5
_RANGE = re.compile(r"(\d{1,9})\s*(?:(-|–|:|,|\.\.)\s*(\d{0,9}))?")


def file(index: Index, given: str, cwd: Path, session: int | None) -> str:
    """The path below `cwd` or, if the record has no such file, the only one that ends so."""
    if not given.strip():
        raise BadInput("Name a file.")
    given = os.path.expanduser(given)  # noqa: PTH111 (which fails for an unknown user)
    here = full_path(given, str(cwd))
    tail = full_path(given, None)
    spellings = [here, full_path(os.path.realpath(here), None)]
    places = touches.matching(index, spellings, tail, session)
    if exact := next((path for path in spellings if path in places), None):
        return exact
    if places and session is None:
        known = projects.by_place(index)
        keys = projects.containing(index, known, {full_path(str(cwd), None)})
        inside = {n for n, project in known.items() if project.key in keys}
        # A file that is right here is not some other project's file of the same name.
        own = {path: where for path, where in places.items() if where & inside}
        if own or (tail not in places and os.path.exists(here)):  # noqa: PTH110 (never raises)
            places = own
    if tail in places:  # a transcript that names no folder leaves its paths relative
        return tail
    if len(places) > 1:
        listed = ", ".join(list(places)[:_LISTED]) + (", …" if len(places) > _LISTED else "")
        raise BadInput(f"{len(places)} files end in {given!r}; name one of {listed}.")
    return next(iter(places), here)


def point(timeline: Timeline, at: Time | None, session: int | None, now: datetime) -> Point:
    """`at` is a record's id, a time or a phrase."""
    entries = timeline.entries
    rows = calls.with_id(timeline.index, at) if isinstance(at, str) else []
    if len(rows) > 1:
        raise BadInput(f"Several ids start with {at!r}; give more of it.")
    if rows:
        found = _at_record(timeline, rows[0])
    elif at is None and entries:
        found = Point(entries[-1].ts, len(entries) - 1, latest=True)
    else:
        ts = _instant(timeline, at or now, now)
        last = bisect_right(entries, ts, key=lambda entry: entry.ts) - 1
        found = Point(ts, last)
        # The very time of a call, as `recall` shows it, stands for that call.
        asked = [i for i, entry in enumerate(entries) if entry.asked == ts and entry.changes]
        if asked and (last < 0 or entries[last].ts != ts):
            found = Point(entries[asked[-1]].ts, asked[-1])
    if session is not None and found.last >= 0 and entries[found.last].session != session:
        own = [i for i in range(found.last) if entries[i].session == session]
        if own:
            return Point(entries[own[-1]].ts, own[-1])
    return found


def lines(given: tuple[int, int] | str) -> tuple[int, int]:
    """The first and the last line."""
    if isinstance(given, str):
        if not (found := _RANGE.fullmatch(given.strip())):
            raise BadInput(f"{given!r} is no line or range of lines; try 40 or 40-45.")
        given = int(found[1]), int(found[3] or (sys.maxsize if found[2] else found[1]))
    if not 1 <= given[0] <= given[1]:
        raise BadInput("Lines count from 1, and a range must not end before it starts.")
    return given


def _instant(timeline: Timeline, at: Time, now: datetime) -> int:
    """A time of day stands for itself, and a longer period for its end."""
    start, end = map(micros, period(at, now, History(timeline.index, Scope(), now)))
    return max(start, end - 1)


def _at_record(timeline: Timeline, n: int) -> Point:
    entries = timeline.entries
    for i, entry in enumerate(entries):
        if n in (entry.n, entry.result):
            return Point(entry.ts, i)
    ts = calls.ended(timeline.index, n)
    return Point(ts, sum((entry.ts, entry.result or entry.n) < (ts, n) for entry in entries) - 1)
