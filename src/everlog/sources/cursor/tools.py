"""Translates Cursor's tool calls into client-neutral `Step`s."""

import re
from typing import Any

from everlog.records import Step
from everlog.sources.builder import todo_of
from everlog.sources.contract import Json
from everlog.sources.fields import absolute, dig, embedded, flatten, string
from everlog.sources.patches import patch_steps

_PATHS = ("path", "file_path", "target_file", "targetFile", "relativeWorkspacePath")


def describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    """Return the searchable text of a tool call, and its steps."""
    text, spans = flatten(arguments, title=tool)
    name = next(filter(None, (string(dig(arguments, key)) for key in _PATHS)), None)
    path = name and absolute(name, cwd)
    content = spans.get("contents") or spans.get("content")
    match re.sub(r"_v\d+$|_", "", tool.lower()):
        case "shell" | "bash" | "runterminalcmd" | "runterminalcommand" if "command" in spans:
            return text, [Step("command", text=spans["command"])]
        case "read" | "readfile" if path:
            return text, [Step("read", path)]
        case "write" if path and content:
            return text, [Step("write", path, content)]
        case "strreplace" | "searchreplace" if path and "old_string" in spans:
            every = arguments.get("replace_all") is True
            return text, [Step("edit", path, spans.get("new_string"), spans["old_string"], every)]
        case "delete" | "deletefile" if path:
            return text, [Step("delete", path)]
        case "applypatch":
            return text, list(patch_steps(text, cwd))
        case "todowrite" if not dig(arguments, "merge"):
            return text, [todo_of(dig(arguments, "todos"), "content")]
        case "createplan" if "plan" in spans:
            return text, [Step("plan", text=spans["plan"])]
    return text, []


def outcome(call: Json) -> tuple[str, bool] | None:
    """A finished call's output, and whether it failed."""
    result = embedded(call.get("result") or call.get("error"))
    failed = call.get("status") in ("error", "cancelled") or call.get("userDecision") == "rejected"
    if result is None and not failed:
        return None
    failed |= any(dig(result, name) for name in ("exitCode", "exitCodeV2", "rejected"))
    text = string(dig(result, "output")) or string(dig(result, "contents"))
    return text or flatten(result)[0], failed
