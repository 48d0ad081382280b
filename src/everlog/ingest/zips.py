"""List the members of zips and tar archives, within limits. No member's name is used on disk."""

import posixpath
import tarfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, cast

from everlog.ingest import compressed
from everlog.ingest.report import Skipped
from everlog.ingest.source import COMPRESSED, Refused, SourceFile, read_errors, unreadable
from everlog.ingest.spool import spooled

LARGEST = 64 << 30  # unpacked bytes, the inner archives' included
DEEPEST = 4  # archives within one another
MOST_MEMBERS = 200_000
# Conversations pack about tenfold. Only a bomb is both this large and this dense.
DENSE_FROM, DENSEST = 2 << 30, 500

_TARS = (".tar", ".tgz", ".tbz2", ".txz", *(f".tar{end}" for end in COMPRESSED))
_Members = Iterator[SourceFile | Skipped]


def is_tar(source: SourceFile) -> bool:
    with suppress(*read_errors()), compressed.unpacked(source.open) as file:
        if file.read(tarfile.BLOCKSIZE)[257:263] in (b"ustar\0", b"ustar "):
            return True
    return source.path.lower().endswith(_TARS)


def is_zip(source: SourceFile) -> bool:
    with suppress(OSError), source.open() as file:
        return zipfile.is_zipfile(file)
    return False


def members(packed: SourceFile, home: Path, stack: ExitStack) -> list[SourceFile | Skipped]:
    """All of them or, past a limit, none."""
    try:
        with packed.reading():
            return list(_Walk(packed, home, stack).members(packed, 1))
    except Refused as refusal:
        return [refusal.skipped]


def within_limits(packed: SourceFile) -> compressed.Opener:
    """Open a single compressed file. It declares no size, so the first use measures it."""

    @cache
    def excess() -> str | None:
        size, reason = 0, None
        with compressed.unpacked(packed.open) as file:
            while not reason and (data := file.read(1 << 20)):
                reason = _excess(size := size + len(data), packed.size)
        return reason

    def opener() -> IO[bytes]:
        if reason := excess():
            raise OSError(f"it {reason}")
        return compressed.unpacked(packed.open)

    return opener


def _excess(size: int, packed: int) -> str | None:
    if size > LARGEST:
        return f"unpacks to more than {LARGEST >> 30} GB"
    if size > max(DENSE_FROM, DENSEST * packed):
        return f"unpacks to more than {DENSEST} times its size"
    return None


class _Walk:
    def __init__(self, packed: SourceFile, home: Path, stack: ExitStack) -> None:
        self._packed, self._home, self._stack = packed, home, stack
        self._size = self._count = 0

    def members(self, packed: SourceFile, depth: int) -> _Members:
        if depth > DEEPEST:
            self._refuse(f"has archives nested more than {DEEPEST} deep")
        for member in self._of_tar(packed) if is_tar(packed) else self._of_zip(packed):
            if isinstance(member, Skipped) or not _is_inner_archive(member.path):
                yield member
                continue
            try:
                # Reading an archive means seeking, which inside another would unpack it each time.
                with member.open() as file:
                    copy = spooled(file, self._home, self._stack)
                yield from self.members(member._replace(open=copy), depth + 1)
            except read_errors() as error:
                yield unreadable(member.path, error)

    def _of_zip(self, packed: SourceFile) -> _Members:
        file = self._stack.enter_context(packed.open())
        archive = self._stack.enter_context(zipfile.ZipFile(file))
        for member in archive.infolist():
            self._add(member.file_size)
        for member in archive.infolist():
            name = f"{packed.path}/{member.filename}"
            if member.flag_bits & 1:
                yield Skipped(name, "encrypted; unpack it first", failed=True)
            elif not name.endswith("/"):
                modified = time.mktime((*member.date_time, 0, 0, -1))
                yield SourceFile(name, member.file_size, modified, partial(archive.open, member))

    def _of_tar(self, packed: SourceFile) -> _Members:
        file = self._stack.enter_context(self._checked_tar(packed)())
        archive = self._stack.enter_context(tarfile.open(fileobj=file, mode="r:"))  # noqa: SIM115
        # A member that was appended later replaces the earlier one of its name.
        latest = {posixpath.normpath(member.name).lstrip("/"): member for member in archive}
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE).strip(b"\0"):  # where `tarfile` stops without a word
            yield Skipped(
                packed.path, "damaged; only the members before that are read", failed=True
            )
        for name, member in latest.items():
            path = f"{packed.path}/{name}"
            if member.isfile():
                opener = cast("compressed.Opener", partial(archive.extractfile, member))
                yield SourceFile(path, member.size, member.mtime, opener)
            elif not (member.isdir() or member.islnk()):  # a hard link repeats another member
                yield Skipped(path, "not a regular file")

    def _checked_tar(self, packed: SourceFile) -> compressed.Opener:
        """Check each member's size before it is unpacked, then open the uncompressed archive."""
        with packed.open() as file:
            is_compressed = compressed.is_compressed(file.read(8))
        with (
            compressed.unpacked(packed.open) as file,
            tarfile.open(fileobj=file, mode="r|" if is_compressed else "r:") as archive,
        ):
            for member in archive:
                self._add(member.size)
            if not is_compressed:
                return packed.open
            while rest := file.read(1 << 20):
                self._add(len(rest), members=0)
        with compressed.unpacked(packed.open) as file:
            return spooled(file, self._home, self._stack)

    def _add(self, size: int, members: int = 1) -> None:
        # A member is never read past the size that it declares.
        self._size += size
        self._count += members
        if self._count > MOST_MEMBERS:
            self._refuse(f"has more than {MOST_MEMBERS:,} members")
        if reason := _excess(self._size, self._packed.size):
            self._refuse(reason)

    def _refuse(self, reason: str) -> None:
        raise Refused(Skipped(self._packed.path, reason, failed=True))


def _is_inner_archive(path: str) -> bool:
    """macOS adds a small file of attributes for each member, under the same name with `._`."""
    name = posixpath.basename(path).lower()
    return (
        name.endswith((".zip", *_TARS)) and not name.startswith("._") and "/__MACOSX/" not in path
    )
