"""Remember the records that this machine's log has lost, which a rebuilt index cannot tell."""

from pathlib import Path

import msgspec

from everlog import disk, paths
from everlog.archive import Archive
from everlog.index import Index


def note(archive: Archive, index: Index) -> None:
    """Save the ids of the lost records, before the index is rebuilt. Needs the lock."""
    sizes, lost = archive.log.sizes(), read(archive.home)
    for n, name, size in index.rows("SELECT n, name, size FROM logs"):
        left = sizes.get(name, 0)
        if left < size and name.startswith(f"{archive.machine}/"):
            ids = index.column(
                "SELECT id FROM records WHERE log = ? AND start + length > ?", n, left
            )
            lost[name] = sorted({*lost.get(name, ()), *ids})
    if lost:
        disk.replace(archive.home / paths.LOST, msgspec.json.encode(lost))


def read(home: Path) -> dict[str, list[str]]:
    """The lost ids, by the day file that had them. Some may have come back since."""
    try:
        return msgspec.json.decode((home / paths.LOST).read_bytes(), type=dict[str, list[str]])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def accept(home: Path) -> None:
    disk.remove(home / paths.LOST)
