"""Rewrite several files of the archive as one step. Only `forget` and repair do that.

Each new version is written beside its file. Then a list of them is saved, which is the commit
point: a crash before it has changed nothing, and after it the next writer does the renaming.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from everlog import disk, paths
from everlog.archive import Archive, anchors

_SUFFIX = ".everlog-draft"
_SECONDS = 2 * 10**9  # the coarsest time that a file system keeps, in nanoseconds


class Rewrite:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.names: list[str] = []
        finish(archive)
        remove_stale(archive.root, _SUFFIX)

    def write(self, path: Path, chunks: Iterable[bytes]) -> None:
        before = path.stat()
        disk.append(_draft(path), chunks)
        if not self._archive.is_own(path):
            # Its machine may have appended since. Our version must lose where the newer one wins.
            os.utime(_draft(path), ns=(before.st_atime_ns, before.st_mtime_ns - _SECONDS))
        self.names.append(self._archive.name(path))

    def commit(self) -> None:
        if self.names:
            disk.replace(self._archive.home / paths.REWRITING, msgspec.json.encode(self.names))
            finish(self._archive)


def finish(archive: Archive) -> None:
    """Complete a committed rewrite. Needs the lock, and must come before any append."""
    if (listed := archive.home / paths.REWRITING).exists():
        for name in msgspec.json.decode(listed.read_bytes()):
            if _draft(path := archive.root / name).exists():
                anchors.release(archive, path)
                disk.rename(_draft(path), path)
                if archive.is_own(path):
                    anchors.hold(archive, [path])
        disk.remove(listed)


def recover(archive: Archive) -> list[str]:
    """Undo what a crash or a sync tool has done to our files, and say so. Needs the lock."""
    finish(archive)
    return anchors.put_back(archive)


def remove_stale(root: Path, suffix: str) -> None:
    """Delete the drafts that a killed process has left in an archive. Needs its lock."""
    for folder in ("*/log", "*/originals/*"):
        for stale in root.glob(f"{folder}/.*{suffix}"):
            disk.remove(stale)


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}{_SUFFIX}")
