"""List the files that the clients keep. Every question checks them, so this loads little."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from everlog import config
from everlog.ingest.report import Skipped
from everlog.ingest.source import COMPRESSED, SourceFile, read_errors, unreadable
from everlog.paths import host_of
from everlog.sources import client_folders, databases, registry
from everlog.sources.registry import ADAPTERS

if TYPE_CHECKING:
    from everlog.sources.contract import Adapter

Listing = Iterator[SourceFile | Skipped]


def of_clients(
    home: Path, only: str | None = None, changed_since: float = 0, *, to_read: bool = True
) -> Listing:
    """Here the place decides: a transcript in a new format is still kept, for a later parser.

    Unless they are `to_read`, files may come without their adapter, which is slow to import.
    """
    if host_of(home):  # this machine's clients are not an app's user's
        return
    configured = list(config.load(home).capture.client_folders())
    for _, folder in configured:
        if not os.path.isdir(folder):  # noqa: PTH112 - this never raises
            yield Skipped(str(folder), "named in config.toml, but no folder")
    known = client_folders.known(home, configured)

    def wanted(path: Path) -> bool:
        return not changed_since or _may_have_changed(path, changed_since)

    for name in [only] if only else registry.present(known):
        if not to_read and (finder := registry.finder(name)):
            for path in filter(wanted, finder.transcripts(known)):
                yield unpacked(plain(path))
                yield from (plain(other, sidecar=key) for other, key in finder.companions(path))
        elif adapter := ADAPTERS.get(name):
            for path in filter(wanted, adapter.transcripts(known)):
                yield from of_transcript(path, adapter)


def _may_have_changed(path: Path, since: float) -> bool:
    """A database may change in its journal alone."""
    try:
        facts = path.stat()
    except OSError:
        return True
    return max(facts.st_mtime, facts.st_ctime) >= since or path.name.endswith(databases.SUFFIXES)


def of_transcript(path: Path, adapter: Adapter[Any]) -> Listing:
    found = plain(path, adapter)
    if isinstance(found, SourceFile) and found.path.endswith(databases.SUFFIXES):
        yield from rows(found)
    else:
        yield unpacked(found)
        yield from companions(path, adapter)


def in_order(listing: Listing) -> tuple[list[SourceFile], list[Skipped]]:
    """Each file once. Sidecars come before the transcripts that ask for them, then oldest first."""
    files: dict[str, SourceFile] = {}
    skipped = []
    for item in listing:
        if isinstance(item, Skipped):
            skipped.append(item)
        elif item.adapter or item.path not in files:
            files[item.path] = item
    return sorted(files.values(), key=lambda f: (not f.sidecar, f.modified, f.path)), skipped


def companions(path: Path, adapter: Adapter[Any]) -> Listing:
    return (plain(other, adapter, key) for other, key in adapter.companions(path))


def plain(
    path: Path, adapter: Adapter[Any] | None = None, sidecar: str | None = None
) -> SourceFile | Skipped:
    try:
        facts = path.stat()
    except OSError as error:
        return unreadable(str(path), error)
    if not stat.S_ISREG(facts.st_mode):
        return Skipped(str(path), "not a regular file")
    stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"
    size, modified = facts.st_size, facts.st_mtime
    return SourceFile(
        str(path), size, modified, lambda: path.open("rb"), stamp, adapter, sidecar, plain=True
    )


def unpacked(found: SourceFile | Skipped) -> SourceFile | Skipped:
    """A compressed transcript goes by the name of the file that it replaced, and continues it."""
    if isinstance(found, Skipped) or found.sidecar:
        return found
    if not found.path.lower().endswith(COMPRESSED):
        return found
    from everlog.ingest import zips

    inner = Path(found.path.rpartition(".")[0])
    path = f"{found.path}/{inner.name}" if found.plain and inner.exists() else str(inner)
    return found._replace(path=path, open=zips.within_limits(found), plain=False)


def rows(database: SourceFile) -> Listing:
    """The file itself is never copied: it also holds the user's credentials."""
    try:
        for adapter in [database.adapter] if database.adapter else ADAPTERS.values():
            for one in adapter.database(Path(database.path)):
                path, opener = f"{database.path}/{one.name}", partial(_in_memory, one.read)
                yield SourceFile(path, one.size, database.modified, opener, one.stamp, adapter)
    except read_errors() as error:
        yield unreadable(database.path, error)


def _in_memory(read: Callable[[], bytes]) -> IO[bytes]:
    return io.BytesIO(read())
