"""The past, aging in tiers. Each tier selects from the one below; only sessions read the log."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from itertools import groupby

import msgspec

from everlog.briefing import headline

# A tier keeps this share of the one below, but never less than one excerpt.
SHARE = 0.15
# For each tier, the age in days up to which a briefing uses it, and a period's most characters.
AGES = {"session": 1, "day": 7, "line": 31, "week": 120, "month": math.inf}
_MOST = {"session": 4000, "day": 800, "line": 120, "week": 120, "month": 120}
_LINE = 100  # characters of an excerpt in the one-line tiers
_DRAWN = 10
_ID = 11  # characters that citing an id takes


class Excerpt(msgspec.Struct):
    ts: datetime
    id: str
    text: str  # verbatim but masked, with "…" where it was cut
    label: str | None  # who or what speaks, unless it is the user
    weight: float


class Period(msgspec.Struct):
    tier: str  # "session", "day" (a paragraph), "line" (a day in one line), "week" or "month"
    day: date  # the first
    title: str
    source: int  # characters in what it was selected from
    excerpts: list[Excerpt]  # the most telling first
    drawn_from: list[str]  # the ids of the best excerpts that were on offer
    generated: list[Excerpt] = []  # a language model's sentences, each citing a record

    @property
    def size(self) -> int:
        return sum(map(_size, self.excerpts))


def select(tier: str, day: date, title: str, source: int, offered: Iterable[Excerpt]) -> Period:
    """The weightiest excerpts that do not repeat one another."""
    room = min(SHARE * source, _MOST[tier])
    kept: list[Excerpt] = []
    seen: list[set[str]] = []
    ranked = sorted(offered, key=lambda excerpt: -excerpt.weight)
    for excerpt in ranked:
        if tier not in ("session", "day"):
            excerpt = msgspec.structs.replace(excerpt, text=headline.shorten(excerpt.text, _LINE))
        words = set(re.findall(r"\w{4}|[^\x00-\u303f]{2}", excerpt.text.lower()))
        if any(len(words & other) > 0.6 * len(words) for other in seen):
            continue
        if kept and _size(excerpt) > room:
            break
        room -= _size(excerpt)
        kept.append(excerpt)
        seen.append(words)
    return Period(tier, day, title, source, kept, [excerpt.id for excerpt in ranked[:_DRAWN]])


def above(tier: str, day: date, title: str, below: list[Period]) -> Period:
    # Each period below gets its say before any gets a third word.
    offered = [
        msgspec.structs.replace(excerpt, weight=excerpt.weight * 0.85**place)
        for period in below
        for place, excerpt in enumerate(period.excerpts)
    ]
    return select(tier, day, title, sum(period.size for period in below), offered)


def paragraph(day: date, sessions: list[Period]) -> Period:
    return above("day", day, f"{day:%a %Y-%m-%d}", sessions)


def line(day: Period) -> Period:
    return above("line", day.day, day.title, [day])


def weeks(lines: list[Period]) -> list[Period]:
    return _grouped("week", "Week of {:%Y-%m-%d}", lines, lambda d: d - timedelta(d.weekday()))


def months(weeks: list[Period]) -> list[Period]:
    # A week belongs to the month of the excerpt that stands for it.
    dated = [msgspec.structs.replace(week, day=week.excerpts[0].ts.date()) for week in weeks]
    return _grouped("month", "{:%B %Y}", dated, lambda day: day.replace(day=1))


def age(days: dict[date, list[Period]], today: date) -> list[Period]:
    """Each day's sessions, in the tier that suits their age. The newest come first."""
    periods: list[Period] = []
    older: dict[str, list[Period]] = {"week": [], "month": []}
    for day, sessions in sorted(days.items(), reverse=True):
        tier = next(tier for tier, most in AGES.items() if (today - day).days <= most)
        if tier == "session":
            periods += reversed(sessions)
        elif sessions:
            whole = paragraph(day, sessions)
            older.get(tier, periods).append(whole if tier == "day" else line(whole))
    return periods + weeks(older["week"]) + months(weeks(older["month"]))


def _grouped(
    tier: str, title: str, below: list[Period], start: Callable[[date], date]
) -> list[Period]:
    return [
        above(tier, day, title.format(day), list(group))
        for day, group in groupby(below, lambda period: start(period.day))
    ]


def _size(excerpt: Excerpt) -> int:
    return len(excerpt.text) + _ID
