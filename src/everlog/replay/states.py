"""A file as it was, with how well that is known."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

import msgspec

from everlog import secrets
from everlog.errors import BadInput
from everlog.index.activity import is_rooted
from everlog.records import from_micros
from everlog.replay import diffs, forgotten, moments, sheets
from everlog.replay.moments import Finding, Moment
from everlog.replay.timeline import Timeline

_DOUBT = ("exact", "inferred", "partial", "unknown")


class FileState(msgspec.Struct, kw_only=True):
    path: str
    at: datetime
    status: str  # "exact", "inferred", "partial" or "unknown"
    content: str | None  # None if unknown; if partial, one line stands for each gap
    known: list[tuple[int, int]] = []  # the first and last line of each part of `content`
    reason: str | None = None  # why it is partial or unknown
    id: str | None = None  # of the nearest record that it rests on
    notices: list[str] = []


class FileDiff(msgspec.Struct):
    status: str  # the weaker of the two
    diff: str | None  # None unless both states are whole, or one is whole and the other absent
    before: FileState
    after: FileState


def state(
    timeline: Timeline,
    moment: Moment,
    lines: tuple[int, int] | None = None,
    *,
    masked: bool = False,
) -> FileState:
    return _described(timeline, moment, moments.find(timeline, moment), lines, masked=masked)


def diff(timeline: Timeline, start: Moment, end: Moment, *, masked: bool = False) -> FileDiff:
    found = [moments.find(timeline, moment) for moment in (start, end)]
    before, after = (
        _described(timeline, *pair, masked=masked) for pair in zip((start, end), found, strict=True)
    )
    statuses = [s.status for s, f in zip((before, after), found, strict=True) if not f.state.absent]
    status = max(statuses, key=_DOUBT.index, default="unknown")
    if status not in ("exact", "inferred"):
        return FileDiff(status, None, before, after)
    old, new = (
        f.state.sheet if s.content else "" for s, f in zip((before, after), found, strict=True)
    )
    hunks = diffs.unified(old, new, masked=masked)
    heading = "".join(
        f"{mark} {timeline.path}\t{side.at.isoformat()}\n"
        for mark, side in (("---", before), ("+++", after))
    )
    return FileDiff(status, hunks and heading + hunks, before, after)


def _described(
    timeline: Timeline,
    moment: Moment,
    found: Finding,
    lines: tuple[int, int] | None = None,
    *,
    masked: bool,
) -> FileState:
    sheet, first = found.state.sheet, 1
    if masked:
        sheet = secrets.mask_slice(sheet)
    if lines:
        first, last = lines
        every = sheets.lines(sheet)
        if first > len(every) and not sheet.endswith(sheets.MORE):
            raise BadInput(f"The file then had only {len(every):,} lines.")
        sheet = "".join(every[first - 1 : last]) or sheets.BLANK
    runs = list(sheets.runs(sheet, first))
    answer = FileState(
        path=timeline.path,
        at=from_micros(moment.ts),
        status="exact" if found.state.exact else "inferred",
        content=sheet,
        known=[(start, start + len(run) - 1) for known, start, run in runs if known],
        notices=list(dict.fromkeys(found.notices)),
    )
    if timeline.entries and not is_rooted(timeline.path):
        answer.notices.append("The record does not say in which folder this file lay.")
    if found.event is not None and found.event >= 0:
        answer.id = timeline.event(found.event).record.id
    if not sheets.is_whole(sheet):
        answer.status, answer.reason = "partial", "The record shows only parts of the file then."
        answer.content = "".join("".join(r) if known else _gap(n, r) for known, n, r in runs)
        if not answer.known:
            answer.status, answer.content = "unknown", None
            answer.reason = _why_unknown(timeline, moment, found)
    elif not found.state.whole:
        answer.notices.append("These lines are known, but not the whole file.")
    if answer.status == "exact" and forgotten.lacks_change(timeline, moment):
        answer.status = "inferred"
        answer.notices.append("A change to this file was forgotten, and may be missing here.")
    blanked = forgotten.lines(timeline, moment.last, found.state.sheet)
    if any(a <= line <= b for line in blanked for a, b in answer.known):
        answer.status, answer.reason = "partial", "A part was forgotten, and shows as asterisks."
        answer.known = list(_without(answer.known, blanked))
    return answer


def _without(parts: list[tuple[int, int]], lines: set[int]) -> Iterator[tuple[int, int]]:
    for first, last in parts:
        for skipped, group in groupby(range(first, last + 1), lines.__contains__):
            if not skipped:
                run = list(group)
                yield run[0], run[-1]


def _gap(first: int, run: list[str]) -> str:
    if run[-1] == sheets.MORE:
        return f"[… unknown from line {first} on …]\n"
    last = first + len(run) - 1
    return f"[… {f'lines {first}-{last}' if last > first else f'line {first}'} unknown …]\n"


def _why_unknown(timeline: Timeline, moment: Moment, found: Finding) -> str:
    if not timeline.entries:
        return "No conversation read or changed this file, unless through the shell."
    if found.removal:
        ts, id, _ = found.removal
        return f"The command {id[:12]} deleted or moved the file at {moments.when(timeline, ts)}."
    if moment.last < 0:
        verb = "was created" if timeline.event(0).created else "first appears in the record"
        return f"The file {verb} later, at {moments.when(timeline, timeline.entries[0].ts)}."
    if found.state.absent:
        other = timeline.event(moment.last).other
        gone = f"moved to {other}" if other else "deleted"
        return f"The file was {gone} at {moments.when(timeline, timeline.entries[moment.last].ts)}."
    if found.state.sheet != sheets.BLANK and any(run[0] for run in sheets.runs(found.state.sheet)):
        return "The record shows only other lines of the file then."
    return "The record holds changes to this file, but no content that they fit."
