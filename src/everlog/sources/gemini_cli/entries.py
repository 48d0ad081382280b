"""The Gemini CLI adapter. It reads change logs and older whole sessions, and ignores removals."""

import re
from datetime import datetime, timedelta
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from everlog.records import make_id, raised
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.contract import UNDATED, Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import UUID, dig, listed, moment, part_text, string, token_counts
from everlog.sources.gemini_cli import client, files, prompts, tools

CLIENT = "gemini-cli"
_SUMMARY_REPLY = "Got it. Thanks for the additional context!"
_HOOK = re.compile(r"\s*(<hook_context>.*?(?:</hook_context>|\Z))\s*", re.DOTALL)
_TYPED = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\s+"
    r"This produced the following result:\s*(.*)",
    re.DOTALL,
)
_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\n +- |working in the directory: )(.+)")
# Text with role `user` that the client wrote, by how it starts.
_CLIENT_TEXT = re.compile(
    r"""\s*(?:
        (?P<vendor><(?:session|loaded)_context>|This\ is\ the\ Gemini\ CLI\.)
      | (?P<summary><(?:scratchpad|state_snapshot)>)
      | (?P<notice>System:\ (?:Please\ continue|Potential\ loop)|Please\ continue\.\Z)
      | (?P<context>Here\ is\ (?:a\ summary\ of\ changes\ in\ )?the\ user's\ editor\ context)
      | (?P<attachment>---\ Content\ from\ referenced\ files)
      | (?P<command>/[\w:-]+\s*\Z
          | /(?:agents|auth|chat|dir|directory|extensions|hooks|ide|mcp|model|resume|skills|stats
              |tools)\ [^\n]*\Z)
    )""",
    re.VERBOSE,
)
_PART_FIELDS = frozenset(
    ["text", "functionCall", "functionResponse", "inlineData", "thought", "thoughtSignature"]
)
# The messages that a compression keeps are written again in one go.
_COPYING = timedelta(seconds=1)


class Prompt(msgspec.Struct, array_like=True):
    id: str
    ts: datetime | None
    text: str


class State(msgspec.Struct):
    session: str | None = None
    subagent: bool = False
    cwd: str | None = None
    asked: Prompt | None = None  # the latest message, if it looked like a prompt
    compressed_at: datetime | None = None  # set while the kept messages are being repeated
    answered: list[str] = []  # the latest calls whose results are known


def recognises(entry: Json) -> bool:
    match entry:
        case {"sessionId": str(), "projectHash": _} | {"sessionId": str(), "startTime": _}:
            return True
        case {"id": str(), "timestamp": _, "type": "gemini"} | {"$set": dict()}:
            return True
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    state.cwd = state.cwd or source.cwd
    match entry:
        case {"$set": dict(changes)}:
            for message in listed(changes.get("messages")):
                # The whole history again, in which only new ids are news.
                if not source.occurrence(str(dig(message, "id"))):
                    yield from _message(message, state, source)
            if "messages" in changes:
                state.compressed_at = None
            yield from _title(changes, state, source)
        case {"$patch": patch}:
            state.compressed_at = None
            for update in listed(dig(patch, "updates")) or [patch]:
                # Other updates shorten a message, or repeat it in another shape.
                if dig(update, "content") and not source.occurrence(str(update.get("id"))):
                    yield Problem("a change to a message that the file does not hold")
        case {"$rewindTo": str(id)}:
            source.abandon(f"line {id}")
        case {"type": str()}:
            source.occurrence(str(entry.get("id")))
            source.occurrence(f"line {entry.get('id')}")
            yield from _message(entry, state, source)
        case {"sessionId": str(session)}:
            state.session, state.subagent = session, entry.get("kind") == "subagent"
            for message in listed(entry.get("messages")):
                yield from _message(message, state, source)
            yield from _title(entry, state, source)
        case _:
            yield Problem("a line without a type")


def _builder(
    state: State, source: Source, ts: datetime | None, model: object = None
) -> RecordBuilder:
    session, agent = state.session, None
    if state.subagent:
        # Only its folder names a subagent's parent.
        folder = PureWindowsPath(source.path).parent.name
        session, agent = folder if UUID.fullmatch(folder) else session, session
    return RecordBuilder(CLIENT, session, ts, model=string(model), cwd=state.cwd, agent=agent)


def _title(fields: Json, state: State, source: Source) -> Parsed:
    if not state.subagent and (title := string(fields.get("summary"))):
        id = make_id(CLIENT, state.session, "title", title)
        yield _builder(state, source, None).meta(id, "title", title)


