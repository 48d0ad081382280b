"""Every change to a file, and which of them wrote a line."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import repeat
from typing import NamedTuple

import msgspec

from everlog import secrets
from everlog.index import exchanges
from everlog.index.activity import calls
from everlog.records import Record, from_micros
from everlog.replay import diffs, partial, shell_changes
from everlog.replay.edits import Edit, Patch
from everlog.replay.inference import Version
from everlog.replay.timeline import Point, Timeline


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
    path: str = ""  # of the copy that changed, in one of the project's clones or worktrees


class History(msgspec.Struct):
    path: str
    changes: list[Change] = []  # the latest first
    line: str | None = None  # the text of the line that was asked about
    notices: list[str] = []
    next_offset: int | None = None


class _Revision(NamedTuple):
    """One change, with the file's text on both sides."""

    event: int
    outside: bool
    before: str
    after: str


def changes(
    path: str,
    copies: Sequence[tuple[Timeline, Point]],
    session: int | None,
    limit: int,
    offset: int,
    *,
    masked: bool = False,
) -> History:
    """The changes to all copies of a file, each up to its point."""
    found = History(path)
    revs = (
        (timeline, rev)
        for timeline, rev in _merged(copies)
        if session in (None, timeline.entries[rev.event].session)
    )
    for number, (timeline, rev) in enumerate(revs):
        if number == offset + limit:
            found.next_offset = number
            break
        if number >= offset:
            found.changes.append(_change(timeline, rev, masked))
    if not found.changes and not offset and limit:
        found.notices.append("The record holds no change to this file.")
    return found


def blame(
    version: Version, others: Sequence[tuple[Timeline, Point]], line: int, *, masked: bool = False
) -> History:
    """The change that wrote a line: in this copy or, if it came from outside, in another."""
    timeline, point, finding = version
    text = finding.state.text
    partial.check_line(text, line)
    lines = partial.lines(text)
    if line > len(lines) or not partial.is_whole(wanted := lines[line - 1]):
        notices = [f"The record does not show line {line} then.", *finding.notices]
        return History(timeline.path, notices=notices)

    printed = partial.lines(secrets.mask_slice(text))[line - 1] if masked else wanted
    found = History(timeline.path, line=printed.removesuffix("\n"), notices=finding.notices)
    rev, by_text = _writer(timeline, point, text, line)
    if rev is None or rev.outside:
        # It may have been written in a worktree, and merged.
        until = point.ts if rev is None else timeline.entries[rev.event].ts
        for copy, other in _merged([(copy, copy.at(min(until, at.ts))) for copy, at in others]):
            if not other.outside and _adds(copy, other, wanted):
                timeline, rev, by_text = copy, other, True
                break
    if rev is None:
        found.notices.append(
            "No recorded change wrote this line: it was there before, or came from outside."
        )
        return found
    found.changes.append(_change(timeline, rev, masked))
    if by_text:
        found.notices.append("The line was traced by its text, so it may be a look-alike.")
    return found


def _writer(
    timeline: Timeline, point: Point, text: str, line: int
) -> tuple[_Revision | None, bool]:
    """Follow a line back by its number or, where the file around it is unknown, by its text.

    Returns the change that wrote it, and whether that was found by the text.
    """
    wanted = partial.lines(text)[line - 1]
    at: int | None = line - 1
    for rev in _revisions(timeline, point):
        if at is not None and partial.is_whole(rev.after) and partial.is_whole(rev.before):
            at = _earlier(text, rev.after, at) if partial.is_whole(text) else at
            text = rev.before
            if at is not None and partial.lines(rev.after)[at : at + 1] == [wanted]:
                at = _earlier(rev.after, rev.before, at)
                if at is not None:
                    continue
                return rev, False
        at = None
        if _adds(timeline, rev, wanted):
            return rev, not partial.is_whole(rev.after)
    return None, False


def _adds(timeline: Timeline, rev: _Revision, line: str) -> bool:
    return f"+{line.rstrip()}" in map(str.rstrip, _diff(timeline, rev).split("\n"))


def _merged(copies: Sequence[tuple[Timeline, Point]]) -> Iterator[tuple[Timeline, _Revision]]:
    """The changes to several copies, the latest first."""
    return heapq.merge(
        *(zip(repeat(timeline), _revisions(timeline, point)) for timeline, point in copies),
        key=lambda pair: -pair[0].entries[pair[1].event].ts,
    )


def _earlier(after: str, before: str, at: int) -> int | None:
    """Where a line stood before a change; None if the change wrote it."""
    shift = 0
    for group in diffs.groups(partial.lines(before), partial.lines(after)):
        for tag, _, old_end, start, end in group:
            if start <= at < end and tag != "equal":
                return None
            if end <= at:
                shift = old_end - end
    return at + shift


def _revisions(timeline: Timeline, point: Point) -> Iterator[_Revision]:
    """The changes up to a point, the latest first."""
    for i, (before, after, surprise) in timeline.in_reverse(point.last):
        old, new = ("" if state.absent else state.text for state in (before, after))
        if timeline.entries[i].changes:
            if not (partial.is_whole(old) and partial.is_whole(new)) and timeline.event(i).edits:
                undone, later = timeline.backward(i), timeline.backward(i + 1)
                if undone.whole and later.whole and undone.anchor == later.anchor:
                    old, new = undone.text, later.text
            yield _Revision(i, False, old, new)
        if surprise:
            left = timeline.forward(i - 1).after
            yield _Revision(i, True, "" if left.absent else left.text, old)


def _diff(timeline: Timeline, rev: _Revision, masked: bool = False) -> str:
    if partial.is_whole(rev.before) and partial.is_whole(rev.after):
        return diffs.unified(rev.before, rev.after, masked=masked)
    if rev.outside:
        return ""
    if edits := timeline.event(rev.event).edits:
        pairs = [pair for edit in edits for pair in _sides(edit)]
    else:
        pairs = [("", rev.after)] if partial.is_whole(rev.after) else []
    diff = "".join(diffs.unified(*pair, numbered=False, masked=masked) for pair in pairs)
    if masked:
        return secrets.mask_slice(diff, known=secrets.secret_lines(rev.before, rev.after))
    return diff


def _sides(edit: Edit) -> list[tuple[str, str]]:
    if isinstance(edit, Patch):
        return [("".join(hunk.old), "".join(hunk.new)) for hunk in edit.hunks]
    return [(edit.old, edit.new)]


def _change(timeline: Timeline, rev: _Revision, masked: bool) -> Change:
    index, entry = timeline.index, timeline.entries[rev.event]
    event = timeline.event(rev.event)
    change = Change(
        id=event.record.id,
        ts=from_micros(entry.ts),
        op="outside" if rev.outside else event.op,
        diff=_diff(timeline, rev, masked),
        session=event.record.session,
        client=event.record.client,
        model=None if rev.outside else event.record.model,
        path=timeline.path,
    )
    if rev.outside:
        earlier = timeline.entries[rev.event - 1]
        sessions = {earlier.session, entry.session}
        found = shell_changes.suspects(index, timeline.path, sessions, earlier.ts, entry.ts)
        change.suspects = [suspect.id for suspect in found]
    else:
        change.prompt = exchanges.prompt_of(index, entry.n)
        reason = calls.reasoning_before(index, entry.n)
        change.reasoning = None if reason is None else index.record(reason)
    return change
