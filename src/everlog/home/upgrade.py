"""Bring a home that an older Everlog has written up to date: first its index, then its records.

The records are corrected in batches, each under the lock. The ledger notes the streams that a batch
has taken up in the same transaction as their parsing, so an interrupted run carries on from there.
"""

import time
from pathlib import Path

from everlog import display
from everlog.home.writer import BATCH_BYTES, Writer
from everlog.index import parses
from everlog.index.update import Progress
from everlog.ingest import corrections, revisions
from everlog.ingest.corrections import Due
from everlog.ingest.report import Report
from everlog.ingest.revisions import UNREAD


def run(writer: Writer, progress: Progress | None) -> Report:
    """Parse again the streams whose adapter has a higher version than their records.

    It starts with a look at the whole archive, which a capture straight after need not repeat.
    """
    report, look = Report(), True
    if writer.index.outdated:
        with writer.archive.lock():
            writer.follow_log(progress)
    while True:
        with writer.writing(report, look=look):
            look = False
            due = corrections.due(writer.archive, writer.index)
            done = _next_batch(writer, due, report) if due else None
        if done is None:
            break
        if progress:
            progress(done, len(due))
        time.sleep(0.005)  # lets a waiting writer in
    writer.index.retract(corrections.PENDING)
    report.notices = [one for one in dict.fromkeys(report.notices) if one != corrections.PENDING]
    if changed := report.stored + report.revised:
        corrected = display.count(changed, "record")
        report.notices.append(f"Corrected {corrected} of an older Everlog from the originals.")
    return report


def _next_batch(writer: Writer, due: list[Due], report: Report) -> int | None:
    """Parse some of the streams, and count those that are done. None when all are finished."""
    ledger, archive = writer.ledger, writer.archive
    ledger.join_reparse()
    _enter_other_machines(writer, {stream.path.parent for stream in due}, report)
    keys = {archive.name(stream.path): stream.key for stream in due}
    entered = [(name, size) for name, size in ledger.in_order_of_capture() if name in keys]
    waiting = [(name, size) for name, size in entered if not ledger.has_met(keys[name])]
    if not waiting and not ledger.next_pending():
        # A `forget` drops other machines' streams from the ledger, with how far each was read.
        unread = {name for name, cursor in ledger.cursors().items() if cursor == UNREAD}
        waiting = [(name, size) for name, size in entered if name in unread]
        if not waiting:
            _finish(writer, due, report)
            return None
    # Those that await parsing from their start need no turn of their own.
    taken, room = ledger.unparsed() & keys.keys(), 0 if ledger.next_pending() else BATCH_BYTES // 4
    for name, size in waiting:
        if room > 0:
            taken.add(name)
            room -= size
    ledger.rewind(taken)
    ledger.note_met(keys[name] for name in taken)
    writer.log_batch(report)
    left = {name for name, _ in waiting} - taken
    return len(keys.keys() - left - ledger.unparsed())


def _enter_other_machines(writer: Writer, folders: set[Path], report: Report) -> None:
    """Enter their streams in these folders, sidecars included, without having them parsed yet."""
    ledger, archive = writer.ledger, writer.archive
    streams = (p for p in archive.streams() if p.parent in folders and not archive.is_own(p))
    others = list(map(archive.name, streams))
    before = ledger.unparsed()
    report.notices += ledger.reconcile(others)
    ledger.postpone(ledger.unparsed() & set(others) - before, UNREAD)


def _finish(writer: Writer, due: list[Due], report: Report) -> None:
    older = parses.made_by(writer.index, (parse for stream in due for parse in stream.older))
    withdrawals = revisions.end_reparse(writer.ledger, writer.index, older)
    report.revised += len(withdrawals)
    writer.append(withdrawals)
    corrections.note_done(writer.archive.home, due)
