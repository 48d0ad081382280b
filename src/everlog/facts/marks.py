"""Pins and dismissals. They are records that point at a span, and hold none of its text."""

from typing import Literal

import msgspec

from everlog.index import Index
from everlog.index.scope import Scope

Op = Literal["pin", "dismiss", "reset"]


class Mark(msgspec.Struct, frozen=True):
    """The `data` of a record of type `fact`. One without `data` is a fact that was added."""

    op: Op
    record: str
    span: tuple[int, int]


def until(index: Index, now: int) -> list[Mark]:
    """The marks made by then, the oldest first."""
    marks = []
    for record in Scope().of_type("fact").until(now).first(index):
        try:
            marks.append(msgspec.convert(record.data, Mark))
        except msgspec.ValidationError:  # an added fact, or a mark from a later version
            continue
    return marks
