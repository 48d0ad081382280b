"""Remember the records that this machine's log has lost, which a rebuilt index cannot tell."""

from pathlib import Path

import msgspec

from everlog.archive import Archive, disk
from everlog.index import Index


def note(archive: Archive, index: Index) -> None:
    """Call this before the index follows a log that has shrunk. Needs the lock."""
    sizes, lost = archive.log.sizes(), read(archive.home)
    for n, name, size in index.rows("SELECT n, name, size FROM logs"):
        left = sizes.get(name, 0)
        if left < size and name.startswith(f"{archive.machine}/"):
            ids = index.column(
                "SELECT id FROM records WHERE log = ? AND start + length > ?", n, left
            )
            lost[name] = sorted({*lost.get(name, ()), *ids})
    if lost:
        disk.replace(_path(archive.home), msgspec.json.encode(lost))


def read(home: Path) -> dict[str, list[str]]:
    """The ids, by the day file that had them. Some may have come back since."""
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=dict[str, list[str]])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def accept(home: Path) -> None:
    disk.remove(_path(home))


def _path(home: Path) -> Path:
    return home / "lost.json"
