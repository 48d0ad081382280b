"""The Codex adapter, which turns each type of rollout line into records.

Most content is written twice: as a response item, which the model saw, and as an event for the
screen. The response item makes the record, and an event adds only what that lacks.
"""

import re
from collections.abc import Iterator

from everlog.records import Record, Standing, Step, make_id
from everlog.sources.builder import RecordBuilder
from everlog.sources.codex import calls, client, files, prompts, thread, usage
from everlog.sources.codex.thread import CLIENT, Line, State
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source
from everlog.sources.fields import cwds, dig, flatten, listed, part_text, string

_ENVIRONMENT = re.compile(r"<environment_context>[^<]*<cwd>([^<]+)</cwd>")
_WRAPPED = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = frozenset(
    """additional_tools ghost_snapshot inter_agent_communication_metadata
    tool_search_call tool_search_output world_state compaction compaction_summary""".split()
)
_QUIET_EVENTS = re.compile(
    r"""task_\w+|turn[._]\w+|item_\w+|context_compacted|thread_settings_applied
    |collab_\w+|sub_agent_activity|dynamic_tool_call_\w+|\w+_review_mode|guardian_assessment
    |agent_reasoning\w+|image_generation_\w+|web_search_\w+|view_image_tool_call|undo_\w+
    |\w+_begin|\w+_delta|hook_\w+|session_configured|account/.*|codex/event/.*""",
    re.VERBOSE,
)
# Text with role `user` that the client wrote, by how it starts.
_CLIENT_TEXT = re.compile(
    r"""\s*(?:
        (?P<vendor><(?:environment_context|user_instructions|skill|recommended_plugins)>
          | \#\ AGENTS\.md\ instructions | </?image\b[^>]*>\s*\Z)
      | (?P<interruption><turn_aborted>)
      | (?P<notification><(?:subagent_notification|user_action|goal_context|codex_\w+)\b)
      | (?P<injected><hook_\w+)
      | (?P<summary>Another\ language\ model\ started\ to\ solve\ this\ problem)
      | (?P<notice>Warning:\ (?:apply_patch\ was\ requested|The\ maximum\ number\ of\ unified))
      | (?P<shell><user_shell_command>)
    )""",
    re.VERBOSE,
)
# Before messages were labelled, the vendor's own developer messages showed by their opening.
_VENDOR = re.compile(r"\s*(?:<[\w -]*(?:instructions|mode|switch|context|spec|role)>|Approved com)")
_PLAN = re.compile(r"<proposed_plan>\s*(.*\S)\s*</proposed_plan>", re.DOTALL)
_ROLLBACK_REACH = 100
_PARTS = re.compile(r"\w*(?:text|image|audio)\w*|encrypted_content")
# Completed items that repeat a response item or report a call.
_ITEMS = re.compile(
    r"(?:User|Agent)Message|Reasoning|Plan|CommandExecution|FileChange|\w+ToolCall|WebSearch|Sleep"
    r"|Image\w+|ContextCompaction|Extension|SubAgentActivity|HookPrompt|\w+ReviewMode"
)


def recognises(entry: Json) -> bool:
    match entry:
        case {"type": str(kind), "payload": dict()}:
            return kind in _WRAPPED
        case {"id": str(), "timestamp": str(), "instructions": _} | {"record_type": "state"}:
            return True
    return False


