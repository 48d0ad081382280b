"""List the files to capture: those that the user names, or those that the clients keep."""

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

import zstandard

from everlog.errors import NotFound
from everlog.ingest import zips
from everlog.ingest.report import Skipped
from everlog.ingest.source import READ_ERRORS, SourceFile, unreadable
from everlog.sources import ADAPTERS, chatgpt
from everlog.sources.contract import Adapter

Listing = Iterator[SourceFile | Skipped]
_DATABASES = (".vscdb",)


def named(paths: Iterable[str | os.PathLike[str]], home: Path, stack: ExitStack) -> Listing:
    for given in paths:
        path = Path(given).expanduser()
        if not path.exists():
            raise NotFound(f"{given} does not exist.")
        # A link keeps its own name, which is the one that the user knows the file by.
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if path.is_relative_to(home):
            yield Skipped(str(path), "part of this memory itself")
        elif path.is_dir():
            yield from _without_attachments(_folder(path, home, stack))
        else:
            yield from _without_attachments(_file(path, home, stack))


def of_clients() -> Listing:
    """Here the place decides: a transcript in a new format is still kept, for a later parser."""
    for adapter in ADAPTERS.values():
        for path in adapter.transcripts():
            found = _plain(path, adapter)
            if isinstance(found, SourceFile) and found.path.endswith(_DATABASES):
                yield from _rows(found)
            else:
                yield _unpacked(found)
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


def _without_attachments(listing: Listing) -> Listing:
    """A file that was attached in a chat is none of the user's conversations, whatever it holds."""
    items = list(listing)
    attached = chatgpt.attachments([item.path for item in items if isinstance(item, SourceFile)])
    for item in items:
        if isinstance(item, SourceFile) and item.path in attached:
            yield Skipped(item.path, "a file attached in a ChatGPT export")
        else:
            yield item


def _folder(top: Path, home: Path, stack: ExitStack) -> Listing:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(top, onerror=errors.append):
        folders[:] = sorted(f for f in folders if f != ".git" and Path(parent, f) != home)
        for name in sorted(names):
            yield from _file(Path(parent, name), home, stack)
    yield from (unreadable(error.filename, error) for error in errors)


def _file(path: Path, home: Path, stack: ExitStack) -> Listing:
    found = _placed(_plain(path))
    if isinstance(found, Skipped) or found.sidecar:
        yield found
    elif path.suffix in _DATABASES:
        yield from _rows(found)
    elif zipfile.is_zipfile(path):
        yield from (_unpacked(_placed(member)) for member in zips.members(found, home, stack))
    elif path.suffix.lower() == ".zip":
        yield Skipped(str(path), "not a whole zip file", failed=True)
    else:
        yield _unpacked(found)
        if path.suffix in (".jsonl", ".json"):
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
    return SourceFile(
        str(path), size, modified, lambda: path.open("rb"), stamp, adapter, sidecar, plain=True
    )


def _placed(found: SourceFile | Skipped) -> SourceFile | Skipped:
    """A sidecar may hold anything, so only its place can tell what it is."""
    if isinstance(found, SourceFile):
        for adapter in ADAPTERS.values():
            if key := adapter.sidecar_key(Path(found.path)):
                return found._replace(adapter=adapter, sidecar=key)
    return found


def _unpacked(found: SourceFile | Skipped) -> SourceFile | Skipped:
    """A compressed transcript goes by the name of the file that it replaced, and continues it."""
    if isinstance(found, Skipped) or found.sidecar or not found.path.endswith(".zst"):
        return found
    inner = Path(found.path.removesuffix(".zst"))
    path = f"{found.path}/{inner.name}" if found.plain and inner.exists() else str(inner)
    return found._replace(path=path, open=partial(_decompressed, found.open), plain=False)


def _decompressed(opener: Callable[[], IO[bytes]]) -> IO[bytes]:
    reader: Any = zstandard.ZstdDecompressor().stream_reader(opener(), read_across_frames=True)
    return io.BufferedReader(reader)


def _rows(database: SourceFile) -> Listing:
    """The file itself is never copied: it also holds the user's credentials."""
    try:
        for adapter in ADAPTERS.values():
            for rows in adapter.database(Path(database.path)):
                path, opener = f"{database.path}/{rows.name}", partial(_in_memory, rows.read)
                yield SourceFile(path, rows.size, database.modified, opener, rows.stamp, adapter)
    except READ_ERRORS as error:
        yield unreadable(database.path, error)


def _in_memory(read: Callable[[], bytes]) -> IO[bytes]:
    return io.BytesIO(read())
