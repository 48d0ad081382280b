"""`briefing.db`, which caches each day's excerpts."""

from datetime import date

import msgspec

from everlog import stores
from everlog.briefing.tiers import Period
from everlog.index import Index, schema

_TABLES = """
CREATE TABLE days(project TEXT, day TEXT, stamp TEXT, sessions BLOB, PRIMARY KEY(project, day));
"""


class Cache:
    """Open it for each use, since the file may be deleted at any time."""

    def __init__(self, index: Index) -> None:
        path = index.home / stores.BRIEFING.path
        self._db = schema.connect(path, _TABLES, stores.BRIEFING.version)

    def close(self) -> None:
        self._db.close()

    def day(self, project: str, day: date, stamp: str) -> list[Period] | None:
        """A day's sessions, if they were stored with this stamp."""
        query = "SELECT sessions FROM days WHERE project = ? AND day = ? AND stamp = ?"
        stored = self._db.execute(query, (project, str(day), stamp)).get
        return msgspec.json.decode(stored, type=list[Period]) if stored else None

    def store_day(self, project: str, day: date, stamp: str, sessions: list[Period]) -> None:
        row = (project, str(day), stamp, msgspec.json.encode(sessions))
        self._db.execute("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", row)
