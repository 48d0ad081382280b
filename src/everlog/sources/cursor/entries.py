"""The Cursor adapter, which turns transcript lines and database rows into records.

One conversation may be in both, and the transcript has no ids. So ids come from what was said,
and the database, which also has times and results, outranks the transcript.
"""

import re
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from everlog.records import Record, Standing, Step, make_id
from everlog.sources import dates, tree
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source
from everlog.sources.cursor import client, files, prompts, tools
from everlog.sources.fields import (
    UUID,
    block_text,
    dig,
    embedded,
    listed,
    local_path,
    moment,
    part_text,
    string,
    token_counts,
)

CLIENT = "cursor"
_ROW = re.compile(r"(composerData|bubbleId):([^:]+)")
_TIME = re.compile(r"<timestamp>([^<]*)</timestamp>")
_OPENING = 40  # the characters by which a reply is known while it grows


class OpenCall(msgspec.Struct, array_like=True):
    call: str
    tool: str
    echo: bool


class State(msgspec.Struct):
    session: str | None = None
    agent: str | None = None
    cwd: str | None = None
    model: str | None = None
    ts: datetime | None = None  # the latest that was named
    prompt: str | None = None  # the latest one's id
    waiting: list[OpenCall] = []
    live: set[str] = set()  # the messages that the conversation's row lists


def recognises(entry: Json) -> bool:
    match entry:
        case {"role": "user" | "assistant", "message": {"content": _}}:
            return True
        case {"key": str(key), "value": _}:
            return bool(_ROW.match(key))
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    state.cwd = state.cwd or source.cwd
    match entry:
        case {"key": str(key), "value": dict(row)} if named := _ROW.match(key):
            state.session = state.session or named[2]
            if named[1] == "composerData":
                yield from _composer(row, state, source)
            else:
                yield from _bubble(row, key.rpartition(":")[2], state, source)
        case {"role": "user" | "assistant" as role, "message": {"content": content}}:
            _name_session(entry, state, source)
            state.model = string(entry.get("model")) or state.model
            yield from _message(role, listed(content) or [content], state, source)
        case {"type": "turn_ended", "error": str(text)} if text and state.session:
            turn = _Turn(state, source, None, standing=Standing.COPY)
            yield turn.builder.meta(turn.id("notice", text), "notice", text)
        case {"type": "turn_ended"} | {"key": str(), "value": None}:
            pass
        case _:
            yield Problem("an unknown kind of line")


class _Turn:
    def __init__(self, state: State, source: Source, ts: datetime | None, **shared: Any) -> None:
        self.state, self.source = state, source
        state.ts = ts or state.ts
        shared |= {"cwd": state.cwd, "agent": state.agent, "ts_inferred": ts is None}
        self.builder = RecordBuilder(CLIENT, state.session, state.ts, model=state.model, **shared)

    def id(self, kind: str, words: str) -> str:
        state = self.state
        key = make_id(
            CLIENT, state.agent or state.session, kind != "prompt" and state.prompt, kind, words
        )
        return make_id(key, self.source.occurrence(key))

    def prompt(self, text: str, *, simulated: bool = False) -> Parsed:
        id, builder = self.id("prompt", text.strip()), self.builder
        self.state.prompt, self.state.waiting = id, []
        if not self.state.agent and (approval := prompts.approval(text)):
            turn = builder.response(id, "approval", *approval, None)
            context = builder.meta(make_id(id, "context"), "context", text)
            yield from builder.cut(id, text, [turn, context])
        elif simulated or prompts.is_follow_up(text):
            yield builder.meta(id, "notification", text)
        else:
            yield builder.prompt(id, text)

    def said(self, type: str, value: object) -> Parsed:
        # The transcript has this in place of thinking.
        if text := (string(value) or "").removesuffix("[REDACTED]").strip():
            yield self.builder.record(self.id(type, text[:_OPENING]), "assistant", type, text)

    def action(self, tool: str, arguments: Any, call: str | None) -> Record:
        text, steps = tools.describe(tool, arguments, self.state.cwd)
        # The two sources have other names for one tool, and other arguments.
        first = steps[0] if steps else Step(tool)
        span = first.text if first.op == "command" and isinstance(first.text, tuple) else (0, 0)
        id = self.id("action", first.path or text[span[0] : span[1]])
        return self.builder.action(id, tool, call or id, text, steps)


def _name_session(first: Json, state: State, source: Source) -> None:
    """Take the session's id from the path or, for a renamed copy, from the first line."""
    path = PureWindowsPath(source.path)
    if state.session is None:
        placed = UUID.fullmatch(path.stem) or "agent-transcripts" in path.parts
        state.session = path.stem if placed else make_id(first)
        if path.parent.name == "subagents":
            state.session, state.agent = path.parent.parent.name, state.session


