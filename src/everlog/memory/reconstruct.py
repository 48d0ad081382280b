"""Replay files, and find commits and episodes."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from everlog.memory import check
from everlog.memory.base import StrPath
from everlog.memory.keep import Keeping
from everlog.recall.filters import Filters, Time, narrow
from everlog.records import micros

if TYPE_CHECKING:
    from everlog.forensics.commits import Commit
    from everlog.forensics.episodes import Episode
    from everlog.forensics.status import Status


class Reconstructing(Keeping):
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
        from everlog.forensics import commits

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
        from everlog.forensics import episodes

        check.choose("status", status or "open", ("open", "resolved"))
        with self._reading():
            moment = self._now(now)
            scope = narrow(self._index, filters, moment).scope
            found = episodes.find(self._index, scope, check.query(query), status, micros(moment))
            return list(islice(found, *_page(limit, offset)))

    def episodes_of(self, ids: Iterable[str]) -> "dict[str, Episode]":
        """The episode of each of these records that is part of one, by the record's id."""
        from everlog.forensics import episodes

        with self._reading():
            query = "SELECT n FROM records WHERE id = ?"
            rows = {n: id for id in ids for n in self._index.column(query, id)}
            return {rows[n]: found for n, found in episodes.containing(self._index, rows).items()}

    def status(
        self, project: str | None = None, *, cwd: StrPath | None = None, now: Time | None = None
    ) -> "Status":
        """Where a project stood at `now`. It is named loosely, or is the one that holds `cwd`."""
        from everlog.forensics.status import status

        with self._reading():
            folder = Path(cwd or ".").expanduser().resolve()
            found = status(self._index, project and check.query(project), folder, self._now(now))
            found.notices += self._index.take_notices()
            return found

    def prepare_known_errors(self) -> int:
        """Write the view that `forensics.known_errors.match` reads, and count its signatures."""
        from everlog.forensics import error_view

        with self._reading():
            return error_view.prepare(self._index, self.home)


def _page(limit: int, offset: int) -> tuple[int, int]:
    limit, offset = check.page(limit, offset)
    return offset, offset + limit