def parse(entry: Json, state: State, source: Source) -> Parsed:
    kind = string(entry.get("type"))
    wrapped = isinstance(entry.get("payload"), dict)  # the oldest rollouts hold bare items
    payload: Json = entry["payload"] if wrapped else entry
    if kind in _BOOKKEEPING or "record_type" in entry:
        return
    ordinal = entry.get("ordinal")
    copied = isinstance(ordinal, int) and 0 < ordinal < state.own_from
    if kind == "token_usage_record" or payload.get("type") == "token_count":
        line = Line(entry, payload, state, source)
        yield from usage.count(line, payload, copied=copied or bool(state.copied_at))
        return
    if copied:
        return
    if isinstance(ordinal, int) and ordinal:
        state.own_from = 0
    line = Line(entry, payload, state, source)
    match kind:
        case "session_meta":
            thread.begin(payload, line.ts, state)
        case None if "id" in entry and "timestamp" in entry:
            thread.begin(entry, line.ts, state)
            # This line alone has a time, from which the others' is inferred.
            yield line.builder().meta(line.id("start", ""), "start", "")
        case "turn_context":
            state.cwd = string(payload.get("cwd")) or state.cwd
            state.model = string(payload.get("model")) or state.model
        case "compacted":
            yield from _compaction(line, string(payload.get("message")))
        case "event_msg":
            yield from _event(line, payload)
        case _ if kind == "response_item" or not wrapped:
            yield from _item(line, payload, bool(dig(entry, "metadata", "compaction_output")))
        case _:
            yield Problem(f"unknown line type {str(kind)[:40]!r}")


def _item(line: Line, item: Json, summary: bool) -> Parsed:
    kind = str(item.get("type"))
    if kind == "message" and summary:
        line.state.summarised = True
        yield from _meta(line, "summary", _text(item.get("content")))
    elif kind == "message":
        yield from _message(line, item)
    elif kind == "reasoning":
        line.state.roles.add("thinking")
        for part in listed(item.get("summary")) + listed(item.get("content")):
            yield from _said(line, "thinking", part_text(part))
    elif kind == "agent_message":
        yield from _agent_message(line, _text(item["content"]))
    elif kind.endswith("_call"):
        yield from calls.call(line, item)
    elif kind.endswith("_call_output") or kind == "tool_result":
        yield from calls.output(line, item)
    elif kind not in _BOOKKEEPING:
        yield Problem(f"unknown item type {kind[:40]!r}")


def _agent_message(line: Line, text: str) -> Parsed:
    if line.state.agent:
        yield from _meta(line, "task", text)
    elif text.strip():
        yield line.builder().meta(line.id("notification", text), "message", text)


