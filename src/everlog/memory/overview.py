"""Readings for browsing."""

from datetime import date
from typing import TYPE_CHECKING, Unpack

import msgspec

from everlog.errors import BadInput, NotFound
from everlog.index import browse, overview
from everlog.index.filters import Filters
from everlog.index.overview import Choices, Conversation, KnownFile
from everlog.index.scope import session_number
from everlog.memory import check
from everlog.memory.reconstruct import Reconstructing

if TYPE_CHECKING:
    from everlog.replay.history import Change
    from everlog.replay.states import FileState


class FileStory(msgspec.Struct):
    """One state of a file, among all its changes."""

    state: "FileState"
    changes: "list[Change]"  # the latest first
    position: int | None  # of the latest change that the state holds
    before: str | None  # the content before that change, as far as it is known


class Surveying(Reconstructing):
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

    def file_story(self, path: str, at: str | None = None) -> FileStory:
        """`replay` and the whole `history` in one pass. `path` is as `files` gives it."""
        from everlog.replay import history, moments, states
        from everlog.replay.stored import Stored
        from everlog.replay.timeline import Timeline

        with self._reading():
            if not overview.knows_file(self._index, check.query(path)):
                raise NotFound("No conversation read or changed this file.")
            timeline = Timeline(self._index, path, Stored(self._archive.root))
            moment = self._moment(timeline, at, None)
            state = states.state(timeline, moment)
            latest, most = self._moment(timeline, None, None), 2 * len(timeline.entries)
            changes = history.changes(timeline, latest, None, most, 0).changes
            near = history.changes(timeline, moment, None, 1, 0).changes
            position = changes.index(near[0]) if near else None
            older = changes[position + 1 :] if position is not None else []
            then = self._moment(timeline, older[0].id, None) if older else None
            before = then and moments.find(timeline, then).state.sheet
            return FileStory(state, changes, position, before)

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
