"""Where a replay starts: find the file and the time that a user means, and answer about them."""

import os
import re
import sys
from bisect import bisect_right
from pathlib import Path
from typing import Self

import msgspec

from everlog import arguments, paths
from everlog.errors import BadInput, NotFound
from everlog.folders import full_path
from everlog.home import Home
from everlog.index import Index, overview
from everlog.index.activity import calls, touches
from everlog.index.filters import Time, period
from everlog.index.past_sessions import PastSessions
from everlog.index.projects import Projects
from everlog.index.scope import Scope, session_number
from everlog.paths import StrPath
from everlog.records import micros
from everlog.replay import history, inference, states
from everlog.replay.history import Change, History
from everlog.replay.states import FileDiff, FileState
from everlog.replay.stored import Stored
from everlog.replay.timeline import Point, Timeline

_LISTED = 5
_RANGE = re.compile(r"(\d{1,9})\s*(?:(-|–|:|,|\.\.)\s*(\d{0,9}))?")


class FileStory(msgspec.Struct):
    """One state of a file, among all its changes."""

    state: FileState
    changes: list[Change]  # the latest first
    position: int | None  # of the latest change that the state holds
    before: str | None  # the content before that change, as far as it is known


class RecordedFile:
    """Use it inside `Home.reading`. With a `session`, it is the file as that session saw it."""

    def __init__(self, home: Home, path: str, session: int | None) -> None:
        self._timeline = Timeline(home.index, path, Stored(home.archive.root))
        self._session, self._now = session, home.now()

    @classmethod
    def find(cls, home: Home, path: StrPath, session: str | None, cwd: StrPath | None) -> Self:
        number = session_number(home.index, arguments.query(session)) if session else None
        typed, folder = arguments.query(os.fspath(path)), paths.resolved(cwd) or Path.cwd()
        return cls(home, _find_path(home.index, typed, folder, number), number)

    @classmethod
    def exactly(cls, home: Home, path: str) -> Self:
        if not overview.knows_file(home.index, path):
            raise NotFound("No conversation read or changed this file.")
        return cls(home, path, None)

    def state(
        self, at: Time | None, lines: tuple[int, int] | str | None = None, *, masked: bool = False
    ) -> FileState:
        span = _line_range(lines) if lines else None
        point = self._point(at)
        found = inference.find(self._timeline, point)
        return states.describe(self._timeline, found, point, span, masked=masked)

    def diff(self, since: Time, at: Time | None, *, masked: bool) -> FileDiff:
        return states.diff(self._timeline, self._point(since), self._point(at), masked=masked)

    def blame(self, at: Time | None, line: int, *, masked: bool) -> History:
        return history.blame(self._timeline, self._point(at), line, masked=masked)

    def changes(self, at: Time | None, limit: int, offset: int, *, masked: bool = False) -> History:
        point = self._point(at)
        return history.changes(self._timeline, point, self._session, limit, offset, masked=masked)

    def story(self, at: str | None) -> FileStory:
        changes = self.changes(None, 2 * len(self._timeline.entries), 0).changes
        near = self.changes(at, 1, 0).changes
        position = changes.index(near[0]) if near else None
        older = changes[position + 1 :] if position is not None else []
        before = inference.find(self._timeline, self._point(older[0].id)) if older else None
        return FileStory(self.state(at), changes, position, before and before.state.text)

    def _point(self, at: Time | None) -> Point:
        """`at` is a record's id, a time or a phrase."""
        entries, session = self._timeline.entries, self._session
        if isinstance(at, str) and (n := calls.with_id(self._timeline.index, at)):
            found = self._at_record(n)
        elif at is None and entries:
            found = Point(entries[-1].ts, len(entries) - 1, latest=True)
        else:
            # A time of day stands for itself, and a longer period for its end.
            past = PastSessions(self._timeline.index, Scope(), self._now)
            start, end = map(micros, period(at or self._now, self._now, past))
            ts = max(start, end - 1)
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

    def _at_record(self, n: int) -> Point:
        entries = self._timeline.entries
        for i, entry in enumerate(entries):
            if n in (entry.n, entry.result):
                return Point(entry.ts, i)
        ts = calls.ended(self._timeline.index, n)
        earlier = sum((entry.ts, entry.result or entry.n) < (ts, n) for entry in entries)
        return Point(ts, earlier - 1)


def _find_path(index: Index, given: str, cwd: Path, session: int | None) -> str:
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
        known = Projects(index)
        inside = set(known.places(known.at(cwd)))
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


def _line_range(given: tuple[int, int] | str) -> tuple[int, int]:
    """The first and the last line of a range, as a user may type it."""
    if isinstance(given, str):
        if not (found := _RANGE.fullmatch(given.strip())):
            raise BadInput(f"{given!r} is no line or range of lines; try 40 or 40-45.")
        given = int(found[1]), int(found[3] or (sys.maxsize if found[2] else found[1]))
    if not 1 <= given[0] <= given[1]:
        raise BadInput("Lines count from 1, and a range must not end before it starts.")
    return given
