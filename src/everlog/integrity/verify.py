"""Check each layer against the one before it. Changes nothing. Callers hold the write lock."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import apsw
import msgspec
import zstandard

from everlog import disk, paths
from everlog.archive import FORMAT_FILE, Archive, anchors, log, machine, originals
from everlog.errors import ArchiveDamaged
from everlog.index import Index, audit, losses, tombstones, update
from everlog.index.tombstones import Tombstones
from everlog.index.update import Progress
from everlog.ingest.ledger import Ledger
from everlog.ingest.parse import parse_next
from everlog.ingest.report import Report
from everlog.records import Record, digest, parser_version, stream_of
from everlog.sources.registry import ADAPTERS

LOST_RECORDS = "has gone back in time, and has lost records"
_BATCH_BYTES = 4 << 20
# In a temporary database, so that memory does not grow with the archive.
_TABLES = """
CREATE TABLE logged(id TEXT, revision INT, digest INT, withdrawn INT, stream TEXT, indexed INT);
CREATE TABLE parsed(id TEXT, revision INT, digest INT, stream TEXT)
"""
_WINNERS = """
CREATE INDEX logged_by_id ON logged(id, revision, digest);
CREATE INDEX parsed_by_id ON parsed(id);
CREATE TEMP VIEW winners AS SELECT * FROM logged l WHERE rowid = (
    SELECT rowid FROM logged WHERE id = l.id ORDER BY revision DESC, digest DESC LIMIT 1)
