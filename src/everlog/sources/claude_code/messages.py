"""Turns the blocks of a `user` or `assistant` message into records."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from everlog.records import Record, Standing, revision
from everlog.sources.claude_code import files, prompts, responses, results, tools, usage
from everlog.sources.claude_code.line import Call, Line
from everlog.sources.contract import Json, Parsed, Problem, remember_call
from everlog.sources.fields import dig, flatten, is_everlog, string

# Binary or sealed content, which stays in the originals.
_OPAQUE = ("image", "document", "redacted_thinking", "fallback")


def message(line: Line) -> Parsed:
    match line.entry.get("message"):
        case {"content": str() | list() as content}:
            found = list(blocks(line, content))
            if not found and dig(line.entry, "message", "stop_reason") == "max_tokens":
                spent = line.meta(line.id("usage"), "usage", "")  # all of it on thinking
                spent.model = string(dig(line.entry, "message", "model"))
                found.append(spent)
            if first := next((item for item in found if isinstance(item, Record)), None):
                usage.count(line, first)
            yield from found
        case _:
            yield Problem("a message without content")


def blocks(line: Line, content: str | list[Any], meta_kind: str | None = None) -> Parsed:
    plan: tuple[str, str | None] | None = None  # the title and call of one that this line approves
    for number, block in enumerate([content] if isinstance(content, str) else content):
        match block:
            case str(text) | {"type": "text", "text": str(text)}:
                if not text.strip():
                    continue
                if line.entry.get("type") == "assistant":
                    yield _reply(line, number, "text", text)
                else:
                    yield from _prompt(line, number, text, meta_kind, plan)
            case {"type": "thinking", "thinking": str(text)}:
                if text.strip():
                    yield _reply(line, number, "thinking", text)
            case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use"}:
                yield action(line, number, block)
            case {"type": str(kind)} if kind.endswith("tool_result"):
                record, call = _result(line, number, block)
                yield record
                yield from responses.turns(line, record, call)
                if call.tool == "ExitPlanMode" and not record.error:
                    plan = (call.about, record.call)
            case {"type": "document", "source": {"type": "text", "data": str(text)}}:
                name = string(block.get("title"))
                yield line.meta(line.id(number, "document"), "attachment", text, path=name)
            case {"type": kind} if kind in _OPAQUE:
                pass
            case _:
                yield Problem("an unknown kind of content block")


def _prompt(
    line: Line, number: int, text: str, meta_kind: str | None, plan: tuple[str, str | None] | None
) -> Iterator[Record]:
    if not line.agent:
        yield from prompts.delivered(line, text, mid_turn=line.entry.get("type") == "attachment")
    # A prompt never changes, so other words under the same uuid are another prompt.
    for record in prompts.said(
        line, line.id(number, text), partial(line.id, number), text, meta_kind
    ):
        if plan and record.type == "text":
            approval = line.response(record.id, "approval", record.text, *plan)
            approval.part = record.part
            yield approval
        else:
            yield record


def _reply(line: Line, number: int, type: str, text: str) -> Record:
    # A reply may grow, but one that starts otherwise is another reply.
    id = line.id(number, text.split(maxsplit=1)[0])
    if line.entry.get("isApiErrorMessage") or line.model == "<synthetic>":
        return line.meta(id, "notice", text)
    return line.record(id, "assistant", type, text)


def action(line: Line, number: int, block: Json) -> Record:
    tool, call_id = string(block.get("name")) or "tool", string(block.get("id"))
    text, args = flatten(block.get("input"), title=tool)
    values = {name: text[start:end] for name, (start, end) in args.items()}
    call = Call(
        tool,
        path=values.get("file_path") or values.get("notebook_path"),
        echo=is_everlog(tool, values.get("command", "")),
        whole=tool == "Read" and values.keys() == {"file_path"},
        about=responses.plan_title(values["plan"]) if "plan" in values else responses.about(text),
    )
    if call_id:
        remember_call(line.state.calls, call_id, call)
    steps = tools.steps(tool, text, args) or None
    fields = {"tool": tool, "call": call_id, "steps": steps, "path": call.path, "echo": call.echo}
    return line.record(line.id(number, call_id), "assistant", "action", text, **fields)


def result(line: Line, number: int, block: Json) -> Record:
    return _result(line, number, block)[0]


def _result(line: Line, number: int, block: Json) -> tuple[Record, Call]:
    call_id = string(block.get("tool_use_id"))
    known = line.state.calls.pop(call_id or "", None)
    call = known or Call(string(block.get("name")) or "tool")
    details = line.entry.get("toolUseResult")
    text = _output(block.get("content", block.get("output")))
    if text.startswith("<persisted-output>"):
        text = _whole_output(line, text, details)
    error = bool(block.get("is_error"))
    shown = {} if error else results.shown(call, text, details, line.state)
    record = line.result(
        line.id(number, call_id),
        call.tool,
        call_id,
        text,
        path=call.path,
        error=error,
        echo=call.echo,
        # A file that has lost its head knows less than one that also holds the call.
        revision=revision(line.standing if known else Standing.COPY, len(text)),
        **shown,
    )
    return record, call


def _output(content: Any) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "\n".join(map(_output, parts))
        case {"type": kind} if kind in _OPAQUE:
            return f"[{kind}]"
    return flatten(content)[0]


def _whole_output(line: Line, preview: str, details: Any) -> str:
    """Return a long output from its sidecar, or else the fullest copy that the line has."""
    key = files.output_key(preview)
    if key and (whole := line.source.sidecar(key)):
        return whole
    match details:
        case {"stdout": str(stdout)} if len(stdout) > len(preview):
            notice = preview.partition("\n\nPreview")[0]
            return f"{notice}\n\n{stdout}"
    return preview
