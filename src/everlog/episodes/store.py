"""`episodes.db`, which keeps what has been learnt from each session's episodes.

The failure hook reads it, so this loads little. Everything is kept by id and by name, since row
numbers change when the index is rebuilt. All text is masked.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from typing import NamedTuple

import apsw

from everlog import stores

_CANDIDATES = 20  # for each line of an error, the latest first
_TABLES = """
-- How far each day file had been indexed at the last update, and what all sessions depend on.
CREATE TABLE progress(name TEXT PRIMARY KEY, size INT) WITHOUT ROWID;
-- `stamp` is a checksum of a session's records. A later session may end one that is `unsettled`.
CREATE TABLE sessions(name TEXT PRIMARY KEY, stamp INT, unsettled INT) WITHOUT ROWID;
-- The records that are part of an episode which is not routine.
CREATE TABLE members(session TEXT, id TEXT, PRIMARY KEY(session, id)) WITHOUT ROWID;
CREATE TABLE hints(key INT, ts INT, session TEXT, hint TEXT);
CREATE INDEX hints_by_key ON hints(key, ts);
CREATE INDEX hints_by_session ON hints(session);
CREATE TABLE notices(ts INT, session TEXT, fixed INT, signatures TEXT, text TEXT);
CREATE INDEX notices_by_time ON notices(ts);
CREATE INDEX notices_by_session ON notices(session);
"""


class Hint(NamedTuple):
    """How an error was solved."""

    keys: list[int]  # of its lines, any of which identifies it
    test: int | None  # the key of the test that must fail with it
    program: str  # that failed
    cwd: str | None  # None if it holds in every project
    ts: int  # when it was solved
    source: str  # the command that shows more
    fix: str
    dead_ends: str


class Notice(NamedTuple):
    """What the prompt hook says when the user pastes an episode's error."""

    ts: int
    fixed: bool
    signatures: list[str]
    text: str


class Store:
    """Open it for each use, since the file may be deleted at any time."""

    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def progress(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, size FROM progress"))

    def set_progress(self, progress: dict[str, int], before: dict[str, int]) -> None:
        with self._db:
            self._db.executemany(
                "DELETE FROM progress WHERE name = ?", zip(before.keys() - progress)
            )
            changed = progress.items() - before.items()
            self._db.executemany("INSERT OR REPLACE INTO progress VALUES (?, ?)", changed)

    def sessions(self) -> set[str]:
        return {name for (name,) in self._db.execute("SELECT name FROM sessions")}

    def state(self, session: str) -> tuple[int | None, bool]:
        """The stamp with which a session was stored, and whether it is unsettled."""
        query = "SELECT stamp, unsettled FROM sessions WHERE name = ?"
        stamp, unsettled = self._db.execute(query, (session,)).get or (None, False)
        return stamp, bool(unsettled)

    def put(
        self,
        session: str,
        stamp: int | None = None,
        hints: Iterable[Hint] = (),
        notices: Iterable[Notice] = (),
        members: Iterable[str] = (),
        *,
        unsettled: bool = False,
    ) -> None:
        """Replace all that is kept of a session."""
        hinted = [(key, h.ts, session, json.dumps(h)) for h in hints for key in set(h.keys)]
        noticed = [(n.ts, session, n.fixed, json.dumps(n.signatures), n.text) for n in notices]
        with self._db:
            self._db.execute(
                """DELETE FROM hints WHERE session = ?; DELETE FROM notices WHERE session = ?;
                DELETE FROM members WHERE session = ?;
                INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)""",
                (session, session, session, session, stamp, unsettled),
            )
            self._db.executemany("INSERT INTO members VALUES (?, ?)", product([session], members))
            self._db.executemany("INSERT INTO hints VALUES (?, ?, ?, ?)", hinted)
            self._db.executemany("INSERT INTO notices VALUES (?, ?, ?, ?, ?)", noticed)

    def is_member(self, session: str, id: str) -> bool:
        query = "SELECT 1 FROM members WHERE session = ? AND id = ?"
        return bool(self._db.execute(query, (session, id)).get)

    def hints(self, keys: Iterable[int]) -> list[tuple[str, Hint]]:
        """The hints for any of these lines, each with its session; the latest first."""
        query = (
            f"SELECT session, hint FROM hints WHERE key = ? ORDER BY ts DESC LIMIT {_CANDIDATES}"
        )
        rows = dict.fromkeys(self._db.executemany(query, zip(keys)))
        found = [(session, Hint(*json.loads(hint))) for session, hint in rows]
        return sorted(found, key=lambda each: -each[1].ts)

    def notices(self, most: int) -> list[tuple[str, Notice]]:
        """The latest notices, each with its session."""
        rows = self._db.execute("SELECT * FROM notices ORDER BY ts DESC LIMIT ?", (most,))
        return [
            (session, Notice(ts, bool(fixed), json.loads(signatures), text))
            for ts, session, fixed, signatures, text in rows
        ]


@contextmanager
def writing(home: Path) -> Iterator[Store]:
    """The store, which starts empty if it is missing, damaged or of another version."""
    from everlog.index import schema

    with closing(schema.connect(_path(home), _TABLES, stores.EPISODES.version)) as db:
        yield Store(db)


@contextmanager
def reading(home: Path) -> Iterator[Store | None]:
    """The store, without creating or renewing it. None if there is none of this version."""
    try:
        db = apsw.Connection(str(_path(home)), flags=apsw.SQLITE_OPEN_READWRITE)
    except apsw.CantOpenError:
        yield None
        return
    with closing(db):
        db.set_busy_timeout(1000)
        current = db.pragma("user_version") == stores.user_version(_TABLES, stores.EPISODES.version)
        yield Store(db) if current else None


def _path(home: Path) -> Path:
    return home / stores.EPISODES.path
