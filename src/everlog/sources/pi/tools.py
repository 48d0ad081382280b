"""Translates pi's tool calls into client-neutral `Step`s."""

import re
from typing import Any

from everlog.records import Step
from everlog.sources.fields import absolute, dig, flatten, string

# These answer with one block of text, so any further block is an extension's.
BUILT_IN = ("read", "bash", "powershell", "edit", "write", "grep", "find", "ls")
_MORE = re.compile(
    r"\n\n\[(?:Showing lines \d+-\d+ of (?P<total>\d{1,9})[^\n]*|(?P<left>\d{1,9}) more lines in"
    r" file\.) Use offset=\d+ to continue\.\]\Z"
)
_NO_TEXT = re.compile(r"Read image file \[|\[Line \d+ is ")


def describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    """Return the searchable text of a tool call, and its steps."""
    text, spans = flatten(arguments, title=tool)
    name = string(dig(arguments, "path"))
    path = name and absolute(name.removeprefix("@"), cwd)
    match tool:
        case "bash" | "powershell" if "command" in spans:
            return text, [Step("command", text=spans["command"])]
        case "read" if path:
            return text, [Step("read", path)]
        case "write" if path and "content" in spans:
            return text, [Step("write", path, spans["content"])]
        case "edit" if path:
            # A call has a list of edits or, in older versions, a single one.
            edits = (key.removesuffix("oldText") for key in spans if key.endswith("oldText"))
            return text, [
                Step("edit", path, spans.get(f"{edit}newText"), spans[f"{edit}oldText"])
                for edit in edits
            ]
    return text, []


def lines_read(text: str, first: int) -> tuple[int, int, int] | None:
    """Return the first line that a read shows, how many it shows, and how many the file has."""
    if _NO_TEXT.match(text):
        return None
    more = _MORE.search(text, max(len(text) - 200, 0))
    count = text.count("\n", 0, more.start() if more else None) + 1
    if more and more["total"]:
        return first, count, int(more["total"])
    return first, count, first + count - 1 + (int(more["left"]) if more else 0)
