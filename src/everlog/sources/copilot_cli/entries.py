"""The Copilot CLI adapter. A session is a log of events, with its subagents' among them."""

from datetime import datetime
from pathlib import Path

import msgspec

from everlog.records import Record, Standing, make_id
from everlog.sources.builder import RecordBuilder, with_tokens
from everlog.sources.client_folders import Folders
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source, remember_call
from everlog.sources.copilot_cli import client, tools
from everlog.sources.fields import (
    UUID,
    cwds,
    dig,
    flatten,
    listed,
    moment,
    remote,
    string,
    token_counts,
)

CLIENT = "copilot-cli"
# Events in which the client speaks: the kind of their record, and the field with its text.
_NOTICES = {
    "abort": ("interruption", "reason"),
    "session.error": ("notice", "message"),
    "session.handoff": ("summary", "summary"),
    "session.info": ("notice", "message"),
    "session.schedule_created": ("notice", "prompt"),
    "session.warning": ("notice", "message"),
    "skill.invoked": ("context", "content"),
    "subagent.failed": ("notice", "error"),
    "system.notification": ("notification", "content"),
}
# Events that say nothing, or repeat another, by how their type starts.
_BOOKKEEPING = tuple(
    """assistant.fusion_ assistant.turn_ external_tool. hook. human_response.recorded mcp. model.
    permission. session.auto_mode_ session.autopilot_ session.binary_asset session.canvas.
    session.compaction_start session.completion_receipt session.context_cleared session.fusion_
    session.mode_ session.model_ session.permission session.plan_changed session.remote_
    session.request_ session.schedule_ session.session_limits_ session.shutdown session.truncation
    session.usage_ session.workspace_file_changed skill.context_ skill.invoked_ref subagent.
    system.message tool_search.""".split()
)


class State(msgspec.Struct):
    session: str | None = None
    started: datetime | None = None
    cwd: str | None = None
    branch: str | None = None
    remote: str | None = None
    model: str | None = None
    calls: dict[str, tools.Call] = {}
    tokens: dict[str, tuple[int, int, int] | None] = {}  # for the next reply, by agent


def transcripts(known: Folders) -> list[Path]:
    """The `workspace.yaml` beside each is left out: it is written anew at every turn, with the
    first prompt in it, and so would bring that back after a `forget`.
    """
    # Older versions have no folder for each session.
    patterns = ("session-state/*/events.jsonl", "session-state/*.jsonl")
    return sorted(path for root in known[CLIENT] for p in patterns for path in root.glob(p))


def recognises(entry: Json) -> bool:
    match entry:
        case {"type": str(kind), "data": dict(), "id": str(), "timestamp": _, "parentId": _}:
            return kind in ("session.start", "session.resume", "user.message", "assistant.message")
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    kind, data = str(entry.get("type")), entry.get("data")
    ts = moment(entry.get("timestamp"), source.zone)
    if not isinstance(data, dict):
        yield Problem("an event without data")
    elif kind == "session.start":
        state.session = string(data.get("sessionId"))
        state.started = moment(data.get("startTime"), source.zone)
        state.model = string(data.get("selectedModel"))
        _move(data.get("context"), state)
    elif kind in ("session.resume", "session.context_changed"):
        _move(data.get("context", data), state)
    else:
        agent = string(entry.get("agentId")) or string(data.get("parentToolCallId"))
        if kind == "session.model_change" and not agent:
            state.model = string(data.get("newModel"))
        copied = ts and state.started and ts < state.started  # into a fork
        builder = RecordBuilder(
            CLIENT,
            state.session,
            ts,
            model=string(data.get("model")) or state.model,
            standing=Standing.COPY if copied else Standing.FIRST_HAND,
            cwd=state.cwd,
            branch=state.branch,
            remote=state.remote,
            agent=agent,
        )
        own = str(entry.get("id"))
        id = make_id(CLIENT, own) if UUID.fullmatch(own) else make_id(CLIENT, state.session, own)
        yield from _event(id, kind, data, agent or "", builder, state)


def _move(context: object, state: State) -> None:
    if cwd := string(dig(context, "cwd")):
        state.cwd, state.branch = cwd, string(dig(context, "branch"))
        host, name = (string(dig(context, key)) for key in ("repositoryHost", "repository"))
        state.remote = remote(f"{host}/{name}") if host and name else None


def _event(
    id: str, kind: str, data: Json, agent: str, builder: RecordBuilder, state: State
) -> Parsed:
    call = string(data.get("toolCallId")) or ""
    match kind:
        case "user.message":
            yield from _user(id, data, agent, builder)
        case "session.usage_record":
            counts = ("inputTokens", "outputTokens", "cacheReadTokens")
            state.tokens[agent] = token_counts(*(dig(data, "usage", name) for name in counts))
        case "assistant.message":
            # Older versions count only the output.
            tokens = state.tokens.pop(agent, None) or token_counts(0, data.get("outputTokens"))
            yield from with_tokens(_reply(id, data, builder, state), tokens)
        case "assistant.reasoning":
            if text := string(data.get("content")):
                yield builder.thinking(id, text)
        case "session.task_complete":
            if text := string(data.get("summary")):
                yield builder.reply(id, text)
        case "tool.execution_start" | "tool.user_requested":
            if call not in state.calls:
                role = "user" if kind == "tool.user_requested" else "assistant"
                yield _action(id, data, builder, state, role)
        case "tool.execution_complete":
            yield from tools.results(id, data, state.calls.pop(call, tools.Call("tool")), builder)
        case "hook.end":
            if text := string(dig(data, "output", "additionalContext")):
                yield builder.meta(id, "injected", text)
        case "session.compaction_complete":
            if data.get("success"):
                yield builder.meta(id, "compaction", "")
            if text := string(data.get("summaryContent")):
                yield builder.meta(make_id(id, "summary"), "summary", text)
        case _ if kind in _NOTICES:
            name, field = _NOTICES[kind]
            if text := string(data.get(field)):
                yield builder.meta(id, name, text)
        case _ if not kind.startswith(_BOOKKEEPING):
            yield Problem(f"unknown event type {kind[:40]!r}")


def _user(id: str, data: Json, agent: str, builder: RecordBuilder) -> Parsed:
    """A message that names a `source` is from a skill, a schedule, a hook or another agent."""
    text, sender = data["content"], string(data.get("source")) or "user"
    by_user = sender == "user" and not data.get("isAutopilotContinuation")
    if text.strip() and (by_user or agent):
        yield builder.prompt(id, text)
    elif text.strip():
        yield builder.meta(id, "message" if sender.startswith("agent-") else "notification", text)
    for number, attachment in enumerate(listed(data.get("attachments"))):
        named = {name: value for name, value in attachment.items() if name != "data"}
        yield builder.meta(make_id(id, number), "attachment", flatten(named)[0])


def _reply(id: str, data: Json, builder: RecordBuilder, state: State) -> Parsed:
    if thought := string(data.get("reasoningText")):
        yield builder.thinking(make_id(id, "thought"), thought)
    if (text := data.get("content") or "").strip():
        yield builder.reply(id, text)
    for number, request in enumerate(listed(data.get("toolRequests"))):
        yield _action(make_id(id, number), request, builder, state, "assistant")


def _action(id: str, request: Json, builder: RecordBuilder, state: State, role: str) -> Record:
    record, call = tools.action(id, request, builder, state.cwd, role)
    remember_call(state.calls, record.call or "", call)
    return record


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=transcripts,
    folders=cwds,
)
