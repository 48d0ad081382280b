"""What `forget` took from a file's state: bytes that are asterisks now, or a whole change."""

from everlog.folders import full_path
from everlog.index.activity import calls
from everlog.index.tombstones import BLANK, Tombstones
from everlog.replay.timeline import Point, Timeline
from everlog.sources import quirks


def lines(timeline: Timeline, last: int, text: str) -> set[int]:
    """The lines, counted from 1, that may hold forgotten bytes in the state after event `last`."""
    mark, known = BLANK * 3, Tombstones()  # no shorter text can be forgotten
    if mark not in text or not known.refresh(timeline.index):
        return set()
    if not _rests_on_blanks(timeline, last, known):
        return set()
    return {number for number, line in enumerate(text.split("\n"), 1) if mark in line}


def lacks_change(timeline: Timeline, point: Point) -> bool:
    """Whether an edit since the file was last seen whole has its result left, but not its call."""
    known, index = Tombstones(), timeline.index
    if point.last < 0 or not (known.refresh(index) and known.records):
        return False
    start = timeline.entries[timeline.forward(point.last).after.anchor or 0].ts
    orphans = calls.orphaned_results(index, start, calls.END if point.latest else point.ts)
    session = timeline.event(point.last).record.session
    return any(
        # The path may have gone with the call.
        full_path(result.path, result.cwd) == timeline.path
        if result.path
        else result.session == session
        for _, result in index.records(orphans)
        if quirks.EDITING_TOOL.fullmatch(result.tool or "") and not result.error
    )


def _rests_on_blanks(timeline: Timeline, last: int, known: Tombstones) -> bool:
    """A state may draw on any event between the two that replace the whole file."""
    count = len(timeline.entries)
    first = next((i for i in range(last, 0, -1) if timeline.event(i).replaces), 0)
    end = next((i for i in range(last + 1, count) if timeline.event(i).replaces), count)
    for i in range(first, min(end + 1, count)):
        event = timeline.event(i)
        # Of the call that replaces the file, only the result can show what it held before.
        for record in filter(None, (event.result, event.record if i < end else None)):
            if known.has_blanks(record) or timeline.stored.is_blanked(record):
                return True
        if i < end and event.op == "move" and event.other:
            there, moved = timeline.moved_from(i, event.other)
            if _rests_on_blanks(there, moved - 1, known):
                return True
    return False
