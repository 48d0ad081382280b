"""Withdraw the lines of a client's `history.jsonl` that a transcript has too.

The two share no id, so they are paired by session, words and time, each prompt at most once.
"""

from collections.abc import Iterator
from datetime import timedelta

import msgspec

from everlog.index import Index, update
from everlog.index.scope import Scope, session_numbers
from everlog.ingest.ledger import Ledger
from everlog.records import Record, Standing, parser_version, revision
from everlog.sources import history

_LISTED = Scope().where("r.kind = ?", history.KIND)
_TYPED = Scope().where("(r.role = 'user' AND r.kind IS NULL OR r.kind = 'command')")
_AT_ONCE = timedelta(seconds=5)
_EARLIER, _QUEUED = timedelta(minutes=1), timedelta(hours=1)


def without_repeats(records: list[Record], index: Index, ledger: Ledger) -> list[Record]:
    """The records of a history, with a withdrawal in place of each that the index has already."""
    repeated = _pair([record for record in records if record.kind == history.KIND], index, ledger)
    return [
        _withdrawal(record) if (record.part or record).id in repeated else record
        for record in records
    ]


def overtaken(index: Index, ledger: Ledger) -> Iterator[Record]:
    """Withdrawals of the logged lines whose transcript has arrived since, from any machine."""
    number, id = ledger.paired_up_to()
    valid = Scope().with_ids([id]).select(index) == [number]  # a rebuild numbers them anew
    new = Scope().where("r.n > ?", number if valid else 0)
    # A queued prompt is soon withdrawn, and its number given again.
    lasting = new.where("(r.role != 'user' OR r.kind = ?)", history.KIND)
    last = lasting.rows(index, "n, id", "ORDER BY n DESC LIMIT 1")
    arrived = new.where(f"({_TYPED.sql} OR r.kind = ?)", history.KIND)
    first, latest = arrived.rows(index, "min(ts), max(ts)")[0]
    if first is not None:
        reach = _QUEUED // timedelta(microseconds=1)
        nearby = _LISTED.since(first - reach).until(latest + reach).select(index)
        sessions = set(arrived.select(index, "session")) - {*session_numbers(index, [""])}
        numbers = sorted({*nearby, *_LISTED.among("session", sessions).select(index)})
        listed = [record for _, record in index.records(numbers)]
        for id in sorted(_pair(listed, index, ledger)):
            yield from map(_withdrawal, Scope().with_ids([id, history.paste_id(id)]).first(index))
    if last:
        ledger.note_paired_up_to(*last[0])


def _pair(listed: list[Record], index: Index, ledger: Ledger) -> set[str]:
    """The ids of those lines for which a transcript has a prompt of their own."""
    paired = {record.id for record in listed if ledger.is_paired(record.id)}
    sessions: dict[str, list[Record]] = {}
    for record in listed:
        if record.session and record.id not in paired:
            sessions.setdefault(record.session, []).append(record)

    def assign(pairs: list[tuple[Record, Record]]) -> None:
        for line, said in sorted(pairs, key=lambda pair: abs(pair[0].ts - pair[1].ts)):
            if line.id not in paired and ledger.pair(line.id, said.id):
                paired.add(line.id)

    for session, lines in sessions.items():
        prompts = _TYPED.among("session", session_numbers(index, [session])).first(index)
        assign(history.pairs(lines, prompts))
    # Older clients name no session, and a resumed one may go by another name than its transcript.
    pairs = []
    for line in (record for record in listed if record.id not in paired):
        before, after = (_AT_ONCE, _AT_ONCE) if line.session else (_EARLIER, _QUEUED)
        nearby = _TYPED.since(line.ts - before).until(line.ts + after).first(index)
        pairs += history.pairs([line], [r for r in nearby if history.same_place(line, r)])
    assign(pairs)
    return paired


def is_unseen(record: Record, index: Index) -> bool:
    """Whether it is a line of a history that has never been logged or withdrawn."""
    return record.kind == history.KIND and update.stored(index, record.id) is None


def _withdrawal(record: Record) -> Record:
    rank = revision(Standing.WITHDRAWN, version=parser_version(record.revision))
    return msgspec.structs.replace(
        record, text="", steps=None, part=None, withdrawn=True, revision=rank
    )
