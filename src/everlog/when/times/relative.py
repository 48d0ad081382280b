"""Times counted from now, or from another time: "last week", "two hours ago"."""

from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

from everlog.when.times.core import DAY, Context, Edge, Span, When, cover, deferred, first_of

Unit = Literal[
    "second", "minute", "hour", "day", "workday", "week", "fortnight", "month", "quarter", "year"
]

_SECONDS = {"second": 1, "minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MARGIN = 0.25  # how far an approximate amount may be off, either way


class Amount(NamedTuple):
    """So many units. A vague amount, "a few days", has room between its least and its most."""

    least: float
    most: float
    unit: Unit
    approximate: bool = False  # said with "about"


Duration = tuple[Amount, ...]
"""Largest unit first, as in "a month and three days"."""


def exactly(count: float, unit: Unit) -> Duration:
    return (Amount(count, count, unit),)


def roughly(counts: tuple[float, float], unit: Unit) -> Duration:
    return (Amount(*counts, unit),)


def about(duration: Duration) -> Duration:
    return tuple(amount._replace(approximate=True) for amount in duration)


def together(*parts: Duration | None) -> Duration:
    return tuple(amount for part in parts if part for amount in part)


@deferred
def calendar_unit(context: Context, offset: int, unit: Unit) -> Span:
    """This, last or next day, week, month, quarter or year."""
    if unit in _DAYS:
        return _unit_of(context, context.today + offset * _DAYS[unit] * DAY, unit)
    month = first_of(context.today.year, context.today.month + offset * _MONTHS[unit])
    return _unit_of(context, month, unit)


def day(offset: int) -> When:
    return calendar_unit(offset, "day")


@deferred
def enclosing(context: Context, unit: Unit, when: When) -> Span:
    """Resolve the calendar unit around another time: "the week of 3 May"."""
    span = when(context)
    return _unit_of(context, context.day_of(span.start), unit)._replace(basis=span.basis)


@deferred
def away(context: Context, duration: Duration, sign: int) -> Span:
    """Resolve a time so long ago or ahead, as precisely as the smallest unit named."""
    unit = duration[-1].unit
    near, far = _reach(context, context.now, duration, sign)
    if context.edge:
        return context.pinned(Span(min(near, far), max(near, far)))
    if unit in _SECONDS:
        slack = min(max(abs(near - context.instant) / 2, timedelta(minutes=2)), timedelta(hours=1))
        return Span(min(near, far), max(near, far), slack=slack)
    days = context.day_of(near), context.day_of(far)
    if unit in ("week", "fortnight") or duration[-1].least % 1:
        # Centred, because the calendar week would end on the very day when asked on a Sunday.
        return cover(*(context.days(each - 3 * DAY, 7) for each in days))
    return cover(*(_unit_of(context, each, unit) for each in days))


def ago(duration: Duration) -> When:
    return away(duration, -1)


@deferred
def shifted(context: Context, duration: Duration, sign: int, origin: When) -> Span:
    """Move a time by a duration: "two days before Christmas", "a year ago today"."""
    span = origin(context)
    starts = _reach(context, span.start, duration, sign)
    ends = _reach(context, span.end, duration, sign)
    if context.edge:
        pick = min if context.edge is Edge.EARLIEST else max
        return span._replace(start=pick(starts), end=pick(ends))
    start = min(starts)
    # 30 and 31 March are both a month after the end of February.
    end = max(ends) if max(ends) > start or span.start == span.end else start + DAY
    return span._replace(start=start, end=end)


@deferred
def rolling(context: Context, duration: Duration) -> Span:
    """The last three days: from the start of the day three days ago to the end of today."""
    if context.edge:  # "until the last three days" does not include them
        return ago(duration)(context)
    _, start = _reach(context, context.now, duration, -1)
    if duration[-1].unit in _SECONDS:
        return Span(start, context.instant + timedelta(seconds=1))
    return Span(context.at(context.day_of(start)), context.at(context.today, 24))


def _unit_of(context: Context, day: date, unit: Unit) -> Span:
    if unit in ("day", "workday"):
        return context.days(day)
    if unit in _DAYS:
        return context.days(day - day.weekday() * DAY, _DAYS[unit])
    months = _MONTHS[unit]
    return context.months(day.year, day.month - (day.month - 1) % months, months)


def _reach(
    context: Context, origin: datetime, duration: Duration, sign: int
) -> tuple[datetime, datetime]:
    """Return the times that a duration's least and greatest values lead to from `origin`."""
    near = far = origin
    for least, most, unit, approximate in duration:
        margin = _MARGIN if approximate and context.edge else 0
        near = _move(context, near, sign * least * (1 - margin), unit)
        far = _move(context, far, sign * most * (1 + margin), unit)
    return near, far


def _move(context: Context, moment: datetime, count: float, unit: Unit) -> datetime:
    # Hours are elapsed time, while days keep the wall clock: they differ when clocks change.
    if unit in _SECONDS:
        return moment.astimezone(UTC) + timedelta(seconds=count * _SECONDS[unit])
    wall = moment.astimezone(context.now.tzinfo)
    if unit == "workday":
        return (wall + _past_weekends(wall.weekday(), int(count)) * DAY).astimezone(UTC)
    if unit in _DAYS:
        return (wall + count * _DAYS[unit] * DAY).astimezone(UTC)
    months = count * _MONTHS[unit]
    month = first_of(wall.year, wall.month + int(months))
    last = first_of(month.year, month.month + 1) - DAY
    wall = wall.replace(month.year, month.month, min(wall.day, last.day))
    return (wall + round((months - int(months)) * 30) * DAY).astimezone(UTC)


def _past_weekends(weekday: int, workdays: int) -> int:
    """So many working days from a weekday, in calendar days. Holidays are not known."""
    # Seen from a weekend, Friday is one back and Monday one ahead.
    place = min(weekday, 5 if workdays < 0 else 4)
    weeks, target = divmod(place + workdays, 5)
    return 7 * weeks + target - weekday