def _message(message: Any, state: State, source: Source) -> Parsed:
    kind = dig(message, "type")
    if kind not in ("user", "gemini", "model", "info", "warning", "error"):
        yield Problem(f"unknown message type {str(kind)[:40]!r}")
        return
    ts = moment(message.get("timestamp"), source.zone)
    content = message.get("content") or message.get("parts")
    parts = listed(content) or [content]
    texts = [part_text(part) for part in parts if not dig(part, "thought")]
    if state.compressed_at and ts and abs(ts - state.compressed_at) < _COPYING and listed(content):
        return
    state.compressed_at = None
    # The opening message has the same id in every session.
    id = make_id(CLIENT, state.session, message.get("id") or [ts, content])
    asked, state.asked = state.asked, None
    builder = _builder(state, source, ts, message.get("model"))
    if any(isinstance(part, dict) and part and not part.keys() & _PART_FIELDS for part in parts):
        yield Problem("an unknown kind of content block")
    if kind == "user":
        yield from _user(id, texts, _displayed(message), ts, builder, state)
        for part in parts:
            if isinstance(response := dig(part, "functionResponse"), dict):
                yield from _lone_response(response, builder, state, source)
    elif kind not in ("gemini", "model"):
        if text := "".join(texts):
            yield builder.meta(id, "notice", text)
    elif texts == [_SUMMARY_REPLY]:
        # Nothing marks a summary but this answer to it.
        state.compressed_at = ts
        yield builder.meta(id, "compaction", "")
        if asked:
            summary = builder.meta(asked.id, "summary", asked.text, ts=asked.ts or UNDATED)
            summary.revision = raised(summary.revision)
            yield summary
    else:
        if not message.get("thoughts"):
            thought = "".join(part_text(part) for part in parts if dig(part, "thought"))
            message = message | {"thoughts": [{"description": thought}]}
        records = _reply(id, message, "".join(texts), builder, state, source)
        yield from with_tokens(records, _tokens(message.get("tokens")))


def _tokens(counts: object) -> tuple[int, int, int] | None:
    written = sum(n for name in ("output", "thoughts") if isinstance(n := dig(counts, name), int))
    return token_counts(dig(counts, "input"), written, dig(counts, "cached"))


def _displayed(message: Json) -> str:
    """Return what the user typed. The client logs it apart where it sent something else."""
    shown = message.get("displayContent")
    return _HOOK.sub("", "".join(map(part_text, listed(shown) or [shown]))).strip()


def _user(
    id: str,
    texts: list[str],
    shown: str,
    ts: datetime | None,
    builder: RecordBuilder,
    state: State,
) -> Parsed:
    typed, in_files = [], False
    pieces = [piece for text in texts for piece in _HOOK.split(text) if piece.strip()]
    for number, text in enumerate(pieces):
        opening = _CLIENT_TEXT.match(text)
        kind = "injected" if text.startswith("<hook_context>") else opening and opening.lastgroup
        in_files |= kind == "attachment"  # and so is each part after it
        if kind == "vendor":
            found = _WORKSPACE.search(text)
            state.cwd = state.cwd or (found[1] if found else None)
        elif kind or in_files:
            yield builder.meta(make_id(id, number), kind or "attachment", text)
        elif ran := _TYPED.match(text):
            action_id, result_id = make_id(id, number), make_id(id, number, 1)
            yield from builder.user_command(action_id, result_id, id, ran[1], ran[2])
        else:
            typed.append(text)
    if typed:
        sent = "\n".join(typed)
        state.asked = Prompt(id, ts, sent)
        yield from builder.cut(id, sent, prompts.records(id, sent, shown, builder))


def _reply(
    id: str, message: Json, text: str, builder: RecordBuilder, state: State, source: Source
) -> Parsed:
    for number, thought in enumerate(listed(message.get("thoughts"))):
        words = [string(dig(thought, name)) for name in ("subject", "description")]
        if any(words):
            yield builder.thinking(make_id(id, "thought", number), "\n".join(filter(None, words)))
    if text.strip():
        yield builder.reply(id, text)
    for number, call in enumerate(listed(message.get("toolCalls"))):
        name = string(call.get("id")) or make_id(id, number)
        tool = string(call.get("name")) or "tool"
        said, steps = tools.describe(tool, call.get("args"), state.cwd)
        action = builder.action(make_id(id, name), tool, name, said, steps)
        yield action
        if call.get("result") or call.get("status") in ("success", "error", "cancelled"):
            state.answered[:] = [*state.answered[-200:], name]
            result = tools.result(make_id(id, name, "result"), call, action, builder, source)
            yield result
            turns = tools.responses(call.get("args"), result, builder)
            yield from builder.cut(result.id, result.text, turns)


def _lone_response(response: Json, builder: RecordBuilder, state: State, source: Source) -> Parsed:
    """Record a tool's response, unless its result already came with the call."""
    name = string(response.get("id"))
    if name and name not in state.answered:
        id = make_id(CLIENT, state.session, name, "response")
        action = builder.action(id, string(response.get("name")) or "tool", name, "")
        call = {"result": [{"functionResponse": response}]}
        yield tools.result(id, call, action, builder, source)


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    companions=files.companions,
    sidecar_key=files.sidecar_key,
    folders=files.folders,
    workspace=files.workspace,
)
