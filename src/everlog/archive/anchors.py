"""Keep a sync tool from replacing this machine's files with stale copies of them.

A plain `rsync -a` from another machine does just that. It renames its copy over our file, so a
second name for that file, outside the archive, still leads to all that was written. Every file has
such a hard link, its anchor, from the start: nothing tells a home that it has been copied.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from everlog import disk, paths
from everlog.archive import Archive, machine, originals
from everlog.errors import ArchiveDamaged


def start(archive: Archive) -> None:
    """Anchor a home that an earlier version wrote, or leave that to the next writer."""
    if archive.anchors.is_dir() or not (archive.home / paths.MACHINE).exists():
        return
    with suppress(OSError, ArchiveDamaged), archive.lock(wait=False) as held:
        if held and (name := machine.named(archive.home)):
            disk.make_folder(archive.anchors)
            hold(archive, (archive.root / file for file in _files(archive, name)))


def hold(archive: Archive, files: Iterable[Path]) -> None:
    for path in files:
        with suppress(OSError):  # held already, or a file system without hard links
            os.link(path, _anchor(archive, path))


def folder_times(archive: Archive) -> list[int]:
    """These change when a file may have been replaced. Far quicker than `put_back`."""
    own = archive.root / archive.machine
    return [folder.stat().st_mtime_ns for folder in (*own.glob("log"), *own.glob("originals/*"))]


def release(archive: Archive, path: Path) -> None:
    disk.remove(_anchor(archive, path))


def replaced(archive: Archive) -> dict[Path, Path]:
    """The files that `put_back` would restore, each with its anchor. Writes nothing."""
    detached = _detached(archive, machine.named(archive.home) or "-")
    return {path: anchor for anchor, path in detached if path and _has_more(anchor, path)}


def put_back(archive: Archive) -> list[str]:
    """Restore each file that was deleted or replaced by less, and say so. Needs the lock."""
    disk.make_folder(archive.anchors)
    notices = []
    for anchor, path in list(_detached(archive, archive.machine)):
        if path and _has_more(anchor, path):
            harm = "replaced {} with an older copy" if path.exists() else "deleted {}"
            disk.make_folder(path.parent)
            disk.rename(anchor, path)
            notices.append(f"A sync had {harm.format(path)}; that is undone.")
        else:
            disk.remove(anchor)
    held = set(os.listdir(archive.anchors))  # noqa: PTH208
    own = _files(archive, archive.machine)
    hold(archive, (archive.root / name for name in own if name.replace("/", "_") not in held))
    return notices


def _files(archive: Archive, name: str) -> list[str]:
    days = archive.root.glob(f"{name}/log/????-??-??.jsonl")
    return [*(f"{name}/log/{day.name}" for day in days), *archive.stream_names(name)]


def _detached(archive: Archive, name: str) -> Iterator[tuple[Path, Path | None]]:
    """Each anchor that no longer leads to a file of the machine, and where its file belongs."""
    folder, own = archive.anchors, str(archive.root / name)
    for found in list(os.scandir(folder)) if folder.is_dir() else ():
        entry = found.name
        kind, _, rest = entry.removeprefix(f"{name}_").partition("_")
        if not entry.startswith(f"{name}_") or kind not in ("log", "originals"):
            yield folder / entry, None
            continue
        path = "/".join([own, kind, *rest.rsplit("_", 1)])
        try:
            facts = os.stat(path)  # noqa: PTH116 (hot path)
            # The listing's own number saves a call, though not every file system fills it in.
            attached = facts.st_ino == found.inode() or os.path.samestat(facts, os.stat(found))  # noqa: PTH116
        except FileNotFoundError:
            attached = False
            # Without another machine's folder, it was the user who deleted the file.
            if all(other.name == name for other in archive.root.glob("[!.]*/")):
                yield folder / entry, None
                continue
        if not attached:
            yield folder / entry, Path(path)


def _has_more(anchor: Path, path: Path) -> bool:
    return not path.exists() or _extent(anchor) > _extent(path)


def _extent(path: Path) -> int:
    """How much a day file or a stream holds, in a measure that blanking leaves the same."""
    if path.suffix != ".zst":
        return path.stat().st_size
    length = 0
    with suppress(ArchiveDamaged):
        for note in originals.notes(path):
            length += note.length
    return length


def _anchor(archive: Archive, path: Path) -> Path:
    return archive.anchors / _anchor_name(path)


def _anchor_name(path: Path) -> str:
    """The file's path below the archive, in one word."""
    return "_".join(path.parts[-3 if path.parts[-2] == "log" else -4 :])
