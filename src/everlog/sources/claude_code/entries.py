"""The Claude Code adapter, which turns each type of transcript line into records."""

from datetime import datetime
from typing import Any

from everlog.records import Record, Standing, make_id, revision
from everlog.sources.claude_code import files, messages, prompts
from everlog.sources.claude_code.line import CLIENT, Line, State
from everlog.sources.contract import UNDATED, Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import cwds, flatten, moment, string

# Lines that hold the client's own state, or repeat what another line says.
_BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-route
    api-request-shape atis-latch attribution-snapshot bridge-session call-started
    content-replacement cost-state frame-link last-prompt mode permission-mode relocated result
    started tag tools-used worktree-state""".split()
)
_QUIET_SYSTEM = frozenset("session_start stop_hook_summary turn_duration ui_telemetry".split())
# The vendor's own prompts and listings.
_QUIET_ATTACHMENTS = frozenset(
    """agent_listing_delta auto_mode batching_reminder_sent budget_usd command_permissions
    companion_intro date date_change deferred_tools_delta dynamic_skill environment
    mcp_instructions_delta model model_call prompt_snapshot remote_session_change session_context
    silent_turn_reminder skill_listing task_reminder todo_reminder total_tokens_reminder
    ultra_effort_enter ultra_effort_exit""".split()
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_SYSTEM_TEXT = ("content", "summary", "error", "systemPayload")


def recognises(entry: Json) -> bool:
    match entry:
        case {"type": str(), "uuid": str(), "sessionId": str()}:
            return True
        case {"type": "user" | "assistant", "message": {"content": _}}:
            return "timestamp" in entry or "uuid" in entry or "sessionId" in entry
        case {"type": "summary", "leafUuid": _} | {"type": "file-history-snapshot"}:
            return True
        case {"type": str(kind), "sessionId": str()}:
            return kind in _BOOKKEEPING or kind in _TITLES or kind == "queue-operation"
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    line = Line(entry, state, source)
    if line.ts is UNDATED and entry.get("type") in ("user", "assistant"):
        yield Problem("no readable timestamp, so the time is inferred")
    match entry:
        case {"type": "user" | "assistant"}:
            found = list(messages.message(line))
            if any(isinstance(r, Record) and (r.role, r.type) == ("user", "text") for r in found):
                _notice_rewind(line)
            yield from found
        case {"type": "progress"}:
            yield from _progress(line)
        case {"type": "attachment", "attachment": {"type": str(kind)} as attachment}:
            yield from _attachment(line, kind, attachment)
        case {"type": "system"}:
            yield from _system(line)
        case {"type": "queue-operation"}:
            yield from prompts.queue_operation(line)
        case {"type": "file-history-snapshot", "snapshot": dict(snapshot)}:
            yield from _backups(line, snapshot.get("trackedFileBackups"))
        case {"type": "file-history-delta", "trackingPath": str(path)}:
            yield from _backups(line, {path: entry.get("backup")})
        case {"type": "pr-link", "prUrl": str(url)}:
            yield from _label(line, "pull-request", url)
        case {"type": str(kind)} if kind in _TITLES:
            if title := string(entry.get(_TITLES[kind])):
                yield from _label(line, "title", title)
        case {"type": "tool_use", "name": str()}:
            yield messages.action(line, 0, entry)
        case {"type": "tool_result", "output": _}:
            yield messages.result(line, 0, entry)
        case {"type": str(kind)} if kind in _BOOKKEEPING:
            pass
        case {"type": str(kind)}:
            yield Problem(f"unknown line type {kind[:40]!r}")
        case _:
            yield Problem("a line without a type")


def _notice_rewind(line: Line) -> None:
    """Mark a prompt as abandoned when the user rewinds and types another after the same line."""
    match line.entry:
        case {"uuid": str(uuid), "parentUuid": str(parent)} if not line.source.occurrence(uuid):
            key = make_id("after", line.state.session, parent)
            if line.source.occurrence(key):
                line.source.abandon(key)


def _progress(line: Line) -> Parsed:
    """Read a subagent's messages from a progress line, the only copy in some versions."""
    data: Any = line.entry.get("data")
    match data:
        case {"type": "agent_progress", "message": dict(latest)}:
            earlier = data.get("normalizedMessages")
            outer = {"isSidechain": True, "agentId": data.get("agentId")}
            outer["gitBranch"] = line.entry.get("gitBranch")
            # The subagent's prose is never the latest message, and stands only in this list.
            inside: list[Any] = [*filter(_is_prose, earlier or ()), latest]
            for message in inside:
                if message.get("type") in ("user", "assistant"):
                    inner = Line(message | outer, line.state, line.source, nested=True)
                    yield from messages.message(inner)


