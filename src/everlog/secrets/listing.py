"""Where the likely credentials are, told without giving them away."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from everlog import secrets
from everlog.records import Record


class Secret(msgspec.Struct):
    kind: str
    masked: str  # at most its first few characters, to know it by
    length: int
    first: datetime
    last: datetime
    records: list[str]  # the ids of all that hold it, oldest first


def gather(records: Iterable[Record]) -> list[Secret]:
    """Each distinct credential once, the most recently seen last. `records` are in time order."""
    found: dict[str, Secret] = {}
    for record in records:
        for value, kind in dict(_held(record)).items():
            new = Secret(kind, _masked(value, kind), len(value), record.ts, record.ts, [])
            secret = found.setdefault(value, new)
            secret.last = record.ts
            secret.records.append(record.id)
    return sorted(found.values(), key=lambda secret: secret.last)


def _held(record: Record) -> Iterator[tuple[str, str]]:
    """A step may carry a file's content that the record's text does not show."""
    carried = [value for step in record.steps or () for value in (step.text, step.old)]
    for text in (record.text, *carried):
        if isinstance(text, str):
            yield from ((text[start:end], kind) for start, end, kind in secrets.find(text))


def _masked(value: str, kind: str) -> str:
    shown = 0 if "password" in kind else min(len(value) // 5, 8)
    return value[:shown] + secrets.MASK
