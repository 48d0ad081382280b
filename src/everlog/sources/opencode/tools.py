"""Translates OpenCode's tool calls into client-neutral `Step`s, and reads their outcome."""

import re
from collections.abc import Iterator
from typing import Any

from everlog.records import Record, Step, make_id
from everlog.sources.builder import RecordBuilder, todo_of
from everlog.sources.contract import Json
from everlog.sources.fields import absolute, dig, flatten, listed, string
from everlog.sources.patches import patch_steps

_FEEDBACK = re.compile(
    r"(?:Error: )?The user rejected permission [^:]*? the following feedback: (.+)", re.DOTALL
)


def describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    """Return the searchable text of a tool call, and its steps."""
    text, spans = flatten(arguments, title=tool)
    name = string(dig(arguments, "filePath"))
    path = name and absolute(name, cwd)
    match tool:
        case "bash" | "shell" if "command" in spans:
            return text, [Step("command", text=spans["command"])]
        case "read" if path:
            return text, [Step("read", path)]
        case "write" if path and "content" in spans:
            return text, [Step("write", path, spans["content"])]
        case "edit" if path and "oldString" in spans and "newString" in spans:
            if not arguments["oldString"]:  # which creates the file
                return text, [Step("write", path, spans["newString"])]
            every = arguments.get("replaceAll") is True
            return text, [Step("edit", path, spans["newString"], spans["oldString"], every)]
        case "apply_patch" | "patch" if "patchText" in spans:
            return text, list(patch_steps(text.replace("patchText: ", "patchText:\n", 1), cwd))
        case "todowrite":
            return text, [todo_of(dig(arguments, "todos"), "content")]
    return text, []


def outcome(state: Json, action: Record, builder: RecordBuilder) -> Iterator[Record]:
    """Make a finished call's result, and the records of what the user or a hook added to it."""
    details, id = state.get("metadata"), make_id(action.id, "result")
    failed = state.get("status") == "error"
    text = string(state.get("output")) or string(state.get("error")) or ""
    if failed and (printed := string(dig(details, "output"))):  # until it was interrupted
        text = f"{text}\n{printed}"
    # A command that fails is `completed` too. One that was stopped has null as its exit code.
    if action.steps and action.steps[0].op == "command" and isinstance(details, dict):
        failed |= details.get("exit", 0) != 0
    hint = string(dig(details, "everlog"))  # which the plugin has appended to the output
    text = text.removesuffix(f"\n\n{hint}") if hint else text
    fields = {"path": action.path, "echo": action.echo, "error": failed}
    result = builder.result(id, action.tool or "tool", action.call, text, **fields)
    yield result
    if hint:
        yield builder.meta(make_id(id, "hint"), "injected", hint)
    for number, (kind, words, about) in enumerate(_responses(state, action)):
        turn = builder.response(make_id(id, kind, number), kind, words, about, action.call)
        yield from builder.cut(id, text, [turn])


def _responses(state: Json, action: Record) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the words and the subject of each thing that the user said to a call."""
    if feedback := _FEEDBACK.match(string(state.get("error")) or ""):
        yield "refusal", feedback[1], action.text
    elif action.tool == "question":
        questions = listed(dig(state, "input", "questions"))
        for asked, chosen in zip(
            questions, listed(dig(state, "metadata", "answers")), strict=False
        ):
            if words := ", ".join(filter(None, map(string, listed(chosen)))):
                yield "answer", words, string(dig(asked, "question")) or ""