def _is_prose(entry: Any) -> bool:
    match entry:
        case {"type": "assistant", "message": {"content": [{"type": "text" | "thinking"}]}}:
            return True
    return False


def _attachment(line: Line, kind: str, attachment: Json) -> Parsed:
    match attachment:
        case {"type": "queued_command", "prompt": str() | list() as prompt}:
            human = attachment.get("commandMode", "prompt") == "prompt"
            yield from messages.blocks(line, prompt, None if human else "notification")
        case {"type": "hook_additional_context" | "hook_success"}:
            # A hook's JSON output comes twice; `content` is what the model was shown.
            content = attachment.get("content")
            if text := "\n".join(map(str, content)) if isinstance(content, list) else content:
                yield line.meta(line.id(0), "injected", str(text))
        case _ if kind not in _QUIET_ATTACHMENTS:
            text, _ = flatten({name: v for name, v in attachment.items() if name != "type"})
            if text:
                path = string(attachment.get("filename"))
                yield line.meta(line.id(0), kind.replace("_", "-"), text, path=path)


def _system(line: Line) -> Parsed:
    kind = string(line.entry.get("subtype")) or "notice"
    content = next(filter(None, map(line.entry.get, _SYSTEM_TEXT)), None)
    if kind == "compact_boundary":
        yield line.meta(line.id(0), "compaction", string(content) or "")
    elif kind == "local_command" and isinstance(content, str):
        yield from prompts.delivered(line, content, mid_turn=False)
        yield line.meta(line.id(0), "command", content)
    elif content and kind not in _QUIET_SYSTEM:
        if isinstance(content, dict):
            content = {name: value for name, value in content.items() if name != "headers"}
        yield line.meta(line.id(0), kind.replace("_", "-"), flatten(content)[0])


def _label(line: Line, kind: str, text: str) -> Parsed:
    """Record a title or a link the first time that it appears; the client keeps repeating it."""
    leaf = string(line.entry.get("leafUuid"))
    id = make_id(CLIENT, leaf or line.state.session, kind, text)
    if line.source.occurrence(id) == 0:
        yield line.meta(id, kind, text)


def _backups(line: Line, tracked: Any) -> Parsed:
    """Record the backups that have changed, since each snapshot lists every tracked file."""
    for path, backup in tracked.items() if isinstance(tracked, dict) else ():
        match backup:
            case {"backupFileName": str(name)} if line.state.backups.get(path) != name:
                line.state.backups[path] = name
                text = line.source.sidecar(files.backup_key(line.session or "", name))
                if text is not None:
                    ts = moment(backup.get("backupTime"), line.source.zone) or UNDATED
                    id = make_id(CLIENT, "backup", name, ts)
                    rank = revision(_backup_standing(line.state, ts), len(text))
                    yield line.meta(id, "file-backup", text, ts=ts, path=path, revision=rank)


def _backup_standing(state: State, made: datetime) -> Standing:
    """Tell by its time whether a snapshot, which names no session, was copied by a fork."""
    inherited = made < state.opened if state.opened else state.copying or not state.dated
    return Standing.COPY if inherited else Standing.FIRST_HAND


ADAPTER = Adapter(
    CLIENT,
    version=1,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    companions=files.companions,
    sidecar_key=files.sidecar_key,
    folders=cwds,
)
