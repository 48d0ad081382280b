"""The Claude Code adapter, which turns each type of transcript line into records."""

import re
from datetime import datetime
from typing import Any

from everlog.records import Part, Record, Standing, make_id, revision
from everlog.sources.claude_code import client, files, messages, prompts
from everlog.sources.claude_code.line import CLIENT, Line, State
from everlog.sources.contract import UNDATED, Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import cwds, flatten, moment, string
from everlog.sources.qwen_code import entries as qwen_code

# Lines that hold the client's own state, or repeat what another line says.
_BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-route
    api-request-shape atis-latch attribution-snapshot bridge-session call-started
    content-replacement cost-state frame-link last-prompt mode permission-mode relocated result
    started tag tools-used worktree-state""".split()
)
_QUIET_SYSTEM = frozenset("session_start stop_hook_summary turn_duration".split())
# The vendor's own prompts and listings.
_QUIET_ATTACHMENTS = frozenset(
    """agent_listing_delta auto_mode batching_reminder_sent budget_usd command_permissions
    companion_intro date date_change deferred_tools_delta dynamic_skill environment
    mcp_instructions_delta model model_call prompt_snapshot remote_session_change session_context
    silent_turn_reminder skill_listing task_reminder todo_reminder total_tokens_reminder
    ultra_effort_enter ultra_effort_exit""".split()
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_OWN_FIELDS = ("message", "attachment", "content", "data", "isSidechain", "userType")
_SYSTEM_TEXT = ("content", "summary", "error")
# Progress that a later result repeats.
_QUIET_PROGRESS = frozenset(
    """bash_progress hook_progress mcp_progress powershell_progress query_update
    search_results_received waiting_for_task""".split()
)
# The fields that place a line, and say nothing themselves.
_ENVELOPE = re.compile(
    r"(?:sub)?type|uuid|timestamp|cwd|version|gitBranch|slug|level|userType|entrypoint"
    r"|sessionKind|.*(?:Id|ID|Uuid|_id)"
)
# Files that the user attached to a prompt, and what their editor showed.
_ATTACHMENT_KINDS = {
    "file": "attachment",
    "opened_file_in_ide": "context",
    "selected_lines_in_ide": "context",
}


def recognises(entry: Json) -> bool:
    if qwen_code.recognises(entry):
        return False
    match entry:
        case {"type": str(), "uuid": str(), "sessionId": str()}:
            return not entry.keys().isdisjoint(_OWN_FIELDS)
        case {"type": "user" | "assistant", "message": {"content": _}}:
            return "timestamp" in entry or "uuid" in entry or "sessionId" in entry
        case {"type": "summary", "leafUuid": _} | {"type": "file-history-snapshot"}:
            return True
        case {"type": str(kind), "sessionId": str()}:
            return kind in _BOOKKEEPING or kind in _TITLES or kind == "queue-operation"
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    if qwen_code.recognises(entry):  # Everlog 0.1.0 stored its files as Claude Code's
        yield from qwen_code.parse(entry, state.qwen_code, source)
        return
    line = Line(entry, state, source)
    for item in _read(line):
        if isinstance(item, Record) and (own := line.renumbered.get(item.id)):
            # A fork of this fork names the line by its new uuid, and must not add it again.
            yield line.meta(own, "copy", "", revision=revision(Standing.WITHDRAWN), withdrawn=True)
            # What was forgotten under that uuid stays forgotten.
            size = len(item.text)
            item.part = item.part or Part(item.id, size, [(0, size)])
            item.part.id = line.renumbered.get(item.part.id, own)
        yield item


def _read(line: Line) -> Parsed:
    entry = line.entry
    if line.ts is UNDATED and entry.get("type") in ("user", "assistant"):
        yield Problem("no readable timestamp, so the time is inferred")
    match entry:
        case {"type": "user" | "assistant"}:
            found = list(messages.message(line))
            if any(isinstance(item, Record) and _opens_turn(item) for item in found):
                _notice_rewind(line)
            elif entry["type"] == "assistant" and entry.get("parentUuid") and not line.agent:
                line.state.linked = True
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
        case {"type": "continued-in", "continuedInSessionId": str(session)}:
            yield from _label(line, "continued-in", session)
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


def _opens_turn(record: Record) -> bool:
    return record.role == "user" and record.kind is None


def _notice_rewind(line: Line) -> None:
    """Mark a prompt as abandoned when the user rewinds and types another after the same line."""
    match line.entry:
        case {"uuid": str(uuid), "parentUuid": parent} if not line.source.occurrence(uuid):
            key = make_id("after", line.state.session, parent)
            if line.source.occurrence(key) and (parent or line.state.linked):
                line.source.abandon(key)


def _progress(line: Line) -> Parsed:
    """Read a subagent's messages from a progress line, the only copy in some versions."""
    data: Any = line.entry.get("data")
    match data:
        case {"type": "agent_progress" | "skill_progress", "message": dict(latest)}:
            earlier = data.get("normalizedMessages")
            outer = {"isSidechain": True, "agentId": data.get("agentId")}
            outer["gitBranch"] = line.entry.get("gitBranch")
            # The subagent's prose is never the latest message, and stands only in this list.
            inside: list[Any] = [*filter(_is_prose, earlier or ()), latest]
            for message in inside:
                if message.get("type") in ("user", "assistant"):
                    inner = Line(message | outer, line.state, line.source, nested=True)
                    yield from messages.message(inner)
        case {"type": str(kind)} if kind not in _QUIET_PROGRESS and kind != "agent_progress":
            yield Problem(f"unknown progress type {kind[:40]!r}")


