"""The records that curation writes besides curated facts: summaries and receipts.

Both have the type `fact`. Their `data` has no `kind` and no `op`, so they are no standing facts.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, TypeVar

import msgspec

from everlog.facts.curated import Place
from everlog.home import Home
from everlog.index import Index
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record

T = TypeVar("T")


class Summary(msgspec.Struct):
    """The `data` of a sentence that says what came of a session, or what was left."""

    summary: Literal["outcome", "left"]
    quote: Place
    read: list[str]  # the turns that the model saw; forgetting any of them forgets the sentence


class Receipt(msgspec.Struct, omit_defaults=True):
    """The `data` of a record without text, which says how far a session has been curated."""

    curated_through: str  # the id of the last turn that was sent
    more: bool = False  # later turns did not fit into the request
    unreadable: bool = False  # the reply was not in the format


def write(home: Home, text: str, data: Summary | Receipt, last: Record, model: str) -> None:
    """A result takes the time, session and project of the last turn that the model saw."""
    home.add(
        "fact",
        text,
        ts=last.ts,
        cwd=folder_of(home, last),
        data=msgspec.to_builtins(data),
        role="system",
        actor="language model",
        session=last.session,
        model=model,
    )


def folder_of(home: Home, turn: Record) -> str | None:
    """A folder that puts a record into a turn's project. Its own may be one deep inside."""
    with home.reading() as index:
        known = Projects(index)
        places = Scope().with_ids([turn.id]).select(index, "place")
        return next(
            (known.folder_of(known.by_place[n]) for n in places if n in known.by_place), None
        )


def read(index: Index, scope: Scope, shape: type[T]) -> Iterator[tuple[Record, T]]:
    """The summaries or the receipts in a scope, the oldest first."""
    for record in scope.of_type("fact").where("r.role = 'system'").first(index):
        try:
            yield record, msgspec.convert(record.data, shape)
        except msgspec.ValidationError:  # the other shape
            continue


def summaries(index: Index, scope: Scope) -> Iterator[tuple[Record, Summary]]:
    """The summaries whose quoted turn still stands, the oldest first.

    If two machines curated the same turns before they met, the first outcome counts.
    """
    seen: set[tuple[str | None, datetime, str]] = set()
    for record, data in read(index, scope, Summary):
        key = (record.session, record.ts, record.text if data.summary == "left" else "")
        quoted = index.by_id(data.quote.record)
        if quoted and not quoted.abandoned and key not in seen:
            seen.add(key)
            yield record, data
