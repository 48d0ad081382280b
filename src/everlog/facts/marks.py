"""Pins and dismissals. They are records that point at a span, and hold none of its text."""

from typing import Literal

import msgspec

from everlog.index import Index, parses
from everlog.index.scope import Scope
from everlog.records import Record, parser_version

Op = Literal["pin", "dismiss", "reset"]


class Mark(msgspec.Struct, frozen=True):
    """The `data` of a record of type `fact`. One without `data` is a fact that was added."""

    op: Op
    record: str
    span: tuple[int, int]
    parser: int | None = None  # the adapter version of the text that the span is in


def until(index: Index, now: int) -> list[Mark]:
    """The marks made by then, the oldest first."""
    marks = []
    for record in Scope().of_type("fact").where("r.role != 'system'").until(now).first(index):
        try:
            marks += in_current_text(index, msgspec.convert(record.data, Mark))
        except msgspec.ValidationError:  # an added fact, or a mark from a later version
            continue
    return marks


def in_current_text(index: Index, mark: Mark) -> list[Mark]:
    """Follow a mark's words if a newer adapter has since cut or divided their record."""
    earlier = list(parses.superseded(index, mark.record))
    if not earlier:
        return [mark]
    current = index.by_id(mark.record)
    revisions = [*earlier, current] if current else earlier
    # A mark that names no version is from an Everlog that had only the first adapters.
    version = mark.parser or min(parser_version(record.revision) for record in revisions)
    seen = [record for record in revisions if parser_version(record.revision) == version]
    marked = max(seen, key=lambda record: record.revision, default=None)
    if marked is None or (current and current.text == marked.text):
        return [mark]
    start, end = mark.span
    words = marked.text[start:end]
    for record in _parts(index, marked, current):
        # A preamble comes first and may repeat the request, so distances count from the end.
        expected = max(len(record.text) - (len(marked.text) - start), 0)
        places = (record.text.find(words, expected), record.text.rfind(words))
        if words and (at := next((place for place in places if place >= 0), None)) is not None:
            return [Mark(mark.op, record.id, (at, at + len(words)))]
    return []


def _parts(index: Index, whole: Record, current: Record | None) -> list[Record]:
    """The records that the source line of a superseded one gives now, its successor first."""
    same_time = Scope().since(whole.ts).until(whole.ts).first(index)
    others = [r for r in same_time if r.source == whole.source and r.id != whole.id]
    return [current, *others] if current else others
