"""A handoff reaches its client as a prompt. Tell it apart from what the user wrote there."""

from collections.abc import Iterator

import msgspec

from everlog.records import Part, Record, Span, make_id
from everlog.sources import client_syntax

_CONTINUES = "continues"


def separated(record: Record) -> Iterator[Record]:
    """The record itself or, for a prompt with a handoff, that handoff and any words around it."""
    is_prompt = (record.role, record.type) == ("user", "text")
    if not is_prompt or not (found := client_syntax.handoff_in(record.text)):
        yield record
        return
    (start, end), text = found.span(), record.text
    fields = {"role": "system", "actor": "system", "type": "meta", "kind": "injected"}
    handoff = msgspec.structs.replace(record, **fields, data={_CONTINUES: found["id"]})
    around = [(a, b) for a, b in ((0, start), (end, len(text))) if any(map(str.isalnum, text[a:b]))]
    if around:
        yield _cut(record, record.id, [_trimmed(text, span) for span in around])
        handoff = _cut(handoff, make_id(record.id, "handoff"), [(start, end)])
        handoff.tokens = None
    yield handoff


def continued(record: Record) -> str | None:
    """If the record is a handoff, the start of the id of the last record that it tells of."""
    return (record.data or {}).get(_CONTINUES) if record.kind == "injected" else None


def _trimmed(text: str, span: Span) -> Span:
    start, end = span
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def _cut(record: Record, id: str, spans: list[Span]) -> Record:
    """A part of the record, which the tombstones of its whole still cover."""
    whole = record.part or Part(record.id, len(record.text), [(0, len(record.text))])
    shifts = [start for start, _ in whole.spans] if len(whole.spans) == 1 else []
    part = Part(whole.id, whole.length, [(a + by, b + by) for by in shifts for a, b in spans])
    text = " ".join(record.text[start:end] for start, end in spans)
    return msgspec.structs.replace(record, id=id, text=text, part=part)
