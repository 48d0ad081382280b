"""Choose records by conditions. These are part of each query, so they apply before any top-k."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

import msgspec

from everlog.errors import BadInput, NotFound
from everlog.index import Index, numbers
from everlog.index.schema import Tier
from everlog.origin import Origin
from everlog.records import DAY, LABEL, OWN_TYPES, Record, micros
from everlog.when import Window

OLDEST_FIRST = "ORDER BY ts, n"
NEWEST_FIRST = "ORDER BY ts DESC, n DESC"
_POSITION = "(SELECT ts, n FROM records WHERE id = ?)"


class Scope(msgspec.Struct, frozen=True):
    """Conditions on the table `records`, under the name `r`."""

    conditions: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.conditions)

    @property
    def sql(self) -> str:
        return " AND ".join(self.conditions) or "1"

    def where(self, condition: str, *values: Any) -> Self:
        return msgspec.structs.replace(
            self, conditions=(*self.conditions, f"({condition})"), values=self.values + values
        )

    def among(self, column: str, wanted: Iterable[int]) -> Self:
        return self.where(f"r.{column} IN {numbers(wanted)}")

    def without_rows(self, rows: Iterable[int]) -> Self:
        return self.where(f"r.n NOT IN {numbers(rows)}")

    def with_ids(self, ids: Iterable[str]) -> Self:
        return self.where("r.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def in_session_of(self, id: str) -> Self:
        """Records of the same session as the record with this id."""
        return self.where("r.session = (SELECT session FROM records WHERE id = ?)", id)

    def preceding(self, id: str) -> Self:
        """Records that come before the record with this id, in its session."""
        return self.in_session_of(id).where(f"(r.ts, r.n) < {_POSITION}", id)

    def following(self, id: str) -> Self:
        """Records that come after the record with this id, in its session."""
        return self.in_session_of(id).where(f"(r.ts, r.n) > {_POSITION}", id)

    def of_origin(self, origin: Origin) -> Self:
        return self.where("r.origin = ?", origin)

    def not_abandoned(self) -> Self:
        return self.where("r.origin != ?", Origin.ABANDONED)

    def dialogue(self) -> Self:
        """The user's and the assistant's turns, including those that were abandoned."""
        return self.tiers(Tier.DIALOGUE)

    def tiers(self, *tiers: Tier) -> Self:
        return self.where(f"r.tier IN {numbers(map(int, tiers))}")

    def prompts(self) -> Self:
        """The turns that the user typed and did not take back."""
        return self.dialogue().of_origin(Origin.HUMAN)

    def replies(self) -> Self:
        """The assistant's turns, without those that were abandoned."""
        return self.dialogue().of_origin(Origin.ASSISTANT)

    def of_type(self, type: str) -> Self:
        if type in OWN_TYPES:  # the first condition lets SQLite use the partial index
            return self.where(f"r.type IN {OWN_TYPES} AND r.type = ?", type)
        return self.where("r.type = ?", type)

    def without_type(self, type: str) -> Self:
        return self.where("r.type != ?", type)

    def without_labels(self) -> Self:
        """Naming, starring or tagging a session does not make it longer or more recent."""
        return self.without_type(LABEL)

    def dated(self) -> Self:
        """Without the records whose time is only that of the file that held them."""
        return self.where("r.n NOT IN undated")

    def since(self, moment: datetime | int) -> Self:
        """At or after a time. Here and below, a number is a time in microseconds."""
        return self._timed(">=", moment)

    def after(self, moment: datetime | int) -> Self:
        return self._timed(">", moment)

    def until(self, moment: datetime | int) -> Self:
        """At or before a time."""
        return self._timed("<=", moment)

    def before(self, moment: datetime | int) -> Self:
        return self._timed("<", moment)

    def _timed(self, operator: str, moment: datetime | int) -> Self:
        ts = micros(moment) if isinstance(moment, datetime) else moment
        return self.where(f"r.ts {operator} ?", ts)

    def during(self, window: Window) -> Self:
        return self.since(window.start).before(window.end)

    def about(self, window: Window) -> Self:
        """Said in the window, or referring to it by a date that is not much vaguer."""
        start, end = micros(window.start), micros(window.end)
        longest = 7 * max(end - start, DAY)
        return self.where(
            """r.ts >= ? AND r.ts < ? OR r.n IN (
                SELECT n FROM mentions
                WHERE start BETWEEN ? AND ? AND end > ? AND end - start <= ?)""",
            *(start, end, start - longest, end - 1, start, longest),
        )

    def rows(self, index: Index, columns: str, tail: str = "") -> list[Any]:
        """A tuple of these columns for each record. `tail` may group, order and limit them."""
        return index.rows(f"SELECT {columns} FROM records r WHERE {self.sql} {tail}", *self.values)

    def select(self, index: Index, columns: str = "n", tail: str = "") -> list[Any]:
        """One column, by default the row number, for each record."""
        return [row[0] for row in self.rows(index, columns, tail)]

    def in_order(self, index: Index, limit: int = -1, offset: int = 0) -> list[int]:
        """The records' row numbers, oldest first."""
        return self.select(index, tail=f"{OLDEST_FIRST} LIMIT {limit:d} OFFSET {offset:d}")

    def first(self, index: Index, limit: int = -1, offset: int = 0) -> list[Record]:
        """The records, oldest first. Without a limit, all of them."""
        return [record for _, record in index.records(self.in_order(index, limit, offset))]

    def latest(self, index: Index, limit: int = 1, *, few: bool = False) -> list[Record]:
        """The newest records, newest first.

        With `few`, SQLite finds the scope's records and sorts them. That is faster for a narrow
        scope than walking back through all records by time.
        """
        order = "ORDER BY +ts DESC, n DESC" if few else NEWEST_FIRST
        found = self.select(index, tail=f"{order} LIMIT {limit:d}")
        return [record for _, record in index.records(found)]

    def exists(self, index: Index) -> bool:
        return bool(self.select(index, tail="LIMIT 1"))

    def count(self, index: Index) -> int:
        return int(self.select(index, "count(*)")[0])


def session_numbers(index: Index, ids: Iterable[str]) -> list[int]:
    """The rows of the sessions with these whole ids."""
    return [n for id in ids for n in index.column("SELECT n FROM sessions WHERE name = ?", id)]


def sessions_called(index: Index, wanted: str) -> list[int]:
    """The session with this id, or else all whose ids start so."""
    return session_numbers(index, [wanted]) or index.column(
        "SELECT n FROM sessions WHERE substr(name, 1, length(?1)) = ?1", wanted
    )


def session_number(index: Index, wanted: str) -> int:
    """The session with this id, or the only one whose id starts so."""
    found = sessions_called(index, wanted)
    if not found:
        raise NotFound(f"No session is called {wanted!r}; `everlog sessions` lists them.")
    if len(found) > 1:
        raise BadInput(f"{len(found)} sessions start with {wanted!r}; give more of the id.")
    return int(found[0])


def record_number(index: Index, id: str) -> int | None:
    """The row of the only record whose id starts so."""
    query = "SELECT n FROM records WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2"
    found = index.column(query, id.strip().lower())
    if len(found) > 1:
        raise BadInput(f"Several ids start with {id!r}; give more of it.")
    return int(found[0]) if found else None
