"""Translates Cline's tool calls into client-neutral `Step`s.

One call may run several commands or read several files, each with an outcome of its own. Such a
call counts as several.
"""

import re
import shlex
from typing import Any

from everlog.records import Step
from everlog.sources.fields import absolute, block_text, dig, embedded, flatten, listed, string
from everlog.sources.patches import patch_steps

_LISTS = {"run_commands": ("commands",), "read_files": ("files", "file_paths", "paths")}
_MCP = re.compile(r"(?!mcp__)[\w-]+?__.+")


def name(tool: object) -> str:
    """A server's tool, `SERVER__TOOL`, gets the prefix that it has in other clients."""
    given = string(tool) or "tool"
    return f"mcp__{given}" if _MCP.fullmatch(given) else given


def calls(tool: str, arguments: Any, cwd: str | None) -> list[tuple[str, list[Step]]]:
    """Return the searchable text and the steps of each thing that a call asks for."""
    if tool not in _LISTS:
        return [_describe(tool, arguments, cwd)]
    asked = next(filter(None, (dig(arguments, field) for field in _LISTS[tool])), arguments)
    describe = _command if tool == "run_commands" else _read
    return [describe(tool, item, cwd) for item in listed(asked) or [asked]]


def _command(tool: str, item: Any, _: str | None) -> tuple[str, list[Step]]:
    command = string(item) or string(dig(item, "command")) or string(dig(item, "cmd"))
    if not command:
        return flatten(item, title=tool)[0], []
    command = " ".join([command, *(shlex.quote(str(word)) for word in listed(dig(item, "args")))])
    text, spans = flatten({"command": command}, title=tool)
    return text, [Step("command", text=spans["command"])]


def _read(tool: str, item: Any, cwd: str | None) -> tuple[str, list[Step]]:
    fields = item if isinstance(item, dict) else {"path": item}
    path = string(fields.get("path") or fields.get("file_path") or fields.get("filePath"))
    steps = [Step("read", absolute(path, cwd))] if path and not path.startswith("cline://") else []
    return flatten(fields, title=tool)[0], steps


def _describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    text, spans = flatten(arguments, title=tool)
    if tool == "apply_patch":
        return text, list(patch_steps(text, cwd))
    if tool != "editor" or "new_text" not in spans or not string(arguments.get("path")):
        return text, []
    path, line = absolute(arguments["path"], cwd), arguments.get("insert_line")
    if isinstance(line, int):
        added = re.split(r"\r?\n", str(arguments["new_text"]))
        hunk = [f"@@ -{line - 1},0 +{line},{len(added)} @@", *(f"+{new}" for new in added), ""]
        return text, [Step("patch", path, "\n".join(hunk))]
    if string(arguments.get("old_text")):
        return text, [Step("edit", path, spans["new_text"], spans["old_text"])]
    return text, [Step("write", path, spans["new_text"])]


def outcomes(content: Any, count: int) -> list[tuple[str, bool]]:
    """Return the text of each of a call's results, and whether it failed."""
    content = embedded(content)
    found = [_outcome(item) for item in listed(content) or [content]]
    if len(found) == count:
        return found
    return [("\n".join(text for text, _ in found), any(failed for _, failed in found))] * count


def _outcome(item: Any) -> tuple[str, bool]:
    match item:
        case {"query": _, "success": success}:
            text, error = block_text(item.get("result")), string(item.get("error")) or ""
            return text if error in text else f"{error}\n{text}".strip(), not success
        case {"content": list(content)}:  # from an MCP server
            return block_text(content), bool(item.get("isError"))
        case {"error": str(error)} if len(item) == 1:
            return error, True
    return block_text(item), False
