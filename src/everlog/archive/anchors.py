"""Keep a sync tool from replacing this machine's files with stale copies of them.

A plain `rsync -a` from another machine does just that. It renames its copy over our file, so a
second name for that file, outside the archive, still leads to all that was written.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from everlog.archive import Archive, disk, originals
from everlog.errors import ArchiveDamaged


def hold(archive: Archive, paths: Iterable[Path]) -> None:
    """Does nothing until `mend` has seen another machine's folder."""
    if _folder(archive).is_dir():
        for path in paths:
            with suppress(OSError):  # held already, or a file system without hard links
                os.link(path, _anchor(archive, path))


def watch(archive: Archive) -> list[int]:
    """Differs once one of our files may have been replaced, and is far quicker than `mend`."""
    if not _folder(archive).is_dir():
        return []
    own = archive.root / archive.machine
    return [folder.stat().st_mtime_ns for folder in (*own.glob("log"), *own.glob("originals/*"))]


def release(archive: Archive, path: Path) -> None:
    disk.remove(_anchor(archive, path))


def mend(archive: Archive) -> list[str]:
    """Put back what was replaced by less, and say so. Needs the lock."""
    folder = _folder(archive)
    if not folder.is_dir() and len(list(archive.root.glob("[!.]*/"))) < 2:
        return []
    disk.make_folder(folder)
    own = [*archive.root.glob(f"{archive.machine}/log/*.jsonl"), *archive.streams(archive.machine)]
    loose = {_anchor(archive, path): path for path in own}
    notices = []
    for anchor in folder.iterdir():
        path = loose.get(anchor)
        if path and anchor.samefile(path):
            del loose[anchor]
        elif path and _extent(anchor) > _extent(path):
            disk.rename(anchor, path)
            notices.append(f"A sync had replaced {path} with an older copy; that is undone.")
        else:
            disk.remove(anchor)
    hold(archive, loose.values())
    return notices


def _extent(path: Path) -> int:
    """A measure that blanking leaves the same."""
    if path.suffix != ".zst":
        return path.stat().st_size
    length = 0
    with suppress(ArchiveDamaged):
        for piece in originals.pieces(path):
            length += piece.note.length
    return length


def _folder(archive: Archive) -> Path:
    return archive.home / "anchors"


def _anchor(archive: Archive, path: Path) -> Path:
    return _folder(archive) / archive.name(path).replace("/", "_")
