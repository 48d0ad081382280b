"""The prepared views: disposable files below `<home>/views` that a hook can read in no time.

| Path                     | Holds                                                    |
|--------------------------|----------------------------------------------------------|
| `catalogue.json`         | each folder's project, the marks, the lately active      |
| `projects/<name>/`       | `now.json`, `brief.json`, and Markdown files for people  |
| `spool/`                 | the headlines of prompts that may not be synced yet      |
| `arrivals.json`          | how far other machines' logs hold no new tombstone       |
| `sessions/`              | what each live session has been told                     |
"""

import json
import os
import re
import zlib
from pathlib import Path
from typing import Any

# Stand-ins for a project's root folder.
EVERYTHING = "*"
GLOBAL = ""  # the records that belong to no project

# Views of another version count as missing.
VERSION = 3

Json = dict[str, Any]


def folder(home: Path, project: str) -> Path:
    name = {EVERYTHING: "everything", GLOBAL: "global"}.get(project)
    return home / "views" / "projects" / (name or file_name(project))


def file_name(text: str) -> str:
    """Readable, safe on every file system, and as good as unique."""
    label = re.sub(r"\W+", "-", project_name(text), flags=re.ASCII)[:60]
    return f"{label}-{checksum(text)}"


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def project_name(root: str) -> str:
    return root.rpartition("/")[2] or root


def catalogue_path(home: Path) -> Path:
    return home / "views" / "catalogue.json"


def read(path: Path) -> Json:
    """Empty if the file is missing or unusable: all views come back by themselves."""
    try:
        view = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return view if isinstance(view, dict) and view.get("version") == VERSION else {}


def write(path: Path, view: Json) -> None:
    write_text(path, json.dumps(view | {"version": VERSION}, separators=(",", ":")))


def write_text(path: Path, text: str) -> None:
    """Whole or not at all, but not synced to disk: a view lost in a power cut is made again."""
    make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(text.encode(errors="replace"))
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def project_at(cwd: str | None, catalogue: Json) -> str:
    """The root of the project that holds a folder. An unknown one is a project yet to be synced."""
    if not cwd:
        return EVERYTHING
    known: dict[str, str] = catalogue.get("folders", {})
    start = portable(cwd)
    here, user = start, portable(str(Path.home()))
    # A chat once held in the user's own folder, or in /tmp, does not make all below it one project.
    while here and (here == start or here not in (user, "/tmp", "/private/tmp")):
        if here in known:
            return known[here]
        if root := repository(here):
            return known.get(root, root)
        here = here.rpartition("/")[0]
    return start


def repository(top: str) -> str | None:
    """The repository whose top this folder is. A worktree belongs to its main checkout."""
    git = Path(top, ".git")
    try:
        if git.is_file():
            target = portable(git.read_text("utf-8", "replace").removeprefix("gitdir:").strip())
            main, found, _ = target.partition("/.git/worktrees/")
            return Path(top, main).resolve().as_posix() if found else top
        return top if git.exists() else None
    except OSError:
        return None


def portable(path: str) -> str:
    return path.replace("\\", "/").rstrip("/") or "/"
