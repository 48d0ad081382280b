"""The Cline adapter. An entry is a message, or a run of the other fields of a session's file."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from everlog.records import Record, Standing, make_id
from everlog.sources import layouts
from everlog.sources.blocks import divide
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.cline import client, files, tools, wrapping
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source, remember_call
from everlog.sources.fields import block_text, cwds, dig, listed, moment, string, token_counts

CLIENT = "cline"
_LAST_FIELDS = {"system_prompt", "messages_path", "compaction_path"}


class Call(msgspec.Struct, array_like=True):
    id: str
    path: str | None
    echo: bool
    question: str | None


class State(msgspec.Struct):
    session: str | None = None
    agent: str | None = None
    compacted: bool = False  # the file has what a compaction left of the messages
    wraps: bool = False  # a prompt has stood in Cline's tags, so other text is not the user's
    calls: dict[str, list[Call]] = {}


def recognises(entry: Json) -> bool:
    match entry:
        case {"version": int(), "updated_at": _, "agent": str(), "sessionId": str()}:
            return True
        case {"version": int(), "updated_at": _, "source_message_count": int()}:
            return True
        case {"version": int(), "session_id": str(), "workspace_root": _, "enable_spawn": _}:
            return True
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    match entry:
        case {"role": _}:
            yield from _message(entry, state, source)
        case {"session_id": str(session)}:
            yield from _title(session, entry, source)
        case {"sessionId": str(session)}:
            # A subagent's id is its session's, then `__` and its own name.
            state.session, _, agent = session.partition("__")
            state.agent = agent or None
        case {"source_message_count": _}:
            state.session = PureWindowsPath(source.path).name.partition(".")[0]
            state.compacted = True
        case _ if entry.keys() - {"messages", *_LAST_FIELDS}:
            yield Problem("neither a message nor a known field")
    for message in listed(entry.get("messages")):
        yield from _message(message, state, source)


def _title(session: str, fields: Json, source: Source) -> Parsed:
    """Unless a session is renamed, its title only repeats the start of its first prompt."""
    title = string(dig(fields, "metadata", "title"))
    if title and title not in (string(fields.get("prompt")) or ""):
        ts, cwd = moment(fields.get("started_at"), source.zone), string(fields.get("cwd"))
        yield RecordBuilder(CLIENT, session, ts, cwd=cwd).title(title)


def _message(message: Any, state: State, source: Source) -> Parsed:
    role, notes = dig(message, "role"), dig(message, "metadata")
    if role not in ("user", "assistant"):
        yield Problem(f"unknown role {str(role)[:40]!r}")
        return
    ts = moment(message.get("ts") or dig(notes, "generatedAt"), source.zone)
    builder = RecordBuilder(
        CLIENT,
        state.session,
        ts,
        model=string(dig(message, "modelInfo", "id")),
        standing=Standing.COPY if _is_copy(ts, state, source) else Standing.FIRST_HAND,
        cwd=source.cwd,
        agent=state.agent,
    )
    content = message.get("content")
    if dig(notes, "kind") in ("compaction", "compaction_summary"):
        yield from _compaction(notes, builder, state)
    elif message.get("id") and ts:
        # A fork keeps both, which lets us recognise its copies.
        records = _blocks(make_id(CLIENT, message["id"], ts), message, builder, state, source)
        yield from with_tokens(records, _tokens(message.get("metrics")))
    elif not state.compacted:
        key = make_id(CLIENT, state.session, state.agent, role, content)
        yield from _blocks(make_id(key, source.occurrence(key)), message, builder, state, source)


def _is_copy(ts: datetime | None, state: State, source: Source) -> bool:
    """A session's id starts with the time at which it began, and a fork has older messages."""
    began = moment((state.session or "").partition("_")[0], source.zone)
    return state.compacted or bool(ts and began and ts < began)


def _compaction(notes: Json, builder: RecordBuilder, state: State) -> Iterator[Record]:
    id = make_id(CLIENT, state.session, notes.get("generatedAt") or notes.get("messagesRemoved"))
    yield builder.meta(id, "compaction", "")
    if summary := string(notes.get("summary")):
        yield builder.meta(make_id(id, "summary"), "summary", summary)


def _tokens(counts: object) -> tuple[int, int, int] | None:
    names = ("inputTokens", "outputTokens", "cacheReadTokens")
    return token_counts(*(dig(counts, name) for name in names))


