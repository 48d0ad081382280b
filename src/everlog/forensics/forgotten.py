"""Tell the asterisks that `forget` left in a file's state from the file's own."""

from everlog.forensics.timeline import Timeline
from everlog.index.graves import BLANK, Graves


def lines(timeline: Timeline, last: int, sheet: str) -> set[int]:
    """The lines, counted from 1, that may hold forgotten bytes in the state after event `last`."""
    mark, known = BLANK * 3, Graves()  # no shorter text can be forgotten
    if mark not in sheet or not known.refresh(timeline.index):
        return set()
    if not _rests_on_blanks(timeline, last, known):
        return set()
    return {number for number, line in enumerate(sheet.split("\n"), 1) if mark in line}


def _rests_on_blanks(timeline: Timeline, last: int, known: Graves) -> bool:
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
            there = Timeline(timeline.index, event.other, timeline.stored)
            moved = next(j for j, e in enumerate(there.entries) if e.n == timeline.entries[i].n)
            if _rests_on_blanks(there, moved - 1, known):
                return True
    return False
