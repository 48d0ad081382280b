"""Translates Gemini CLI's tool calls into client-neutral `Step`s."""

import re
from collections.abc import Iterator
from typing import Any

from everlog.quoting import OPEN
from everlog.records import Record, Span, Step, make_id
from everlog.sources.builder import RecordBuilder, todo_of
from everlog.sources.contract import Json, Source
from everlog.sources.fields import absolute, dig, embedded, flatten, listed, moment, string
from everlog.sources.gemini_cli import files

# A command that fails still has the status `success`.
_FAILED = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_HINT = f"\n\n<hook_context>{OPEN}"  # Everlog's own words, which the client adds to a result
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*)\n\nThe plan is stored at", re.DOTALL)


def describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    """Return the searchable text of a tool call, and its steps."""
    text, spans = flatten(arguments, title=tool)
    name = string(dig(arguments, "file_path")) or string(dig(arguments, "absolute_path"))
    path = name and absolute(name, cwd)
    match tool:
        case "run_shell_command" if "command" in spans:
            return text, [Step("command", text=spans["command"])]
        case "read_file" if path:
            return text, [Step("read", path)]
        case "write_file" if path and "content" in spans:
            return text, [Step("write", path, spans["content"])]
        case "replace" if path and "new_string" in spans and "old_string" in spans:
            every = (
                arguments.get("allow_multiple") or arguments.get("expected_replacements", 1) != 1
            )
            return text, [replacement(path, spans, bool(every))]
        case "write_todos":
            return text, [todo_of(dig(arguments, "todos"), "description")]
    return text, []


def replacement(path: str, spans: dict[str, Span], every: bool) -> Step:
    """Make the step that puts `new_string` for `old_string`. An empty one creates the file."""
    start, end = old = spans["old_string"]
    if start == end:
        return Step("write", path, spans["new_string"])
    return Step("edit", path, spans["new_string"], old, every)


def result(id: str, call: Json, action: Record, builder: RecordBuilder, source: Source) -> Record:
    responses = [dig(part, "functionResponse", "response") for part in listed(call.get("result"))]
    errors = [dig(response, "error") for response in responses]
    outputs = [dig(r, "output") or dig(r, "error") or r for r in responses if r]
    shown = call.get("resultDisplay")
    text = flatten(outputs[0] if len(outputs) == 1 else outputs)[0] or string(shown) or ""
    text = text.partition(_HINT)[0]
    failed = call.get("status") in ("error", "cancelled") or any(errors)
    if action.tool == "run_shell_command":
        failed |= bool(_FAILED.search(text[-500:]))
    elif action.tool == "exit_plan_mode":
        failed |= _unwrapped(text).startswith(("Plan rejected", "User cancelled"))
    if text.startswith("Output too large"):
        text = _whole(text, shown, source)

    steps = []
    if action.path and not failed:
        if before := string(dig(shown, "originalContent")):
            steps.append(Step("before", action.path, before))
        if isinstance(after := dig(shown, "newContent"), str):
            steps.append(Step("after", action.path, after))
    fields = {"path": action.path, "echo": action.echo, "steps": steps or None, "error": failed}
    record = builder.result(id, action.tool or "tool", action.call, _unwrapped(text), **fields)
    record.ts = moment(call.get("timestamp"), source.zone) or record.ts
    return record


def responses(arguments: Any, result: Record, builder: RecordBuilder) -> Iterator[Record]:
    """Make the user's turns from a result that holds their answers, or their words on a plan."""
    turns = []
    if result.tool == "ask_user":
        answers = dig(embedded(result.text), "answers")
        for number, question in enumerate(listed(dig(arguments, "questions"))):
            turns.append(("answer", dig(answers, str(number)), dig(question, "question")))
    elif result.tool == "exit_plan_mode" and (feedback := _FEEDBACK.match(result.text)):
        turns.append(("refusal", feedback[1], flatten(arguments, title=result.tool)[0]))
    for number, (kind, text, about) in enumerate(turns):
        if string(text):
            id = make_id(result.id, kind, number)
            turn = builder.response(id, kind, text, string(about) or "", result.call)
            turn.ts = result.ts
            yield turn


def _whole(cut: str, shown: object, source: Source) -> str:
    """Return a long output from its sidecar, or else the fullest copy that the line has."""
    key = files.sidecar_key(cut[:1000])
    return (key and source.sidecar(key)) or max(cut, string(shown) or "", key=len)


def _unwrapped(text: str) -> str:
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
