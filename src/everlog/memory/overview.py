"""Readings for browsing."""

from datetime import date
from typing import Unpack

from everlog.errors import BadInput, NotFound
from everlog.index import browse, overview
from everlog.index.overview import Choices, Conversation, KnownFile
from everlog.index.scope import session_number
from everlog.memory import check
from everlog.memory.base import Base
from everlog.recall.filters import Filters


class Surveying(Base):
    def activity(self, **filters: Unpack[Filters]) -> dict[date, int]:
        """How many turns of dialogue each active day had, in the memory's zone and in order."""
        with self._reading():
            return overview.days(self._index, self._narrow(filters).scope.dialogue())

    def choices(self) -> Choices:
        """The projects and clients that the memory knows."""
        with self._reading():
            return overview.choices(self._index)

    def files(
        self, text: str = "", *, limit: int = 50, offset: int = 0, **filters: Unpack[Filters]
    ) -> list[KnownFile]:
        """The files that conversations changed and whose path holds `text`, the latest first."""
        with self._reading():
            scope = self._narrow(filters).scope
            return overview.files(self._index, scope, check.query(text), *check.page(limit, offset))

    def conversation(
        self, session: str = "", *, around: str | None = None, page: int = 1, size: int = 150
    ) -> Conversation:
        """A page of a session's records or, with `around`, the page that holds this record.

        Records that have no session share the one called "".
        """
        if page < 1 or size < 1:
            raise BadInput("Pages count from 1, and hold at least one record.")
        with self._reading():
            if around is None:
                number = session_number(self._index, check.query(session))
            else:
                record = browse.context(self._index, check.query(around), 0).record
                number, before = overview.position(self._index, record.id)
                page = before // size + 1
            found = overview.conversation(self._index, number, page, check.page(size, 0)[0])
        if found is None:
            raise NotFound(f"The session {session!r} has no records.")
        return found
