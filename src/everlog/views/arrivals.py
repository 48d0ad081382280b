"""Notice a tombstone that a sync tool has brought, and that this home has not applied yet.

Until it has, the views, the spool and the index may hold forgotten text. Every prompt waits for
this check, so a view keeps how far each day file of the other machines has been looked through.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from everlog import paths
from everlog.views import files

_MARK = b'"type":"tombstone"'


def tombstone_waits(home: Path) -> bool:
    path = home / files.ARRIVALS
    known: dict[str, int] = files.read(path).get("read", {})
    read = {}
    for file, size in _other_logs(home):
        end = known.get(file, 0)
        if end != size:
            end = end if end < size else 0
            with Path(file).open("rb") as lines:
                lines.seek(end)
                for line in lines:
                    if _MARK in line and _is_unapplied(home, line):
                        return True
                    if line.endswith(b"\n"):
                        end += len(line)
        read[file] = end
    if read != known:
        with suppress(OSError):  # it only saves time
            files.write(path, {"read": read})
    return False


def _other_logs(home: Path) -> Iterator[tuple[str, int]]:
    named = home / paths.MACHINE
    own = named.read_text("utf-8", "replace").strip() if named.exists() else None
    for folder in (home / paths.ARCHIVE).glob("*/log/"):
        if folder.parent.name != own:
            with os.scandir(folder) as entries:
                for entry in entries:
                    # The index reads no conflict copy, and would never apply what only one holds.
                    if len(entry.name) == len("2026-03-04.jsonl") and entry.name.endswith(".jsonl"):
                        yield entry.path, entry.stat().st_size


def _is_unapplied(home: Path, line: bytes) -> bool:
    from everlog.archive import log
    from everlog.index.tombstones import Applied

    record = log.decode(line)
    return bool(
        record and record.type == "tombstone" and record.id not in Applied.load(home).tombstones
    )
