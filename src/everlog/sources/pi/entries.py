"""The pi adapter, which turns the entries of a session's tree into records.

A fork copies entries with their ids and times, so those two name a record in any session.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from everlog.records import Record, Standing, make_id
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.client_folders import Folders
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source, remember_call
from everlog.sources.fields import block_text, cwds, dig, listed, moment, string, token_counts
from everlog.sources.pi import client, tools

CLIENT = client.CLIENT.name
_BOOKKEEPING = ("model_change", "thinking_level_change", "custom", "usage")
_FILE = re.compile(r'<file name="[^\n]*?">(?:\n.*?\n|[^\n]*?)</file>(?:\n|\Z)', re.DOTALL)
_SKILL = re.compile(r'(<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>)(?:\n\n|\Z)', re.S)


class OpenCall(msgspec.Struct, array_like=True):
    path: str | None = None
    echo: bool = False
    first_line: int = 1  # that a read asks for


class State(msgspec.Struct):
    session: str | None = None
    cwd: str | None = None
    forked: datetime | None = None  # what is older was copied from another session
    leaf: str | None = None  # the latest entry's id
    calls: dict[str, OpenCall] = {}


def recognises(entry: Json) -> bool:
    match entry:
        case {"type": "session", "id": str(), "cwd": str(), "timestamp": str()}:
            return True
        case {"type": "message", "parentId": _, "message": {"role": str(), "timestamp": int()}}:
            return True
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    ts = moment(entry.get("timestamp"), source.zone)
    if entry.get("type") == "session":
        state.session, state.cwd = string(entry.get("id")), string(entry.get("cwd"))
        state.forked = ts if entry.get("parentSession") or entry.get("branchedFrom") else None
        state.leaf = None
        return
    key = _place_in_tree(entry, state, source)
    copied = ts and state.forked and ts < state.forked
    builder = RecordBuilder(
        CLIENT,
        state.session,
        ts,
        model=string(dig(entry, "message", "model")),
        standing=Standing.COPY if copied else Standing.FIRST_HAND,
        cwd=state.cwd,
    )
    items = list(_records(entry, key, builder, state))
    tokens = _tokens(entry.get("usage") or dig(entry, "message", "usage"))
    if tokens and not items:
        items.append(builder.meta(make_id(key, "usage"), "usage", ""))
    yield from with_tokens(iter(items), tokens)


def _place_in_tree(entry: Json, state: State, source: Source) -> str:
    """Tell the core where the conversation moves to another branch. Returns the entry's key."""
    stamp, id = entry.get("timestamp"), string(entry.get("id"))
    if id is None:  # the first version of the format is a plain list
        key = make_id(CLIENT, stamp, entry.get("type"), dig(entry, "message", "role"))
        return make_id(key, source.occurrence(key))
    parent = string(entry.get("parentId"))
    moved = not source.occurrence(id) and state.leaf not in (None, parent) and "parentId" in entry
    if moved and (parent is None or source.occurrence(parent)):  # a lost line is no move
        source.branch_from(parent or "")
    state.leaf = id
    return make_id(CLIENT, id, stamp)


def _records(entry: Json, key: str, builder: RecordBuilder, state: State) -> Parsed:
    match entry:
        case {"type": "message", "message": dict(message)}:
            yield from _message(message, key, builder, state)
        case {"type": "custom_message", "content": content}:
            yield from _meta(builder, key, "injected", content)
        case {"type": "compaction" | "branch_summary", "summary": str(text)}:
            yield from _meta(builder, key, "summary", text)
        case {"type": "context_edit"}:
            replacement = entry.get("replacement")
            yield from _meta(builder, key, "context", dig(replacement, "content") or replacement)
        case {"type": "label"}:
            yield from _meta(builder, key, "notice", entry.get("label"))
        case {"type": "session_info"}:
            if name := string(entry.get("name")):
                yield builder.title(name)
        case _ if entry.get("type") not in _BOOKKEEPING:
            yield Problem("an unknown kind of line")


