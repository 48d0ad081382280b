"""The folders in which the clients keep their files: the usual ones, and those seen before.

A worker or an MCP server may run without the user's variables, so a home remembers each folder
in a small file of its own. Hooks import this, so it loads next to nothing.
"""

import os
import re
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from everlog import paths
from everlog.sources import registry

Folders = Mapping[str, list[Path]]  # by client


def usual() -> Folders:
    """Where the clients would look, given this process's variables."""
    return {one.name: list(one.folders()) if one.folders else [] for one in registry.clients()}


def known(home: Path, configured: Iterable[tuple[str, Path]]) -> Folders:
    """Every folder that exists, once, even if links give it several names."""
    found: dict[str, dict[str, Path]] = {client: {} for client in registry.names()}
    for client, folder in (*_pairs(usual()), *configured, *_remembered(home)):
        if client in found and os.path.isdir(folder):  # noqa: PTH112 - this never raises
            found[client].setdefault(os.path.realpath(folder), folder)
    return {client: list(folders.values()) for client, folders in found.items()}


def are_followed(home: Path) -> bool:
    """Whether `sync`, a hook or a worker has ever run for this home."""
    return (home / paths.CLIENT_FOLDERS).is_dir() or (home / paths.WORKER_LOCK).exists()


def remember_usual(home: Path) -> None:
    (home / paths.CLIENT_FOLDERS).mkdir(0o700, exist_ok=True)
    for client, folder in _pairs(usual()):
        if os.path.isdir(folder):  # noqa: PTH112
            _remember(home, client, folder)


def remember_transcript(home: Path, client: str, transcript: str) -> None:
    """Remember the folder of a hook's transcript, if that lies where the client puts one."""
    path, declared = Path(transcript).expanduser(), registry.client(client)
    if not declared or not declared.transcript_pattern:
        return
    found = re.fullmatch(f"(.+)/(?:{declared.transcript_pattern})", path.as_posix())
    if found and path.is_absolute():
        _remember(home, client, Path(found[1]))


def _remember(home: Path, client: str, folder: Path) -> None:
    written = os.fsencode(folder)
    note = home / paths.CLIENT_FOLDERS / f"{client}.{zlib.crc32(written):08x}"
    if not note.exists():
        from everlog import disk

        disk.replace(note, written)


def _remembered(home: Path) -> list[tuple[str, Path]]:
    notes = sorted((home / paths.CLIENT_FOLDERS).glob("[!.]*"))
    return [(note.stem, Path(os.fsdecode(note.read_bytes()))) for note in notes]


def _pairs(folders: Folders) -> list[tuple[str, Path]]:
    return [(client, folder) for client, some in folders.items() for folder in some]
