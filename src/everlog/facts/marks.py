"""Pins and dismissals. They are records that point at a span, and hold none of its text."""

from typing import Literal

import msgspec

from everlog.index import Index
from everlog.records import OWN_TYPES

Op = Literal["pin", "dismiss", "reset"]


class Mark(msgspec.Struct, frozen=True):
    """The `data` of a record of type `fact`. One without `data` is a fact that was added."""

    op: Op
    record: str
    span: tuple[int, int]


def until(index: Index, now: int) -> list[Mark]:
    """The marks made by then, the oldest first."""
    query = f"""SELECT n FROM records
        WHERE type IN {OWN_TYPES} AND type = 'fact' AND ts <= ? ORDER BY ts, n"""
    marks = []
    for _, record in index.records(index.column(query, now)):
        try:
            marks.append(msgspec.convert(record.data, Mark))
        except msgspec.ValidationError:  # an added fact, or a mark from a later version
            continue
    return marks
