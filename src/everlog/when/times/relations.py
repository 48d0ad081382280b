"""Times that lie around or next to a day, which may be that of an event."""

from collections.abc import Callable
from datetime import timedelta

from everlog.when.times import clock, compose, dates
from everlog.when.times.core import DAY, Basis, Context, Span, When, deferred
from everlog.when.times.relative import Duration, Unit, exactly, shifted

Relation = Callable[[When], When]


@deferred
def around(context: Context, when: When) -> Span:
    """Resolve "around May 8": the time, with a margin that grows with its length."""
    span = context.whole(when)
    length = span.end - span.start
    if length < timedelta(hours=20):
        margin = timedelta(hours=1)
        return context.pinned(span._replace(start=span.start - margin, end=span.end + margin))
    near = span.basis is Basis.RELATIVE and length < 3 * DAY  # "around Tuesday"
    days = 1 if near else min(max(length.days // 4, 3), 31)
    first, end = context.day_of(span.start) - days * DAY, context.day_of(span.end) + days * DAY
    return context.pinned(span._replace(start=context.at(first), end=context.at(end)))


@deferred
def long_weekend(context: Context, day: When) -> Span:
    """A holiday with the nearest weekend, and the day off that makes up for one on a weekend."""
    span = context.whole(day)
    holiday = context.day_of(span.start)
    back, length = ((2, 3), (3, 4), (0, 5), (0, 4), (0, 3), (1, 3), (2, 4))[holiday.weekday()]
    return context.pinned(context.days(holiday - back * DAY, length, span.basis))


@deferred
def stretch(context: Context, day: When, first: int, last: int) -> Span:
    """The days from `first` to `last`, counted from a day. People disagree on such ends."""
    span = context.whole(day)
    start = context.day_of(span.start) + first * DAY
    return context.pinned(context.days(start, last - first + 1, span.basis))


def days(first: int, last: int) -> Relation:
    return lambda day: stretch(day, first, last)


def same_day() -> Relation:
    return lambda day: day


def offset(duration: Duration, sign: int) -> Relation | None:
    """So long before or after. Only the event's day is known, so hours are that day."""
    unit = duration[-1].unit
    if unit in ("second", "minute", "hour"):
        return same_day()
    if unit in ("day", "workday"):
        return lambda day: shifted(duration, sign, day)
    return lambda day: around(shifted(duration, sign, day))


def next_unit(unit: Unit, sign: int) -> Relation | None:
    """The day, week or month before or after."""
    if unit == "day":
        return offset(exactly(1, "day"), sign)
    length = {"week": 7, "month": 31}.get(unit)
    if length is None:
        return None
    return days(1, length) if sign > 0 else days(-length, -1)


def part(which: clock.Part, sign: int = 0) -> Relation:
    """A part of the day before, of or after. The night after an event begins on its day."""
    step = 0 if sign > 0 and which.start >= clock.EVENING.start else sign
    return lambda day: clock.part_of(which, shifted(exactly(abs(step), "day"), sign, day))


def weekday(number: int, sign: int, length: int = 1) -> Relation:
    return lambda day: compose.adjacent(dates.weekday(number, length), sign, day)
