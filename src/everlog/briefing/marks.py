"""The user's topic marks. Each change is a new record, and the latest one holds the whole state.

A record's `text` is the topic. Its `data` has `priority`, `flagged` and `done` and, in a change,
`mark`: the id of the record that added the mark.
"""

import re
from datetime import datetime
from pathlib import Path

import msgspec

from everlog import folders
from everlog.briefing.now import PRIORITIES as PRIORITIES
from everlog.briefing.snapshot import Snapshot
from everlog.errors import BadInput, NotFound
from everlog.home import Home
from everlog.index.scope import OLDEST_FIRST
from everlog.records import encodable

LONGEST_TOPIC = 500
_SHORTEST_ID = 6
# With a digit and a letter, since "facade" is a word and "20270115" a date.
_ID = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{6,20}")


class Mark(msgspec.Struct):
    id: str
    ts: datetime  # when it was added
    topic: str
    project: str | None  # its root folder; None is everywhere
    priority: str
    flagged: bool
    done: bool
    project_name: str | None = None


def read(snapshot: Snapshot) -> list[Mark]:
    """All marks, the most pressing first and the newest among equals."""
    marks: dict[str, Mark] = {}
    places = dict(snapshot.past.of_type("mark").rows(snapshot.index, "n, place", OLDEST_FIRST))
    for n, record in snapshot.index.records(places):
        data = record.data or {}
        id = data.get("mark") or record.id
        first = marks.get(id)
        priority = data.get("priority")
        root = first.project if first else snapshot.projects.root_of(places[n])
        marks[id] = Mark(
            id,
            first.ts if first else record.ts,
            record.text,
            root,
            priority if priority in PRIORITIES else "normal",
            bool(data.get("flagged")),
            bool(data.get("done")),
            root and snapshot.name(root),
        )
    newest_first = reversed(marks.values())
    return sorted(newest_first, key=lambda m: (m.done, PRIORITIES.index(m.priority), not m.flagged))


def of_project(snapshot: Snapshot, project: str) -> list[Mark]:
    """A project's own marks, the global ones, and the critical ones, which show everywhere."""
    roots = {None, *(one.root for one in snapshot.projects.matching(project))}
    return [
        m for m in read(snapshot) if m.project in roots or (m.priority == "critical" and not m.done)
    ]


def write(
    home: Home,
    topic: str,
    priority: str | None,
    flag: bool | None,
    done: bool | None,
    cwd: Path | None,
    literal: bool = False,
) -> Mark:
    """Add a mark, or change the one with this topic or id.

    Adding a finished topic again reopens it. Any other change leaves the rest as it was.
    """
    topic = " ".join(encodable(topic).split())
    if not 0 < len(topic) <= LONGEST_TOPIC:
        raise BadInput(f"A topic must have from 1 to {LONGEST_TOPIC} characters.")
    closing = done is not None or flag is False
    with home.reading() as index:
        snapshot = Snapshot(index, home.now())
        folder = snapshot.owning(cwd)
        project = folders.project_at(folder, snapshot.folders) if folder else None
        known = read(snapshot)
    by_id = None if literal else _with_id(known, topic)
    old = by_id or _find(known, topic, project, loosely=closing)
    if not old and not literal and _ID.fullmatch(topic.casefold()):
        raise NotFound(f"No mark has the id {topic!r}; `everlog mark` lists them.")
    if closing and not old:
        raise NotFound(f"No mark matches {topic!r}; `everlog mark` lists them.")
    data = {
        "mark": old and old.id,
        "priority": priority or (old.priority if old else "normal"),
        "flagged": bool(old and old.flagged) if flag is None else flag,
        "done": bool(old and old.done and (by_id or closing)) if done is None else done,
    }
    text, folder = (old.topic, None) if old else (topic, folder)
    record = home.add("mark", text, role="user", cwd=folder, data=data)
    with home.reading() as index:
        return next(m for m in read(Snapshot(index, home.now())) if m.id == (old or record).id)


def _with_id(marks: list[Mark], wanted: str) -> Mark | None:
    found = (m for m in marks if m.id.startswith(wanted.casefold()))
    return next(found, None) if len(wanted) >= _SHORTEST_ID else None


def _find(marks: list[Mark], wanted: str, project: str | None, *, loosely: bool) -> Mark | None:
    """The mark with this topic or, `loosely`, the only one whose topic holds these words."""
    folded = wanted.casefold()
    same = [m for m in marks if m.topic.casefold() == folded]
    here = [m for m in same if m.project == project or (m.project is None and not m.done)]
    if here:
        return here[0]
    if not loosely:
        return None
    holding = [m for m in marks if folded in m.topic.casefold()]
    found = [m for m in holding if not m.done] or holding
    if len(found) > 1:
        raise BadInput(f"{len(found)} marks match {wanted!r}; give an id from `everlog mark`.")
    return found[0] if found else None