def _is_prose(entry: Any) -> bool:
    match entry:
        case {"type": "assistant", "message": {"content": [{"type": "text" | "thinking"}]}}:
            return True
    return False


def _attachment(line: Line, kind: str, attachment: Json) -> Parsed:
    match attachment:
        case {"type": "queued_command", "prompt": str() | list() as prompt}:
            yield from messages.blocks(line, prompt, prompts.sender_kind(attachment))
        case {"type": "hook_additional_context" | "hook_success"}:
            # A hook's JSON output comes twice; `content` is what the model was shown.
            content = attachment.get("content")
            if text := "\n".join(map(str, content)) if isinstance(content, list) else content:
                yield line.meta(line.id(0), "injected", str(text))
        case _ if kind not in _QUIET_ATTACHMENTS:
            text, _ = flatten({name: v for name, v in attachment.items() if name != "type"})
            if text:
                path = string(attachment.get("filename"))
                name = _ATTACHMENT_KINDS.get(kind, kind.replace("_", "-"))
                yield line.meta(line.id(0), name, text, path=path)


def _system(line: Line) -> Parsed:
    kind = string(line.entry.get("subtype")) or "notice"
    content = next(filter(None, map(line.entry.get, _SYSTEM_TEXT)), None)
    if kind == "compact_boundary":
        yield line.meta(line.id(0), "compaction", string(content) or "")
    elif kind == "local_command" and isinstance(content, str):
        yield from prompts.delivered(line, content, mid_turn=False)
        tagged = content.startswith("<command-")
        yield from prompts.said(line, line.id(0), line.id, content, None if tagged else "command")
    elif content and kind not in _QUIET_SYSTEM:
        if isinstance(content, dict):
            content = {name: value for name, value in content.items() if name != "headers"}
        yield line.meta(line.id(0), kind.replace("_", "-"), flatten(content)[0])
    elif kind not in _QUIET_SYSTEM and any(
        isinstance(value, str | list | dict) and value and not _ENVELOPE.fullmatch(name)
        for name, value in line.entry.items()
    ):
        yield Problem(f"a system line of type {kind[:40]!r} with unknown fields")


def _label(line: Line, kind: str, text: str) -> Parsed:
    """Record a title or a link the first time that it appears; the client keeps repeating it."""
    leaf = string(line.entry.get("leafUuid"))
    id = make_id(CLIENT, leaf or line.state.session, kind, text)
    if line.source.occurrence(id) == 0:
        yield line.meta(id, kind, text, data={"leaf": leaf} if leaf else None)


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
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    transcripts=files.transcripts,
    companions=files.companions,
    sidecar_key=files.sidecar_key,
    folders=cwds,
)