def _blocks(
    key: str, message: Json, builder: RecordBuilder, state: State, source: Source
) -> Parsed:
    content = message.get("content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    seen: list[object] = []
    for block in blocks:
        # Counted by type, since a compaction's copy of a message lacks its thinking.
        id = make_id(key, kind := dig(block, "type"), seen.count(kind))
        seen.append(kind)
        match block:
            case {"type": "text", "text": str(text)}:
                yield from _text(id, text, message, builder, state) if text.strip() else ()
            case {"type": "thinking", "thinking": str(text)}:
                yield from [builder.thinking(id, text)] if text.strip() else ()
            case {"type": "tool_use"}:
                yield from _actions(id, block, builder, state, source.cwd)
            case {"type": "tool_result"}:
                yield from _results(id, block, builder, state)
            case {"type": "file"}:
                text = f"{block.get('path')}\n{block_text(block.get('content'))}"
                yield builder.meta(id, "attachment", text)
            case {"type": "image" | "media"}:
                yield builder.meta(id, "attachment", f"[{kind}]")
            case {"type": "redacted_thinking"}:
                pass
            case _:
                yield Problem("an unknown kind of content block")


def _text(id: str, text: str, message: Json, builder: RecordBuilder, state: State) -> Parsed:
    notes = message.get("metadata")
    shown_apart = dig(notes, "displayRole") in ("system", "status", "error")
    if message["role"] == "assistant":
        yield builder.meta(id, "notice", text) if shown_apart else builder.reply(id, text)
    elif text.startswith("<hook_context"):
        yield builder.meta(id, "injected", text)
    elif shown_apart:
        yield builder.meta(id, "notice", text)
    elif (inside := wrapping.unwrapped(text)) is not None:
        state.wraps = True
        yield from builder.cut(id, text, _prompt(id, inside, builder))
    elif state.wraps or state.compacted or dig(notes, "kind") or dig(notes, "userRunSpan") == 0:
        yield builder.meta(id, "notice", text)
    else:
        yield from builder.cut(id, text, _other_prompt(id, text, builder))


def _prompt(id: str, sent: str, builder: RecordBuilder) -> Iterator[Record]:
    typed = wrapping.typed(sent)
    if typed is None:
        yield builder.meta(id, "notification", sent)
    elif typed:
        yield builder.prompt(id, typed)
        if typed != sent:
            yield builder.meta(make_id(id, "context"), "context", sent)


def _other_prompt(id: str, sent: str, builder: RecordBuilder) -> Iterator[Record]:
    """A subagent's task, or a prompt that the editor extension has wrapped in its own way."""
    for number, part in enumerate(divide("user", [sent])):
        if part.type == "text":
            yield from _prompt(id, part.text, builder)
        else:
            yield builder.meta(make_id(id, "part", number), part.kind or "context", part.text)


def _actions(
    id: str, block: Json, builder: RecordBuilder, state: State, cwd: str | None
) -> Iterator[Record]:
    tool, call, arguments = tools.name(block.get("name")), str(block.get("id")), block.get("input")
    question = string(dig(arguments, "question")) if tool == "ask_question" else None
    asked = []
    for number, (text, steps) in enumerate(tools.calls(tool, arguments, cwd)):
        name = f"{call}:{number}" if number else call
        action = builder.action(make_id(id, number), tool, name, text, steps)
        asked.append(Call(name, action.path, action.echo, question))
        yield action
    remember_call(state.calls, call, asked)
    if tool == "submit_and_exit" and (summary := string(dig(arguments, "summary"))):
        yield builder.reply(make_id(id, "reply"), summary)  # a headless run's only answer


def _results(id: str, block: Json, builder: RecordBuilder, state: State) -> Iterator[Record]:
    tool, name = tools.name(block.get("name")), str(block.get("tool_use_id"))
    asked = state.calls.pop(name, None) or [Call(name, None, False, None)]
    outcomes = tools.outcomes(block.get("content"), len(asked))
    for number, (call, (text, failed)) in enumerate(zip(asked, outcomes, strict=True)):
        failed |= bool(block.get("is_error"))
        fields = {"path": call.path, "echo": call.echo, "error": failed}
        result = builder.result(make_id(id, number), tool, call.id, text, **fields)
        yield result
        if call.question and text and not failed:
            answer = builder.response(make_id(id, "answer"), "answer", text, call.question, call.id)
            yield from builder.cut(result.id, text, [answer])


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    companions=files.companions,
    folders=cwds,
    workspace=files.workspace,
    layout=layouts.NESTED,
)
