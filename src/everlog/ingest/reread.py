"""Parse a stream entry by entry, on the side: nothing is logged and no cursor moves."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from everlog.archive.originals import Note, StreamHeader
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.parse import Reader
from everlog.ingest.report import Report
from everlog.records import Record, encodable
from everlog.sources import layouts

Parts = Iterable[tuple[Note, bytes]]


class ParsedEntry(NamedTuple):
    start: int  # in the source
    end: int
    data: bytes | None  # None past the limit
    records: list[Record]
    sidecars: dict[str, str]  # the text of those that it asked for, by key


def entries(
    path: Path, origin: StreamHeader, parts: Parts, scratch: Ledger
) -> Iterator[ParsedEntry]:
    """The last one is empty, and has the records that only the end of the source completes."""
    stream = Stream(0, path, 0, False, None, None, origin.generation, None)
    scratch.clear_occurrences()
    return _Rereader(stream, origin, scratch, Report()).entries(parts)


def logged(
    layout: str, parts: Parts, records: Callable[[int, bytes | None], list[Record]]
) -> Iterator[ParsedEntry]:
    """Like `entries`, without an adapter: `records` is given each line and its number."""
    cutter, numbers = layouts.Cutter(layout), count(1)
    start = offset = 0
    for _, data in parts:
        for line, end in cutter.feed(data):
            yield ParsedEntry(start, start := offset + end, line, records(next(numbers), line), {})
        offset += len(data)
    if cutter.waiting:
        line = cutter.rest()
        yield ParsedEntry(start, offset, line, records(next(numbers), line), {})
    yield ParsedEntry(offset, offset, b"", records(next(numbers), b""), {})


class _Rereader(Reader):
    def entries(self, parts: Parts) -> Iterator[ParsedEntry]:
        self._asked: dict[str, str] = {}
        cutter = layouts.Cutter(self._origin.layout)
        start = offset = 0
        for note, data in parts:
            self._enter(note)
            for line, end in cutter.feed(data):
                self._read_line(line)
                yield self._entry(start, start := offset + end, line)
            offset += len(data)
        if cutter.waiting:
            self._read_line(line := cutter.rest())
            yield self._entry(start, offset, line)
        self._take(self._adapter.unfinished(self._cursor.state, self))
        yield self._entry(offset, offset, b"")

    def sidecar(self, key: str) -> str | None:
        text = super().sidecar(key)
        self._asked[encodable(key)] = text or ""
        return text

    def _entry(self, start: int, end: int, data: bytes | None) -> ParsedEntry:
        entry = ParsedEntry(start, end, data, self.records, self._asked)
        self.records, self._lines, self._asked = [], [], {}
        self._cursor.line += 1
        return entry
