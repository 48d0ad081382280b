"""Copy a source's new bytes into the originals."""

import codecs
import hashlib
import io
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from everlog import disk
from everlog.archive import Archive, anchors, originals
from everlog.archive.originals import Note, Reuse, StreamHeader
from everlog.errors import ArchiveDamaged
from everlog.ingest import repository, reuse
from everlog.ingest.detect import detect, why_not
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.report import Report, Skipped
from everlog.ingest.source import Refused, SourceFile
from everlog.sources import dates, generic, layouts, own, tables
from everlog.sources.registry import ADAPTERS

_PIECE_BYTES = 4 << 20
_END_BYTES = 256 << 10
_OWN_PATH = "everlog/added.jsonl"

Parts = Iterable[tuple[bytes, list[Reuse]]]


class Packed(NamedTuple):
    """A chunk of a source that has been hashed and compressed already."""

    data: bytes
    sha256: str
    frame: bytes


class Capture:
    def __init__(
        self,
        archive: Archive,
        ledger: Ledger,
        timezone: str,
        report: Report,
        date_order: str | None = None,
    ) -> None:
        self._archive, self._ledger, self._report = archive, ledger, report
        self._timezone, self._date_order = timezone, date_order
        self._repository = cache(repository.find)
        self._packed: Sequence[Packed] = ()
        # The streams with forgotten spans whose sources were met. Those still hold the text.
        self.with_blanks: dict[Path, SourceFile] = {}

    def file(self, source: SourceFile, *, trust_stamp: bool, packed: Sequence[Packed] = ()) -> int:
        """Copy what the archive lacks of a source, and say how many bytes that was."""
        self._packed = packed
        source = self._named(source) if source.nameless else source
        stream = self._ledger.latest(source.path)
        if trust_stamp and stream and stream.stamp == source.stamp:
            self._report.unchanged += 1
            return 0
        try:
            with source.reading():
                file = source.open()
            with file:
                if stream and self._continues(source, file, stream, quick=trust_stamp):
                    return self._copy_rest(source, file, stream)
            return self._copy_whole(source, stream)
        except Refused as refusal:
            self._report.skipped.append(refusal.skipped)
            return 0

    def own(self, line: bytes) -> None:
        """Append one of Everlog's own lines, which are a source like any other."""
        stream = self._ledger.latest(_OWN_PATH)
        if stream and not stream.closed:
            self._append(stream.n, stream.path, None, [(line, [])])
        else:
            self._start(
                StreamHeader(_OWN_PATH, own.CLIENT, 0, 0, time.time()), stream, [(line, [])]
            )

    def _named(self, source: SourceFile) -> SourceFile:
        """Number an input that has no name. One that came before gets the number that it had.

        A hash would be simpler, but could confirm a guess at a text that has been forgotten.
        """
        for number in count(1):
            named = source._replace(path=f"{source.path}-{number}")
            stream = self._ledger.latest(named.path)
            with suppress(Refused), named.reading(), named.open() as file:
                if stream and not self._continues(named, file, stream, quick=False):
                    continue
            break
        return named

    def _continues(
        self, source: SourceFile, file: IO[bytes], stream: Stream, *, quick: bool
    ) -> bool:
        """Whether the file starts with the stream's bytes. If so, it stands just after them."""
        if stream.closed:
            return False
        with source.reading():
            # A large transcript that a client has made longer shows by its two ends alone.
            if quick and source.plain and stream.ends:
                length = int(stream.ends.split()[0])
                if source.size > length:
                    return _ends(file, length) == stream.ends
            try:
                notes = list(originals.notes(stream.path))
            except ArchiveDamaged as error:
                self._report.notices.append(str(error))
                return False
            blanked, length = any(n.blanked for n in notes), sum(n.length for n in notes)
            # One with blanks has no `ends`, whose hash could confirm a guess, so pieces stand in.
            by_ends = quick and source.plain and blanked and source.size > length > _PIECE_BYTES
            for number, note in enumerate(notes):
                if by_ends and 0 < number < len(notes) - 1:
                    file.seek(note.length, io.SEEK_CUR)
                # Compare hashes, not sizes: a file may be rewritten to any length.
                elif not note.describes(file.read(note.length)):
                    return False
        if blanked:
            # Such a stream has a stamp only once it has been swept with its source at hand.
            self.with_blanks[stream.path] = source._replace(swept=length if stream.stamp else 0)
        return True

    def _copy_rest(self, source: SourceFile, file: IO[bytes], stream: Stream) -> int:
        start = file.tell()
        parts = ((data, list[Reuse]()) for data in chunks_of(source, file))
        self._append(stream.n, stream.path, None, parts, sidecar=bool(source.sidecar))
        added = self._copied(source, file, stream.n, start)
        if stream.path in self.with_blanks:
            # So that it is met again, should the sweep of its new bytes not finish.
            self._ledger.stamp(stream.n, None, None)
        return added

    def _copy_whole(self, source: SourceFile, earlier: Stream | None) -> int:
        found = detect(source)
        if found is None:
            raise Refused(why_not(source))
        adapter, layout, cwd = found
        order = None
        if adapter is generic.ADAPTER:
            order = self._settle_dates(source, dates.in_json(source.chunks(_PIECE_BYTES)))
        elif adapter is tables.ADAPTER:
            _check_encoding(source)
            order = self._settle_dates(source, tables.stamps(source.chunks(_PIECE_BYTES), layout))
        origin = StreamHeader(
            source.path, adapter.client, 0, 0, source.modified, source.sidecar, layout, cwd, order
        )
        with source.reading():
            file = source.open()
        with file:
            chunks = chunks_of(source, file)
            if layout == layouts.NESTED:
                # It is rewritten in place, so reading between writes to disk would mix versions.
                chunks = iter(list(chunks))
            parts: Iterator[tuple[bytes, list[Reuse]]] = ((data, []) for data in chunks)
            if layout == layouts.NESTED or (adapter.repeats and layout == layouts.DOCUMENT):
                path = self._path(origin)
                self._report.notices += reuse.list_entries(path, layout, self._ledger)
                parts = reuse.marked(chunks, path, layout, self._ledger)
            # Even an empty sidecar has a piece, which holds its origin.
            n = self._start(origin, earlier, chain([next(parts, (b"", []))], parts))
            return self._copied(source, file, n, None)

    def _settle_dates(self, source: SourceFile, stamps: Iterable[str]) -> str | None:
        """Before anything is stored, since a time that was guessed wrong would stay."""
        order, ambiguous = dates.survey(stamps)
        if ambiguous and not (order or self._date_order):
            reason = (
                f"{ambiguous} may have the day or the month first; give --date-order dmy or mdy"
            )
            raise Refused(Skipped(source.path, reason, failed=True))
        return self._date_order or order

    def _copied(self, source: SourceFile, file: IO[bytes], stream: int, start: int | None) -> int:
        length = file.tell()
        with source.reading():
            ends = _ends(file, length) if source.plain and length > _PIECE_BYTES else None
        self._ledger.stamp(stream, source.stamp, ends)
        if length == start:
            self._report.unchanged += 1
        else:
            self._report.files += 1
        return length - (start or 0)

    def _start(self, origin: StreamHeader, earlier: Stream | None, parts: Parts) -> int:
        """Open the source's next generation, and give its number in the ledger."""
        generation = earlier.generation if earlier else 0
        while True:
            generation += 1
            origin = msgspec.structs.replace(origin, generation=generation, captured=time.time())
            path = self._path(origin)
            # A stream too damaged to enter the ledger still takes up its name.
            if not path.exists() or not path.stat().st_size:
                break
        n = self._ledger.add_stream(path, origin)
        self._append(n, path, origin, parts, sidecar=bool(origin.sidecar))
        anchors.hold(self._archive, [path])
        return n

    def _append(
        self,
        n: int,
        path: Path,
        origin: StreamHeader | None,
        parts: Parts,
        *,
        sidecar: bool = False,
    ) -> None:
        adapter = ADAPTERS.get(path.parent.name)
        for data, reused in parts:
            folders = {*adapter.folders(data)} if adapter and not sidecar else set()
            folders |= {origin.cwd} if origin and origin.cwd else set()
            repositories = {cwd: repo for cwd in sorted(folders) if (repo := self._repository(cwd))}
            ready = None if reused else next((p for p in self._packed if p.data == data), None)
            hashed = ready.sha256 if ready else originals.checksum(data)
            note = Note(len(data), hashed, self._timezone, repositories, origin, reused)
            disk.append(path, [originals.pack(note, data, ready.frame if ready else None)])
            self._ledger.grew(n, path.stat().st_size)
            origin = None

    def _path(self, origin: StreamHeader) -> Path:
        return originals.stream_path(self._archive.root, self._archive.machine, origin)


def _check_encoding(source: SourceFile) -> None:
    """A spreadsheet's plain CSV is in a code page that the file does not name."""
    try:
        deque(codecs.iterdecode(source.chunks(_PIECE_BYTES), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        reason = 'not UTF-8; save it as "CSV UTF-8"'
        raise Refused(Skipped(source.path, reason, failed=True)) from None


def chunks_of(source: SourceFile, file: IO[bytes]) -> Iterator[bytes]:
    """Cut at line ends where that is cheap, so that a line mostly lies in one piece."""
    while True:
        with source.reading():
            data = file.read(_PIECE_BYTES) + file.readline(_PIECE_BYTES)
        if not data:
            return
        yield data


def _ends(file: IO[bytes], length: int) -> str:
    """Sums up the first `length` bytes by their start and their end, and stands after them."""
    file.seek(0)
    start = file.read(_END_BYTES)
    file.seek(length - _END_BYTES)
    return f"{length} {hashlib.sha256(start + file.read(_END_BYTES)).hexdigest()}"
