"""Extracts what a successful tool result says about files, plans and tasks."""

import re
from typing import Any

from everlog.records import Step
from everlog.sources.builder import todo
from everlog.sources.claude_code.line import Call, State
from everlog.sources.contract import Json
from everlog.sources.fields import listed
from everlog.sources.fingerprint import fingerprint

_WHOLE_FILE = {
    "originalFile": "before",
    "originalFileContents": "before",
    "original_file": "before",
    "updated_file": "after",
}
_NUMBERED = re.compile(r"^ *\d+[→\t]", re.MULTILINE)
_CUT = re.compile(r"truncated|partial|exceeds", re.IGNORECASE)
_MOST_LINES = 2000  # that one read shows
_CURLY = re.compile("[‘’“”]")


def shown(call: Call, text: str, details: Any, state: State) -> Json:
    """Return the values for the result record's `lines`, `steps` and `data`."""
    if not isinstance(details, dict):
        return {"lines": _lines_of(text) if call.whole else None}
    match details:
        case {"file": {"startLine": int(first), "numLines": int(count), "totalLines": int(total)}}:
            return {"lines": (first, count, total)}
        case {"plan": str(plan)} if plan:
            at = text.find(plan)
            return {"steps": [Step("plan", text=plan if at < 0 else (at, at + len(plan)))]}
    if call.path:
        return {"steps": _as_applied(call.path, details), "data": _evidence(details) or None}
    if call.tool.startswith("Task") and _follow_tasks(state.tasks, details):
        return {"steps": [todo(state.tasks.values())]}
    return {}


def _lines_of(text: str) -> tuple[int, int, int] | None:
    """Work out the lines read when no details say: below the limit, it is the whole file."""
    starts = [found.end() for found in _NUMBERED.finditer(text)]
    if not 0 < len(starts) < _MOST_LINES or _CUT.search(text[starts[-1] :].partition("\n")[2]):
        return None
    return 1, len(starts), len(starts)


def _as_applied(path: str, details: Json) -> list[Step] | None:
    """Return the edit as applied, if the user reworded it or the client changed its quotes."""
    reworded = details.get("userModified")
    match details:
        case {"oldString": str(old), "newString": str(new)} if reworded or _CURLY.search(old):
            return [Step("edit", path, new, old, every=bool(details.get("replaceAll")))]
        case {"content": str(content)} if reworded:
            return [Step("write", path, content)]
    return None


def _evidence(details: Json) -> Json:
    data: Json = {
        moment: fingerprint(content)
        for name, moment in _WHOLE_FILE.items()
        if isinstance(content := details.get(name), str) and content
    }
    if details.get("type") == "create":
        data["created"] = True
    hunks = [_changed_lines(hunk) for hunk in listed(details.get("structuredPatch"))]
    if hunks and all(hunks):
        data["hunks"] = hunks
    return data


def _changed_lines(hunk: Any) -> list[int] | None:
    """Return a hunk's first changed line, and its numbers of old and new lines.

    The hunk's text is of no use: the client has turned its tabs into spaces.
    """
    match hunk:
        case {"oldStart": int(start), "lines": list(lines)} if start > 0:
            marks = "".join(str(line)[:1] or " " for line in lines).replace("\\", "")
            changed = marks.strip(" ")
            first = start + len(marks) - len(marks.lstrip(" "))
            return [first, len(changed) - changed.count("+"), len(changed) - changed.count("-")]
    return None


def _follow_tasks(tasks: dict[str, tuple[str, str]], details: Json) -> bool:
    """Apply a task tool's result to the task list, and return whether it was understood."""
    match details:
        case {"task": {"id": id, "subject": str(subject)} as task}:
            tasks[str(id)] = (str(task.get("status", "pending")), subject)
        case {"taskId": id, "statusChange": {"to": "deleted"}}:
            tasks.pop(str(id), None)
        case {"taskId": id, "statusChange": {"to": str(status)}} if str(id) in tasks:
            tasks[str(id)] = (status, tasks[str(id)][1])
        case {"tasks": list(every)}:
            tasks.clear()
            for task in every:
                _follow_tasks(tasks, {"task": task})
        case _:
            return False
    return True
