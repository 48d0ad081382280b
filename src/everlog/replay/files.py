"""Where a replay starts: choose the copy of a file and the time that a user means, and answer.

Each clone and worktree has its own timeline of the file, since they may hold different content.
"""

import os
import re
import sys
from pathlib import Path
from typing import Self

import msgspec

from everlog import arguments, commits, paths
from everlog.errors import BadInput, NotFound
from everlog.folders import full_path
from everlog.home import Home
from everlog.index import overview
from everlog.index.activity import calls
from everlog.index.filters import Time, period
from everlog.index.past_sessions import PastSessions
from everlog.index.scope import Scope, session_number
from everlog.paths import StrPath
from everlog.records import micros
from everlog.replay import git, history, inference, partial, states
from everlog.replay.history import Change, History
from everlog.replay.inference import Finding, Version
from everlog.replay.lookup import Located, Lookup
from everlog.replay.states import FileDiff, FileState
from everlog.replay.stored import Stored
from everlog.replay.timeline import Point, State, Timeline

_HASH = re.compile(r"[0-9a-f]{6,64}")
_SHORTEST_ID = 8  # as Everlog prints them; git's short hashes have seven digits
_RANGE = re.compile(r"(\d{1,9})\s*(?:(-|–|:|,|\.\.)\s*(\d{0,9}))?")


class FileStory(msgspec.Struct):
    """One state of a file, among all its changes."""

    state: FileState
    changes: list[Change]  # the latest first
    position: int | None  # of the latest change that the state holds
    before: str | None  # the content before that change, as far as it is known


