"""Run an adapter over a stream's unread lines. Reads the originals and nothing else."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from everlog.archive import originals
from everlog.archive.originals import Note, Repository, StreamHeader
from everlog.errors import ArchiveDamaged
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.report import Report, Unparsed
from everlog.records import Record, Standing, demoted, encodable, raised
from everlog.sources import handoffs, layouts, tree
from everlog.sources.contract import UNDATED, Parsed, Problem
from everlog.sources.registry import ADAPTERS

# What an adapter raises when a value has a shape that nobody foresaw.
_SHAPE_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class Cursor(msgspec.Struct):
    """The start of the first line that has not been read whole."""

    version: int
    piece: int = 0
    skip: int = 0
    line: int = 1
    last: datetime | None = None  # the time of the latest dated record
    state: Any = {}
    repositories: dict[str, Repository] = {}
    abandoned: list[tuple[int, int]] = []  # half-open ranges of lines
    moves: tree.Moves = {}
    again: bool = False  # lines that are logged already have since been abandoned
    reported: int = 0  # the lines below this one have been counted in a report


def parse_next(
    stream: Stream, ledger: Ledger, report: Report, budget: int
) -> tuple[list[Record], int]:
    """Parse about `budget` bytes. Returns the records, and how many bytes that took."""
    try:
        note = originals.first_note(stream.path)
    except ArchiveDamaged as error:
        report.notices.append(str(error))
        note = None
    # A later version may have captured a client that this one cannot read.
    if not note or not note.origin or note.origin.client not in ADAPTERS:
        ledger.parsed(stream.n, None, pending=False)
        return [], 0
    reader = Reader(stream, note.origin, ledger, report)
    size = reader.run(budget)
    return [record for record in reader.records if rename(record, note.renamed).id], size


def rename(record: Record, renamed: dict[str, str]) -> Record:
    """Give a record from blanked bytes its true ids. One that was forgotten is left with none."""
    if renamed:
        record.id = renamed.get(record.id, record.id)
        if record.part:
            record.part.id = renamed.get(record.part.id, record.part.id)
            record.id = record.id if record.part.id else ""
        record.session = renamed.get(record.session or "") or record.session
        record.call = renamed.get(record.call or "") or record.call
    return record


class Reader:
    """The `Source` that an adapter sees, and the loop that feeds it."""

    def __init__(
        self, stream: Stream, origin: StreamHeader, ledger: Ledger, report: Report
    ) -> None:
        adapter = ADAPTERS[origin.client]
        self.path = origin.path
        self.cwd = origin.cwd and encodable(origin.cwd)
        self.date_order = origin.date_order
        self.zone: tzinfo = UTC
        self.records: list[Record] = []
        self._stream, self._origin, self._adapter = stream, origin, adapter
        self._ledger, self._report = ledger, report
        self._lines: list[int] = []  # of each record
        self._problems: dict[int, str] = {}
        self._cursor = Cursor(adapter.version)
        if stream.cursor:
            saved = msgspec.json.decode(stream.cursor, type=Cursor)
            if saved.version == adapter.version:
                self._cursor = saved
        self._cursor.state = msgspec.convert(self._cursor.state, adapter.state)
        self._first_line = self._cursor.line

    def sidecar(self, key: str) -> str | None:
        stream = self._ledger.sidecar(encodable(key), self._stream.n)
        if stream is None:
            return None
        try:
            if sum(note.length for note in originals.notes(stream.path)) > layouts.LONGEST:
                return None
            data = b"".join(piece.data() for piece in originals.pieces(stream.path))
        except ArchiveDamaged as error:
            self._report.notices.append(str(error))
            return None
        return None if b"\0" in data else data.decode("utf-8", "replace")

    def occurrence(self, key: str) -> int:
        return self._ledger.occurrence(self._stream.n, key, self._cursor.line)

    def abandon(self, key: str) -> None:
        cursor = self._cursor
        first = self._ledger.first_occurrence(self._stream.n, key)
        if first and first < cursor.line and (first, cursor.line) not in cursor.abandoned:
            cursor.abandoned.append((first, cursor.line))
            cursor.again |= first < self._first_line

    def branch_from(self, key: str) -> None:
        cursor = self._cursor
        parent = self._ledger.first_occurrence(self._stream.n, key) or 0
        if cursor.line not in cursor.moves and parent < cursor.line:
            edges = cursor.moves[cursor.line] = tree.move(cursor.moves, cursor.line, parent)
            cursor.again |= min(edges, default=cursor.line) < self._first_line

    def run(self, budget: int) -> int:
        cursor = self._cursor
        tail: bytes | None = b""
        size, pending = 0, False
        try:
            size, tail, pending = self._read_pieces(budget)
        except ArchiveDamaged as error:
            self._report.notices.append(str(error))
            self._ledger.close_stream(self._stream.n)
        self._save(pending)
        if not pending:
            # A last line with no newline may be whole. It is read now, and again on growth.
            self._read_line(tail)
            self._take(self._adapter.unfinished(cursor.state, self))

        for record, line in zip(self.records, self._lines, strict=True):
            if cursor.last is None:
                record.ts = datetime.fromtimestamp(max(self._origin.modified, 0), UTC)
                record.revision = demoted(record.revision, Standing.UNDATED)
            left = int(any(first <= line < end for first, end in cursor.abandoned))
            left += tree.switches_of(cursor.moves, line) if cursor.moves else 0
            if left and not record.withdrawn and record.kind != "title":
                record.abandoned, record.revision = left % 2 == 1, raised(record.revision, left)

        self._ledger.set_problems(self._stream.n, self._first_line, self._problems)
        for line, reason in self._problems.items():
            if line >= cursor.reported:
                self._report.add_problem(Unparsed(self.path, line, reason))
        return size

    def _save(self, pending: bool) -> None:
        cursor = self._cursor
        # Until a line has a time, start over at each growth: the next one may date the others.
        keep = bool(pending or cursor.last or not self.records)
        if cursor.again and not pending:
            cursor = Cursor(cursor.version, abandoned=cursor.abandoned, reported=cursor.line + 1)
            cursor.moves = self._cursor.moves
            keep = pending = True
        saved = msgspec.json.encode(cursor) if keep else None
        self._ledger.parsed(self._stream.n, saved, pending=pending)

    def _read_pieces(self, budget: int) -> tuple[int, bytes | None, bool]:
        """The bytes read, the unfinished last line, and whether more pieces wait."""
        cursor, size = self._cursor, 0
        cutter = layouts.Cutter(self._origin.layout)
        skip = cursor.skip
        for piece in originals.pieces(self._stream.path, cursor.piece):
            self._enter(piece.note)
            for line, end in cutter.feed(piece.data()[skip:]):
                self._read_line(line)
                cursor.piece, cursor.skip = piece.start, skip + end
                cursor.line += 1
            size, skip = size + piece.note.length - skip, 0
            if not cutter.waiting:
                cursor.piece, cursor.skip = piece.end, 0
            if size >= budget and piece.end < self._stream.size and cursor.line > self._first_line:
                return size, b"", True
        return size, cutter.rest(), False

    def _enter(self, note: Note) -> None:
        self.zone = ZoneInfo(note.timezone)
        for cwd, found in note.repositories.items():
            self._cursor.repositories[encodable(cwd)] = Repository(
                encodable(found.root), found.remote
            )

    def _read_line(self, line: bytes | None) -> None:
        text = self._origin.layout == layouts.TEXT
        if line == b"" or (line and line.isspace() and not text):
            return
        quiet = not self._take(self._parse(line))
        if quiet and not text and self._cursor.line >= self._cursor.reported:
            self._report.bookkeeping += 1

    def _take(self, items: Iterable[Record | Problem]) -> bool:
        """Keep the records and problems, and say whether there were any."""
        item = None
        for item in items:
            if isinstance(item, Problem):
                self._problems.setdefault(self._cursor.line, item.reason)
            else:
                for record in handoffs.separated(item):
                    self._finish(record)
        return item is not None

    def _parse(self, line: bytes | None) -> Parsed:
        for entry in layouts.entries(line, self._origin.layout):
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
        if repository := cursor.repositories.get(record.cwd or ""):
            record.repo, record.remote = repository.root, repository.remote or record.remote
        if record.ts is UNDATED:
            record.ts, record.ts_inferred = cursor.last or UNDATED, True
        elif not record.withdrawn:
            if cursor.last is None:
                for earlier in self.records:
                    earlier.ts = record.ts
            cursor.last = record.ts
        self.records.append(record)
        self._lines.append(cursor.line)
