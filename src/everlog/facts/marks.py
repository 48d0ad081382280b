"""Pins and dismissals. They are records that point at a span, and hold none of its text."""

from typing import Any, Literal, NamedTuple

import msgspec

from everlog.index import Index
from everlog.records import OWN_TYPES

Op = Literal["pin", "dismiss", "reset"]


class Mark(msgspec.Struct, frozen=True):
    """The `data` of a record of type `fact`. One without `data` is a fact that was added."""

    op: Op
    record: str
    span: tuple[int, int]

    def covers(self, record: str, start: int, end: int) -> bool:
        """An overlap will do, since another version may cut the sentence elsewhere."""
        return record == self.record and start < self.span[1] and self.span[0] < end

    def data(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


class Dated(NamedTuple):
    ts: int
    mark: Mark


def until(index: Index, now: int) -> list[Dated]:
    """The last mark on each span, the oldest first."""
    query = f"""SELECT n, ts FROM records
        WHERE type IN {OWN_TYPES} AND type = 'fact' AND ts <= ? ORDER BY ts, id"""
    times = dict(index.rows(query, now))
    last: dict[object, Dated] = {}
    for n, record in index.records(times):
        try:
            mark = msgspec.convert(record.data, Mark)
        except msgspec.ValidationError:  # an added fact, or a mark from a later version
            continue
        last[mark.record, mark.span] = Dated(times[n], mark)
    return sorted(last.values(), key=lambda dated: dated.ts)
