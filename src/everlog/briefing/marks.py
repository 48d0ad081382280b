"""The user's topic marks. Each change is a new record, and the latest one holds the whole state.

A record's `text` is the topic. Its `data` has `priority`, `flagged` and `done` and, in a change,
`mark`: the id of the record that added the mark.
"""

import re
from datetime import datetime

import msgspec

from everlog.briefing.history import History, own
from everlog.briefing.now import PRIORITIES as PRIORITIES
from everlog.errors import BadInput, NotFound

LONGEST_TOPIC = 500
_SHORTEST_ID = 6
# With a digit, since "facade" is a word.
_ID = re.compile(r"(?=.*\d)[0-9a-f]{6,20}")


class Mark(msgspec.Struct):
    id: str
    ts: datetime  # when it was added
    topic: str
    project: str | None  # its root folder; None is everywhere
    priority: str
    flagged: bool
    done: bool


def read(history: History) -> list[Mark]:
    """The most pressing first, and the newest among equals."""
    marks: dict[str, Mark] = {}
    scope = own("mark", history.past)
    query = f"SELECT n, place FROM records r WHERE {scope.sql} ORDER BY ts, n"
    places = dict(history.index.rows(query, *scope.values))
    for n, record in history.index.records(places):
        data = record.data or {}
        id = data.get("mark") or record.id
        first = marks.get(id)
        priority = data.get("priority")
        marks[id] = Mark(
            id,
            first.ts if first else record.ts,
            record.text,
            first.project if first else history.project_of[places[n]] or None,
            priority if priority in PRIORITIES else "normal",
            bool(data.get("flagged")),
            bool(data.get("done")),
        )
    newest_first = reversed(marks.values())
    return sorted(newest_first, key=lambda m: (m.done, PRIORITIES.index(m.priority), not m.flagged))


def find(marks: list[Mark], wanted: str, project: str | None, *, loosely: bool) -> Mark | None:
    """The mark with this id or topic or, `loosely`, the only one whose topic holds these words."""
    folded = wanted.casefold()
    by_id = [m for m in marks if len(folded) >= _SHORTEST_ID and m.id.startswith(folded)]
    same = [m for m in marks if m.topic.casefold() == folded]
    here = [m for m in same if m.project == project or (m.project is None and not m.done)]
    if by_id or here:
        return (by_id or here)[0]
    if _ID.fullmatch(folded):
        raise NotFound(f"No mark has the id {wanted!r}; `everlog mark` lists them.")
    if not loosely:
        return None
    holding = [m for m in marks if folded in m.topic.casefold()]
    found = [m for m in holding if not m.done] or holding
    if len(found) > 1:
        raise BadInput(f"{len(found)} marks match {wanted!r}; give an id from `everlog mark`.")
    return found[0] if found else None
