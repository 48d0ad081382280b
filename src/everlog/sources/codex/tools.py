"""Translates Codex's tool calls into client-neutral `Step`s."""

import re
import shlex
from typing import Any

from everlog.records import Step
from everlog.sources.builder import todo_of
from everlog.sources.contract import Json
from everlog.sources.fields import absolute, dig, flatten, string
from everlog.sources.patches import patch_steps

_SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
_APPLIES = re.compile(r"(?:cd (\S+) && )?apply_?patch\b")


def describe(tool: str, arguments: Any, cwd: str | None) -> tuple[str, list[Step]]:
    """Return the searchable text of a tool call, and its steps."""
    name = "cmd" if dig(arguments, "cmd") else "command"
    if tool in _SHELLS and dig(arguments, name):
        command = command_line(arguments[name])
        text, spans = flatten(arguments | {name: command}, title=tool)
        if (patch := _APPLIES.match(command)) and "*** Begin Patch" in command:
            folder = absolute(string(arguments.get("workdir")) or ".", cwd) if cwd else None
            return text, list(patch_steps(text, absolute(patch[1], folder) if patch[1] else folder))
        return text, [Step("command", text=spans[name])]
    text = flatten(arguments, title=tool)[0]
    if tool == "apply_patch":
        return text, list(patch_steps(text, cwd))
    if tool == "update_plan":
        return text, [todo_of(dig(arguments, "plan"), "step")]
    return text, []


def command_line(command: Any) -> str:
    """Return the command that the model asked for, without the shell that Codex wraps it in."""
    match command:
        case [_, "-c" | "-lc" | "-Command", str(script)] | [_, _, "-Command", str(script)]:
            return script
        case ["apply_patch", str(patch)]:
            return f"apply_patch\n{patch}"
        case list():
            return shlex.join(map(str, command))
    return str(command)


def changed(changes: Json, cwd: str | None) -> tuple[str, list[Step]]:
    """The text and steps of a patch that is known only by the changes that it made."""
    text, steps = "apply_patch", []
    for name, change in changes.items():
        path, verb = absolute(name, cwd), str(dig(change, "type"))
        body = string(dig(change, "content" if verb == "add" else "unified_diff")) or ""
        text += f"\n*** {verb.capitalize()} File: {path}\n{body}"
        span = (len(text) - len(body), len(text))
        if verb == "delete":
            steps.append(Step("delete", path))
        elif verb == "add" or body:
            steps.append(Step("write" if verb == "add" else "patch", path, span))
        if target := string(dig(change, "move_path")):
            steps.append(Step("move", path, absolute(target, cwd)))
    return text, steps


def deleted(changes: Any, cwd: str | None) -> list[Step]:
    return [
        Step("before", absolute(name, cwd), change["content"])
        for name, change in (changes.items() if isinstance(changes, dict) else ())
        if dig(change, "type") == "delete" and string(change.get("content"))
    ]
