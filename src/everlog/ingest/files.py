"""List the files to capture: those that the user names, or those that the clients keep."""

import os
import stat
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from everlog.errors import NotFound
from everlog.ingest.report import Skipped
from everlog.sources import ADAPTERS
from everlog.sources.contract import Adapter

_LARGEST_ZIP = 32 << 30  # unpacked


class SourceFile(NamedTuple):
    path: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    stamp: str = ""  # changes whenever the content may have
    adapter: Adapter[Any] | None = None  # None leaves it to the content
    sidecar: str | None = None


Listing = Iterator[SourceFile | Skipped]


def named(paths: Iterable[str | os.PathLike[str]], home: Path, zips: ExitStack) -> Listing:
    for given in paths:
        path = Path(given).expanduser()
        if not path.exists():
            raise NotFound(f"{given} does not exist.")
        # A link keeps its own name, which is the one that the user knows the file by.
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if path.is_relative_to(home):
            yield Skipped(str(path), "part of this memory itself")
        elif path.is_dir():
            yield from _folder(path, home, zips)
        else:
            yield from _file(path, zips)


def of_clients() -> Listing:
    """Here the place decides: a transcript in a new format is still kept, for a later parser."""
    for adapter in ADAPTERS.values():
        for path in adapter.transcripts():
            yield _plain(path, adapter)
            yield from _companions(path, adapter)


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


def _folder(top: Path, home: Path, zips: ExitStack) -> Listing:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(top, onerror=errors.append):
        folders[:] = sorted(f for f in folders if f != ".git" and Path(parent, f) != home)
        for name in sorted(names):
            yield from _file(Path(parent, name), zips)
    yield from (unreadable(error.filename, error) for error in errors)


def _file(path: Path, zips: ExitStack) -> Listing:
    found = _plain(path, *_sidecar(path))
    if isinstance(found, Skipped) or found.sidecar:
        yield found
    elif zipfile.is_zipfile(path):
        yield from _members(path, zips)
    elif path.suffix.lower() == ".zip":
        yield Skipped(str(path), "not a whole zip file", failed=True)
    else:
        yield found
        if path.suffix == ".jsonl":
            for adapter in ADAPTERS.values():
                yield from _companions(path, adapter)


def _companions(path: Path, adapter: Adapter[Any]) -> Listing:
    return (_plain(other, adapter, key) for other, key in adapter.companions(path))


def _plain(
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
    return SourceFile(str(path), size, modified, lambda: path.open("rb"), stamp, adapter, sidecar)


def _members(path: Path, zips: ExitStack) -> Listing:
    """Members are streamed into the originals; nothing is ever unpacked to disk."""
    try:
        archive = zips.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, OSError, NotImplementedError) as error:
        yield unreadable(str(path), error)
        return
    if sum(member.file_size for member in archive.infolist()) > _LARGEST_ZIP:
        yield Skipped(str(path), f"unpacks to more than {_LARGEST_ZIP >> 30} GB", failed=True)
        return
    for member in archive.infolist():
        name = f"{path}/{member.filename}"
        if member.flag_bits & 1:
            yield Skipped(name, "encrypted; unpack it first", failed=True)
        elif not member.is_dir():
            modified = time.mktime((*member.date_time, 0, 0, -1))
            opener = partial(archive.open, member)
            yield SourceFile(name, member.file_size, modified, opener, "", *_sidecar(Path(name)))


def _sidecar(path: Path) -> tuple[Adapter[Any] | None, str | None]:
    for adapter in ADAPTERS.values():
        if key := adapter.sidecar_key(path):
            return adapter, key
    return None, None


def unreadable(path: str, error: Exception) -> Skipped:
    cause = getattr(error, "strerror", None) or error
    return Skipped(path, f"could not be read: {cause}", failed=True)
