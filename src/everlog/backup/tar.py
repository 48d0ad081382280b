"""The inner layers of a backup: a tar of the archives and the settings, in one zstd frame."""

import os
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO

import zstandard

from everlog import disk, paths
from everlog.errors import ArchiveDamaged, BadInput, StorageFailed
from everlog.index.update import Progress, counter
from everlog.paths import ARCHIVE, CONFIG

# Written last, so that a backup which was cut short between two files shows it.
_LAST = f"{ARCHIVE}/format.json"
_CHUNK = 1 << 20


def pack(home: Path, newer: Mapping[Path, Path], progress: Progress | None) -> Iterator[bytes]:
    """`newer` names the files whose content is to come from another file."""
    packer = zstandard.ZstdCompressor(level=6, write_checksum=True).compressobj()
    sizes = {path: newer.get(path, path).stat().st_size for path in _files(home, newer)}
    advance = counter(progress, sum(sizes.values()))
    for user in paths.user_homes(home):
        yield from map(packer.compress, _members_of_user(user, home))
    for path, size in sizes.items():
        name = path.relative_to(home).as_posix()
        yield from map(packer.compress, _member(newer.get(path, path), name))
        advance(size)
    yield packer.compress(bytes(2 * tarfile.BLOCKSIZE))
    yield packer.flush()


def unpack(packed: IO[bytes], folder: Path, source: Path) -> None:
    if packed.read(4) != zstandard.FRAME_HEADER:
        raise _foreign(source)
    packed.seek(0)
    try:
        if not _is_whole(packed):
            raise _damaged(source)
        packed.seek(0)
        stream = zstandard.ZstdDecompressor().stream_reader(packed, closefd=False)
        with tarfile.open(fileobj=stream, mode="r|") as members:
            for member in members:
                if member.isdir():
                    continue
                path = (folder / member.name).resolve()
                wanted = _belongs(path, folder)
                if not (wanted and member.isfile() and (file := members.extractfile(member))):
                    raise _foreign(source)
                disk.append(path, iter(partial(file.read, _CHUNK), b""))
    except (tarfile.TarError, zstandard.ZstdError) as error:
        raise _damaged(source) from error
    if not (folder / _LAST).exists():
        raise _damaged(source)


def _belongs(path: Path, home: Path) -> bool:
    """Whether a backup may hold this file."""
    for user in path.parents:
        if paths.host_of(user) == home:
            return path == user / paths.USER_ID or user / ARCHIVE in path.parents
    return path == home / CONFIG or home / ARCHIVE in path.parents


def _members_of_user(user: Path, home: Path) -> Iterator[bytes]:
    id = user / paths.USER_ID
    if id.exists():
        with disk.lock_to_read(user / paths.LOCK):
            # The user may have been erased while the lock was awaited.
            for path in [id, *_files(user, ())] if id.exists() else ():
                yield from _member(path, path.relative_to(home).as_posix())


def _is_whole(packed: IO[bytes]) -> bool:
    """Whether the frame ends, with a right checksum. A stream reader lets it stop short of that."""
    unpacker = zstandard.ZstdDecompressor().decompressobj()
    while not unpacker.eof and (chunk := packed.read(4096)):  # a chunk may grow 30,000 times
        unpacker.decompress(chunk)
    return unpacker.eof


def _files(home: Path, more: Iterable[Path]) -> list[Path]:
    """Hidden names are left out: they are drafts, or belong to a folder-sync tool."""

    def fail(error: OSError) -> None:
        raise error

    found = [home / CONFIG] if (home / CONFIG).exists() else []
    for parent, folders, names in os.walk(home / ARCHIVE, onerror=fail, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted({*found, *more}, key=lambda path: (path == home / _LAST, path))


def _member(path: Path, name: str) -> Iterator[bytes]:
    """`tarfile` can only push its bytes, and the age library wants to pull them."""
    with path.open("rb") as file:
        facts = os.fstat(file.fileno())
        member = tarfile.TarInfo(name)
        member.size, member.mtime, member.mode = facts.st_size, int(facts.st_mtime), 0o600
        yield member.tobuf()
        left = member.size  # another machine's file may be growing
        while left:
            if not (chunk := file.read(min(left, _CHUNK))):
                raise StorageFailed(f"{path} shrank while it was copied; back up again.")
            left -= len(chunk)
            yield chunk
        yield bytes(-member.size % tarfile.BLOCKSIZE)


def _foreign(source: Path) -> BadInput:
    return BadInput(f"{source} is not an Everlog backup, so nothing was restored.")


def _damaged(source: Path) -> ArchiveDamaged:
    return ArchiveDamaged(f"{source} is damaged or incomplete, so nothing was restored.")
