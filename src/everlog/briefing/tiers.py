"""Summarise the past in tiers: the older, the shorter. Each tier selects from the one below."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from itertools import groupby

import msgspec

from everlog.briefing import headline
from everlog.text.excerpts import shorten

# A tier keeps this share of the one below, but never less than one excerpt.
SHARE = 0.15
# For each tier, the age in days up to which a briefing uses it, and a period's most characters.
AGES = {"session": 1, "day": 7, "line": 31, "week": 120}
_MOST = {"session": 12_000, "day": 1200, "line": 125, "week": 125, "month": 250}
_SHORTEST = 80  # characters to which a period's only excerpt may be cut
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
    excerpts: list[Excerpt]  # the most informative first
    drawn_from: list[str]  # the ids of the best excerpts that were on offer
    generated: list[Excerpt] = []  # a language model's sentences, each citing a record

    @property
    def size(self) -> int:
        return sum(map(_size, self.excerpts))


def select(tier: str, day: date, title: str, source: int, offered: Iterable[Excerpt]) -> Period:
    """Make a period of the highest-weighted excerpts that fit and do not repeat one another."""
    room = min(SHARE * source, _MOST[tier])
    kept: list[Excerpt] = []
    seen: list[set[str]] = []
    ranked = sorted(offered, key=lambda excerpt: -excerpt.weight)
    for excerpt in ranked:
        if _size(excerpt) > room:
            continue
        if not kept and excerpt.weight < 0.7 * ranked[0].weight:
            break  # rather part of the best than the whole of a lesser one
        words = set(re.findall(r"\w{4}|[^\x00-\u303f]{2}", excerpt.text.lower()))
        if not any(len(words & other) > 0.6 * len(words) for other in seen):
            room -= _size(excerpt)
            kept.append(excerpt)
            seen.append(words)
    if not kept:
        best = ranked[0]
        # The lower tiers keep it whole, for those above to choose from.
        length = headline.LENGTH if tier in ("session", "day") else max(room - _ID, _SHORTEST)
        kept = [msgspec.structs.replace(best, text=shorten(best.text, int(length)))]
    return Period(
        tier, day, title, source, kept, list(dict.fromkeys(e.id for e in ranked))[:_DRAWN]
    )


def above(tier: str, day: date, title: str, below: list[Period]) -> Period:
    """Merge periods into one of a higher tier, favouring the first excerpts of each."""
    offered = [
        msgspec.structs.replace(excerpt, weight=excerpt.weight * 0.85**place)
        for period in below
        for place, excerpt in enumerate(period.excerpts)
    ]
    return select(tier, day, title, sum(period.size for period in below), offered)


def age(days: dict[date, list[Period]], today: date) -> list[Period]:
    """Each day's sessions, in the tier that suits their age. The newest come first."""
    periods: list[Period] = []
    older: list[Period] = []
    for day, sessions in sorted(days.items(), reverse=True):
        old = (today - day).days
        if old <= AGES["session"] or not sessions:
            periods += reversed(sessions)
            continue
        period = above("day", day, f"{day:%a %Y-%m-%d}", sessions)
        if old > AGES["day"]:
            period = above("line", day, period.title, [period])
        (periods if old <= AGES["line"] else older).append(period)
    return periods + _older(older, today)


def _older(lines: list[Period], today: date) -> list[Period]:
    """Group days by month, or recent ones by week if they hold enough to fill a line a week."""
    start = (today - timedelta(AGES["week"])).replace(day=1)
    recent = [line for line in lines if line.day >= start]
    weeks = _grouped("week", "Week of {}", recent, _week)
    if sum(week.size for week in weeks) > SHARE * sum(line.size for line in recent):
        weeks, recent = [], []
    return weeks + _grouped("month", "{:%B %Y}", lines[len(recent) :], lambda d: d.replace(day=1))


def _week(day: date) -> date:
    """Weeks count from the month's first day, and the fourth takes the rest."""
    return day.replace(day=1 + 7 * min((day.day - 1) // 7, 3))


def _grouped(
    tier: str, title: str, lines: list[Period], start: Callable[[date], date]
) -> list[Period]:
    groups = groupby(lines, lambda line: start(line.day))
    return [above(tier, day, title.format(day), list(group)) for day, group in groups]


def _size(excerpt: Excerpt) -> int:
    return len(excerpt.text) + _ID
