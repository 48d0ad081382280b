"""One recorded file, and what a user may ask about it."""

import os
from pathlib import Path
from typing import Self

import msgspec

from everlog import arguments, paths
from everlog.errors import NotFound
from everlog.home import Home
from everlog.index import overview
from everlog.index.filters import Time
from everlog.index.scope import session_number
from everlog.paths import StrPath
from everlog.replay import history, inference, locate, states
from everlog.replay.history import Change, History
from everlog.replay.inference import Moment
from everlog.replay.states import FileDiff, FileState
from everlog.replay.stored import Stored
from everlog.replay.timeline import Timeline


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
        return cls(home, locate.file(home.index, typed, folder, number), number)

    @classmethod
    def exactly(cls, home: Home, path: str) -> Self:
        if not overview.knows_file(home.index, path):
            raise NotFound("No conversation read or changed this file.")
        return cls(home, path, None)

    def state(
        self, at: Time | None, lines: tuple[int, int] | str | None = None, *, masked: bool = False
    ) -> FileState:
        span = locate.lines(lines) if lines else None
        return states.state(self._timeline, self._moment(at), span, masked=masked)

    def diff(self, since: Time, at: Time | None, *, masked: bool) -> FileDiff:
        return states.diff(self._timeline, self._moment(since), self._moment(at), masked=masked)

    def blame(self, at: Time | None, line: int, *, masked: bool) -> History:
        return history.blame(self._timeline, self._moment(at), line, masked=masked)

    def changes(self, at: Time | None, limit: int, offset: int, *, masked: bool = False) -> History:
        moment = self._moment(at)
        return history.changes(self._timeline, moment, self._session, limit, offset, masked=masked)

    def story(self, at: str | None) -> FileStory:
        changes = self.changes(None, 2 * len(self._timeline.entries), 0).changes
        near = self.changes(at, 1, 0).changes
        position = changes.index(near[0]) if near else None
        older = changes[position + 1 :] if position is not None else []
        before = inference.find(self._timeline, self._moment(older[0].id)) if older else None
        return FileStory(self.state(at), changes, position, before and before.state.sheet)

    def _moment(self, at: Time | None) -> Moment:
        return locate.moment(self._timeline, at, self._session, self._now)
