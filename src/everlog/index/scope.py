"""Hard filters. They are part of each query, so they apply before any top-k."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from everlog.errors import BadInput, NotFound
from everlog.index import Index, numbers
from everlog.index.schema import Tier
from everlog.records import micros
from everlog.when import Window

_DAY = 86_400_000_000


@dataclass(frozen=True)
class Scope:
    """Conditions on the table `records`, under the name `r`."""

    conditions: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.conditions)

    @property
    def sql(self) -> str:
        return " AND ".join(self.conditions) or "1"

    def where(self, condition: str, *values: Any) -> Self:
        return replace(
            self, conditions=(*self.conditions, f"({condition})"), values=self.values + values
        )

    def among(self, column: str, wanted: Sequence[int]) -> Self:
        return self.where(f"r.{column} IN {numbers(wanted)}")

    def dialogue(self) -> Self:
        return self.where(f"r.tier = {Tier.DIALOGUE}")

    def during(self, window: Window) -> Self:
        return self.where("r.ts >= ? AND r.ts < ?", micros(window.start), micros(window.end))

    def about(self, window: Window) -> Self:
        """Said in the window, or referring to it by a date that is not much vaguer."""
        start, end = micros(window.start), micros(window.end)
        longest = 7 * max(end - start, _DAY)
        return self.where(
            """r.ts >= ? AND r.ts < ? OR r.n IN (
                SELECT n FROM mentions
                WHERE start BETWEEN ? AND ? AND end > ? AND end - start <= ?)""",
            *(start, end, start - longest, end - 1, start, longest),
        )

    def select(self, index: Index, columns: str = "n", tail: str = "") -> list[Any]:
        return index.column(
            f"SELECT {columns} FROM records r WHERE {self.sql} {tail}", *self.values
        )

    def count(self, index: Index) -> int:
        return int(self.select(index, "count(*)")[0])


def session_number(index: Index, wanted: str) -> int:
    """The session with this id, or the only one whose id starts so."""
    found = index.column("SELECT n FROM sessions WHERE name = ?", wanted) or index.column(
        "SELECT n FROM sessions WHERE substr(name, 1, length(?1)) = ?1", wanted
    )
    if not found:
        raise NotFound(f"No session is called {wanted!r}; `everlog sessions` lists them.")
    if len(found) > 1:
        raise BadInput(f"{len(found)} sessions start with {wanted!r}; give more of the id.")
    return int(found[0])
