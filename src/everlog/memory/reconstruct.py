"""Replay files, and find commits and episodes."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from everlog.errors import BadInput
from everlog.index.filters import Filters, Time, narrow
from everlog.index.scope import session_number
from everlog.memory import check
from everlog.memory.base import StrPath
from everlog.memory.keep import Keeping
from everlog.records import micros

if TYPE_CHECKING:
    from everlog.commits import Commit
    from everlog.episodes.episodes import Episode
    from everlog.replay.history import History
    from everlog.replay.moments import Moment
    from everlog.replay.states import FileDiff, FileState
    from everlog.replay.timeline import Timeline
    from everlog.status import Status


class Reconstructing(Keeping):
    def replay(
        self,
        path: StrPath,
        at: Time | None = None,
        session: str | None = None,
        *,
        lines: tuple[int, int] | str | None = None,
        cwd: StrPath | None = None,
        masked: bool = False,
    ) -> "FileState":
        """A file as it was at a time or a record's id, inclusive; by default, as last seen.

        `path` may be relative to `cwd`, or just the end of a path. With `session`, it is the file
        as that session last saw it by then. `lines` is (40, 45) or "40-45". `masked` hides
        the credentials that the whole file shows, and keeps its line numbers.
        """
        from everlog.replay import locate, states

        span = locate.lines(lines) if lines else None
        with self._reading():
            timeline, number = self._timeline(path, session, cwd)
            return states.state(timeline, self._moment(timeline, at, number), span, masked=masked)

    def diff(
        self,
        path: StrPath,
        since: Time,
        at: Time | None = None,
        session: str | None = None,
        *,
        cwd: StrPath | None = None,
        masked: bool = False,
    ) -> "FileDiff":
        """How a file differs between two moments, each as `replay` takes it."""
        from everlog.replay import states

        with self._reading():
            timeline, number = self._timeline(path, session, cwd)
            start, end = (self._moment(timeline, time, number) for time in (since, at))
            return states.diff(timeline, start, end, masked=masked)

    def history(
        self,
        path: StrPath,
        at: Time | None = None,
        session: str | None = None,
        *,
        line: int | None = None,
        limit: int = 20,
        offset: int = 0,
        cwd: StrPath | None = None,
        masked: bool = False,
    ) -> "History":
        """The changes to a file up to `at`, the latest first; or the one that wrote `line`.

        `masked` hides credentials in the diffs and the line. The records stay as they are stored.
        """
        from everlog.replay import history

        if line is not None and line < 1:
            raise BadInput("Lines count from 1.")
        with self._reading():
            timeline, number = self._timeline(path, session, cwd)
            moment = self._moment(timeline, at, number)
            if line:
                return history.blame(timeline, moment, line, masked=masked)
            return history.changes(
                timeline, moment, number, *check.page(limit, offset), masked=masked
            )

    def commits(
        self,
        query: str = "",
        *,
        everything: bool = False,
        limit: int = 20,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> "list[Commit]":
        """Commits by hash or by words of the message, the latest first.

        `everything` adds the other git operations: pushes, merges, checkouts and so on.
        """
        from everlog import commits

        with self._reading():
            scope = self._narrow(filters).scope
            found = commits.latest(self._index, scope, check.query(query), everything)
            return list(islice(found, *_page(limit, offset)))

    def episodes(
        self,
        query: str = "",
        *,
        status: str | None = None,
        now: Time | None = None,
        limit: int = 10,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> "list[Episode]":
        """Problems with their attempts and fixes as they stood at `now`, the latest first.

        `query` is words that an episode must hold, or the id of one of its records. `status` is
        "open" or "resolved".
        """
        from everlog.episodes import episodes

        check.choose("status", status or "open", ("open", "resolved"))
        with self._reading():
            moment = self._now(now)
            scope = narrow(self._index, filters, moment).scope
            found = episodes.find(self._index, scope, check.query(query), status, micros(moment))
            return list(islice(found, *_page(limit, offset)))

    def episodes_of(self, ids: Iterable[str]) -> "dict[str, Episode]":
        """The episode of each of these records that is part of one, by the record's id."""
        from everlog.episodes import episodes

        with self._reading():
            query = "SELECT n FROM records WHERE id = ?"
            rows = {n: id for id in ids for n in self._index.column(query, id)}
            return {rows[n]: found for n, found in episodes.containing(self._index, rows).items()}

    def status(
        self, project: str | None = None, *, cwd: StrPath | None = None, now: Time | None = None
    ) -> "Status":
        """Where a project stood at `now`. It is named loosely, or is the one that holds `cwd`."""
        from everlog.status import status

        with self._reading():
            name = project and check.query(project)
            found = status(self._index, name, _folder(cwd), self._now(now))
            found.notices += self._index.take_notices()
            return found

    def _prepare_known_errors(self) -> int:
        """Write the view that `forensics.known_errors.match` reads, and count its signatures."""
        from everlog.views import error_view

        with self._reading():
            return error_view.prepare(self._index, self.home)

    def _timeline(
        self, path: StrPath, session: str | None, cwd: StrPath | None
    ) -> "tuple[Timeline, int | None]":
        from everlog.replay import locate
        from everlog.replay.stored import Stored
        from everlog.replay.timeline import Timeline

        number = session_number(self._index, check.query(session)) if session else None
        found = locate.file(self._index, check.query(os.fspath(path)), _folder(cwd), number)
        return Timeline(self._index, found, Stored(self._archive.root)), number

    def _moment(self, timeline: "Timeline", at: Time | None, session: int | None) -> "Moment":
        from everlog.replay import locate

        return locate.moment(timeline, at, session, self._now(None))


def _folder(cwd: StrPath | None) -> Path:
    return Path(cwd or ".").expanduser().resolve()


def _page(limit: int, offset: int) -> tuple[int, int]:
    limit, offset = check.page(limit, offset)
    return offset, offset + limit
