"""From a client's files to the index: capture, parse, log, index.

Each step is on disk before the next notes its progress, so running again recovers from any crash.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from everlog import paths
from everlog.archive import Archive, anchors, rewrite
from everlog.errors import BadInput
from everlog.index import Index, audit, losses, renew, tombstones, update
from everlog.index.derived import Derived, Prepared
from everlog.index.tombstones import Tombstone, Tombstones
from everlog.index.update import Progress
from everlog.ingest import corrections, repeats, revisions
from everlog.ingest.bulk import Batches
from everlog.ingest.capture import Capture
from everlog.ingest.client_files import Listing, in_order
from everlog.ingest.exclusions import Exclusions
from everlog.ingest.ledger import Ledger
from everlog.ingest.parse import parse_next
from everlog.ingest.report import Report
from everlog.ingest.source import SourceFile
from everlog.records import Record
from everlog.sources import history, own
from everlog.sources.builder import uncut

if TYPE_CHECKING:
    from everlog.ingest.ahead import ParsingAhead

# The lock is given up after about this many source bytes.
BATCH_BYTES = 16 << 20


class Writer:
    def __init__(self, archive: Archive, index: Index, timezone: str) -> None:
        self.archive, self.index, self._timezone = archive, index, timezone
        self.ledger = Ledger(archive)
        self.added = 0  # own lines
        self._tombstones = Tombstones()
        self._swept: set[Path] = set()  # in this run, since something forgotten turned up there
        self._folder_times: list[int] | None = None  # as our last write left them

    def close(self) -> None:
        self.ledger.close()

    def ingest(
        self,
        listing: Listing,
        exclusions: Exclusions,
        progress: Progress | None,
        *,
        trust_stamps: bool,
        date_order: str | None = None,
        parallel: bool = False,
        look: bool = True,
    ) -> Report:
        files, skipped = in_order(listing)
        report = Report(skipped=skipped)
        self._swept.clear()
        with self.writing(report, look=look):
            waiting = list(exclusions.admitted(files, self.ledger))
        report.excluded = len(files) - len(waiting)
        if report.excluded:
            report.notices.append(
                f"Files left out by `exclude` in config.toml: {report.excluded:,}."
            )
        capture = Capture(self.archive, self.ledger, self._timezone, report, date_order)
        advance = update.counter(progress, sum(file.size for file in waiting))

        batches = Batches(waiting, self.ledger, self.index, BATCH_BYTES, parallel=parallel)

        def batch() -> None:
            to_log = batches.capture_next(capture, advance, trust_stamps=trust_stamps)
            if capture.with_blanks:
                self._sweep_sources(capture.with_blanks)
            size = self.log_batch(report, to_log, batches.parsing)[1]
            batches.logged(size)
            advance(size)
            self.append(list(repeats.overtaken(self.index, self.ledger)))

        with batches:
            self._repeat(batch, report, batches.waiting)
        report.skipped.sort(key=lambda skip: skip.file)
        return report

    def is_ready_for(self, sources: list[SourceFile]) -> bool:
        """Whether the log, and the streams of these sources, are as the last writer left them.

        Then they can be appended to without a look at every other file of the archive.
        """
        with self.archive.lock():
            streams = [*filter(None, (self.ledger.latest(source.path) for source in sources))]
            if not streams or self.index.outdated or any(update.lag(self.index)):
                return False
            if not all(
                one.path.exists() and one.path.stat().st_size == one.size for one in streams
            ):
                return False
            self._folder_times = anchors.folder_times(self.archive)
        return True

    def add(self, line: bytes) -> Record:
        """Store one of Everlog's own lines."""
        with self.writing(Report()):
            return self._add(line)

    def add_new(self, lines: list[tuple[bytes, list[str]]]) -> list[Record]:
        """Store the lines whose records, named by their ids, are neither here nor forgotten.

        Gives the records of all the lines.
        """
        report = Report()
        with self.writing(report):
            self.drain(report)
            if new := {ids[0]: line for line, ids in lines if not any(map(self._has_had, ids))}:
                self._capture(b"".join(new.values()), report)
                self.drain(report)
        every = dict.fromkeys(id for _, ids in lines for id in ids)
        return list(filter(None, map(self.index.by_id, every)))

    def _has_had(self, id: str) -> bool:
        return id in self._tombstones.records or update.stored(self.index, id) is not None

    def _capture(self, lines: bytes, report: Report) -> None:
        self._swept.clear()
        Capture(self.archive, self.ledger, self._timezone, report).own(lines)
        self.added += 1

    def _add(self, line: bytes) -> Record:
        report = Report()
        self.drain(report)
        self._capture(line, report)
        logged = self.log_batch(report)[0]
        if not logged:
            self.drain(report)
            raise BadInput("This very message, with its time, was forgotten, and stays so.")
        return (self.drain(report) or logged)[-1]

    def add_tombstone(self, tombstone: Tombstone, text: str) -> None:
        """Needs the lock."""
        entry = {"ts": datetime.now(UTC).isoformat(), "type": "tombstone", "role": "system"}
        self._add(own.line(entry | {"text": text, "data": msgspec.to_builtins(tombstone)}))

    def reparse(self, progress: Progress | None) -> Report:
        """Parse every machine's originals again, and log what comes out new or better."""
        report = Report()
        with self.writing(report):
            if not update.mirrors_log(self.index):
                renew.rebuild(self.index, may_shrink=True)
                self.index.take_notices()  # they would only ask for this reparse
            streams = self.archive.stream_names()
            report.files = len(streams)
            report.notices += self.ledger.reconcile(streams)
            self.ledger.start_reparse()
            corrected = corrections.due(self.archive, self.index)
        total = self.ledger.pending_size()

        def batch() -> None:
            self.log_batch(report)
            if progress:
                progress(max(total - self.ledger.pending_size(), 0), total)

        self._repeat(batch, report)
        with self.writing(report):
            withdrawals = revisions.end_reparse(self.ledger, self.index, audit.ids(self.index))
            report.revised += len(withdrawals)
            self.append(withdrawals)
            if corrected:
                corrections.note_done(self.archive.home, corrected)
        return report

    def catch_up(self) -> bool:
        """For a reader, who does not wait: false if another process is writing."""
        with self.archive.lock(wait=False) as held:
            if held:
                self.follow_log()
        if held and tombstones.pending(self.archive, self.index, look=True):
            report = Report()
            with self.writing(report, wait=False, look=True) as held:
                for notice in report.notices:
                    self.index.notice(notice)
        return held

    def follow_log(self, progress: Progress | None = None) -> None:
        """Index all that the log holds, other machines' lines too. Needs the lock."""
        for notice in rewrite.recover(self.archive):
            self.index.notice(notice)
        if self.index.outdated:
            self.index.reopen()  # another process may have rebuilt it
        if self.index.outdated:
            renew.rebuild(self.index, progress, may_shrink=True)
        lag = update.lag(self.index)
        if lag.grown and self.index.is_new():
            self.index.notice("The index was missing or damaged, so it was rebuilt from the log.")
        if lag.shrunk:
            losses.note(self.archive, self.index)
            renew.rebuild(self.index, may_shrink=True)
            self.ledger.rewind()
            self.index.notice(
                "Part of the log had gone, so the index was rebuilt; "
                "`everlog reparse` recreates the missing records from the originals."
            )
        else:
            update.catch_up(self.index, lag.grown)

    def _repeat(self, batch: Callable[[], None], report: Report, waiting: Sized = ()) -> None:
        """Run batches, each under the lock, until nothing is left to do."""
        while True:
            with self.writing(report):
                batch()
            if not waiting and not self.ledger.next_pending():
                return
            time.sleep(0.005)  # lets a waiting writer in

    @contextmanager
    def writing(self, report: Report, *, wait: bool = True, look: bool = False) -> Iterator[bool]:
        """Hold the lock, having recovered from any crash. False if it is not awaited.

        With `look`, it also takes in what other machines have sent since the last time.
        """
        with self.archive.lock(wait=wait) as held:
            if not held:
                yield False
                return
            # This file outlives a writer that did not finish.
            unfinished = self.archive.home / paths.WRITING
            crashed = unfinished.exists()
            unfinished.touch(0o600)
            fresh = look or self._folder_times != anchors.folder_times(self.archive)
            if crashed or fresh:
                self._recover(report, crashed=crashed)
            with self.ledger.transaction():
                self._apply_tombstones(look=crashed or fresh)
                yield True
                self._apply_tombstones(look=False)
            self._folder_times = anchors.folder_times(self.archive)
            unfinished.unlink()

    def _apply_tombstones(self, *, look: bool) -> None:
        """Apply new tombstones. With `look`, also the old ones to files that have arrived."""
        if self._tombstones.refresh(self.index) and tombstones.pending(
            self.archive, self.index, look=look
        ):
            self._sweep({})

    def _sweep(self, suspects: Mapping[Path, SourceFile | None]) -> None:
        """Apply the tombstones to what has changed, and to these streams, each with its source."""
        from everlog.blanking import sweep

        if further := sweep.sweep(self.archive, self.index, self.ledger, suspects):
            self.add_tombstone(further, "Forgot further copies of a text.")

    def _sweep_sources(self, sources: dict[Path, SourceFile]) -> None:
        """Search the new bytes of streams with blanks, while their sources show what those hid."""
        self._sweep(sources)
        for source in sources.values():
            if stream := self.ledger.latest(source.path):
                self.ledger.stamp(stream.n, source.stamp, None)
        sources.clear()

    def _recover(self, report: Report, *, crashed: bool) -> None:
        self.follow_log()
        machine = self.archive.machine
        for name in update.lag(self.index).grown:
            if name.startswith(f"{machine}/"):
                self.archive.log.drop_torn_line(name, update.sizes_read(self.index).get(name, 0))
                report.notices.append(f"An unfinished last line in {name} is written again.")
                if not crashed:  # so its record may count as logged
                    self.ledger.rewind()
        report.notices += self.ledger.reconcile(self.archive.stream_names(machine))
        report.notices += self.index.take_notices()

    def drain(self, report: Report) -> list[Record]:
        """Log all that is pending, and give the last batch."""
        records: list[Record] = []
        while self.ledger.next_pending():
            records = self.log_batch(report)[0]
        return records

    def log_batch(
        self, report: Report, most: int | None = None, ahead: "ParsingAhead | None" = None
    ) -> tuple[list[Record], int]:
        """Parse one batch of pending originals into the log and the index."""
        records, size, to_sweep = [], 0, None
        prepared: dict[bytes, tuple[Record, Derived]] = {}
        while size < (most or 2 * BATCH_BYTES) and (stream := self.ledger.next_pending()):
            parsed = ahead.take(stream, report, prepared) if ahead else None
            found, read = parsed or parse_next(stream, self.ledger, report, BATCH_BYTES)
            size += read
            if not (self._tombstones.ids and any(map(self._may_be_forgotten, found))):
                records += found
            elif stream.path in self._swept:
                records += filter(None, map(self._tombstones.censored, found))
            else:
                self.ledger.parsed(stream.n, None, pending=True)
                to_sweep = stream.path
                break
        self.ledger.note_met(record.id for record in records)
        said = [record for record in records if not history.is_listed(record)]
        self.append(revisions.to_log(said, self.index, report), prepared)
        if listed := list(filter(history.is_listed, records)):
            listed = repeats.without_repeats(listed, self.index, self.ledger)
            self.append(revisions.to_log(listed, self.index, report))
        if to_sweep:
            self._swept.add(to_sweep)
            self._sweep({to_sweep: None})
        return records, size

    def _may_be_forgotten(self, record: Record) -> bool:
        """A history that arrives after a `forget` may repeat the prompts that it took."""
        late = record.ts <= self._tombstones.latest and repeats.is_unseen(record, self.index)
        return late or any(map(self._tombstones.holds, (record, uncut(record))))

    def append(self, records: Iterable[Record], prepared: Prepared | None = None) -> None:
        encoded = {id(record): line for line, (record, _) in (prepared or {}).items()}
        names = self.archive.log.append(self.archive.machine, records, encoded)
        anchors.hold(self.archive, (self.archive.root / name for name in names))
        update.catch_up(self.index, names, prepared=prepared)
