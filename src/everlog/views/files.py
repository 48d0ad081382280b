"""The names of the views, and how one is read and written."""

import json
import os
import re
import zlib
from pathlib import Path
from typing import Any

from everlog import disk, paths, stores
from everlog.folders import EVERYTHING, GLOBAL, project_name

# Views of another version count as missing.
VERSION = stores.VIEWS.version

CATALOGUE = f"{paths.VIEWS}/catalogue.json"  # each folder's project, the marks, the lately active
PROJECTS = f"{paths.VIEWS}/projects"  # a folder for each, with these two and Markdown for people:
TIMELINE, BRIEFING = "now.json", "brief.json"
SPOOL = f"{paths.VIEWS}/spool"  # the headlines of prompts that may not be synced yet
WAITING = f"{paths.VIEWS}/waiting"  # statements that may quote such a prompt
SESSIONS = f"{paths.VIEWS}/sessions"  # what each live session has been told
ARRIVALS = f"{paths.VIEWS}/arrivals.json"  # how far other machines' logs hold no new tombstone
SETTINGS = f"{paths.VIEWS}/settings.json"  # what `config.toml` means for each folder
REQUESTS = f"{paths.VIEWS}/requests"  # what the worker has been asked for
LAST_LOOK = f"{paths.VIEWS}/last-look.json"  # when it last looked at all the clients' folders
KNOWN_ERRORS = f"{paths.VIEWS}/known-errors.tsv"  # the errors that episodes have met

Json = dict[str, Any]


def folder(home: Path, project: str) -> Path:
    name = {EVERYTHING: "everything", GLOBAL: "global"}.get(project)
    return home / PROJECTS / (name or file_name(project))


def of_session(home: Path, client: str, session: str) -> Path:
    """What a live session has been told."""
    return home / SESSIONS / f"{file_name(f'{client}-{session}')}.json"


def worked(home: Path, session: str) -> Path:
    """The commands that have worked in a session."""
    return home / SESSIONS / f"{file_name(session)}.worked.json"


def file_name(text: str) -> str:
    """Readable, safe on every file system, and as good as unique."""
    label = re.sub(r"\W+", "-", project_name(text), flags=re.ASCII)[:60]
    return f"{label}-{checksum(text)}"


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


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
        disk.once_closed(lambda: draft.replace(path))
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def claim(path: Path) -> bool:
    """Make an empty file. False if it was there already; of several callers, only one gets True."""
    make_folder(path.parent)
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        return False
    return True


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
