"""Decide which parsed records are news to the log, and which logged ones a new parser disowns."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from everlog.index import Index, update
from everlog.ingest.derive import Cursor
from everlog.ingest.ledger import Ledger
from everlog.ingest.report import Report
from everlog.records import Record, digest, parser_version, same_source
from everlog.sources import ADAPTERS


def news(records: list[Record], index: Index, report: Report) -> Iterator[Record]:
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
            record.revision = _with_version(old.revision, parser_version(record.revision))
            report.revised += 1
            yield record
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


def start_census(ledger: Ledger) -> None:
    ledger.db.execute("DELETE FROM met; INSERT INTO met VALUES ('')")


def count_in(records: list[Record], ledger: Ledger) -> None:
    """Any writer may parse a part of a reparse, so each one notes what it meets."""
    if _has_met(ledger, ""):
        ledger.db.executemany("INSERT OR IGNORE INTO met VALUES (?)", ((r.id,) for r in records))


def end_census(ledger: Ledger, index: Index) -> list[Record]:
    """Withdrawals of the records that an older parser made and that no source gives any more."""
    if not _has_met(ledger, "") or ledger.next_pending():
        return []
    # A stream that is damaged, or only partly here, says nothing about its later lines.
    read = {}
    for file, saved in ledger.db.execute("SELECT file, cursor FROM streams WHERE NOT closed"):
        path = PurePosixPath(file)
        if adapter := ADAPTERS.get(path.parent.name):
            lines = msgspec.json.decode(saved, type=Cursor).line if saved else float("inf")
            read[path.stem] = (adapter.version, lines)

    withdrawals = []
    unmet = [
        n for n, id in index.db.execute("SELECT n, id FROM records") if not _has_met(ledger, id)
    ]
    for _, record in index.records(unmet):
        stream, _, line = (record.source or "").partition(":")
        version, lines = read.get(stream, (0, 0))
        if parser_version(record.revision) < version and int(line) <= lines:
            # Only just above the record, so that a still newer parser can bring it back.
            rank = _with_version(record.revision, version)
            changes = {"text": "", "steps": None, "data": None, "withdrawn": True, "revision": rank}
            withdrawals.append(msgspec.structs.replace(record, **changes))
    ledger.db.execute("DELETE FROM met")
    return withdrawals


def _has_met(ledger: Ledger, id: str) -> bool:
    return bool(ledger.db.execute("SELECT 1 FROM met WHERE id = ?", (id,)).get)


def _with_version(revision: int, version: int) -> int:
    return revision - parser_version(revision) + version
