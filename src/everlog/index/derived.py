"""What the index makes of a record alone. It needs no index, so another process can work it out."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import NamedTuple

from everlog.index import activity, schema, turns
from everlog.index.schema import Tier
from everlog.origin import searchable
from everlog.records import Record, digest
from everlog.text import words


class Derived(NamedTuple):
    digest: int
    folded: bytes
    turn: turns.Turn | None
    call_does: int | None  # for a result: what `activity_rows` takes its call to do
    activity_rows: activity.Rows


Prepared = Mapping[bytes, tuple[Record, Derived]]  # by the line of the log


def of_record(record: Record, zone: tzinfo, call_does: int | None) -> Derived:
    folded = words.fold(searchable(record))
    turn = turns.describe(record, folded, zone) if schema.tier(record) == Tier.DIALOGUE else None
    return Derived(digest(record), folded, turn, call_does, activity.rows_of(record, call_does))


def of_records(records: Iterable[Record], zone: tzinfo) -> Iterator[Derived]:
    """For the records of one source, on the guess that each result's call is among them."""
    calls: dict[int | None, int] = {}
    for record in records:
        is_result = record.type == "result" and record.call
        does = calls.get(activity.key_of(record, record.call)) if is_result else None
        found = of_record(record, zone, does)
        calls.update(activity.calls_in(found.activity_rows))
        yield found