class RecordedFile:
    """Use it inside `Home.reading`. With a `session`, it is the file as that session saw it."""

    def __init__(self, home: Home, lookup: Lookup, located: Located, session: int | None) -> None:
        self._index, self._session, self._now = home.index, session, home.now()
        self._lookup, self._located = lookup, located
        stored, known = Stored(home.archive.root), [*located.copies, *filter(None, [located.own])]
        # An app's user chooses the path, and the repositories on the app's machine are not theirs.
        asks_git = not paths.host_of(home.original or home.path)
        by_path = {
            path: Timeline(home.index, path, stored, asks_git=asks_git)
            for path in dict.fromkeys(known)
        }
        self._copies, self._own = list(by_path.values()), by_path.get(located.own or "")

    @classmethod
    def find(
        cls,
        home: Home,
        path: StrPath,
        session: str | None,
        cwd: StrPath | None,
        project: str | None,
    ) -> Self:
        number = session_number(home.index, arguments.query(session)) if session else None
        typed, folder = arguments.query(os.fspath(path)), paths.resolved(cwd) or Path.cwd()
        lookup = Lookup(home.index, number)
        located = lookup.find(typed, folder, project and arguments.query(project))
        located.notices += home.index.take_notices()
        return cls(home, lookup, located, number)

    @classmethod
    def exactly(cls, home: Home, path: str) -> Self:
        if not overview.knows_file(home.index, path):
            raise NotFound("No conversation read or changed this file.")
        lookup = Lookup(home.index, None)
        located = Located(lookup.copies(path) or [path], file=lookup.checkouts.identify(path))
        return cls(home, lookup, located, None)

    def state(
        self, at: Time | None, lines: tuple[int, int] | str | None = None, *, masked: bool = False
    ) -> FileState:
        span = _line_range(lines) if lines else None
        return states.describe(self._version(at, self._own), span, masked=masked)

    def diff(self, since: Time, at: Time | None, *, masked: bool) -> FileDiff:
        end = self._version(at, self._own)
        return states.diff(self._version(since, end.timeline), end, masked=masked)

    def blame(self, at: Time | None, line: int, *, masked: bool) -> History:
        version = self._version(at, self._own)
        others = [(c, c.at(version.point.ts)) for c in self._copies if c is not version.timeline]
        return history.blame(version, others, line, masked=masked)

    def changes(self, at: Time | None, limit: int, offset: int, *, masked: bool = False) -> History:
        if version := self._at_commit(at):
            points = [(copy, copy.at(version.point.ts)) for copy in self._copies]
        else:
            points = [(copy, self._point(copy, at)) for copy in self._copies]
        path = (self._own or max(self._copies, key=_last_change)).path
        found = history.changes(path, points, self._session, limit, offset, masked=masked)
        found.notices += self._located.notices
        return found

    def story(self, at: str | None) -> FileStory:
        changes = self.changes(None, 2 * sum(len(c.entries) for c in self._copies), 0).changes
        version = self._version(at, None)
        shown, state = version.timeline, states.describe(version, masked=False)
        near = history.changes(shown.path, [(shown, version.point)], None, 1, 0).changes
        position = changes.index(near[0]) if near else None
        older = changes[position + 1 :] if position is not None else []
        last = next((change for change in older if change.path == shown.path), None)
        before = self._version(last.id, shown).finding.state.text if last else None
        return FileStory(state, changes, position, before)

    def _version(self, at: Time | None, own: Timeline | None) -> Version:
        """The copy that `at` points at, else `own` if it is known then, else the last touched."""
        version = self._at_commit(at) or self._at_time(at, own)
        version.finding.notices.extend(self._located.notices)
        return version

    def _at_time(self, at: Time | None, own: Timeline | None) -> Version:
        points = {copy: self._point(copy, at) for copy in self._copies}
        n = calls.with_id(self._index, at) if isinstance(at, str) else None
        shown = [c for c in points if n and any(n in (e.n, e.result) for e in c.entries)]
        if shown and own not in shown:
            return self._inferred(shown[0], points[shown[0]])
        latest = max(points, key=lambda copy: _recency(copy, points[copy]))
        if own is None or own is latest:
            return self._inferred(latest, points[latest])

        if own.entries:
            version = self._inferred(own, points[own])
            state = version.finding.state
            if state.text != partial.UNKNOWN or state.absent or points[latest].last < 0:
                if points[latest].last >= 0 and not shown:
                    version.finding.notices.append(f"The copy at {latest.path} was seen later.")
                return version
        timeline, point, finding = self._inferred(latest, points[latest])
        finding.notices.append(f"The record does not show {own.path} then; this is another copy.")
        exact = finding.state.exact and not self._located.absolute
        return Version(timeline, point, finding._replace(state=finding.state._replace(exact=exact)))

    def _inferred(self, timeline: Timeline, point: Point) -> Version:
        return Version(timeline, point, inference.find(timeline, point, self._copies))

    def _at_commit(self, at: Time | None) -> Version | None:
        """The file in the commit with this hash. None if `at` is something else."""
        hash = at.strip().lower() if isinstance(at, str) else ""
        if not _HASH.fullmatch(hash):
            return None
        is_record = calls.with_id(self._index, hash)
        if is_record and len(hash) >= _SHORTEST_ID:
            return None
        version = self._from_git(hash) or self._from_recorded_commit(hash)
        if not (version or is_record or hash.isdecimal()):
            raise NotFound(f"{at!r} is neither a record's id nor a known commit of this file.")
        return version

    def _from_git(self, hash: str) -> Version | None:
        timeline, file = self._own or self._copies[0], self._located.file
        # A worktree may be gone, while its commits are still in the main checkout.
        main = [full_path(file.path, file.project.root)] if file else []
        for path in dict.fromkeys([timeline.path, *main, *self._located.copies]):
            if timeline.asks_git and (commit := git.in_commit(path, hash)):
                notice = f"This is the file in git commit {commit.hash[:12]}."
                finding = Finding(State(commit.text, exact=True), None, [notice])
                return Version(timeline, timeline.at(commit.ts), finding)
        return None

    def _from_recorded_commit(self, hash: str) -> Version | None:
        """The working copy when a session made the commit, which may have left changes out."""
        file, top = self._located.file, self._lookup.checkouts.top
        scope = self._lookup.projects.scope([file.project]) if file else Scope()
        made = commits.latest(self._index, scope, hash)
        commit = next((c for c in made if c.hash and c.hash.startswith(hash[: len(c.hash)])), None)
        if commit is None:
            return None
        checkout = top(full_path(commit.cwd or "", None))
        own = next((copy for copy in self._copies if top(copy.path) == checkout), None)
        timeline, point, finding = self._at_time(commit.id, own)
        finding.notices.append(
            f"This is the working copy when commit {commit.hash} was made, which may hold other "
            "content; its repository is not at hand."
        )
        return Version(timeline, point, finding._replace(state=finding.state._replace(exact=False)))

    def _point(self, timeline: Timeline, at: Time | None) -> Point:
        """`at` is a record's id, a time or a phrase."""
        entries, session = timeline.entries, self._session
        if isinstance(at, str) and (n := calls.with_id(self._index, at)):
            found = self._at_record(timeline, n)
        elif at is None and entries:
            found = Point(entries[-1].ts, len(entries) - 1, latest=True)
        else:
            # A time of day stands for itself, and a longer period for its end.
            past = PastSessions(self._index, Scope(), self._now)
            start, end = map(micros, period(at or self._now, self._now, past))
            ts = max(start, end - 1)
            found = timeline.at(ts)
            # The very time of a call, as `recall` shows it, stands for that call.
            asked = [i for i, entry in enumerate(entries) if entry.asked == ts and entry.changes]
            if asked and (found.last < 0 or entries[found.last].ts != ts):
                found = Point(entries[asked[-1]].ts, asked[-1])
        if session is not None and found.last >= 0 and entries[found.last].session != session:
            own = [i for i in range(found.last) if entries[i].session == session]
            if own:
                return Point(entries[own[-1]].ts, own[-1])
        return found

    def _at_record(self, timeline: Timeline, n: int) -> Point:
        entries = timeline.entries
        for i, entry in enumerate(entries):
            if n in (entry.n, entry.result):
                return Point(entry.ts, i)
        ts = calls.ended(self._index, n)
        earlier = sum((entry.ts, entry.result or entry.n) < (ts, n) for entry in entries)
        return Point(ts, earlier - 1)


def _last_change(timeline: Timeline) -> int:
    return max((entry.ts for entry in timeline.entries if entry.changes), default=0)


def _recency(timeline: Timeline, point: Point) -> tuple[int, int]:
    """Orders copies by when they were last seen and, before that, by how soon they will be."""
    if point.last >= 0:
        return 2, timeline.entries[point.last].ts
    return (1, -timeline.entries[0].ts) if timeline.entries else (0, 0)


def _line_range(given: tuple[int, int] | str) -> tuple[int, int]:
    """The first and the last line of a range, as a user may type it."""
    if isinstance(given, str):
        if not (found := _RANGE.fullmatch(given.strip())):
            raise BadInput(f"{given!r} is no line or range of lines; try 40 or 40-45.")
        given = int(found[1]), int(found[3] or (sys.maxsize if found[2] else found[1]))
    if not 1 <= given[0] <= given[1]:
        raise BadInput("Lines count from 1, and a range must not end before it starts.")
    return given
