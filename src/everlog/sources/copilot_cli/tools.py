"""Translates Copilot CLI's tool calls and their results."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from everlog.records import Record, Step, make_id
from everlog.sources.builder import ABOUT_LENGTH, RecordBuilder
from everlog.sources.contract import Json
from everlog.sources.copilot_cli.client import FAILED
from everlog.sources.fields import absolute, block_text, dig, embedded, flatten, string
from everlog.sources.patches import patch_steps

_SHELLS = ("bash", "powershell", "local_shell")
_COMMAND_OUTPUT = (*_SHELLS, "read_bash", "read_powershell")
_GUIDANCE = re.compile(r'\n\n(?:Tool "[^"\n]+" \w+\. )?Additional guidance from \w+ hooks:\n')
_ANSWER = re.compile(r"User (?:selected|responded):\s*(.+)", re.DOTALL)
_REFUSAL = re.compile(r"The user rejected this tool call\. User feedback: (.+)", re.DOTALL)
_FROM_THE_START = re.compile(r"^@@ -1,\d+ \+1,\d+ @@\n", re.MULTILINE)


class Call(msgspec.Struct, array_like=True):
    """A tool call that waits for its result."""

    tool: str
    path: str | None = None
    echo: bool = False
    whole: bool = False  # it reads a file, and asks for no range of lines
    about: str = ""  # how an answer or a refusal names it


def action(
    id: str, request: Json, builder: RecordBuilder, cwd: str | None, role: str
) -> tuple[Record, Call]:
    tool = string(request.get("name")) or string(request.get("toolName")) or "tool"
    arguments = embedded(request.get("arguments"))
    text, steps = _describe(tool, arguments, cwd)
    record = builder.action(id, tool, string(request.get("toolCallId")), text, steps, role)
    whole = [step.op for step in steps] == ["read"] and not dig(arguments, "view_range")
    about = string(dig(arguments, "question")) or string(dig(arguments, "message")) or text
    return record, Call(tool, record.path, record.echo, whole, about[:ABOUT_LENGTH])


def _describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    text, spans = flatten(arguments, title=tool)
    name = string(dig(arguments, "path"))
    path = name and absolute(name, cwd)
    match dig(arguments, "command") if tool == "str_replace_editor" else tool:
        case shell if shell in _SHELLS and "command" in spans:
            return text, [Step("command", text=spans["command"])]
        case "view" if path:
            return text, [Step("read", path)]
        case "create" if path and "file_text" in spans:
            return text, [Step("write", path, spans["file_text"])]
        case "edit" | "str_replace" | "insert" if path:
            return text, [Step("edit", path, spans.get("new_str"), spans.get("old_str"))]
        case "apply_patch":
            start = max(text.find("*** Begin Patch"), 0)
            text = f"{tool}\n{text[start:]}" if start else text
            return text, list(patch_steps(text, cwd))
        case "exit_plan_mode" if "summary" in spans:
            return text, [Step("plan", text=spans["summary"])]
    return text, []


def results(id: str, data: Json, call: Call, builder: RecordBuilder) -> Iterator[Record]:
    """Make a result, and the user's turn if it holds their words."""
    said = block_text(dig(data, "result", "content") or dig(data, "error", "message"))
    # What hooks add has an event of its own.
    text = _GUIDANCE.split(said, maxsplit=1)[0]
    failed = data.get("success") is False or bool(dig(data, "shellExecution", "exitCode"))
    # Older versions give the exit code only in the text.
    failed |= call.tool in _COMMAND_OUTPUT and bool(re.search(FAILED, text[-200:]))
    name = string(data.get("toolCallId"))
    result = builder.result(id, call.tool, name, text, path=call.path, echo=call.echo, error=failed)
    if call.whole and _is_whole_file(text, string(dig(data, "result", "detailedContent")) or ""):
        result.steps = [Step(op, call.path, (0, len(text))) for op in ("before", "after")]
    yield result
    if data.get("success") is False:
        kind, words = "refusal", _REFUSAL.match(text)
    else:
        kind, words = "answer", _ANSWER.match(text) if call.tool == "ask_user" else None
    if words:
        turn = builder.response(make_id(id, kind), kind, words[1], call.about, name)
        yield from builder.cut(id, text, [turn])


def _is_whole_file(text: str, shown: str) -> bool:
    """Whether the diff that displays a file has just this text: no numbers, notes or cuts."""
    heading = _FROM_THE_START.search(shown)
    lines = "".join(f" {line}\n" for line in text.split("\n"))
    return heading is not None and shown[heading.end() :] == lines
