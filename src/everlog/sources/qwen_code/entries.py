"""The Qwen Code adapter."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from everlog.records import Record, Standing, make_id
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source, remember_call
from everlog.sources.fields import UUID, cwds, dig, listed, moment, part_text, string, token_counts
from everlog.sources.gemini_cli import prompts
from everlog.sources.qwen_code import client, files, tools

CLIENT = "qwen-code"
_BOOKKEEPING = frozenset(
    """agent_bootstrap agent_launch_prompt agent_retry agent_session_ready at_command
    attribution_snapshot background_task_completed branch_checkpoint file_history_snapshot
    goal_state goal_turn_end managed_session_commit_v1 managed_session_header_v1 omni_recall
    parent_session session_artifact_event session_artifact_snapshot session_model session_source
    session_sources_snapshot turn_result ui_telemetry user_text_elements""".split()
)
_PART_FIELDS = frozenset(
    "text thought thoughtSignature functionCall functionResponse inlineData fileData".split()
)
_OF_THE_USER = (None, "mid_turn_user_message", "realtime_message")
_MID_TURN = "\n[User message received during tool execution]: "
# A part of a user's message that the client wrote.
_CLIENT_PART = re.compile(
    r"""\s*(?:
        (?P<injected><qwen:user-prompt-submit-context>|<system-reminder>.*</system-reminder>\s*\Z)
      | (?P<attachment>---\ Content\ from\ referenced\ files)
    )""",
    re.VERBOSE | re.DOTALL,
)


class State(msgspec.Struct):
    calls: dict[str, tools.Call] = {}
    command: str = ""  # as it was typed, if the next prompt is what it expands to


def recognises(entry: Json) -> bool:
    match entry:
        case {"message": {"content": _}}:
            return False
        case {"type": str(), "uuid": str(), "sessionId": str()}:
            parts = dig(entry, "message", "parts")
            return parts is not None or "systemPayload" in entry or "provenance" in entry
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    session, uuid = string(entry.get("sessionId")), str(entry.get("uuid"))
    # A fork keeps the uuids of the lines that it copies.
    id = make_id(CLIENT, uuid) if UUID.fullmatch(uuid) else make_id(CLIENT, session, uuid)
    builder = RecordBuilder(
        CLIENT,
        session,
        moment(entry.get("timestamp"), source.zone),
        model=string(entry.get("model")),
        standing=Standing.COPY if entry.get("forkedFrom") else Standing.FIRST_HAND,
        cwd=string(entry.get("cwd")),
        branch=string(entry.get("gitBranch")),
        agent=string(entry.get("agentId")),
    )
    parts = listed(dig(entry, "message", "parts"))
    if any(isinstance(part, dict) and part and not part.keys() & _PART_FIELDS for part in parts):
        yield Problem("an unknown kind of content block")
    match entry.get("type"):
        case "user":
            source.occurrence(f"after {entry.get('parentUuid')}")
            yield from _user(id, entry, parts, builder, state)
            yield from _results(id, entry, parts, builder, state, source)
        case "assistant":
            counts = ("promptTokenCount", "candidatesTokenCount", "cachedContentTokenCount")
            tokens = token_counts(*(dig(entry, "usageMetadata", name) for name in counts))
            records = _reply(id, parts, builder, state, string(entry.get("cwd")))
            yield from with_tokens(records, tokens)
        case "tool_result":
            yield from _results(id, entry, parts, builder, state, source)
            if added := "\n".join(filter(None, map(part_text, parts))):
                yield builder.meta(id, "context", added)
        case "system":
            yield from _system(id, entry, builder, state, source)
        case kind:
            yield Problem(f"unknown line type {str(kind)[:40]!r}")


def _user(id: str, entry: Json, parts: list[Any], builder: RecordBuilder, state: State) -> Parsed:
    texts = [text for part in parts if (text := part_text(part)).strip()]
    by_user = entry.get("provenance") in (None, "real_user") or entry.get("agentId")
    if not by_user or entry.get("subtype") not in _OF_THE_USER:
        if texts:
            yield builder.meta(id, "notification", "\n".join(texts))
        return
    by_kind: dict[str | None, list[str]] = {}
    for text in texts:
        opening = _CLIENT_PART.match(text)
        # The files that a prompt names take up all the parts after their heading.
        kind = opening.lastgroup if opening else "attachment" if "attachment" in by_kind else None
        by_kind.setdefault(kind, []).append(text)
    shown = state.command or string(dig(entry, "systemPayload", "displayText")) or ""
    state.command = ""
    if sent := "\n".join(by_kind.pop(None, ())).removeprefix(_MID_TURN):
        yield from builder.cut(id, sent, prompts.records(id, sent, shown.strip(), builder))
    for kind, pieces in by_kind.items():
        yield builder.meta(make_id(id, "added", kind), str(kind), "".join(pieces))


def _reply(
    id: str, parts: list[Any], builder: RecordBuilder, state: State, cwd: str | None
) -> Parsed:
    if (thought := "".join(part_text(part) for part in parts if dig(part, "thought"))).strip():
        yield builder.thinking(make_id(id, "thought"), thought)
    if (text := "".join(part_text(part) for part in parts if not dig(part, "thought"))).strip():
        yield builder.reply(id, text)
    for number, part in enumerate(parts):
        if isinstance(call := dig(part, "functionCall"), dict):
            action = tools.action(make_id(id, number), call, builder, cwd)
            waiting = tools.Call(action.tool or "tool", action.path, action.echo)
            remember_call(state.calls, action.call or "", waiting)
            yield action


def _results(
    id: str, entry: Json, parts: list[Any], builder: RecordBuilder, state: State, source: Source
) -> Iterator[Record]:
    for number, part in enumerate(parts):
        if isinstance(response := dig(part, "functionResponse"), dict):
            unknown = tools.Call(string(response.get("name")) or "tool")
            call = state.calls.pop(string(response.get("id")) or "", unknown)
            outcome = entry.get("toolCallResult")
            yield from tools.results(make_id(id, number), response, outcome, call, builder, source)


def _system(id: str, entry: Json, builder: RecordBuilder, state: State, source: Source) -> Parsed:
    payload = entry.get("systemPayload")
    match entry.get("subtype"):
        case "chat_compression":
            yield builder.meta(id, "compaction", "")
            # The summary comes first. The rest of that history repeats messages and files.
            for message in listed(dig(payload, "compressedHistory"))[:1]:
                if summary := "\n".join(map(part_text, listed(dig(message, "parts")))):
                    yield builder.meta(make_id(id, "summary"), "summary", summary)
        case "custom_title":
            if title := string(dig(payload, "customTitle")):
                yield builder.title(title)
        case "slash_command":
            typed = string(dig(payload, "rawCommand"))
            if typed and dig(payload, "phase") == "invocation":
                state.command = typed if dig(payload, "sentToModel") else ""
                if not state.command:
                    yield builder.meta(id, "command", typed)
        case "rewind":
            source.abandon(f"after {entry.get('parentUuid')}")
        case kind if kind not in _BOOKKEEPING:
            yield Problem(f"unknown system line {str(kind)[:40]!r}")


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    companions=files.companions,
    folders=cwds,
)
