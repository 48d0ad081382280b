"""Every change to a file, and which of them wrote a line."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from everlog import secrets
from everlog.errors import BadInput
from everlog.index.activity import calls
from everlog.records import Record, from_micros
from everlog.replay import diffs, moments, outside, sheets
from everlog.replay.edits import Edit, Patch, Replace
from everlog.replay.moments import Moment
from everlog.replay.timeline import Timeline


class Change(msgspec.Struct, kw_only=True):
    id: str  # of the call; for an outside change, of the call that revealed it
    ts: datetime  # for an outside change, by when it had happened
    op: str  # "write", "edit", "patch", "move", "delete" or "outside"
    diff: str  # unified hunks; without line numbers where the file around them is unknown
    session: str | None
    client: str
    model: str | None
    prompt: Record | None = None  # that led to it
    reasoning: Record | None = None  # what the assistant said or thought just before
    suspects: list[str] = []  # ids of the commands that may have made an outside change


class History(msgspec.Struct):
    path: str
    changes: list[Change] = []  # the latest first
    line: str | None = None  # the text of the line that was asked about
    notices: list[str] = []
    next_offset: int | None = None


class _Turn(NamedTuple):
    """One change, with the sheets on both sides."""

    event: int
    outside: bool
    before: str
    after: str


def changes(
    timeline: Timeline,
    moment: Moment,
    session: int | None,
    limit: int,
    offset: int,
    *,
    masked: bool = False,
) -> History:
    found = History(timeline.path)
    turns = (
        t for t in _turns(timeline, moment) if session in (None, timeline.entries[t.event].session)
    )
    for number, turn in enumerate(turns):
        if number == offset + limit:
            found.next_offset = number
            break
        if number >= offset:
            found.changes.append(_change(timeline, turn, masked))
    if not found.changes and not offset and limit:
        found.notices.append("The record holds no change to this file.")
    return found


def blame(timeline: Timeline, moment: Moment, line: int, *, masked: bool = False) -> History:
    """Follow a line back by its number, and by its text where the file around it is unknown."""
    finding = moments.find(timeline, moment)
    sheet = finding.state.sheet
    lines = sheets.lines(sheet)
    if line > len(lines) and not sheet.endswith(sheets.MORE):
        raise BadInput(f"The file then had only {len(lines):,} lines.")
    if line > len(lines) or not sheets.is_whole(text := lines[line - 1]):
        return History(timeline.path, notices=[f"The record does not show line {line} then."])

    shown = sheets.lines(secrets.mask_slice(sheet))[line - 1] if masked else text
    found = History(timeline.path, line=shown.removesuffix("\n"), notices=finding.notices)
    at: int | None = line - 1
    for turn in _turns(timeline, moment):
        if at is not None and sheets.is_whole(turn.after) and sheets.is_whole(turn.before):
            at = _earlier(sheet, turn.after, at) if sheets.is_whole(sheet) else at
            sheet = turn.before
            if at is not None and sheets.lines(turn.after)[at : at + 1] == [text]:
                at = _earlier(turn.after, turn.before, at)
                if at is not None:
                    continue
                found.changes.append(_change(timeline, turn, masked))
                return found
        at = None
        if f"+{text.rstrip()}" in map(str.rstrip, _diff(timeline, turn).split("\n")):
            found.changes.append(_change(timeline, turn, masked))
            if not sheets.is_whole(turn.after):
                found.notices.append("The line was traced by its text, so it may be a look-alike.")
            return found
    found.notices.append(
        "No recorded change wrote this line: it was there before, or came from outside."
    )
    return found


def _earlier(after: str, before: str, at: int) -> int | None:
    """Where a line stood before a change; None if the change wrote it."""
    shift = 0
    for group in diffs.groups(sheets.lines(before), sheets.lines(after)):
        for tag, _, old_end, start, end in group:
            if start <= at < end and tag != "equal":
                return None
            if end <= at:
                shift = old_end - end
    return at + shift


def _turns(timeline: Timeline, moment: Moment) -> Iterator[_Turn]:
    """The latest first."""
    for i, (before, after, surprise) in timeline.in_reverse(moment.last):
        old, new = ("" if state.absent else state.sheet for state in (before, after))
        if timeline.entries[i].changes:
            if not (sheets.is_whole(old) and sheets.is_whole(new)) and timeline.event(i).edits:
                undone, later = timeline.backward(i), timeline.backward(i + 1)
                if undone.whole and later.whole and undone.anchor == later.anchor:
                    old, new = undone.sheet, later.sheet
            yield _Turn(i, False, old, new)
        if surprise:
            left = timeline.forward(i - 1).after
            yield _Turn(i, True, "" if left.absent else left.sheet, old)


def _diff(timeline: Timeline, turn: _Turn, masked: bool = False) -> str:
    if sheets.is_whole(turn.before) and sheets.is_whole(turn.after):
        return diffs.unified(turn.before, turn.after, masked=masked)
    if turn.outside:
        return ""
    if edits := timeline.event(turn.event).edits:
        pairs = [pair for edit in edits for pair in _sides(edit)]
    else:
        pairs = [("", turn.after)] if sheets.is_whole(turn.after) else []
    diff = "".join(diffs.unified(*pair, numbered=False, masked=masked) for pair in pairs)
    if masked:
        return secrets.mask_slice(diff, known=secrets.secret_lines(turn.before, turn.after))
    return diff


def _sides(edit: Edit) -> list[tuple[str, str]]:
    if isinstance(edit, Patch):
        return [("".join(hunk.old), "".join(hunk.new)) for hunk in edit.hunks]
    return [(edit.old if isinstance(edit, Replace) else "", edit.new)]


def _change(timeline: Timeline, turn: _Turn, masked: bool) -> Change:
    index, entry = timeline.index, timeline.entries[turn.event]
    event = timeline.event(turn.event)
    change = Change(
        id=event.record.id,
        ts=from_micros(entry.ts),
        op="outside" if turn.outside else event.op,
        diff=_diff(timeline, turn, masked),
        session=event.record.session,
        client=event.record.client,
        model=None if turn.outside else event.record.model,
    )
    if turn.outside:
        earlier = timeline.entries[turn.event - 1]
        sessions = {earlier.session, entry.session}
        found = outside.suspects(index, timeline.path, sessions, earlier.ts, entry.ts)
        change.suspects = [suspect.id for suspect in found]
    else:
        change.prompt = calls.prompt_before(index, entry.n)
        reason = calls.reasoning_before(index, entry.n)
        change.reasoning = None if reason is None else index.record(reason)
    return change
