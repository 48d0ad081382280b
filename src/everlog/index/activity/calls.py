"""Tool calls with their results, as the index knows them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everlog.index import Index
from everlog.index.scope import Scope
from everlog.records import Record

END = 2**62  # later than any record


class Call(NamedTuple):
    n: int
    session: int
    place: int
    ts: int  # when it was asked for
    done: int  # when its result came
    result: int | None
    does: int
    shows: int
    checks: str
    wording: int
    errors: str | None


def select(index: Index, scope: Scope, tail: str = "ORDER BY done, n") -> Iterator[Call]:
    sql = f"SELECT {', '.join(Call._fields)} FROM activity r WHERE {scope.sql} {tail}"
    return map(Call._make, index.db.execute(sql, scope.values))


def with_id(index: Index, text: str) -> list[int]:
    """The rows whose id starts with `text`, if that looks like an id at all."""
    id = text.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{6,20}", id):
        return []
    return index.column("SELECT n FROM records WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2", id)


def prompt_before(index: Index, call: int) -> Record | None:
    """What the user had last said before the call in this row."""
    n = index.value(
        """SELECT t.n FROM records call JOIN turns t USING (session)
        WHERE call.n = ? AND t.ts <= call.ts AND (t.ts < call.ts OR t.n < call.n)
            AND t.role = 'user'
        ORDER BY t.ts DESC, t.n DESC LIMIT 1""",
        call,
    )
    return None if n is None else index.record(n)


def reasoning_before(index: Index, n: int) -> int | None:
    """The row of what the assistant last said or thought, in the same turn, before a call."""
    row = index.value(
        """SELECT r.n, r.role FROM records call JOIN records r USING (session)
        WHERE call.n = ? AND r.ts <= call.ts AND (r.ts < call.ts OR r.n < call.n)
            AND r.type IN ('text', 'thinking')
        ORDER BY r.ts DESC, r.n DESC LIMIT 1""",
        n,
    )
    return int(row[0]) if row and row[1] == "assistant" else None
