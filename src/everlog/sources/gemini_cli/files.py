"""Where Gemini CLI keeps transcripts and their sidecars."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePath

from everlog.sources.client_folders import Folders
from everlog.sources.fields import json_strings
from everlog.sources.finder import Finder

_SIDECAR = re.compile(r"[/\\]tool-outputs[/\\](session-[\w-]+)[/\\]([^/\\\s]+)")
_WORKSPACE = re.compile(
    rb"""(?:Workspace\ Directories:\*\*\\n\ +-\ |working\ in\ the\ directory:\x20
        |"directories":\ ?\[")
    ((?:[^"\\\x00-\x1f]|\\\\|\\u[0-9a-f]{4}){1,4096})""",
    re.VERBOSE,
)


def transcripts(known: Folders) -> list[Path]:
    return [
        Path(parent, name)
        for root in known["gemini-cli"]
        for chats in root.glob("tmp/*/chats")
        for parent, _, names in os.walk(chats)
        for name in names
        if name.endswith((".json", ".jsonl"))
    ]


def companions(transcript: Path) -> Iterator[tuple[Path, str | None]]:
    """List a transcript's sidecars and subagents, by the id prefix that ends its name."""
    if transcript.parent.name == "chats":
        project, start = transcript.parent.parent, transcript.stem.rpartition("-")[2]
    elif transcript.parent.parent.name == "chats":
        project, start = transcript.parents[2], transcript.parent.name
    else:
        return
    for folder in _subfolders(project / "tool-outputs", f"session-{start}"):
        for path in sorted(folder.glob("*")):
            if not path.is_symlink() and (key := sidecar_key(path)):
                yield path, key
    for folder in _subfolders(transcript.parent, start):
        yield from ((path, None) for path in sorted(folder.glob("*.jsonl")))


def _subfolders(parent: Path, start: str) -> list[Path]:
    try:
        facts = parent.stat()
        names = _listing(parent, (facts.st_mtime_ns, facts.st_nlink))
    except OSError:
        return []
    return [parent / name for name in names if name.startswith(start)]


@lru_cache(maxsize=4)
def _listing(parent: Path, state: object) -> list[str]:
    """List a folder's subfolders. The list is cached until the folder's `state` changes."""
    return sorted(entry.name for entry in os.scandir(parent) if entry.is_dir())


def sidecar_key(path: PurePath | str) -> str | None:
    """Return a sidecar's key from its path, or from the notice that names it."""
    found = _SIDECAR.search(str(path))
    return f"tool-outputs/{found[1]}/{found[2]}" if found else None


def workspace(transcript: Path) -> str | None:
    for chats in transcript.parents[:2]:
        marker = chats.parent / ".project_root"
        if chats.name == "chats" and marker.is_file():
            return marker.read_text("utf-8", "replace").strip() or None
    return None


def folders(data: bytes) -> list[str]:
    return json_strings(_WORKSPACE, data)


FINDER = Finder(transcripts, companions)
