"""List the files to capture: those that the user names, or those that the clients keep."""

import io
import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from everlog import config
from everlog.errors import NotFound
from everlog.ingest import compressed, zips
from everlog.ingest.report import Skipped
from everlog.ingest.source import READ_ERRORS, SourceFile, unreadable
from everlog.ingest.spool import spooled
from everlog.paths import StrPath, host_of
from everlog.sources import chatgpt, client_folders, databases
from everlog.sources.contract import Adapter
from everlog.sources.registry import ADAPTERS

Listing = Iterator[SourceFile | Skipped]


def named(paths: Iterable[StrPath | IO[bytes]], home: Path, stack: ExitStack) -> Listing:
    walked: set[Path] = set()
    for given in paths:
        if not isinstance(given, str | os.PathLike):
            yield from _without_attachments(_piped(given, home, stack))
            continue
        path = Path(given).expanduser()
        if not path.exists():
            raise NotFound(f"{given} does not exist.")
        # A link keeps its own name, which is the one that the user knows the file by.
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if path.is_relative_to(home):
            yield Skipped(str(path), "part of this memory itself")
        elif path.is_dir():
            yield from _without_attachments(_folder(path, home, stack, walked))
        else:
            yield from _without_attachments(_file(path, home, stack))


def of_clients(home: Path, only: str | None = None, changed_since: float = 0) -> Listing:
    """Here the place decides: a transcript in a new format is still kept, for a later parser."""
    if host_of(home):  # this machine's clients are not an app's user's
        return
    configured = list(config.load(home).capture.client_folders())
    for _, folder in configured:
        if not os.path.isdir(folder):  # noqa: PTH112 - this never raises
            yield Skipped(str(folder), "named in config.toml, but no folder")
    known = client_folders.known(home, configured)
    for adapter in filter(None, [ADAPTERS.get(only)]) if only else ADAPTERS.values():
        for path in adapter.transcripts(known):
            if not changed_since or _may_have_changed(path, changed_since):
                yield from of_transcript(path, adapter)


def _may_have_changed(path: Path, since: float) -> bool:
    """A database may change in its journal alone."""
    try:
        facts = path.stat()
    except OSError:
        return True
    return max(facts.st_mtime, facts.st_ctime) >= since or path.name.endswith(databases.SUFFIXES)


def of_transcript(path: Path, adapter: Adapter[Any]) -> Listing:
    found = _plain(path, adapter)
    if isinstance(found, SourceFile) and found.path.endswith(databases.SUFFIXES):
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


def _folder(top: Path, home: Path, stack: ExitStack, walked: set[Path]) -> Listing:
    """Links come last, so that what is also there under its own name goes by that name."""
    errors: list[OSError] = []
    waiting = deque([top])
    while waiting:
        start = waiting.popleft()
        real = Path(os.path.realpath(start))
        if start != top and start.parent.resolve().is_relative_to(real):
            yield Skipped(str(start), "a link to a folder that it lies in")
        elif real.is_relative_to(home):
            yield Skipped(str(start), "part of this memory itself")
        elif not start.is_dir():
            if not (real.parent in walked and real.exists()) and real not in walked:
                walked.add(real)
                yield from _file(start, home, stack)
        else:
            for parent, folders, names in os.walk(start, onerror=errors.append):
                here = Path(parent).resolve()
                if here in walked or here == home:
                    folders.clear()
                    continue
                walked.add(here)
                folders[:] = sorted(name for name in folders if name != ".git")
                for name in (*folders, *sorted(names)):
                    if (path := Path(parent, name)).is_symlink():
                        waiting.append(path)
                    elif not path.is_dir() and here / name not in walked:
                        yield from _file(path, home, stack)
    yield from (unreadable(error.filename, error) for error in errors)


def _file(path: Path, home: Path, stack: ExitStack) -> Listing:
    found = _placed(_plain(path))
    if isinstance(found, Skipped) or found.sidecar:
        yield found
    elif databases.is_database(path):
        yield from list(_rows(found)) or [Skipped(str(path), "a database without conversations")]
    elif zips.is_tar(found) or zips.is_zip(found):
        yield from _members(found, home, stack)
    elif path.suffix.lower() == ".zip":
        yield Skipped(str(path), "not a whole zip file", failed=True)
    else:
        yield _unpacked(found)
        if path.suffix in (".jsonl", ".json"):
            for adapter in ADAPTERS.values():
                yield from _companions(path, adapter)


def _piped(file: IO[bytes], home: Path, stack: ExitStack) -> Listing:
    opener = spooled(file, home, stack)
    with opener() as copy:
        head, size = copy.read(8), copy.seek(0, io.SEEK_END)
    found = SourceFile(f"stdin/{size}", size, time.time(), opener, nameless=True)
    if zips.is_tar(found) or zips.is_zip(found):
        yield from _members(found, home, stack)
    elif compressed.is_compressed(head):
        yield found._replace(open=zips.within_limits(found))
    else:
        yield found


def _members(packed: SourceFile, home: Path, stack: ExitStack) -> Listing:
    return (_unpacked(_placed(member)) for member in zips.members(packed, home, stack))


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
    if isinstance(found, Skipped) or found.sidecar:
        return found
    if not found.path.lower().endswith(compressed.SUFFIXES):
        return found
    inner = Path(found.path.rpartition(".")[0])
    path = f"{found.path}/{inner.name}" if found.plain and inner.exists() else str(inner)
    return found._replace(path=path, open=zips.within_limits(found), plain=False)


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
