"""Reads generic files: `{ts, role, text}` up to all seven fields, or OpenAI-style `messages`."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from everlog.records import SAID_TYPES, Record, Standing, make_id, revision
from everlog.sources import blocks, chatgpt, dates, formats
from everlog.sources.builder import ABOUT_LENGTH, RecordBuilder, with_tokens
from everlog.sources.contract import UNDATED, Adapter, Json, Parsed, Problem, Source, remember_call
from everlog.sources.fields import (
    block_text,
    dig,
    embedded,
    flatten,
    listed,
    moment,
    string,
    token_counts,
)

CLIENT = "generic"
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
TEXTS = ("text", "content", "message", "parts")
_LISTS = ("messages", "contents")
SESSIONS = ("session", "sessionid", "conversationid")
# The fields of a message that hold a plain value, as a table's cell does.
FIELDS = {"role", "actor", "name", "type", "model", "toolcallid", *TEXTS, *SESSIONS, *dates.NAMES}
_FILLER = re.compile(r"[\s\ufeff_-]")


class State(msgspec.Struct):
    previous: str | None = None
    tools: dict[str, str] = {}  # of the latest calls, by id
    asked: dict[str, str] = {}  # the opening of each of those calls


def recognises(entry: Json) -> bool:
    fields = _by_name(entry)
    messages = [_by_name(m) for m in listed(_first(fields, _LISTS)) if isinstance(m, dict)]
    return {"role", "text"} <= fields.keys() or any(
        _role(message) and message.keys() & TEXTS for message in (fields, *messages)
    )


def parse(entry: Json, state: State, source: Source) -> Parsed:
    if {"id", "client", "revision"} <= entry.keys():
        yield _exported(entry, source)
        return
    fields = _by_name(entry)
    if "role" in fields or not isinstance(_first(fields, _LISTS), list):
        yield from _message(fields, {}, state, source)
        return
    messages = [_by_name(m) if isinstance(m, dict) else {} for m in _first(fields, _LISTS)]
    # A conversation with no id goes by its opening, which stays the same as it grows.
    opening = next((n for n, m in enumerate(messages) if _role(m) == "assistant"), len(messages))
    said = [(_role(m), _text(m)) for m in messages[: opening + 1]]
    ts = dates.read(_first(fields, dates.NAMES), source.zone, source.date_order)
    session = _label(_first(fields, (*SESSIONS, "id"))) or make_id(ts, said)
    state.previous = None
    if system := block_text(_first(fields, ("system", "systemprompt"))):
        builder = RecordBuilder(CLIENT, session, ts, ts_inferred=ts is None)
        yield builder.meta(make_id(session, "system", system), "instructions", system)
    for one in messages:
        shared = {"session": session, "model": fields.get("model"), "ts": ts}
        yield from _message(one, shared, state, source)


def message(given: Json, shared: Json, state: State, source: Source) -> Parsed:
    """One message. With a `key` in `shared`, its ids do not depend on its time or its place."""
    return _message(_by_name(given), shared, state, source)


def _message(fields: Json, shared: Json, state: State, source: Source) -> Parsed:
    text, role, calls = _text(fields), _role(fields), listed(fields.get("toolcalls"))
    if text is None and not calls:
        yield Problem('"text" is missing or not a string')
        return
    if role is None:
        yield Problem(f'"role" is not one of {", ".join(ROLES)}')
        return
    stamp = _first(fields, dates.NAMES)
    ts = dates.read(stamp, source.zone, source.date_order)
    if ts is None and (stamp or "text" in fields):  # OpenAI-style messages have none
        cause = '"ts" is no date, or not a clear one' if stamp else '"ts" is missing'
        yield Problem(f"{cause}, so the time is inferred")

    session = _label(_first(fields, SESSIONS)) or shared.get("session")
    if given := shared.get("key"):
        id = make_id(session, "key", given, role, text, *calls)
    else:
        # Without a time, the line before tells this "yes" from one in another file.
        state.previous = key = make_id(session, ts or state.previous, role, text, *calls)
        id = make_id(key, source.occurrence(key))
    about: datetime | None = shared.get("ts")
    model = _label(fields.get("model") or (shared.get("model") if role == "assistant" else None))
    builder = RecordBuilder(CLIENT, session, ts or about, model=model, ts_inferred=ts is None)
    if chatgpt.has_attachment_name(source.path):
        yield builder.meta(id, "attachment", text or flatten(calls)[0])
        return
    records = _records(id, role, fields, builder, state)
    yield from with_tokens(records, _tokens(_first(fields, ("usage", "metrics"))))


def _tokens(usage: object) -> tuple[int, int, int] | None:
    """Read a message's counts. Only Anthropic's leave the cache out of the input."""
    given = _by_name(usage) if isinstance(usage, dict) else {}
    counts = Counter({name: count for name, count in given.items() if isinstance(count, int)})
    read, written = counts["cachereadinputtokens"], counts["cachecreationinputtokens"]
    return token_counts(
        counts["prompttokens"] or counts["inputtokens"] + read + written,
        counts["completiontokens"] or counts["outputtokens"],
        read or counts["cachereadtokens"] or dig(given, "prompttokensdetails", "cached_tokens"),
    )


def _records(id: str, role: str, fields: Json, builder: RecordBuilder, state: State) -> Parsed:
    content, text, calls = _content(fields), _text(fields), listed(fields.get("toolcalls"))
    if thought := string(_first(fields, ("reasoningcontent", "reasoning", "thinking"))):
        yield builder.thinking(make_id(id, "thinking"), thought)
    if isinstance(content, list) and content:
        parts = _parts(id, role, blocks.divide(role, content), fields, builder, state)
        yield from builder.cut(id, text or "", parts)
    elif text is not None and (text or not calls):
        yield _said(id, role, text, fields, builder, state)
    for number, call in enumerate(calls):
        tool, name = string(dig(call, "function", "name")) or "tool", string(dig(call, "id"))
        arguments = flatten(embedded(dig(call, "function", "arguments")), title=tool)[0]
        yield _action(make_id(id, number), tool, name, arguments, builder, state)


def _parts(
    id: str, role: str, parts: list[blocks.Part], fields: Json, builder: RecordBuilder, state: State
) -> Iterator[Record]:
    """Make a record of each part. The speaker's words, or else the first part, take `id`."""
    main = next((n for n, part in enumerate(parts) if part.type == "text"), 0)
    for number, part in enumerate(parts):
        own = id if number == main else make_id(id, "part", number)
        if part.type == "text":
            if part.text or not fields.get("toolcalls"):
                yield _said(own, role, part.text, fields, builder, state)
        elif part.type == "action":
            yield _action(own, part.tool or "tool", part.call, part.text, builder, state)
        elif part.type == "result":
            tool = part.tool or state.tools.get(part.call or "") or "tool"
            yield builder.result(own, tool, part.call, part.text, error=part.error)
            if typed := blocks.response(tool, part.text):
                about = state.asked.get(part.call or "") or part.text.partition("\n")[0]
                yield builder.response(make_id(own, "response"), *typed, about, part.call)
        elif part.type == "meta":
            yield builder.meta(own, part.kind or "context", part.text)
        elif part.text:
            yield builder.thinking(own, part.text)


