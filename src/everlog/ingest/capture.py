"""Copy a source's new bytes into the originals."""

import hashlib
import io
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO

from everlog import sources
from everlog.archive import Archive, disk, originals
from everlog.archive.originals import Origin
from everlog.errors import ArchiveDamaged
from everlog.ingest import repository
from everlog.ingest.files import SourceFile, unreadable
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.report import Report, Skipped
from everlog.sources import own

_PIECE_BYTES = 4 << 20
_OWN_PATH = "everlog/added.jsonl"
_READ_ERRORS = (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error)


class _Unreadable(Exception):
    """A source that cannot be read costs one file, unlike a home that cannot be written."""


class Capture:
    def __init__(self, archive: Archive, ledger: Ledger, timezone: str, report: Report) -> None:
        self._archive, self._ledger, self._report = archive, ledger, report
        self._timezone = timezone
        self._repository = cache(repository.find)

    def file(self, source: SourceFile, *, trust_stamp: bool) -> int:
        """Returns how many bytes were new."""
        stream = self._ledger.latest(source.path)
        if trust_stamp and stream and stream.stamp == source.stamp:
            self._report.unchanged += 1
            return 0
        try:
            with _reading():
                file = source.open()
            with file:
                return self._copy(source, file, stream)
        except _Unreadable as failure:
            self._report.skipped.append(unreadable(source.path, failure.args[0]))
            return 0

    def own(self, line: bytes) -> None:
        """Everlog's own records enter as a source like any other."""
        source = SourceFile(_OWN_PATH, len(line), time.time(), io.BytesIO, adapter=own.ADAPTER)
        stream = self._ledger.latest(_OWN_PATH)
        self._append(source, stream, [line], continues=stream is not None and not stream.closed)

    def _copy(self, source: SourceFile, file: IO[bytes], stream: Stream | None) -> int:
        with _reading():
            continues = stream is not None and self._starts_with(file, stream)
            if not continues:
                file.seek(0)
                source = source._replace(adapter=source.adapter or sources.recognise(file))
                file.seek(0)
            start = file.tell()
        if not continues and not source.adapter:
            reason = (
                "no conversation in a known format (UTF-8 JSON lines)" if source.size else "empty"
            )
            self._report.skipped.append(Skipped(source.path, reason))
            return 0

        chunks = _chunks(file)
        first = next(chunks, b"")
        if stream and continues and not first:
            self._report.unchanged += 1
            self._ledger.stamp(stream.n, source.stamp)
            return 0
        n = self._append(source, stream, chain([first], chunks), continues=continues)
        self._ledger.stamp(n, source.stamp)
        self._report.files += 1
        return file.tell() - start

    def _starts_with(self, file: IO[bytes], stream: Stream) -> bool:
        """Compare hashes, not sizes: a file may be rewritten to any length."""
        try:
            return not stream.closed and all(
                hashlib.sha256(file.read(piece.note.length)).hexdigest() == piece.note.sha256
                for piece in originals.pieces(stream.path)
            )
        except ArchiveDamaged as error:
            self._report.notices.append(str(error))
            return False

    def _append(
        self, source: SourceFile, stream: Stream | None, chunks: Iterable[bytes], *, continues: bool
    ) -> int:
        if stream and continues:
            n, path, origin = stream.n, stream.path, None
        else:
            path, origin = self._next_generation(source, stream.generation if stream else 0)
            n = self._ledger.opened(path, origin)
        adapter = None if source.sidecar else sources.ADAPTERS.get(path.parent.name)
        for data in chunks:
            folders = sorted(adapter.folders(data)) if adapter else []
            repositories = {cwd: repo for cwd in folders if (repo := self._repository(cwd))}
            disk.append(path, [originals.pack(data, self._timezone, repositories, origin)])
            self._ledger.grew(n, path.stat().st_size)
            origin = None
        return n

    def _next_generation(self, source: SourceFile, last: int) -> tuple[Path, Origin]:
        assert source.adapter
        while True:
            last += 1
            client = source.adapter.client
            origin = Origin(source.path, client, last, time.time(), source.modified, source.sidecar)
            path = originals.stream_path(self._archive.root, self._archive.machine, origin)
            # A stream too damaged to enter the ledger still takes up its name.
            if not path.exists() or not path.stat().st_size:
                return path, origin


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Cut at line ends where that is cheap, so that a line mostly lies in one piece."""
    while True:
        with _reading():
            data = file.read(_PIECE_BYTES) + file.readline(_PIECE_BYTES)
        if not data:
            return
        yield data


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _READ_ERRORS as error:
        raise _Unreadable(error) from error
