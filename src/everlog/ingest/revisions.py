"""Decide which parsed records the log lacks, and which logged ones a new parser withdraws."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

import msgspec

from everlog.index import Index, update
from everlog.ingest.ledger import Ledger
from everlog.ingest.parse import Cursor
from everlog.ingest.report import Report
from everlog.records import Record, digest, parser_version, same_source
from everlog.sources.registry import ADAPTERS

UNREAD = msgspec.json.encode(Cursor(version=0, line=0))  # the cursor of a postponed stream


def to_log(records: list[Record], index: Index, report: Report) -> Iterator[Record]:
    """The records that the archive lacks, or knows less well."""
    best: dict[str, Record] = {}
    for record in records:
        other = best.setdefault(record.id, record)
        if other is not record:
            report.duplicate += not (record.withdrawn and other.withdrawn)
            if _outranks(record, other.revision, digest(other)):
                best[record.id] = record
    for record in best.values():
        old = update.stored(index, record.id)
        if old is None:
            report.stored += not record.withdrawn
            yield record
        elif _outranks(record, old.revision, old.digest):
            report.revised += 1
            yield record
        elif _corrects(record, old, index):
            rank = _with_version(old.revision, parser_version(record.revision))
            report.revised += 1
            yield msgspec.structs.replace(record, revision=rank)
        else:
            report.duplicate += not record.withdrawn


def _outranks(record: Record, revision: int, hashed: int) -> bool:
    own = digest(record)
    # A new parser that finds the same thing in the same source adds no line to the log.
    if own == hashed and same_source(record.revision, revision):
        return False
    return (record.revision, own) > (revision, hashed)


def _corrects(record: Record, old: update.Stored, index: Index) -> bool:
    """A newer parser has the last word on a line, even where it finds less there."""
    if parser_version(record.revision) <= parser_version(old.revision) or old.n is None:
        return False
    logged = index.record(old.n)
    return (
        logged is not None
        and (logged.source, logged.abandoned) == (record.source, record.abandoned)
        and digest(record) != old.digest
    )


def end_reparse(ledger: Ledger, index: Index, among: Iterable[tuple[int, str]]) -> list[Record]:
    """Withdrawals of the records that an older parser made and that no source gives any more.

    `among` has the row and id of each record that the reparse should have met.
    """
    if not ledger.has_met("") or ledger.next_pending():
        return []
    # A stream that is damaged, or only partly here, says nothing about its later lines.
    read = {}
    for file, saved in ledger.cursors().items():
        path = PurePosixPath(file)
        if adapter := ADAPTERS.get(path.parent.name):
            lines = msgspec.json.decode(saved, type=Cursor).line if saved else float("inf")
            read[path.stem] = (adapter.version, lines)

    withdrawals = []
    unmet = [n for n, id in among if not ledger.has_met(id)]
    for _, record in index.records(unmet):
        stream, _, line = (record.source or "").partition(":")
        version, lines = read.get(stream, (0, 0))
        if parser_version(record.revision) < version and int(line) <= lines:
            # Only just above the record, so that a still newer parser can bring it back.
            rank = _with_version(record.revision, version)
            changes = {"text": "", "steps": None, "data": None, "withdrawn": True, "revision": rank}
            withdrawals.append(msgspec.structs.replace(record, **changes))
    ledger.end_reparse()
    return withdrawals


def _with_version(revision: int, version: int) -> int:
    return revision - parser_version(revision) + version
