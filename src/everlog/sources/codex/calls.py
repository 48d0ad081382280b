"""Turns tool calls and their results into records, whether made directly or from a script."""

import re
from typing import Any

from everlog.records import Record, Standing, Step, make_id, revision
from everlog.sources.codex import tools
from everlog.sources.codex.thread import Call, Line
from everlog.sources.contract import Json, Parsed, remember_call
from everlog.sources.fields import block_text, dig, embedded, listed, local_path, string

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_REFUSAL = re.compile(
    r"Script failed|aborted|failed to |(?:[\w/]+ ){1,2}(?:failed|rejected|error)\b(?::| for| by)"
)
_TYPED = re.compile(r"<command>\s*(.*?)\s*</command>\s*(.*)</user_shell_command>", re.DOTALL)
# A shorter output reaches the model whole.
_MAY_BE_CUT = 4000


def call(line: Line, item: Json) -> Parsed:
    name = string(item.get("name")) or string(dig(item, "function", "name"))
    tool = name or item["type"].removesuffix("_call")
    if (space := string(item.get("namespace"))) and space.startswith("mcp__"):
        tool = f"{space.rstrip('_')}__{tool}"
    given: Any = next(
        filter(None, map(item.get, ("arguments", "input", "action", "revised_prompt"))), {}
    )
    text, steps = tools.describe(tool, embedded(given), line.state.cwd)
    id = string(item.get("call_id"))
    action = _action(line, id, tool, text, steps)
    if tool == "exec":
        line.state.script, line.state.repeated = id, []
        action.echo = "mcp__everlog" in text
    if id:
        known = Call(tool, action.path, action.echo)
        if tool == "request_user_input":
            asked = listed(dig(embedded(given), "questions"))
            known.questions = {str(dig(q, "id")): string(dig(q, "question")) or "" for q in asked}
        remember_call(line.state.calls, id, known)
    yield action


def output(line: Line, item: Json) -> Parsed:
    state, id = line.state, string(item.get("call_id"))
    known = state.calls.get(id or "") or Call(string(item.get("name")) or "tool")
    value = embedded(item.get("output", item.get("result")))
    code = dig(value, "metadata", "exit_code")
    content = value.get("output") if code is not None else item.get("output", value)
    parts = [block_text(part) for part in listed(content) or [content]]
    if id and id == state.script:
        parts = [part for part in parts if not _repeats(part, state.repeated)]
        state.script = None
    text = "\n".join(parts)
    head = text.partition("\nOutput:")[0] if "\nOutput:" in text else ""
    if code is None and (found := _EXIT.search(head)):
        code = int(found[1][:9])
    known.failed |= bool(_REFUSAL.match(text) if code is None else code)
    known.shown, known.running = len(text), "Process running with" in head
    result = _result(line, id, known, text)
    yield result
    builder = line.builder()
    for name, question in known.questions.items():
        # The chosen labels, then perhaps what the user typed.
        chosen = filter(string, listed(dig(embedded(text), "answers", name, "answers")))
        if answer := "\n".join(words.removeprefix("user_note: ") for words in chosen):
            turn = builder.response(make_id(result.id, name), "answer", answer, question, id)
            yield from builder.cut(result.id, text, [turn])


def ended(line: Line, event: Json, id: str | None) -> Parsed:
    """Read the event that ends a call. A call made from a script leaves no other trace."""
    state = line.state
    known = state.calls.get(id or "")
    if not known and not (state.script or (id or "").startswith("exec-")):
        return
    text, failed = _outcome(event)
    if known:
        known.failed |= failed
        if known.running or len(text) > max(known.shown or 0, _MAY_BE_CUT):
            result = _result(line, id, known, text)
            # The end of a long command outranks its first output, even where that was longer.
            size = len(text) + (known.shown or 0) + 1 if known.running else len(text)
            result.revision = revision(line.builder().standing, size)
            yield result
    elif id and (told := _reported_call(event, state.cwd)):
        action = _action(line, id, *told)
        yield action
        result = _result(line, id, Call(told[0], action.path, action.echo, failed), text)
        result.steps = tools.deleted(event.get("changes"), state.cwd) or None
        yield result
        state.repeated.append(make_id(text.strip()))
        if script := state.calls.get(state.script or ""):
            script.echo |= action.echo


def typed_command(line: Line, text: str) -> Parsed:
    """Make the records for a command that the user ran with `!`."""
    found = _TYPED.search(text)
    id, builder = line.id("shell", text), line.builder()
    if not found:
        yield builder.meta(id, "command", text)
        return
    code = _EXIT.search(found[2])
    failed = bool(code and code[1] != "0")
    yield from builder.user_command(id, make_id(id), id, found[1], found[2], error=failed)


def _action(line: Line, id: str | None, tool: str, text: str, steps: list[Step]) -> Record:
    own = line.call_id(id, "action") if id else line.id("action", text)
    return line.builder().action(own, tool, id, text, steps)


def _result(line: Line, id: str | None, call: Call, text: str) -> Record:
    own = line.call_id(id, "result") if id else line.id("result", text)
    builder = line.builder(Standing.COPY if call.tool == "tool" else Standing.FIRST_HAND)
    return builder.result(
        own, call.tool, id, text, path=call.path, error=call.failed, echo=call.echo
    )


def _reported_call(event: Json, cwd: str | None) -> tuple[str, str, list[Step]] | None:
    """The tool, text and steps of the call that an event reports."""
    match event.get("invocation") or event:
        case {"command": command}:
            folder = local_path(string(event.get("cwd")) or "") or cwd
            given = {
                "cmd": tools.command_line(command),
                "workdir": None if folder == cwd else folder,
            }
            return "exec_command", *tools.describe("exec_command", given, cwd)
        case {"changes": dict(changes)}:
            return "apply_patch", *tools.changed(changes, cwd)
        case {"server": str(server), "tool": str(name)} as asked:
            tool = f"mcp__{server}__{name}"
            return tool, *tools.describe(tool, asked.get("arguments"), cwd)
    return None


def _outcome(event: Json) -> tuple[str, bool]:
    result = dig(event, "result", "Ok") or event.get("result")
    failed = (
        event.get("exit_code")
        or event.get("status") in ("failed", "declined")
        or event.get("success") is False
        or dig(result, "isError")
        or dig(result, "Err")
    )
    streams = [string(event.get(name)) or "" for name in ("stdout", "stderr")]
    text = string(event.get("aggregated_output")) or "".join(streams)
    other = dig(result, "content") or dig(result, "Err") or event.get("error")
    return text or block_text(other), bool(failed)


def _repeats(part: str, outputs: list[str]) -> bool:
    """Whether a script only printed what a tool gave it, which has a record of its own."""
    value = embedded(part)
    if outputs and (value == {} or '{"chunk_id":' in part[:200]):
        return True
    return make_id(block_text(dig(value, "content") or part).strip()) in outputs
