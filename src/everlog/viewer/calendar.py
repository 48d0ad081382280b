"""A year of activity as a grid of weeks."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

_LEVELS = 4


class Cell(NamedTuple):
    day: date
    turns: int
    level: int  # 0 for an idle day


class Week(NamedTuple):
    month: str  # of the first week in a month; otherwise empty
    cells: list[Cell | None]  # from Monday; None outside the year


class Year(NamedTuple):
    weeks: list[Week]
    turns: int
    days: int  # active ones


def year(activity: Mapping[date, int], first: date, last: date) -> Year:
    """Shades go by rank, so that one very long day does not wash out the others."""
    counts = sorted(turns for day, turns in activity.items() if first <= day <= last)

    def cell(day: date) -> Cell | None:
        turns = activity.get(day, 0)
        level = -(-_LEVELS * bisect_right(counts, turns) // max(len(counts), 1))
        return Cell(day, turns, level) if first <= day <= last else None

    weeks = []
    for offset in range(-first.weekday(), (last - first).days + 1, 7):
        monday = first + timedelta(offset)
        month = f"{monday:%b}" if monday.day <= 7 and (last - monday).days >= 7 else ""
        weeks.append(Week(month, [cell(monday + timedelta(n)) for n in range(7)]))
    return Year(weeks, sum(counts), len(counts))
