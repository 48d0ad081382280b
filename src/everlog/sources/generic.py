"""Generic JSONL: `{ts, role, text}`, up to all seven fields."""

import msgspec

from everlog.records import SAID_TYPES, Record, Standing, make_id, revision
from everlog.sources.contract import UNDATED, Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import moment

ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
    "system": "system",
    "developer": "system",
}


class State(msgspec.Struct):
    previous: str | None = None


def recognises(entry: Json) -> bool:
    return {"role", "text"} <= _by_name(entry).keys()


def parse(entry: Json, state: State, source: Source) -> Parsed:
    if {"id", "client", "revision"} <= entry.keys():
        yield _exported(entry, source)
        return
    fields = _by_name(entry)
    text = fields.get("text")
    role = ROLES.get(str(fields.get("role")).strip().lower())
    kind = (_label(fields.get("type")) or ("result" if role == "tool" else "text")).lower()
    if not isinstance(text, str):
        yield Problem('"text" is missing or not a string')
        return
    if role is None:
        yield Problem(f'"role" is not one of {", ".join(ROLES)}')
        return
    stamp = fields.get("ts", fields.get("timestamp"))
    ts = moment(stamp, source.zone)
    if ts is None:
        cause = '"ts" is not year first or an epoch time' if stamp else '"ts" is missing'
        yield Problem(f"{cause}, so the time is inferred")

    session = _label(fields.get("session"))
    # Without a time, the line before tells this "yes" from one in another file.
    key = make_id(session, ts or state.previous, role, text)
    state.previous = key
    yield Record(
        ts=ts or UNDATED,
        actor=_label(fields.get("actor")) or role,
        role=role,
        # Types of Everlog's own, such as marks, cannot be forged by a file.
        type=kind if kind in SAID_TYPES else "meta",
        kind=None if kind in SAID_TYPES else kind,
        text=text,
        model=_label(fields.get("model")),
        session=session,
        id=make_id(key, source.occurrence(key)),
        client="generic",
        revision=revision(Standing.FIRST_HAND),
    )


def _exported(entry: Json, source: Source) -> Record | Problem:
    """A line of `everlog export` keeps its id, and yields to the record that it is a copy of."""
    try:
        record = msgspec.convert(entry, Record)
    except msgspec.ValidationError:
        return Problem("not a whole exported record")
    record.ts = moment(record.ts, source.zone) or UNDATED
    record.revision = revision(Standing.UNDATED)
    return record


def _by_name(entry: Json) -> Json:
    return {name.strip().lower(): value for name, value in entry.items()}


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


ADAPTER = Adapter("generic", version=1, recognises=recognises, state=State, parse=parse)
