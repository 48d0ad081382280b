"""Curated facts: statements that an assistant worded, each stored with the place of its proof.

Such a record has the type `fact`, the statement as its text, and `Curated` as its `data`. Whether
it counts is decided when it is read, since the quoted turn may be taken back at any time.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from everlog import display
from everlog.facts import marks
from everlog.facts.fact import Fact, Quotation
from everlog.facts.marks import Mark
from everlog.index import Index
from everlog.index.projects import Project
from everlog.index.scope import OLDEST_FIRST, Scope
from everlog.origin import Origin, about, origin_of
from everlog.records import Record, Span

KINDS = ("rule", "decision", "preference", "personal", "to-do")
TO_DO = "to-do"
_SCORE = 2.0  # above the rule-picked facts that are not pinned


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """Some words of a record."""

    record: str
    span: Span
    parser: int | None = None  # the adapter version of the text that the span is in

    def overlap(self, record: str, span: Span) -> int:
        """How many characters it shares with those words."""
        shared = min(self.span[1], span[1]) - max(self.span[0], span[0])
        return max(shared, 0) if record == self.record else 0


class Curated(msgspec.Struct, omit_defaults=True):
    """It has no `op`, so a version that knows only pins and dismissals passes over it."""

    kind: str
    quote: Place
    accepted_by: str | None = None
    replaces: list[Place] = []
    closes: list[Place] = []

    @property
    def only_closes(self) -> bool:
        """Whether it says that to-dos are done, and so is no fact itself."""
        return self.kind == TO_DO and bool(self.closes)


class Entry(NamedTuple):
    """A curated fact whose proof holds."""

    record: Record
    data: Curated
    quoted: Record
    project: Project | None

    def fact(self) -> Fact:
        record, quote = self.record, self.data.quote
        return Fact(
            id=f"{display.short_id(record.id)}:0",
            text=record.text,
            record=record.id,
            span=(0, len(record.text)),
            ts=record.ts,
            actor=record.actor,
            scope="project" if self.project else "global",
            project=self.project.name if self.project else None,
            kind=self.data.kind,
            personal=self.data.kind == "personal",
            score=_SCORE,
            generated=bool(record.model),
            quotation=Quotation(
                record=quote.record,
                span=quote.span,
                text=self.quoted.text[slice(*quote.span)],
                question=about(self.quoted) or None,
                accepted_by=self.data.accepted_by,
            ),
        )


def data_of(record: Record) -> Curated | None:
    """None for a pin, a dismissal, a fact that was added, and any other type of record."""
    try:
        return msgspec.convert(record.data, Curated) if record.type == "fact" else None
    except msgspec.ValidationError:
        return None


def until(index: Index, known: dict[int, Project], now: int) -> Iterator[Entry]:
    """The curated facts of all projects whose proofs hold, the oldest first."""
    worded = Scope().of_type("fact").where("r.role != 'system'").until(now)
    places = dict(worded.rows(index, "n, place", OLDEST_FIRST))
    for n, record in index.records(places):
        if not (data := data_of(record)) or not (quote := _current(index, [data.quote])):
            continue
        data.quote = quote[0]
        data.replaces, data.closes = _current(index, data.replaces), _current(index, data.closes)
        quoted = index.by_id(data.quote.record)
        if quoted and _holds(index, data, quoted) and any(map(str.isalnum, record.text)):
            yield Entry(record, data, quoted, known.get(places[n]))


def _current(index: Index, places: list[Place]) -> list[Place]:
    """Where these words are now, since a newer adapter may have cut their records differently."""
    return [
        Place(moved.record, moved.span)
        for place in places
        for moved in marks.in_current_text(index, Mark("pin", *msgspec.structs.astuple(place)))
    ]


def _holds(index: Index, data: Curated, quoted: Record) -> bool:
    if not any(map(str.isalnum, quoted.text[slice(*data.quote.span)])):
        return False
    if not data.accepted_by:
        return origin_of(quoted) is Origin.HUMAN
    turn = index.by_id(data.accepted_by)
    return origin_of(quoted) is Origin.ASSISTANT and turn is not None and not turn.abandoned
