"""The briefing: how things stand, then the past in tiers, within a number of bytes."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

import msgspec

from everlog import display, folders, quoting
from everlog.briefing import days, generated, layout, standing, tiers
from everlog.briefing.layout import Piece, cited
from everlog.briefing.snapshot import Snapshot
from everlog.briefing.state import ProjectState
from everlog.briefing.tiers import Excerpt, Period
from everlog.home import Home
from everlog.index.filters import Time

SMALLEST = 500  # bytes

# For each tier: its file, its heading, the rank of its newest period, and what each older adds.
_TIERS = {
    "session": ("sessions.md", "Today and yesterday", 1.2, 0.3),
    "day": ("week.md", "The last week", 1.3, 0.15),
    "line": ("month.md", "The last month", 1.8, 0.12),
    "week": ("older.md", "Earlier", 2.0, 0.15),
    "month": ("older.md", "Earlier", 2.3, 0.15),
}
_SHOWN = 5  # excerpts of a period, at most
_FURTHER = 0.7  # what each further excerpt of a period adds to its rank


class Briefing(msgspec.Struct):
    text: str  # as a model gets it, but for the fence; empty if there is nothing to tell
    project: str | None  # its root folder; None covers the whole conversation
    time: datetime
    past: list[Period]  # the tiers in full, the newest first
    notices: list[str]

    def files(self) -> dict[str, str]:
        """The briefing and each tier in full, as Markdown. A tier that has aged away is empty."""
        return {"brief.md": self.text} | {
            name: layout.whole(list(_pieces([p for p in self.past if _TIERS[p.tier][0] == name])))
            for name, *_ in _TIERS.values()
        }


def compose(home: Home, project: str, now: Time | None, size: int | None = None) -> Briefing:
    """Build a briefing. It asks no language model."""
    room = max(size or home.config.briefing.bytes, SMALLEST) - len(quoting.fence(""))
    with home.reading() as index:
        snapshot, known = Snapshot(index, home.now(now)), standing.read(home, project, now)
        periods = past(snapshot, project, known.hidden)
        generated.attach(snapshot, project, periods, known.hidden)
        pieces = list(ProjectState(snapshot, project, known).pieces(room))
    pieces += _pieces(periods, _SHOWN, told="\n".join(piece.text for piece in pieces))
    whole = project in (folders.EVERYTHING, folders.GLOBAL)
    name = "" if whole else f" on {display.masked_line(snapshot.name(project), 40)}"
    head = (
        f"# Briefing{name}, as of {display.moment(snapshot.moment)}\n"
        "Quotations hold for their dates. `everlog show ID` or Everlog's tools give [ID] in full."
    )
    text = layout.fit([Piece(-1, "", "", head), *pieces], room) if pieces else ""
    return Briefing(text, None if whole else project, snapshot.moment, periods, [])


def past(snapshot: Snapshot, project: str, hidden: Collection[str]) -> list[Period]:
    # A new project is not told of all the chats that belong to none, unless there are no others.
    if project == folders.GLOBAL and snapshot.folders:
        return []
    return tiers.age(days.read(snapshot, project, hidden), snapshot.moment.date())


def _pieces(periods: list[Period], most: int | None = None, told: str = "") -> Iterator[Piece]:
    """The periods' excerpts. A session's lines leave out the records that `told` cites."""
    newer = Counter[str]()
    for period in periods:
        _, heading, rank, step = _TIERS[period.tier]
        rank += step * newer[period.tier]
        newer[period.tier] += 1
        lead, gap = f"- {period.title}:", "\n  - " if period.tier == "session" else " "
        for place, sentence in enumerate(period.generated):
            yield Piece(rank + _FURTHER * place, heading, lead, gap + _shown(sentence))
        excerpts = period.excerpts
        if period.tier == "session":
            excerpts = [excerpt for excerpt in excerpts if cited(excerpt.id) not in told]
        excerpts = excerpts[:most]
        ranked = enumerate(excerpts, len(period.generated))
        for place, excerpt in sorted(ranked, key=lambda item: item[1].ts):
            yield Piece(rank + _FURTHER * place, heading, lead, gap + _shown(excerpt))


def _shown(excerpt: Excerpt) -> str:
    return f"({excerpt.label or 'user'}) {excerpt.text} {cited(excerpt.id)}"
