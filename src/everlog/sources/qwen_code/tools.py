"""Qwen Code's tool calls and results, where they differ from Gemini CLI's."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from everlog.records import Record, Step, make_id
from everlog.sources.builder import RecordBuilder, todo_of
from everlog.sources.contract import Json, Source
from everlog.sources.fields import absolute, dig, flatten, listed, string
from everlog.sources.gemini_cli import tools as gemini

# Hooks' context follows a command's output unmarked, but that ends with this line.
_ADDED = re.compile(r"(?s)(.*\nProcess Group PGID: [^\n]*)\n\n(.+)")


class Call(msgspec.Struct, array_like=True):
    """A tool call that waits for its result."""

    tool: str
    path: str | None = None
    echo: bool = False


def action(id: str, call: Json, builder: RecordBuilder, cwd: str | None) -> Record:
    tool, arguments = string(call.get("name")) or "tool", call.get("args")
    if tool == "tool_call" and (deferred := string(dig(arguments, "name"))):
        tool, arguments = deferred, dig(arguments, "arguments")
    return builder.action(id, tool, string(call.get("id")), *_describe(tool, arguments, cwd))


def _describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    if tool not in ("edit", "todo_write", "exit_plan_mode"):
        return gemini.describe(tool, arguments, cwd)
    text, spans = flatten(arguments, title=tool)
    if tool == "todo_write":
        return text, [todo_of(dig(arguments, "todos"), "content")]
    if "plan" in spans:
        return text, [Step("plan", text=spans["plan"])]
    if {"file_path", "old_string", "new_string"} <= spans.keys():
        path = absolute(arguments["file_path"], cwd)
        return text, [gemini.replacement(path, spans, bool(arguments.get("replace_all")))]
    return text, []


def results(
    id: str, response: Json, outcome: Any, call: Call, builder: RecordBuilder, source: Source
) -> Iterator[Record]:
    """Make a result, and what hooks added to it or the user answered in it."""
    shown = dig(outcome, "resultDisplay")
    asked = builder.action(id, call.tool, string(response.get("id")), "")
    asked.path, asked.echo = call.path, call.echo
    whole = {
        "result": [{"functionResponse": response}],
        "status": dig(outcome, "status"),
        "resultDisplay": None if dig(shown, "truncatedForSession") else shown,
    }
    result = gemini.result(id, whole, asked, builder, source)
    if call.tool == "run_shell_command" and (added := _ADDED.fullmatch(result.text)):
        result.text = added[1]
        context = builder.meta(make_id(id, "injected"), "injected", added[2])
        yield from builder.cut(id, added[0], [result, context])
        return
    yield result
    answers = listed(dig(shown, "answers")) if call.tool == "ask_user_question" else []
    for number, answer in enumerate(answers):
        if text := string(dig(answer, "answer")):
            about = string(answer.get("question")) or ""
            turn = builder.response(
                make_id(id, "answer", number), "answer", text, about, asked.call
            )
            yield from builder.cut(id, result.text, [turn])
