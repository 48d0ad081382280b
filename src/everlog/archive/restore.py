"""Give the originals back as files."""

import filecmp
import os
import re
from pathlib import Path

import msgspec

from everlog import disk
from everlog.archive import Archive, originals
from everlog.errors import ArchiveDamaged, StorageFailed


class Restored(msgspec.Struct):
    files: list[str] = []
    problems: list[str] = []


def restore(archive: Archive, folder: Path) -> Restored:
    """Rebuild each source's own path below `folder`; earlier generations go to `earlier/`."""
    report = Restored()
    found = []
    for stream in archive.streams():
        try:
            if origin := originals.read_origin(stream):
                found.append((origin, stream))
        except ArchiveDamaged as error:
            report.problems.append(str(error))

    taken = set()
    found.sort(key=lambda pair: (pair[0].generation, pair[0].captured), reverse=True)
    for origin, stream in found:
        # The path may come from another system, and must not lead out of the folder.
        parts = [part for part in re.split(_separators(origin.path), origin.path) if part]
        target = folder.joinpath(*(part for part in parts if part != ".."))
        if target in taken:
            target = folder / "earlier" / stream.stem / target.name
        taken.add(target)
        try:
            _write(stream, target)
        except (ArchiveDamaged, FileExistsError) as error:
            report.problems.append(str(error))
        except OSError as error:
            raise StorageFailed(f"Restoring stopped at {target} ({error}).") from None
        else:
            report.files.append(str(target))
    report.files.sort()
    return report


def _separators(path: str) -> str:
    return "/" if path.startswith("/") and os.name == "posix" else r"[/\\:]"


def _write(stream: Path, target: Path) -> None:
    with disk.draft_for(target, stream.stem) as draft:
        disk.append(draft, (piece.data() for piece in originals.pieces(stream)))
        if not target.exists():
            disk.rename(draft, target)
        elif not filecmp.cmp(draft, target, shallow=False):
            raise FileExistsError(f"{target} exists with other content and was left as it is.")