def _message(role: str, blocks: list[Any], state: State, source: Source) -> Parsed:
    words = "\n".join(filter(None, map(part_text, blocks)))
    stamp = _TIME.search(words) if role == "user" else None
    ts = dates.read(stamp[1], source.zone) if stamp else None
    turn = _Turn(state, source, ts, standing=Standing.COPY)
    if role == "user":
        yield from _user(_TIME.sub("", words, count=1), turn)
    for block in blocks:
        match block:
            case {"type": "tool_use" | "tool_call" | "tool-call"}:
                tool = string(block.get("name")) or "tool"
                action = turn.action(tool, embedded(block.get("input")), string(block.get("id")))
                state.waiting[:] = [
                    *state.waiting[-50:],
                    OpenCall(action.call or "", tool, action.echo),
                ]
                yield action
            case {"type": "tool_result" | "tool-result"}:
                named = [w for w in state.waiting if w.call == block.get("tool_use_id")]
                asked = next(iter(named or state.waiting), OpenCall("", "tool", False))
                state.waiting[:] = [w for w in state.waiting if w is not asked]
                text, failed = block_text(block.get("content")), bool(block.get("is_error"))
                yield turn.builder.result(
                    turn.id("result", text), asked.tool, asked.call or None, text,
                    error=failed, echo=asked.echo,
                )  # fmt: skip
            case {"type": "thinking"}:
                yield from turn.said("thinking", block.get("thinking") or block.get("text"))
            case str(text) | {"text": str(text)}:
                yield from turn.said("text", text if role == "assistant" else None)
            case _ if dig(block, "type") != "image":
                yield Problem("an unknown kind of content block")


def _user(words: str, turn: _Turn) -> Parsed:
    typed, context = prompts.divide(words)
    if context.strip():
        yield turn.builder.meta(turn.id("editor", context), "context", context.strip())
    if typed:
        yield from turn.prompt(typed)


def _composer(row: Json, state: State, source: Source) -> Parsed:
    state.model = string(dig(row, "modelConfig", "modelName"))
    if parent := string(dig(row, "subagentInfo", "parentComposerId")):
        state.session, state.agent = parent, state.session
    headers = listed(row.get("fullConversationHeadersOnly"))
    state.live = {str(dig(header, "bubbleId")) for header in headers}
    turn = _Turn(state, source, moment(row.get("createdAt"), source.zone))
    if title := string(row.get("name")):
        yield turn.builder.title(title)
    for bubble in listed(row.get("conversation")):  # older versions keep the messages here
        yield from _bubble(bubble, None, state, source)


def _bubble(row: Json, name: str | None, state: State, source: Source) -> Parsed:
    for uri in listed(row.get("workspaceUris")):
        state.cwd = state.cwd or local_path(str(uri))
    state.model = string(dig(row, "modelInfo", "modelName")) or state.model
    stamp = row.get("createdAt") or dig(row, "timingInfo", "clientRpcSendTime")
    left = bool(name and state.live and name not in state.live)
    turn = _Turn(state, source, moment(stamp, source.zone))
    tokens = token_counts(*(dig(row, "tokenCount", n) for n in ("inputTokens", "outputTokens")))
    yield from tree.mark_branch(with_tokens(_bubble_parts(row, turn), tokens), 1 if left else 0)


def _bubble_parts(row: Json, turn: _Turn) -> Parsed:
    text = string(row.get("text")) or ""
    if row.get("type") == 1:
        if text.strip():
            yield from turn.prompt(text, simulated=row.get("isSimulatedMsg") is True)
        if attached := prompts.attached(row):
            yield turn.builder.meta(turn.id("attachment", attached), "attachment", attached)
        return
    if row.get("type") != 2:
        yield Problem("an unknown kind of message")
        return
    yield from turn.said("thinking", dig(row, "thinking", "text") or row.get("thinking"))
    yield from turn.said("text", text)
    call = row.get("toolFormerData")
    if call and (tool := string(dig(call, "name"))):
        arguments = embedded(call.get("rawArgs")) or embedded(call.get("params"))
        action = turn.action(tool, arguments, string(call.get("toolCallId")))
        yield action
        if outcome := tools.outcome(call):
            fields = {"error": outcome[1], "path": action.path, "echo": action.echo}
            yield turn.builder.result(make_id(action.id), tool, action.call, outcome[0], **fields)
        if outcome and tool.lower().replace("_", "") == "askquestion":
            for number, answer in enumerate(prompts.answers(arguments, call)):
                id = make_id(action.id, "answer", number)
                given = turn.builder.response(id, "answer", *answer, action.call)
                yield from turn.builder.cut(make_id(action.id), outcome[0], [given])


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    folders=files.folders,
    workspace=files.workspace,
    database=files.conversations,
    repeats=True,
)
