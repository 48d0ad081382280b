"""The index: a disposable SQLite file that follows the log."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Any

from everlog.archive.log import Log
from everlog.errors import ArchiveDamaged
from everlog.index import schema
from everlog.records import Record


class Index:
    def __init__(self, path: Path, log: Log, zone: tzinfo) -> None:
        self.path, self.log, self.zone = path, log, zone
        self.db = schema.connect(path, schema.TABLES, schema.VERSION)
        self._notices: dict[str, None] = {}

    def close(self) -> None:
        self.db.close()

    def reset(self) -> None:
        """Throw away a file too damaged to overwrite."""
        self.close()
        schema.discard(self.path)
        self.db = schema.connect(self.path, schema.TABLES, schema.VERSION)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def value(self, sql: str, *values: Any) -> Any:
        """The single value that a query gives, or None."""
        return self.db.execute(sql, values).get

    def state(self) -> object:
        """Differs after any change to the index, by this process or another."""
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
        return record

    def records(self, numbers: Iterable[int]) -> Iterator[tuple[int, Record]]:
        return ((n, record) for n in numbers if (record := self.record(n)))

    def notice(self, text: str) -> None:
        """Leave something for the next answer to say."""
        self._notices[text] = None

    def take_notices(self) -> list[str]:
        notices, self._notices = list(self._notices), {}
        return notices


def damage_notice(name: str) -> str:
    return (
        f"A line in {name} is damaged and cannot be read; `everlog reparse` recreates its record."
    )


def numbers(values: Iterable[int]) -> str:
    """Row numbers as an SQL list."""
    return f"({','.join(map(str, values))})"
