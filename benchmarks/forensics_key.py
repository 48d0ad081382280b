"""Answer keys, read straight from Claude Code transcripts with none of Everlog's parsing."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

ORIGINALS = ("originalFile", "originalFileContents")
_STAMP = re.compile(r"\d{4}-.*Z$")
_CONFIRMATION = re.compile(
    r"^\[[^\]\n]+ ([0-9a-f]{7,40})\] .*(\n(?: \w+: .*\n)* \d+ files? ch)?", re.M
)


class Exchange(NamedTuple):
    tool: str
    input: dict[str, Any]
    output: str
    details: dict[str, Any]
    failed: bool
    asked: datetime
    done: datetime
    session: str


class Truth(NamedTuple):
    kind: str
    path: str
    at: datetime
    session: str
    content: str


def entries(file: Path) -> Iterator[dict[str, Any]]:
    for line in file.read_bytes().splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if isinstance(entry, dict):
            yield entry


def _unwrapped(entry: dict[str, Any]) -> dict[str, Any]:
    """Some versions keep a subagent's messages inside progress lines."""
    match entry:
        case {"data": {"type": "agent_progress", "message": dict(inner)}}:
            return inner | {"sessionId": entry.get("sessionId")}
    return entry


def exchanges(folder: Path) -> Iterator[Exchange]:
    """Each tool call with its result, once, however many forks have copied it."""
    seen = set()
    for file in sorted(folder.rglob("*.jsonl")):
        calls = {}
        for entry in map(_unwrapped, entries(file)):
            match entry:
                case {"message": {"content": list(blocks)}, "timestamp": str(stamp)} if (
                    _STAMP.match(stamp)
                ):
                    ts = datetime.fromisoformat(stamp)
                case _:
                    continue
            for block in blocks:
                match block:
                    case {"type": "tool_use", "id": id, "name": name, "input": dict(input)}:
                        calls[id] = (name, input, ts)
                    case {"tool_use_id": id} if id in calls and id not in seen:
                        seen.add(id)
                        name, input, asked = calls[id]
                        details = entry.get("toolUseResult")
                        details = details if isinstance(details, dict) else {}
                        said = (str(block.get("content")), details, bool(block.get("is_error")))
                        yield Exchange(name, input, *said, asked, ts, entry.get("sessionId"))


def truths(folder: Path) -> Iterator[Truth]:
    """Each moment at which a transcript records a file's whole content."""
    busy_until: dict[str, datetime] = {}
    for call in exchanges(folder):
        path = call.input.get("file_path")
        if call.failed or not path:
            continue
        original = next(filter(None, map(call.details.get, ORIGINALS)), None)
        just_before = call.asked - timedelta(microseconds=1)
        if original and busy_until.get(path, just_before) <= just_before:
            yield Truth("before a change", path, just_before, call.session, original)
        busy_until[path] = call.done
        match call.tool, call.details:
            case "Write", _:
                yield Truth("after a write", path, call.done, call.session, call.input["content"])
            case (("Edit" | "MultiEdit"), _) if original:
                for edit in call.input.get("edits", [call.input]):
                    original = _edited(original, edit)
                yield Truth("after an edit", path, call.done, call.session, original)
            case "Read", {"file": {"startLine": 1, "numLines": shown, "totalLines": total} as file}:
                if shown == total and file["content"]:
                    yield Truth("at a whole read", path, call.done, call.session, file["content"])


def _edited(text: str, edit: dict[str, Any]) -> str:
    old, new = edit["old_string"], edit["new_string"]
    # The client's own patches show that deleting to the end of a line takes the newline too.
    if not new and not old.endswith("\n") and f"{old}\n" in text:
        old += "\n"
    return text.replace(old, new, -1 if edit.get("replace_all") else 1)


def confirmed_commits(folder: Path) -> set[str]:
    """A merge prints no totals, and a script does not show that it runs `git commit`."""
    return {
        hash
        for call in exchanges(folder)
        for hash, totals in _CONFIRMATION.findall(call.output)
        if call.tool == "Bash" and (totals or re.search(r"git .*commit", call.input["command"]))
    }


def blank(source: Path, target: Path, names: tuple[str, ...]) -> None:
    """Copy transcripts with these details of each result set to null."""
    for file in source.rglob("*.jsonl"):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with copy.open("w", encoding="utf-8") as out:
            for entry in entries(file):
                if isinstance(details := entry.get("toolUseResult"), dict):
                    details |= dict.fromkeys(details.keys() & names)
                print(json.dumps(entry), file=out)
