"""Run an adapter over a stream's unread lines. Reads the originals and nothing else."""

import io
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from everlog.archive import originals
from everlog.archive.originals import Note, Origin, Repository
from everlog.errors import ArchiveDamaged
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.report import Report, Unparsed
from everlog.records import Record, Standing, demoted, encodable
from everlog.sources import ADAPTERS, jsonl
from everlog.sources.contract import UNDATED, Adapter, Parsed, Problem

# What an adapter raises when a value has a shape that nobody foresaw.
_SHAPE_ERRORS = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Cursor(msgspec.Struct):
    """The start of the first line that has not been read whole."""

    version: int
    piece: int = 0
    skip: int = 0
    line: int = 1
    last: datetime | None = None  # the time of the latest dated record
    state: Any = {}


def derive(stream: Stream, ledger: Ledger, report: Report, budget: int) -> tuple[list[Record], int]:
    """Parse about `budget` bytes. Returns the records, and how many bytes that took."""
    try:
        origin = originals.read_origin(stream.path)
    except ArchiveDamaged as error:
        report.notices.append(str(error))
        origin = None
    # A later version may have captured a client that this one cannot read.
    if origin is None or origin.client not in ADAPTERS:
        ledger.parsed(stream.n, None, pending=False)
        return [], 0
    reader = _Reader(stream, origin, ADAPTERS[origin.client], ledger, report)
    size = reader.run(budget)
    return reader.records, size


class _Reader:
    """The `Source` that an adapter sees, and the loop that feeds it."""

    def __init__(
        self, stream: Stream, origin: Origin, adapter: Adapter[Any], ledger: Ledger, report: Report
    ) -> None:
        self.path = origin.path
        self.zone: tzinfo = UTC
        self.records: list[Record] = []
        self._stream, self._origin, self._adapter = stream, origin, adapter
        self._ledger, self._report = ledger, report
        self._repositories: dict[str, Repository] = {}
        self._problems: dict[int, str] = {}
        self._cursor = Cursor(adapter.version)
        if stream.cursor:
            saved = msgspec.json.decode(stream.cursor, type=Cursor)
            if saved.version == adapter.version:
                self._cursor = saved
        self._cursor.state = msgspec.convert(self._cursor.state, adapter.state)

    def sidecar(self, key: str) -> str | None:
        stream = self._ledger.sidecar(encodable(key), self._stream.n)
        if stream is None:
            return None
        try:
            data = b"".join(piece.data() for piece in originals.pieces(stream.path))
        except ArchiveDamaged as error:
            self._report.notices.append(str(error))
            return None
        return None if b"\0" in data else data.decode("utf-8", "replace")

    def occurrence(self, key: str) -> int:
        return self._ledger.occurrence(self._stream.n, key, self._cursor.line)

    def run(self, budget: int) -> int:
        first_line = self._cursor.line
        size, tail, pending = 0, b"", False
        try:
            size, tail, pending = self._read_pieces(budget)
        except ArchiveDamaged as error:
            self._report.notices.append(str(error))
            self._ledger.close_stream(self._stream.n)

        # Until a line has a time, start over at each growth: the next one may date the others.
        keep = pending or self._cursor.last or not self.records
        self._ledger.parsed(
            self._stream.n, msgspec.json.encode(self._cursor) if keep else None, pending=pending
        )
        # A last line with no newline may be whole. It is read now, and again when the file grows.
        self._read_line(tail)
        if self._cursor.last is None:
            for record in self.records:
                record.ts = datetime.fromtimestamp(max(self._origin.modified, 0), UTC)
                record.revision = demoted(record.revision, Standing.UNDATED)

        self._ledger.set_problems(self._stream.n, first_line, self._problems)
        for line, reason in self._problems.items():
            self._report.add_problem(Unparsed(self.path, line, reason))
        return size

    def _read_pieces(self, budget: int) -> tuple[int, bytes, bool]:
        """The bytes read, the unfinished last line, and whether more pieces wait."""
        cursor, size = self._cursor, 0
        partial: list[bytes] = []
        for piece in originals.pieces(self._stream.path, cursor.piece):
            self._enter(piece.note)
            data = io.BytesIO(piece.data())
            data.seek(cursor.skip if piece.start == cursor.piece else 0)
            size += piece.note.length - data.tell()
            for line in data:
                partial.append(line)
                if line.endswith(b"\n"):
                    self._read_line(b"".join(partial))
                    partial.clear()
                    cursor.piece, cursor.skip = piece.start, data.tell()
                    cursor.line += 1
            if not partial:
                cursor.piece, cursor.skip = piece.end, 0
                if size >= budget and piece.end < self._stream.size:
                    return size, b"", True
        return size, b"".join(partial), False

    def _enter(self, note: Note) -> None:
        self.zone = ZoneInfo(note.timezone)
        self._repositories |= note.repositories

    def _read_line(self, line: bytes) -> None:
        if not line or line.isspace():
            return
        quiet = True
        for item in self._parse(line):
            quiet = False
            if isinstance(item, Problem):
                self._problems.setdefault(self._cursor.line, item.reason)
            else:
                self._finish(item)
        self._report.bookkeeping += quiet

    def _parse(self, line: bytes) -> Parsed:
        for entry in jsonl.entries(line):
            if isinstance(entry, Problem):
                yield entry
                continue
            try:
                yield from self._adapter.parse(entry, self._cursor.state, self)
            except _SHAPE_ERRORS as error:
                yield Problem(f"an unexpected shape ({type(error).__name__})")

    def _finish(self, record: Record) -> None:
        """Add what only the core knows: origin, repository, parser version and a missing time."""
        cursor = self._cursor
        record.source = f"{self._stream.path.stem}:{cursor.line}"
        record.revision += self._adapter.version
        if repository := self._repositories.get(record.cwd or ""):
            record.repo, record.remote = encodable(repository.root), repository.remote
        if record.ts is UNDATED:
            record.ts, record.ts_inferred = cursor.last or UNDATED, True
        elif not record.withdrawn:
            if cursor.last is None:
                for earlier in self.records:
                    earlier.ts = record.ts
            cursor.last = record.ts
        self.records.append(record)
