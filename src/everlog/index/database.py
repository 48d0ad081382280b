"""Open the index, run queries on it, and read from the log the records that its rows point at."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import tzinfo
from pathlib import Path
from typing import Any

import apsw

from everlog import stores
from everlog.archive.log import Log
from everlog.errors import ArchiveDamaged
from everlog.index import schema
from everlog.records import Record

_LARGE_CACHE = 24_000  # KiB
_STALE = "Another process is writing, so this may be stale."
_UPGRADING = "The index is being rebuilt after an upgrade; ask again in a moment."


class Index:
    """An index of another version is `outdated`. It looks empty, and its file stays as it is until
    `renew.rebuild` has taken the vectors from it.
    """

    def __init__(self, path: Path, log: Log, zone: tzinfo) -> None:
        self.path, self.log, self.zone = path, log, zone
        self.home = path.parents[1]
        self._notices: dict[str, None] = {}
        self._outdated: apsw.Connection | None = None
        self._connect()

    def _connect(self) -> None:
        self._inode = -1  # so that, if this fails, the next use tries again
        self.db = schema.connect(self.path, schema.TABLES, stores.INDEX.version, keep=True)
        if not _is_current(self.db):
            self._outdated, self.db = self.db, schema.empty(schema.TABLES)
        self._inode = self.path.stat().st_ino

    @property
    def outdated(self) -> bool:
        return self._outdated is not None

    @contextmanager
    def as_stored(self) -> Iterator[None]:
        """Query the file itself, even if it is outdated."""
        if self._outdated is None:
            yield
            return
        self.db.close()
        self.db = self._outdated
        try:
            yield
        finally:
            self.reopen()

    @contextmanager
    def large_cache(self) -> Iterator[None]:
        """For writing many rows, whose keys lie all over the file."""
        usual = self.db.pragma("cache_size")
        self.db.pragma("cache_size", -_LARGE_CACHE)
        try:
            yield
        finally:
            if self.db:
                self.db.pragma("cache_size", usual)

    def replaced(self) -> bool:
        """Whether the file that is open has since been deleted or, if outdated, rebuilt."""
        if self._outdated and _is_current(self._outdated):
            return True
        try:
            return self.path.stat().st_ino != self._inode
        except FileNotFoundError:
            return True

    def reopen(self) -> None:
        self.close()
        if not self.path.exists():
            schema.discard(self.path)  # its journal may have stayed behind
        self._connect()

    def close(self) -> None:
        """From then on it counts as `replaced`."""
        self._inode = -1
        self.db.close()
        if self._outdated is not None:  # a closed connection is false
            self._outdated.close()
            self._outdated = None

    def reset(self) -> None:
        """Delete the file, and start again with an empty one."""
        self.close()
        schema.discard(self.path)
        self._connect()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The single value that a query gives, or None."""
        return self.db.execute(sql, values).get

    def state(self) -> object:
        """A value that differs after any change to the index, by this process or another."""
        return self.db, self.db.pragma("data_version"), self.db.total_changes()

    def count(self) -> int:
        return int(self.value("SELECT count(*) FROM records"))

    def record(self, n: int, *, strict: bool = False) -> Record | None:
        """Read a record from the log. Unless `strict`, a damaged one is left out, with a notice."""
        row = self.value(
            "SELECT name, start, length FROM records r JOIN logs ON logs.n = log WHERE r.n = ?", n
        )
        record = self.log.read(*row) if row else None
        if row and record is None:
            if strict:
                raise ArchiveDamaged(damage_notice(row[0]))
            self.notice(damage_notice(row[0]))
        # Another machine's `forget` may have emptied the line, and its tombstone be on its way.
        return None if record and record.withdrawn else record

    def records(self, numbers: Iterable[int]) -> Iterator[tuple[int, Record]]:
        return ((n, record) for n in numbers if (record := self.record(n)))

    def number_of(self, id: str) -> int | None:
        """The row of the record with this whole id."""
        n: int | None = self.value("SELECT n FROM records WHERE id = ?", id)
        return n

    def by_id(self, id: str) -> Record | None:
        n = self.number_of(id)
        return None if n is None else self.record(n)

    def is_new(self) -> bool:
        """Whether no file of the log has been indexed yet."""
        return not self.value("SELECT 1 FROM logs LIMIT 1")

    def progress(self) -> int:
        """How many bytes of the log have been indexed."""
        return int(self.value("SELECT total(size) FROM logs"))

    def notice(self, text: str) -> None:
        """Keep a message for the user. The next answer carries it."""
        self._notices[text] = None

    def retract(self, text: str) -> None:
        """Drop a notice that no longer holds."""
        self._notices.pop(text, None)

    def mark_stale(self) -> None:
        """Note that the index could not catch up with the log. The next answer says so."""
        self.notice(_STALE)
        if self.outdated:
            self.notice(_UPGRADING)

    @property
    def stale(self) -> bool:
        """Whether `mark_stale` was called since the notices were last taken."""
        return _STALE in self._notices

    def take_notices(self) -> list[str]:
        notices, self._notices = list(self._notices), {}
        return notices


def _is_current(db: apsw.Connection) -> bool:
    return schema.is_current(db, schema.TABLES, stores.INDEX.version)


def damage_notice(name: str) -> str:
    return f"A line in {name} is damaged; `everlog verify --repair` recreates its record."


def numbers(values: Iterable[int]) -> str:
    """Row numbers as an SQL list."""
    return f"({','.join(map(str, values))})"
