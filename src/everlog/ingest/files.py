"""List the files that the user names: also those in folders, in archives and in a pipe."""

import io
import os
import time
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from everlog.errors import NotFound
from everlog.ingest import compressed, zips
from everlog.ingest.client_files import Listing, companions, plain, rows, unpacked
from everlog.ingest.report import Skipped
from everlog.ingest.source import SourceFile, unreadable
from everlog.ingest.spool import spooled
from everlog.paths import StrPath
from everlog.sources import chatgpt, databases
from everlog.sources.registry import ADAPTERS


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
    found = _placed(plain(path))
    if isinstance(found, Skipped) or found.sidecar:
        yield found
    elif databases.is_database(path):
        yield from list(rows(found)) or [Skipped(str(path), "a database without conversations")]
    elif zips.is_tar(found) or zips.is_zip(found):
        yield from _members(found, home, stack)
    elif path.suffix.lower() == ".zip":
        yield Skipped(str(path), "not a whole zip file", failed=True)
    else:
        yield unpacked(found)
        if path.suffix in (".jsonl", ".json"):
            for adapter in ADAPTERS.values():
                yield from companions(path, adapter)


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
    return (unpacked(_placed(member)) for member in zips.members(packed, home, stack))


def _placed(found: SourceFile | Skipped) -> SourceFile | Skipped:
    """A sidecar may hold anything, so only its place can tell what it is."""
    if isinstance(found, SourceFile):
        for adapter in ADAPTERS.values():
            if key := adapter.sidecar_key(Path(found.path)):
                return found._replace(adapter=adapter, sidecar=key)
    return found
