"""Something to capture: a file, a member of an archive, or a conversation's rows in a database."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import apsw
import zstandard

from everlog.ingest.report import Skipped

if TYPE_CHECKING:
    from everlog.sources.contract import Adapter

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def read_errors() -> tuple[type[Exception], ...]:
    """What reading a source may raise. An `except` clause asks only once there is an error."""
    import lzma
    import tarfile
    import zipfile

    return (
        OSError,
        EOFError,
        NotImplementedError,
        UnicodeError,
        apsw.Error,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        zstandard.ZstdError,
    )


class Refused(Exception):
    """A source that cannot be read costs one file, unlike a home that cannot be written."""

    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped


class SourceFile(NamedTuple):
    path: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    stamp: str = ""  # changes whenever the content may have
    adapter: "Adapter[Any] | None" = None  # None leaves it to the content
    sidecar: str | None = None
    plain: bool = False  # a file as it lies on disk, in which seeking is cheap
    swept: int = 0  # bytes that earlier runs have searched for forgotten text
    nameless: bool = False  # such as standard input; capture adds a number to its path

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except read_errors() as error:
            raise Refused(unreadable(self.path, error)) from error

    def chunks(self, size: int) -> Iterator[bytes]:
        with self.reading(), self.open() as file:
            yield from iter(lambda: file.read(size), b"")


def unreadable(path: str, error: Exception) -> Skipped:
    cause = getattr(error, "strerror", None) or error
    return Skipped(path, f"could not be read: {cause}", failed=True)
