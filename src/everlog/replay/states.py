"""Describe a file as it was, or between two times, with how well that is known."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

import msgspec

from everlog import display, secrets
from everlog.folders import is_rooted
from everlog.records import from_micros
from everlog.replay import diffs, forgotten, partial
from everlog.replay.inference import Finding, Version
from everlog.replay.timeline import Point, Timeline

_STATUSES = ("exact", "inferred", "partial", "unknown")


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


def diff(start: Version, end: Version, *, masked: bool = False) -> FileDiff:
    before, after = describe(start, masked=masked), describe(end, masked=masked)
    sides = [(before, start.finding.state), (after, end.finding.state)]
    statuses = [side.status for side, state in sides if not state.absent]
    status = max(statuses, key=_STATUSES.index, default="unknown")
    if status not in ("exact", "inferred"):
        return FileDiff(status, None, before, after)
    old, new = (state.text if side.content else "" for side, state in sides)
    hunks = diffs.unified(old, new, masked=masked)
    heading = (
        f"--- {before.path}\t{before.at.isoformat()}\n+++ {after.path}\t{after.at.isoformat()}\n"
    )
    return FileDiff(status, hunks and heading + hunks, before, after)


def describe(version: Version, lines: tuple[int, int] | None = None, *, masked: bool) -> FileState:
    """Turn what is inferred into an answer, with its status, its gaps and its notices."""
    timeline, point, found = version
    text, first = found.state.text, 1
    if masked:
        text = secrets.mask_slice(text)
    if lines:
        first, last = lines
        partial.check_line(text, first)
        text = "".join(partial.lines(text)[first - 1 : last]) or partial.UNKNOWN
    runs = list(partial.runs(text, first))
    answer = FileState(
        path=timeline.path,
        at=from_micros(point.ts),
        status="exact" if found.state.exact else "inferred",
        content=text,
        known=[(start, start + len(run) - 1) for known, start, run in runs if known],
        notices=list(dict.fromkeys(found.notices)),
    )
    if timeline.entries and not is_rooted(timeline.path):
        answer.notices.append("The record does not say in which folder this file lay.")
    if found.event is not None and found.event >= 0:
        answer.id = timeline.event(found.event).record.id
    if not partial.is_whole(text):
        answer.status, answer.reason = "partial", "The record shows only parts of the file then."
        answer.content = "".join("".join(r) if known else _gap(n, r) for known, n, r in runs)
        if not answer.known:
            answer.status, answer.content = "unknown", None
            answer.reason = _why_unknown(timeline, point, found)
    elif not found.state.whole:
        answer.notices.append("These lines are known, but not the whole file.")
    if answer.status == "exact" and forgotten.lacks_change(timeline, point):
        answer.status = "inferred"
        answer.notices.append("A change to this file was forgotten, and may be missing here.")
    blanked = forgotten.lines(timeline, point.last, found.state.text)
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
    if run[-1] == partial.MORE:
        return f"[… unknown from line {first} on …]\n"
    last = first + len(run) - 1
    return f"[… {f'lines {first}-{last}' if last > first else f'line {first}'} unknown …]\n"


def _why_unknown(timeline: Timeline, point: Point, found: Finding) -> str:
    if not timeline.entries:
        return "No conversation read or changed this file, unless through the shell."
    if found.removal:
        ts, id, _ = found.removal
        return (
            f"The command {display.short_id(id)} deleted or moved the file at {timeline.when(ts)}."
        )
    if point.last < 0:
        verb = "was created" if timeline.event(0).created else "first appears in the record"
        return f"The file {verb} later, at {timeline.when(timeline.entries[0].ts)}."
    if found.state.absent:
        other = timeline.event(point.last).other
        gone = f"moved to {other}" if other else "deleted"
        return f"The file was {gone} at {timeline.when(timeline.entries[point.last].ts)}."
    if found.state.text != partial.UNKNOWN and any(
        run[0] for run in partial.runs(found.state.text)
    ):
        return "The record shows only other lines of the file then."
    return "The record holds changes to this file, but no content that they fit."
