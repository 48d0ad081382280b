"""From a client's files to the index: capture, parse, log, index.

Each step is on disk before the next notes its progress, so running again mends any crash.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager

from everlog.archive import Archive
from everlog.index import Index, update
from everlog.index.update import Progress
from everlog.ingest import revisions
from everlog.ingest.capture import Capture
from everlog.ingest.derive import derive
from everlog.ingest.exclusions import Exclusions
from everlog.ingest.files import Listing, in_order
from everlog.ingest.ledger import Ledger
from everlog.ingest.report import Report
from everlog.records import Record

# The lock is given up after about this many source bytes.
_BATCH_BYTES = 16 << 20


class Writer:
    def __init__(self, archive: Archive, index: Index, timezone: str) -> None:
        self._archive, self._index, self._timezone = archive, index, timezone
        self.ledger = Ledger(archive)
        self._recovered = False

    def close(self) -> None:
        self.ledger.db.close()

    def take(
        self,
        listing: Listing,
        exclusions: Exclusions,
        progress: Progress | None,
        *,
        trust_stamps: bool,
        date_order: str | None = None,
    ) -> Report:
        files, skipped = in_order(listing)
        report = Report(skipped=skipped)
        self._recovered = False  # looks again for what other machines have sent
        with self._writing(report):
            waiting = deque(exclusions.admitted(files, self.ledger))
        report.excluded = len(files) - len(waiting)
        if report.excluded:
            report.notices.append(
                f"Files left out by `exclude` in config.toml: {report.excluded:,}."
            )
        capture = Capture(self._archive, self.ledger, self._timezone, report, date_order)
        advance = update.counter(progress, sum(file.size for file in waiting))

        def batch() -> None:
            new = 0
            while waiting and new < _BATCH_BYTES:
                file = waiting.popleft()
                added = capture.file(file, trust_stamp=trust_stamps)
                advance(file.size if file.sidecar else max(file.size - added, 0))
                new += added
            advance(self._log(report)[1])

        self._repeat(batch, report, waiting)
        report.skipped.sort(key=lambda skip: skip.file)
        return report

    def add(self, line: bytes) -> Record:
        """Store one of Everlog's own lines."""
        report = Report()
        with self._writing(report):
            self._drain(report)
            Capture(self._archive, self.ledger, self._timezone, report).own(line)
            return self._drain(report)[-1]

    def reparse(self, progress: Progress | None) -> Report:
        """Parse every machine's originals again, and log what comes out new or better."""
        report = Report()
        with self._writing(report):
            if not update.mirrors_log(self._index):
                update.rebuild(self._index, may_shrink=True)
                self._index.take_notices()  # they would only ask for this reparse
            streams = self._archive.streams()
            report.files = len(streams)
            report.notices += self.ledger.reconcile(streams)
            self.ledger.rewind()
            revisions.start_census(self.ledger)
        total = self.ledger.pending_size()

        def batch() -> None:
            self._log(report)
            if progress:
                progress(max(total - self.ledger.pending_size(), 0), total)

        self._repeat(batch, report)
        with self._writing(report):
            withdrawals = revisions.end_census(self.ledger, self._index)
            report.revised += len(withdrawals)
            self._append(withdrawals)
        return report

    def follow_log(self) -> None:
        """Index all that the log holds, other machines' lines too. Needs the lock."""
        lag = update.lag(self._index)
        if lag.shrunk:
            update.rebuild(self._index, may_shrink=True)
            self.ledger.rewind()
            self._index.notice(
                "Part of the log had gone, so the index was rebuilt; "
                "`everlog reparse` recreates the missing records from the originals."
            )
        else:
            update.catch_up(self._index, lag.grown)

    def _repeat(self, batch: Callable[[], None], report: Report, waiting: Sized = ()) -> None:
        """Run batches, each under the lock, until nothing is left to do."""
        while True:
            with self._writing(report):
                batch()
            if not waiting and not self.ledger.next_pending():
                return
            time.sleep(0.005)  # lets a waiting writer in

    @contextmanager
    def _writing(self, report: Report) -> Iterator[None]:
        with self._archive.lock():
            # This file outlives a writer that did not finish.
            unfinished = self._archive.home / "index" / "writing"
            crashed = unfinished.exists()
            unfinished.touch(0o600)
            if crashed or not self._recovered:
                self._recover(report)
            with self.ledger.db:
                yield
            unfinished.unlink()

    def _recover(self, report: Report) -> None:
        self.follow_log()
        machine = self._archive.machine
        for name in update.lag(self._index).grown:
            if name.startswith(f"{machine}/"):
                self._archive.log.drop_torn_line(name, update.read_size(self._index, name))
        report.notices += self.ledger.reconcile(self._archive.streams(machine))
        self._recovered = True

    def _drain(self, report: Report) -> list[Record]:
        """Log all that is pending, and give the last batch."""
        records: list[Record] = []
        while self.ledger.next_pending():
            records = self._log(report)[0]
        return records

    def _log(self, report: Report) -> tuple[list[Record], int]:
        """Parse one batch of pending originals into the log and the index."""
        records, size = [], 0
        while size < 2 * _BATCH_BYTES and (stream := self.ledger.next_pending()):
            found, read = derive(stream, self.ledger, report, _BATCH_BYTES)
            records += found
            size += read
        revisions.count_in(records, self.ledger)
        self._append(revisions.news(records, self._index, report))
        return records, size

    def _append(self, records: Iterable[Record]) -> None:
        update.catch_up(self._index, self._archive.log.append(self._archive.machine, records))
