"""List a zip's members, and those of the zips in it. No member's name is ever used on disk."""

import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

from everlog import paths
from everlog.ingest.report import Skipped
from everlog.ingest.source import READ_ERRORS, Refused, SourceFile, unreadable

LARGEST = 64 << 30  # unpacked bytes, the inner zips' included
DEEPEST = 4  # zips within one another
MOST_MEMBERS = 200_000
# Conversations pack about tenfold. Only a bomb is both this large and this dense.
DENSE_FROM, DENSEST = 2 << 30, 500


def members(zipped: SourceFile, home: Path, stack: ExitStack) -> list[SourceFile | Skipped]:
    """All of them or, past a limit, none."""
    try:
        with zipped.reading():
            file = stack.enter_context(zipped.open())
            return list(_Walk(zipped, home, stack).members(file, zipped.path, 1))
    except Refused as refusal:
        return [refusal.skipped]


class _Walk:
    def __init__(self, zipped: SourceFile, home: Path, stack: ExitStack) -> None:
        self._zipped, self._home, self._stack = zipped, home, stack
        self._size = self._count = 0

    def members(self, file: IO[bytes], path: str, depth: int) -> Iterator[SourceFile | Skipped]:
        archive = self._stack.enter_context(zipfile.ZipFile(file))
        self._check(archive.infolist(), depth)
        for member in archive.infolist():
            name = f"{path}/{member.filename}"
            if member.flag_bits & 1:
                yield Skipped(name, "encrypted; unpack it first", failed=True)
            elif name.lower().endswith(".zip") and not member.filename.startswith("__MACOSX/"):
                try:
                    yield from self.members(self._spooled(archive, member), name, depth + 1)
                except READ_ERRORS as error:
                    yield unreadable(name, error)
            elif not name.endswith("/"):
                modified = time.mktime((*member.date_time, 0, 0, -1))
                yield SourceFile(name, member.file_size, modified, partial(archive.open, member))

    def _spooled(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
        """Reading a zip means seeking, which inside another would unpack it again each time."""
        copy = self._stack.enter_context(tempfile.TemporaryFile(dir=self._home / paths.INDEX))  # noqa: SIM115
        with archive.open(member) as inner:
            shutil.copyfileobj(inner, copy)
        return copy

    def _check(self, members: list[zipfile.ZipInfo], depth: int) -> None:
        # A member is never read past the size that it declares.
        self._size += sum(member.file_size for member in members)
        self._count += len(members)
        limits = {
            f"has zips nested more than {DEEPEST} deep": depth > DEEPEST,
            f"has more than {MOST_MEMBERS:,} members": self._count > MOST_MEMBERS,
            f"unpacks to more than {LARGEST >> 30} GB": self._size > LARGEST,
            f"unpacks to more than {DENSEST} times its size": (
                self._size > max(DENSE_FROM, DENSEST * self._zipped.size)
            ),
        }
        for reason, passed in limits.items():
            if passed:
                raise Refused(Skipped(self._zipped.path, reason, failed=True))
