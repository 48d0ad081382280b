"""Tell what the PLACE of `sync --with` is."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from everlog import paths, stores
from everlog.errors import BadInput, NotFound

_HOST = re.compile(r"(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])", re.ASCII)
# As rsync has it: a colon before the first slash.
_REMOTE = re.compile(r"(?P<host>(?:[^/\\:\[]|\[[^/\]]*\])*):(?P<path>.*)", re.DOTALL)
_PATTERN = re.compile(r"[*?\[\\\x00-\x1f]")
# What systems put into a folder or onto a disk that a person would call empty.
_SYSTEM_FILES = {"desktop.ini", "Thumbs.db", "Icon\r", "lost+found", "System Volume Information"}


class Remote(NamedTuple):
    host: str
    path: str

    def __str__(self) -> str:
        return f"{self.host}:{self.path}"


def parse(place: str | os.PathLike[str]) -> Path | Remote:
    if not os.fspath(place).strip() or "\0" in os.fspath(place):
        raise BadInput("The place to sync with is empty; name a folder, or HOST:PATH.")
    found = _REMOTE.fullmatch(place) if isinstance(place, str) else None
    if not found or Path(place).drive:
        return Path(place).expanduser().absolute()
    host, path = found["host"], found["path"]
    if not _HOST.fullmatch(host) or not path or path.startswith((":", "//")):
        raise BadInput(
            f"{place!r} is not HOST:PATH; start a folder's name with ./ if you mean one."
        )
    if _PATTERN.search(path):
        raise BadInput(f"rsync would read {path!r} as a pattern; name a path without * ? [ or \\.")
    return Remote(host, path.rstrip("/") or "/")


def check_same_person(place: Path | Remote | None, home: Path) -> None:
    """An exchange within an app's home would mix what its users keep apart."""
    if isinstance(place, Path):
        app, place = paths.outermost(home), place.resolve()
        crosses = place.is_relative_to(app if app != home else home / paths.USERS)
        if crosses:
            raise BadInput(f"{place} is part of an app's home, whose users are kept apart.")


def archive_in(folder: Path, shown: object) -> Path:
    """The folder itself, or its `archive` if it is a home. It may be empty, or yet to be made."""
    if (folder / paths.ARCHIVE / "format.json").exists():
        return folder / paths.ARCHIVE
    if not folder.parent.is_dir():
        raise NotFound(f"The folder {folder.parent} does not exist; is its disk connected?")
    if folder.exists() and not (folder.is_dir() and _is_archive(folder)):
        raise BadInput(
            f"{shown} is neither an Everlog archive nor an empty folder, so nothing was copied."
        )
    return folder


def home_of(archive: Path) -> Path | None:
    """The home that an archive belongs to. None for a shared folder."""
    home = archive.parent
    has_run = (home / paths.MACHINE).exists() or (home / stores.INDEX.path).exists()
    return home if archive.name == paths.ARCHIVE and has_run else None


def _is_archive(folder: Path) -> bool:
    """A sync tool may bring the machines' folders before `format.json`."""
    return (folder / "format.json").exists() or all(
        path.name.startswith(".")
        or path.name in _SYSTEM_FILES
        or re.fullmatch("[0-9a-f]{12}", path.name)
        for path in folder.iterdir()
    )
