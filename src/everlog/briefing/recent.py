"""Read from the index the recent prompts, activity and marks that "where we are" shows."""

from datetime import datetime
from typing import Any

import msgspec

from everlog import folders, secrets
from everlog.briefing import marks, standing, topics
from everlog.briefing.marks import Mark
from everlog.briefing.now import RECENT_SECONDS, Block, Json
from everlog.briefing.snapshot import Snapshot
from everlog.briefing.topics import Spooled
from everlog.home import Home
from everlog.index import Index, stamps
from everlog.index.scope import NEWEST_FIRST, OLDEST_FIRST, Scope
from everlog.records import from_micros, micros

SPOOL_SECONDS = 7 * 86_400  # how long a prompt waits for its transcript
_MOST_PROMPTS = 150
_SECOND = 1_000_000


class Topic(msgspec.Struct):
    ts: datetime
    headline: str
    kind: str | None  # "decision", "promise" or "correction"
    session: str | None
    client: str
    id: str | None  # of the prompt; None until it is synced


class Now(msgspec.Struct):
    text: str  # as a model gets it, but for the fence
    time: datetime
    project: str | None  # its root folder; None covers everything
    away: float | None  # seconds since the user's last prompt
    topics: list[Topic]
    omitted: int
    marks: list[Mark]
    other_projects: list[str]
    notices: list[str]


def now(home: Home, snapshot: Snapshot, project: str, spooled: list[Spooled]) -> Now:
    every, prompts = marks.read(snapshot), view(home, snapshot, project)
    zone = snapshot.zone
    block = Block(project, catalogue(snapshot, every), prompts, spooled, snapshot.moment, zone)
    text = block.whole()
    shown = {mark["id"] for mark in block.marks}
    return Now(
        text=text,
        time=snapshot.moment,
        project=None if project == folders.EVERYTHING else project,
        away=block.away,
        topics=[
            Topic(datetime.fromtimestamp(ts, zone), words, kind, session or None, client, id)
            for ts, session, client, id, words, kind in block.shown
        ],
        omitted=block.omitted,
        marks=[mark for mark in every if mark.id in shown],
        other_projects=[root for root, _ in block.others()],
        notices=snapshot.index.take_notices(),
    )


def catalogue(snapshot: Snapshot, every: list[Mark]) -> Json:
    """The view that all projects share: their folders, their last activity, and the marks."""
    rows = _last_stretch(snapshot.index, snapshot.past, "place, ts")
    return {
        "zone": str(snapshot.zone),
        "folders": snapshot.folders,
        "active": {snapshot.root_of(place): ts / _SECOND for place, ts in rows},
        "through": through(snapshot),
        "marks": [_shown(mark) for mark in every if not mark.done],
    }


def through(snapshot: Snapshot) -> dict[str, float]:
    """How far the index has each session that may have spooled prompts."""
    since = micros(snapshot.moment) - SPOOL_SECONDS * _SECOND
    return {name: ts / _SECOND for name, ts in stamps.by_session(snapshot.index, since)}


def view(home: Home, snapshot: Snapshot, project: str) -> Json:
    """The prompts of the project's latest stretch of work, however long ago that was."""
    index = snapshot.index
    rows = _last_stretch(index, snapshot.scope(project, with_global=True), "n, ts, session")
    hidden = standing.read(home, project, snapshot.moment).hidden if rows else set()
    latest = index.records(n for n, _, _ in rows[-_MOST_PROMPTS:])
    read = [record for _, record in latest if record.id not in hidden]
    kept = [topics.prompt(r.ts.timestamp(), r.session or "", r.client, r.id, r.text) for r in read]
    # Older prompts are not read, only counted as the topics that they make.
    unread = [
        topics.Prompt(from_micros(ts).timestamp(), str(session), "", None, "", 0, None, None)
        for _, ts, session in rows[:-_MOST_PROMPTS]
    ]
    unplaced = sorted({r.session or "" for r in read if not r.cwd})
    return {"prompts": kept, "cut": len(topics.split(unread)), "unplaced": unplaced}


def _last_stretch(index: Index, scope: Scope, columns: str) -> list[Any]:
    """These columns of the last prompt and of those shortly before it, oldest first."""
    said = scope.dated().prompts()
    last = max(said.select(index, "ts", f"{NEWEST_FIRST} LIMIT 1"), default=0)
    return said.since(last - RECENT_SECONDS * _SECOND).rows(index, columns, OLDEST_FIRST)


def _shown(mark: Mark) -> Json:
    topic = " ".join(secrets.mask(mark.topic).split())
    return msgspec.structs.asdict(mark) | {"ts": mark.ts.timestamp(), "topic": topic}
