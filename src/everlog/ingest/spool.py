"""Keep bytes that can only be read once, or only slowly, where they can be read at will."""

import io
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from everlog import paths
from everlog.ingest.compressed import Opener


def spooled(file: IO[bytes], home: Path, stack: ExitStack) -> Opener:
    """Copy a file's rest into one that has no name, and lasts as long as `stack`."""
    copy = stack.enter_context(tempfile.TemporaryFile(dir=home / paths.INDEX))  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    return lambda: io.BufferedReader(_View(copy))


class _View(io.RawIOBase):
    """Reads a file that others read too, from a position of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._at = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._at)
        self._at = self._file.seek(offset, whence)
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._at)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