def _message(line: Line, item: Json) -> Parsed:
    role, content = item.get("role"), item["content"]
    for part in listed(content):
        if not (part_text(part) or _PARTS.fullmatch(str(dig(part, "type") or "text"))):
            yield Problem("an unknown kind of content block")
    if role == "assistant":
        line.state.roles.add(role)
        yield from _said(line, role, _text(content))
        return
    labels = listed(dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds"))
    typed = []
    for number, part in enumerate([content] if isinstance(content, str) else content):
        text = part_text(part)
        kind = _client_kind(role, text, str(labels[number]) if number < len(labels) else "unknown")
        if kind is None:
            typed.append(text)
        elif kind == "shell":
            yield from calls.typed_command(line, text)
        elif kind != "vendor":
            yield from _meta(line, kind, text)
        elif not line.state.cwd and (found := _ENVIRONMENT.match(text)):
            line.state.cwd = found[1]
    if any(typed):
        line.state.roles.add("user")
        yield from _said(line, "user", "\n".join(filter(None, typed)))


def _client_kind(role: object, text: str, label: str) -> str | None:
    """Return which kind of client-written text this is, or None if the user typed it."""
    if label.startswith("hooks."):
        return "injected"
    if role != "user":
        return "vendor" if label != "unknown" or _VENDOR.match(text) else "injected"
    if label != "user.text" and (opening := _CLIENT_TEXT.match(text)):
        return opening.lastgroup
    return None if label == "unknown" or label.startswith("user.") else "notice"


def _said(line: Line, role: str, text: str, *, event: bool = False) -> Parsed:
    if not text.strip() or (event and role in line.state.roles):
        return
    id = line.id(role, text.strip(), "event" if event else "")
    builder = line.builder(Standing.COPY if event else Standing.FIRST_HAND)
    if role == "thinking":
        yield builder.thinking(id, text)
    elif role == "assistant":
        if plan := _PLAN.search(text):
            line.state.plan = prompts.title(plan[1])
        yield builder.reply(id, text, steps=[Step("plan", text=plan.span(1))] if plan else None)
    else:
        turns = line.state.prompts
        if id not in turns:
            line.source.occurrence(id)
            turns[:] = [*turns[-_ROLLBACK_REACH:], id]
        yield from builder.cut(id, text, _prompt(id, text, builder, line.state))


def _prompt(id: str, text: str, builder: RecordBuilder, state: State) -> Iterator[Record]:
    """Make a record of each piece of a user's message. The main piece takes `id`."""
    if state.delegated or (state.agent and not state.copied_at):
        yield builder.meta(id, "task", text)
        return
    for number, piece in enumerate(prompts.divide(text, state.plan)):
        own = make_id(id, "part", number) if number else id
        if piece.kind == "prompt":
            yield builder.prompt(own, piece.text)
        elif piece.kind in ("answer", "approval"):
            yield builder.response(own, piece.kind, piece.text, piece.about, None)
        else:
            yield builder.meta(own, piece.kind, piece.text)


def _event(line: Line, event: Json) -> Parsed:
    match event:
        case {"type": "item_completed", "item": dict(item)}:
            yield from calls.ended(line, item, string(item.get("id")))
            if item.get("type") == "UserMessage":
                yield from _pictures(line, [dig(p, "path") for p in listed(item.get("content"))])
            elif (kind := string(item.get("type"))) and not _ITEMS.fullmatch(kind):
                yield Problem(f"unknown item type {kind[:40]!r}")
        case {"type": "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end"}:
            yield from calls.ended(line, event, string(event.get("call_id")))
        case {"type": "user_message", "message": str(text)}:
            if not _CLIENT_TEXT.match(text):
                yield from _said(line, "user", text, event=True)
            yield from _pictures(line, listed(event.get("local_images")))
        case {"type": "agent_message", "message": str(text)}:
            yield from _said(line, "assistant", text, event=True)
        case {"type": "agent_reasoning", "text": str(text)}:
            yield from _said(line, "thinking", text, event=True)
        case {"type": "thread_name_updated", "thread_name": str(text)}:
            yield from _meta(line, "title", text)
        case {"type": "thread_goal_updated"}:
            yield from _meta(line, "goal", flatten(dig(event, "goal", "objective"))[0])
        case {"type": "error" | "warning" | "stream_error"}:
            yield from _meta(line, "notice", flatten(event.get("message") or event.get("error"))[0])
        case {"type": "thread_rolled_back", "num_turns": int(count)}:
            if count > 0 and line.state.prompts:
                line.source.abandon(line.state.prompts[-count:][0])
                del line.state.prompts[-count:]
        case _ if not _QUIET_EVENTS.fullmatch(kind := str(event.get("type"))):
            yield Problem(f"unknown event type {kind[:40]!r}")


def _pictures(line: Line, paths: list[object]) -> Parsed:
    """Record the names of the files that came with a prompt, which only its event has."""
    yield from _meta(line, "attachment", "\n".join(filter(None, map(string, paths))))


def _compaction(line: Line, summary: str | None) -> Parsed:
    yield line.builder().meta(line.id("compaction", ""), "compaction", "")
    if summary and not line.state.summarised:
        yield from _meta(line, "summary", summary)
    line.state.summarised = False


def _meta(line: Line, kind: str, text: str) -> Parsed:
    if text.strip():
        yield line.builder().meta(line.id(kind, text), kind, text)


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(map(part_text, parts))


ADAPTER = Adapter(
    CLIENT,
    version=client.CLIENT.version,
    recognises=recognises,
    state=State,
    parse=parse,
    unfinished=usage.unfinished,
    transcripts=files.transcripts,
    folders=lambda data: cwds(data) or _ENVIRONMENT.findall(data.decode("utf-8", "replace")),
)