"""


class Problem(msgspec.Struct, frozen=True):
    layer: str  # `format`, `originals`, `log` or `index`
    file: str  # below the home
    reason: str
    at: int | None = None  # the byte at which damage to the file itself begins


class Verified(msgspec.Struct):
    files: int = 0
    records: int = 0
    problems: list[Problem] = []
    repaired: list[str] = []
    notices: list[str] = []


def verify(archive: Archive, index: Index, progress: Progress | None) -> Verified:
    with closing(Ledger(archive, scratch=True)) as scratch:
        return _Check(archive, index, scratch).run(progress)


class _Check:
    def __init__(self, archive: Archive, index: Index, scratch: Ledger) -> None:
        self._archive, self._index, self._scratch, self._db = archive, index, scratch, scratch.db
        self._own = archive.root / (machine.named(archive.home) or "-")
        self._found = Verified()
        self._streams = {path.stem: path for path in archive.streams()}
        self._damaged: set[str] = set()
        self._blanked: set[str] = set()
        self._logged_by: dict[str, Path] = {}  # for each stream, a day file with its records
        self._tombstones = Tombstones()
        self._read: dict[str, int] | None = None  # by the index, if that is sound
        # What a writer that was killed leaves behind is no damage: the next one carries on.
        self._interrupted = (archive.home / paths.WRITING).exists()

    def run(self, progress: Progress | None) -> Verified:
        archive, logs = self._archive, self._archive.log.sizes()
        sizes = [path.stat().st_size for path in self._streams.values()]
        advance = update.counter(progress, sum(logs.values()) + 2 * sum(sizes))
        self._found.files = 1 + len(logs) + len(sizes)
        self._db.execute(_TABLES)
        if (archive.root / "format.json").read_bytes() != FORMAT_FILE:
            self._problem("format", archive.root / "format.json", "is not as it was written", 0)
        self._check_index_file()
        for path in anchors.replaced(archive):
            layer = "originals" if path.suffix == ".zst" else "log"
            self._problem(layer, path, "has gone back in time; its newer state is kept")
        for path in self._streams.values():
            self._check_stream(path)
            advance(path.stat().st_size)
        for name, size in logs.items():
            self._check_day(name, size)
            advance(size)
        self._parse(advance)
        self._db.execute(_WINNERS)
        self._found.records = self._db.execute(
            "SELECT count(*) FROM winners WHERE NOT withdrawn"
        ).get
        self._compare_log()
        if self._read is not None and tombstones.pending(archive, self._index, look=False):
            self._found.notices.append("A `forget` is not finished here; `everlog sync` does that.")
        elif self._read is not None:
            self._compare_index(logs)
        self._check_losses()
        return self._found

    def _check_losses(self) -> None:
        """Records that this machine once logged, and that no machine's log has any more."""
        query = "SELECT 1 FROM logged WHERE id = ? LIMIT 1"
        for name, ids in losses.read(self._archive.home).items():
            wanted = set(ids) - self._tombstones.records
            if count := sum(not self._db.execute(query, (id,)).get for id in wanted):
                self._problem("log", self._archive.root / name, f"{LOST_RECORDS}: {count:,}")

    def _problem(self, layer: str, path: Path, reason: str, at: int | None = None) -> None:
        file = path.relative_to(self._archive.home).as_posix()
        self._found.problems.append(Problem(layer, file, reason, at))

    def _missing(self, layer: str, path: Path, reason: str, at: int | None = None) -> None:
        """Report something missing: as a notice if it may still come, or else as a problem."""
        name = self._archive.name(path)
        if not path.is_relative_to(self._own):
            self._found.notices.append(f"{name} {reason}; more may be on its way from its machine.")
        elif self._interrupted:
            self._found.notices.append(f"{name} {reason}; `everlog sync` finishes that write.")
        else:
            self._problem(layer, path, reason, at)

    def _check_stream(self, path: Path) -> None:
        end, before = 0, len(self._found.problems)
        try:
            for piece in originals.pieces(path):
                if piece.note.blanked or piece.note.renamed:
                    self._blanked.add(path.stem)
                self._check_piece(path, piece)
                end = piece.end
        except (ArchiveDamaged, zstandard.ZstdError):
            self._problem("originals", path, f"is damaged from byte {end:,}", end)
        else:
            if end < path.stat().st_size:
                self._missing("originals", path, f"is cut short after byte {end:,}", end)
        if len(self._found.problems) > before:
            self._damaged.add(path.stem)
        with suppress(ArchiveDamaged):
            self._scratch.scan(path)

    def _check_piece(self, path: Path, piece: originals.Piece) -> None:
        try:
            data = piece.data()
        except ArchiveDamaged:
            holders = ", ".join(sorted({reuse.stream for reuse in piece.note.reused}))
            self._missing("originals", path, f"cannot get the bytes that it reuses from {holders}")
            return
        # The stream that holds reused bytes may have been blanked ahead of this one.
        if not piece.note.describes(data) and not (piece.note.reused and self._tombstones.ids):
            raise ArchiveDamaged

    def _check_day(self, name: str, size: int) -> None:
        path, end = self._archive.root / name, 0
        read = (self._read or {}).get(name, 0)
        rows = []
        for number, line in enumerate(self._archive.log.lines(name), 1):
            end = line.start + line.length
            if (record := line.record) is None:
                self._problem("log", path, f"line {number:,} is damaged", line.start)
            elif record.id:
                stream = stream_of(record)
                self._logged_by.setdefault(stream, path)
                rows.append((*_rank(record), record.withdrawn, stream, end <= read))
        self._db.executemany("INSERT INTO logged VALUES (?, ?, ?, ?, ?, ?)", rows)
        if end < size:
            whole = log.decode(b"".join(disk.chunks(path, end))[:-1] + b"\n")
            report = self._problem if whole else self._missing
            report("log", path, "lacks the end of a line", end)

    def _parse(self, advance: Callable[[int], None]) -> None:
        while stream := self._scratch.next_pending():
            records, _ = parse_next(stream, self._scratch, Report(), _BATCH_BYTES)
            rows = (
                (*_rank(kept), stream_of(kept))
                for record in records
                if (kept := self._tombstones.censored(record) if self._tombstones.ids else record)
            )
            self._db.executemany("INSERT INTO parsed VALUES (?, ?, ?, ?)", rows)
            if (following := self._scratch.next_pending()) is None or following.n != stream.n:
                advance(stream.size)

    def _compare_log(self) -> None:
        # A parser's version aside, the log must know each record at least as well as its source.
        for stream, count, version in self._db.execute(
            """SELECT stream, count(DISTINCT id), max(revision % 1000) FROM parsed p
            WHERE NOT EXISTS (
                SELECT 1 FROM logged WHERE id = p.id AND revision / 1000 >= p.revision / 1000)
            GROUP BY stream"""
        ):
            query = "SELECT min(revision % 1000) FROM logged WHERE stream = ?"
            if (self._db.execute(query, (stream,)).get or version) != version:
                self._found.notices.append(f"`everlog reparse` finds more in {stream} now.")
            else:
                self._missing(
                    "log", self._streams[stream], f"has records that the log lacks: {count:,}"
                )

        for stream, count, revision in self._db.execute(
            """SELECT stream, count(*), max(revision) FROM winners w WHERE NOT withdrawn
            AND NOT EXISTS (SELECT 1 FROM parsed WHERE id = w.id AND digest = w.digest)
            AND (NOT EXISTS (SELECT 1 FROM parsed WHERE id = w.id AND revision >= w.revision))
            GROUP BY stream"""
        ):
            self._report_sourceless(stream, count, parser_version(revision))

    def _report_sourceless(self, stream: str, count: int, version: int) -> None:
        """The log has records that the originals do not give."""
        path = self._streams.get(stream)
        adapter = ADAPTERS.get(path.parent.name) if path else None
        if stream in self._damaged or stream in self._blanked:
            return
        if any(self._archive.aside.glob(f"*{stream}.zst_*")):
            self._found.notices.append(
                f"Records that outlive their originals in {stream}: {count:,}."
            )
        elif path and adapter is None:
            notice = (
                f"The client `{path.parent.name}` is not installed, so its records were not "
                "compared with their originals."
            )
            if notice not in self._found.notices:
                self._found.notices.append(notice)
        elif adapter and adapter.version != version:
            self._found.notices.append(f"Another version of Everlog has parsed {stream}.")
        else:
            day = self._logged_by[stream]
            lost = path or day.parent.parent / "originals" / "*" / f"{stream}.zst"
            state = "lacks the source of" if path else "is missing, and was the source of"
            self._missing("originals", lost, f"{state} logged records: {count:,}")

    def _check_index_file(self) -> None:
        with suppress(apsw.CorruptError, apsw.NotADBError, apsw.SQLError):
            if audit.is_sound(self._index):
                with suppress(FileNotFoundError):  # a day file, which the comparison names
                    self._tombstones.refresh(self._index)
                self._read = update.sizes_read(self._index)
        if self._read is None:
            self._problem("index", self._index.path, "is damaged", 0)

    def _compare_index(self, logs: dict[str, int]) -> None:
        index = self._index
        for name, size in (self._read or {}).items():
            if logs.get(name, 0) < size:
                state = "is shorter than it was" if name in logs else "is missing"
                self._missing("log", self._archive.root / name, state)
        if any(problem.layer == "log" for problem in self._found.problems):
            return  # so the index is bound to differ
        expected = self._db.execute(
            """SELECT id, revision, digest FROM logged l WHERE NOT withdrawn AND rowid = (
                SELECT rowid FROM logged WHERE id = l.id AND indexed
                ORDER BY revision DESC, digest DESC LIMIT 1)"""
        )
        count = wrong = 0
        for id, *rank in expected:
            count += 1
            wrong += list(update.stored(index, id) or ())[:2] != rank
        searchable = audit.searchable_count(index)
        wrong = max(wrong, abs(index.count() - count), abs(searchable - count))
        if wrong:
            self._problem("index", index.path, f"differs from the log in records: {wrong:,}")


def _rank(record: Record) -> tuple[str, int, int]:
    return record.id, record.revision, digest(record)
