"""Find the finished sessions that have not been curated, and divide them into requests."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from everlog.archive import machine
from everlog.curation import results
from everlog.curation.results import Receipt
from everlog.facts import acceptance
from everlog.index import Index, stamps
from everlog.index.activity import Shows, calls
from everlog.index.scope import Scope
from everlog.origin import is_prompt
from everlog.records import Record, micros

LONGEST_TURN = 2400  # characters that are sent of one turn
_LONGEST_PART = 24_000  # and of all turns in one request
_MOST_PLANS = 20
_FINISHED_AFTER = timedelta(hours=1)  # without a new record


class Waiting(NamedTuple):
    session: int
    end: int  # the time of its last record, in microseconds
    done: tuple[datetime, str] | None  # the time and id of the last turn that has been curated


class Part(NamedTuple):
    """The turns of a session that go into one request."""

    turns: list[Record]
    more: bool  # another part follows


def waiting(index: Index, scope: Scope, now: datetime, *, again: bool = False) -> list[Waiting]:
    """The finished sessions with prompts that no model has read, the newest first.

    An undated session is left out, since its results could pass for newer than they are.
    With `again`, a reply that could not be read does not count.
    """
    receipts = {
        record.session or "": (record, receipt)
        for record, receipt in results.read(index, Scope(), Receipt)
        if not (again and receipt.unreadable)
    }
    found = []
    for session, name, prompted, end in stamps.session_ends(index, scope.prompts().dated()):
        if end > micros(now - _FINISHED_AFTER):
            continue
        if name not in receipts:
            found.append(Waiting(session, end, None))
            continue
        record, receipt = receipts[name]
        if receipt.more or prompted > micros(record.ts):
            found.append(Waiting(session, end, (record.ts, receipt.curated_through)))
    return found


def parts(index: Index, session: Waiting) -> list[Part]:
    """What is left of a session. A part ends with a prompt's last reply, where that fits."""
    turns = list(_turns(index, session))
    groups: list[list[Record]] = []
    room = 0
    for turn in turns:
        if room < _size(turn) or (is_prompt(turn) and room < 2 * LONGEST_TURN):
            groups.append([])
            room = _LONGEST_PART
        groups[-1].append(turn)
        room -= _size(turn)
    return [Part(group, group is not groups[-1]) for group in groups]


def is_local(index: Index, session: Waiting) -> bool:
    """Whether this machine captured the session's last prompt."""
    prompts = Scope().among("session", [session.session]).prompts()
    return machine.named(index.home) in stamps.log_of_latest(index, prompts).split("/")


def is_current(index: Index, part: Part) -> bool:
    """False if some of its words have been forgotten or revised since it was read."""
    return all((now := index.by_id(turn.id)) and now.text == turn.text for turn in part.turns)


def _turns(index: Index, session: Waiting) -> Iterator[Record]:
    """The user's turns, the last reply to each, and the plans that the user accepted."""
    scope = Scope().among("session", [session.session]).dated()
    if session.done:
        scope = scope.since(session.done[0])
    plans = calls.flagged(index, scope.of_type("action"), Shows.PLAN, _MOST_PLANS)
    accepted = scope.with_ids(plan.id for plan in plans if acceptance.of(index, plan))
    said = [n for kind in (scope.prompts(), scope.replies(), accepted) for n in kind.select(index)]
    records = Scope().among("n", said).first(index)
    if session.done:
        ts, id = session.done
        ids = [record.id for record in records]
        records = records[ids.index(id) + 1 :] if id in ids else [r for r in records if r.ts > ts]
    for record, following in zip(records, [*records[1:], None], strict=False):
        if record.type == "action" or is_prompt(record) or not following or is_prompt(following):
            yield record


def _size(turn: Record) -> int:
    return min(len(turn.text), LONGEST_TURN) + 30