def _action(
    id: str, tool: str, call: str | None, text: str, builder: RecordBuilder, state: State
) -> Record:
    if call:
        remember_call(state.tools, call, tool)
        remember_call(state.asked, call, text[:ABOUT_LENGTH])
    return builder.action(id, tool, call, text)


def _said(
    id: str, role: str, text: str, fields: Json, builder: RecordBuilder, state: State
) -> Record:
    kind = (_label(fields.get("type")) or "message").lower()
    if kind == "message" or kind in ROLES:
        kind = "result" if role == "tool" else "text"
    call = _label(fields.get("toolcallid"))
    tool = state.tools.get(call) if call else None
    # Types of Everlog's own, such as marks, cannot be forged by a file.
    record = builder.record(
        id, role, kind if kind in SAID_TYPES else "meta", text, call=call, tool=tool
    )
    record.kind = None if kind in SAID_TYPES else kind
    record.actor = _label(_first(fields, ("actor", "name"))) or tool or role
    record.model = _label(fields.get("model")) or record.model
    return record


def _exported(entry: Json, source: Source) -> Record | Problem:
    """Read a line of `everlog export`. It keeps its id, and its original outranks it."""
    try:
        record = msgspec.convert(entry, Record)
    except msgspec.ValidationError:
        return Problem("not a whole exported record")
    record.ts = moment(record.ts, source.zone) or UNDATED
    record.revision = revision(Standing.UNDATED)
    if record.type not in SAID_TYPES:
        record.type, record.kind, record.data = "meta", record.type, None
    return record


def field_name(written: str) -> str:
    return _FILLER.sub("", written).lower()


def _by_name(entry: Json) -> Json:
    return {field_name(name): value for name, value in entry.items()}


def _first(fields: Json, names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _role(fields: Json) -> str | None:
    return ROLES.get(str(fields.get("role")).strip().lower())


def _content(fields: Json) -> Any:
    return next((fields[name] for name in TEXTS if isinstance(fields.get(name), str | list)), None)


def _text(fields: Json) -> str | None:
    content = _content(fields)
    return None if content is None else block_text(content)


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


ADAPTER = Adapter(
    CLIENT, version=formats.GENERIC.version, recognises=recognises, state=State, parse=parse
)