def _message(message: Json, key: str, builder: RecordBuilder, state: State) -> Parsed:
    match message:
        case {"role": "user", "content": content}:
            yield from _user(content, key, builder)
        case {"role": "assistant", "content": content}:
            for number, block in enumerate(content if isinstance(content, list) else [content]):
                yield from _block(block, make_id(key, number), builder, state)
            yield from _meta(builder, make_id(key, "error"), "notice", message.get("errorMessage"))
        case {"role": "toolResult"}:
            yield from _result(message, key, builder, state)
        case {"role": "bashExecution", "command": str(command)}:
            failed = bool(message.get("exitCode") or message.get("cancelled"))
            output = string(message.get("output")) or ""
            yield from builder.user_command(key, make_id(key), key, command, output, error=failed)
        case {"role": "custom" | "hookMessage", "content": content}:
            yield from _meta(builder, key, "injected", content)
        case {"role": "branchSummary" | "compactionSummary", "summary": str(text)}:
            yield from _meta(builder, key, "summary", text)
        case {"role": "system"}:
            pass  # the vendor's standing instructions stay in the originals
        case _:
            yield Problem("an unknown kind of message")


def _user(content: Any, key: str, builder: RecordBuilder) -> Iterator[Record]:
    """Divide a message into the files and the skill that pi put first, and what was typed."""
    blocks = content if isinstance(content, list) else [content]
    pictures = [block for block in blocks if dig(block, "type") == "image"]
    text = block_text([block for block in blocks if dig(block, "type") != "image"])
    start = 0
    while file := _FILE.match(text, start):
        start = file.end()
    typed, skill = text[start:], _SKILL.match(text, start)
    if skill:
        typed = f"/skill:{skill[2]} {text[skill.end() :]}".rstrip()
    if typed.strip():
        yield builder.prompt(key, typed)
    id = partial(make_id, key)
    yield from _meta(builder, id("skill"), "context", skill and skill[1])
    yield from _meta(builder, id("files"), "attachment", text[:start] + block_text(pictures))


def _block(block: Any, id: str, builder: RecordBuilder, state: State) -> Parsed:
    match block:
        case {"type": "toolCall", "name": str(tool)}:
            arguments, call = block.get("arguments"), string(block.get("id")) or id
            action = builder.action(id, tool, call, *tools.describe(tool, arguments, state.cwd))
            offset = dig(arguments, "offset")
            first = offset if type(offset) is int and 0 < offset < 10**9 else 1
            remember_call(state.calls, call, OpenCall(action.path, action.echo, first))
            yield action
        case {"type": "thinking"}:
            if text := string(block.get("thinking")):
                yield builder.thinking(id, text)
        case str(text) | {"type": "text", "text": str(text)}:
            if text.strip():
                yield builder.reply(id, text)
        case _:
            yield Problem("an unknown kind of content block")


def _result(message: Json, key: str, builder: RecordBuilder, state: State) -> Iterator[Record]:
    tool, call = string(message.get("toolName")) or "tool", string(message.get("toolCallId"))
    asked = state.calls.pop(call or "", None)
    blocks, added = listed(message.get("content")) or [message.get("content")], []
    if tool in tools.BUILT_IN:
        added = [block for block in blocks[1:] if dig(block, "type") == "text"]
        blocks = [blocks[0], *(block for block in blocks[1:] if block not in added)]
    result = builder.result(key, tool, call, block_text(blocks), error=bool(message.get("isError")))
    if asked:
        result.path, result.echo = asked.path, asked.echo
        if tool == "read" and not result.error:
            result.lines = tools.lines_read(result.text, asked.first_line)
    yield result
    yield from _meta(builder, make_id(key, "added"), "injected", added)


def _meta(builder: RecordBuilder, id: str, kind: str, content: object) -> Iterator[Record]:
    if (text := block_text(content)).strip():
        yield builder.meta(id, kind, text)


def _tokens(usage: object) -> tuple[int, int, int] | None:
    """pi counts what was read from the cache, or written to it, apart from the other input."""
    fresh, output, read, written = (
        dig(usage, name) or 0 for name in ("input", "output", "cacheRead", "cacheWrite")
    )
    return token_counts(fresh + read + written, output, read)


def transcripts(known: Folders) -> list[Path]:
    """A folder that the user has named for sessions has no subfolder for each project."""
    patterns = ("sessions/**/*.jsonl", "????-??-??T*_*.jsonl")
    return [path for root in known[CLIENT] for pattern in patterns for path in root.glob(pattern)]


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=transcripts,
    folders=cwds,
)
