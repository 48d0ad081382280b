"""The briefing: how things stand, then the past in tiers, within a number of bytes."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import msgspec

from everlog import folders, quoting
from everlog.briefing import days, layout, prose, tiers
from everlog.briefing.history import History
from everlog.briefing.layout import Piece
from everlog.briefing.present import Present
from everlog.briefing.tiers import Excerpt, Period
from everlog.briefing.words import cited, plain
from everlog.facts.fact import Fact

SMALLEST = 500  # bytes

# For each tier: its file, its heading, the rank of its newest period, and what each older adds.
_TIERS = {
    "session": ("sessions.md", "Today and yesterday", 1.0, 0.3),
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


def compose(
    history: History, project: str, facts: list[Fact], size: int, *, generated: bool
) -> Briefing:
    """With `generated`, it includes such prose as a language model has already written."""
    room = max(size, SMALLEST) - len(quoting.fence(""))
    periods = past(history, project)
    if generated:
        prose.attach(history.index, periods)
    pieces = [*Present(history, project).pieces(facts, room), *_pieces(periods, _SHOWN)]
    whole = project in (folders.EVERYTHING, folders.GLOBAL)
    name = "" if whole else f" on {plain(folders.project_name(project), 40)}"
    head = (
        f"# Briefing{name}, as of {history.moment:%a %Y-%m-%d %H:%M}\n"
        "Verbatim excerpts; `everlog show ID` or Everlog's tools give any [ID] in full."
    )
    text = layout.fit([Piece(-1, "", "", head), *pieces], room) if pieces else ""
    return Briefing(text, None if whole else project, history.moment, periods, [])


def past(history: History, project: str) -> list[Period]:
    # A new project is not told of all the chats that belong to none, unless there are no others.
    if project == folders.GLOBAL and history.folders:
        return []
    return tiers.age(days.read(history, project), history.moment.date())


def _pieces(periods: list[Period], most: int | None = None) -> Iterator[Piece]:
    newer = Counter[str]()
    for period in periods:
        _, heading, rank, step = _TIERS[period.tier]
        rank += step * newer[period.tier]
        newer[period.tier] += 1
        lead, gap = f"- {period.title}:", "\n  - " if period.tier == "session" else " "
        for place, sentence in enumerate(period.generated):
            yield Piece(rank + _FURTHER * place, heading, lead, gap + _shown(sentence))
        excerpts = period.excerpts
        if most:  # and only a record's best
            best = {excerpt.id: excerpt for excerpt in reversed(excerpts)}
            excerpts = [excerpt for excerpt in excerpts if best[excerpt.id] is excerpt][:most]
        ranked = enumerate(excerpts, len(period.generated))
        for place, excerpt in sorted(ranked, key=lambda item: item[1].ts):
            yield Piece(rank + _FURTHER * place, heading, lead, gap + _shown(excerpt))


def _shown(excerpt: Excerpt) -> str:
    return f"({excerpt.label}) " * bool(excerpt.label) + f"{excerpt.text} {cited(excerpt.id)}"
