"""What "where we are" needs from the index, masked and cut to size."""

from datetime import datetime

import msgspec

from everlog import folders, secrets
from everlog.briefing import marks, topics
from everlog.briefing.marks import Mark
from everlog.briefing.now import RECENT_SECONDS, Block, Json
from everlog.briefing.snapshot import Snapshot, dated, prompts
from everlog.briefing.topics import Spooled
from everlog.records import OWN_TYPES, from_micros, micros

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


def now(snapshot: Snapshot, project: str, spooled: list[Spooled]) -> Now:
    every = marks.read(snapshot)
    zone = snapshot.moment.tzinfo
    block = Block(
        project, catalogue(snapshot, every), view(snapshot, project), spooled, snapshot.moment, zone
    )
    text = block.whole()
    shown = {mark["id"] for mark in block.marks}
    return Now(
        text=text,
        time=snapshot.moment,
        project=None if project == folders.EVERYTHING else project,
        away=block.away,
        topics=[
            Topic(
                datetime.fromtimestamp(e.ts, zone),
                e.text,
                e.kind,
                e.session or None,
                e.client,
                e.id,
            )
            for e in block.shown
        ],
        omitted=block.omitted,
        marks=[mark for mark in every if mark.id in shown],
        other_projects=[root for root, _ in block.others()],
        notices=snapshot.index.take_notices(),
    )


def catalogue(snapshot: Snapshot, every: list[Mark]) -> Json:
    index, said = snapshot.index, prompts(dated(snapshot.past))
    last = said.select(index, "ts", "ORDER BY ts DESC LIMIT 1")
    recent = said.where("r.ts >= ?", max(last, default=0) - RECENT_SECONDS * _SECOND)
    rows = index.rows(
        f"SELECT place, ts FROM records r WHERE {recent.sql} ORDER BY ts", *recent.values
    )
    through = index.rows(
        f"""SELECT name, max(ts) FROM records INDEXED BY records_by_time
        JOIN sessions s ON s.n = session WHERE ts >= ? AND type NOT IN {OWN_TYPES}
            AND records.n NOT IN undated
        GROUP BY session""",
        micros(snapshot.moment) - SPOOL_SECONDS * _SECOND,
    )
    return {
        "zone": str(snapshot.moment.tzinfo),
        "folders": snapshot.folders,
        "active": {snapshot.project_of[place]: ts / _SECOND for place, ts in rows},
        "through": {name: ts / _SECOND for name, ts in through},
        "marks": [_shown(mark) for mark in every if not mark.done],
    }


def view(snapshot: Snapshot, project: str) -> Json:
    """The prompts of the project's latest stretch of work, however long ago that was."""
    index, said = snapshot.index, prompts(dated(snapshot.scope(project, with_global=True)))
    last = said.select(index, "ts", "ORDER BY ts DESC LIMIT 1")
    said = said.where("r.ts >= ?", max(last, default=0) - RECENT_SECONDS * _SECOND)
    rows = index.rows(
        f"SELECT n, ts, session FROM records r WHERE {said.sql} ORDER BY ts, n", *said.values
    )
    read = [r for _, r in index.records(n for n, _, _ in rows[-_MOST_PROMPTS:]) if not r.abandoned]
    kept = [topics.prompt(r.ts.timestamp(), r.session or "", r.client, r.id, r.text) for r in read]
    # Older prompts are not read, only counted as the topics that they make.
    unread = [
        topics.Prompt(from_micros(ts).timestamp(), str(session), "", None, "", 0, None, None)
        for _, ts, session in rows[:-_MOST_PROMPTS]
    ]
    unplaced = sorted({r.session or "" for r in read if not r.cwd})
    return {"prompts": kept, "cut": len(topics.split(unread)), "unplaced": unplaced}


def _shown(mark: Mark) -> Json:
    topic = " ".join(secrets.mask(mark.topic).split())
    return msgspec.structs.asdict(mark) | {"ts": mark.ts.timestamp(), "topic": topic}
