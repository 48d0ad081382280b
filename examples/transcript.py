"""Write a conversation as Claude Code would: one method for each thing that can happen in it."""

import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from textwrap import dedent


@dataclass
class Project:
    """Files are tracked, so that what a session reads is what earlier ones wrote."""

    root: str
    files: dict[str, str] = field(default_factory=dict)


class Session:
    def __init__(self, project: Project, name: str, start: datetime, branch: str = "main") -> None:
        self._project, self._clock, self._branch = project, start, branch
        self._id = uuid.uuid5(uuid.NAMESPACE_URL, f"{project.root}/{name}")
        self._uuids = (uuid.uuid5(self._id, str(number)) for number in count())
        self._lines: list[dict] = []

    def user(self, text: str) -> None:
        self._add("user", _prose(text), seconds=95)

    def think(self, text: str) -> None:
        self._add("assistant", [{"type": "thinking", "thinking": _prose(text)}])

    def say(self, text: str) -> None:
        self._add("assistant", [{"type": "text", "text": _prose(text)}])

    def read(self, name: str) -> None:
        path, content = self._path(name), self._project.files[name]
        lines = content.split("\n")
        shown = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        extent = {"startLine": 1, "numLines": len(lines), "totalLines": len(lines)}
        details = {"type": "text", "file": {"filePath": path, "content": content, **extent}}
        self._call("Read", {"file_path": path}, shown, details)

    def write(self, name: str, content: str) -> None:
        path, content = self._path(name), _block(content)
        self._project.files[name] = content
        details = {"type": "create", "filePath": path, "content": content, "originalFile": None}
        shown = f"File created successfully at: {path}"
        self._call("Write", {"file_path": path, "content": content}, shown, details)

    def edit(self, name: str, old: str, new: str) -> None:
        path, before = self._path(name), self._project.files[name]
        if before.count(old) != 1:
            raise ValueError(f"{name} does not hold {old!r} exactly once")
        self._project.files[name] = before.replace(old, new)
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        details = {"filePath": path, "oldString": old, "newString": new, "originalFile": before}
        self._call("Edit", arguments, f"The file {path} has been updated successfully.", details)

    def run(self, command: str, output: str, **details: object) -> None:
        output = _block(output).rstrip()
        details = {"stdout": output, "stderr": "", "interrupted": False, **details}
        self._call("Bash", {"command": command}, output, details)

    def fail(self, command: str, output: str) -> None:
        output = f"Exit code 1\n{_block(output).rstrip()}"
        self._call("Bash", {"command": command}, output, f"Error: {output}", error=True)

    def commit(self, subject: str, changes: str) -> None:
        sha = next(self._uuids).hex[:7]
        self.run(
            f'git add -A && git commit -m "{subject}"',
            f"[{self._branch} {sha}] {subject}\n {changes}",
            gitOperation={"commit": {"sha": sha, "kind": "committed", "branch": self._branch}},
        )

    def todo(self, items: dict[str, str]) -> None:
        todos = [{"content": item, "status": status} for item, status in items.items()]
        shown = "Todos have been modified successfully."
        self._call("TodoWrite", {"todos": todos}, shown, {"newTodos": todos})

    def save(self, projects: Path) -> None:
        folder = projects / re.sub(r"[^A-Za-z0-9]", "-", self._project.root)
        folder.mkdir(parents=True, exist_ok=True)
        text = "".join(f"{json.dumps(line)}\n" for line in self._lines)
        (folder / f"{self._id}.jsonl").write_text(text, encoding="utf-8")

    def _path(self, name: str) -> str:
        return f"{self._project.root}/{name}"

    def _call(
        self, tool: str, arguments: dict, shown: str, details: object, error: bool = False
    ) -> None:
        call = f"toolu_{next(self._uuids).hex[:24]}"
        self._add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call, "content": shown, "is_error": error}
        self._add("user", [result], seconds=2, toolUseResult=details)

    def _add(self, role: str, content: object, seconds: int = 14, **more: object) -> None:
        self._clock += timedelta(seconds=seconds)
        model = {"model": "example-model"} if role == "assistant" else {}
        self._lines.append(
            {
                "type": role,
                "uuid": str(next(self._uuids)),
                "parentUuid": self._lines[-1]["uuid"] if self._lines else None,
                "sessionId": str(self._id),
                "timestamp": f"{self._clock.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
                "cwd": self._project.root,
                "gitBranch": self._branch,
                "message": {"role": role, "content": content, **model},
                **more,
            }
        )


def _block(text: str) -> str:
    return dedent(text).lstrip("\n")


def _prose(text: str) -> str:
    """Lines were broken for the source's sake only."""
    return " ".join(text.split())
