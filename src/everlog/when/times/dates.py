"""Times with a name on the calendar: weekdays, dates, months, seasons and years."""

from collections.abc import Callable, Sequence
from datetime import date

from everlog.when.times.compose import counted, vague
from everlog.when.times.core import (
    DAY,
    TICK,
    Basis,
    Context,
    Direction,
    Edge,
    NoSuchTime,
    Span,
    When,
    day_in,
    deferred,
    recurring,
)
from everlog.when.times.relative import calendar_unit

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
# Spelled out because strftime follows the process's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

_THIS_MONTH = calendar_unit(0, "month")

YearMonthDay = tuple[int | None, int, int]
"""A date as written: the year may be missing or have two digits."""


@deferred
def weekday(context: Context, number: int, length: int = 1) -> Span:
    first = context.anchor_day + (number - context.anchor_day.weekday()) * DAY
    return recurring(context, lambda n: context.days(first + 7 * n * DAY, length))


def weekend() -> When:
    return weekday(SATURDAY, 2)


@deferred
def bare_weekday(context: Context, number: int) -> Span:
    """A weekday with no "this" or "last". It is never today, which has a shorter name."""
    if context.anchor:
        return weekday(number)(context)
    if context.direction is Direction.NEAREST:
        raise NoSuchTime(f"Nothing tells which {WEEKDAYS[number]} is meant.")
    if context.direction is Direction.FUTURE:
        return weekday(number)(context.looking(Direction.FUTURE, context.at(context.today, 24)))
    if number == context.today.weekday():
        context.note(f"{WEEKDAYS[number]} was read as a week ago, not as today.")
        if context.edge is Edge.LATEST:
            return context.days(context.today)
    return weekday(number)(context.looking(Direction.PAST, context.at(context.today) - TICK))


@deferred
def counted_weekday(context: Context, offset: int, number: int) -> Span:
    """This, last or next Tuesday."""
    if offset == -1 and number < context.today.weekday():
        context.note(f"Last {WEEKDAYS[number]} was read as the one in this week.")
        if context.edge is Edge.EARLIEST:
            return counted(-2, weekday(number))(context)
    return counted(offset, weekday(number))(context)


@deferred
def day_of_month(context: Context, number: int, on_weekday: int | None = None) -> Span:
    """Resolve a day by its number: "the 21st", "Thursday the 21st"."""
    anchor = context.anchor_day

    def occurrence(n: int) -> Span | None:
        day = day_in(anchor.year, anchor.month + n, number)
        if day and on_weekday in (None, day.weekday()):
            return context.days(day, basis=Basis.CALENDAR)
        return None

    return recurring(context, occurrence)


@deferred
def yearly(context: Context, day_for: Callable[[int], date | None]) -> Span:
    year = context.anchor_day.year

    def occurrence(n: int) -> Span | None:
        day = day_for(year + n) if date.min.year <= year + n <= date.max.year else None
        return context.days(day, basis=Basis.DATE) if day else None

    return recurring(context, occurrence)


def month_day(month: int, number: int) -> When:
    return yearly(lambda year: day_in(year, month, number))


@deferred
def full_date(context: Context, year: int | None, month: int, number: int) -> Span:
    if year is None:
        return month_day(month, number)(context)
    year = _four_digits(context, year)
    if day := day_in(year, month, number):
        return context.days(day, basis=Basis.DATE)
    raise NoSuchTime(f"{MONTHS[month - 1]} {year} has no day {number}.")


@deferred
def ambiguous_date(context: Context, typed: str, readings: Sequence[YearMonthDay]) -> Span:
    """Choose among the dates that digits may mean: the likeliest that is not to come."""
    spans = [
        full_date(year, month, number)(context)
        for year, month, number in readings
        if year is None or day_in(_four_digits(context, year), month, number)
    ] or [full_date(*readings[0])(context)]
    spans = [
        each for each in spans if context.day_of(each.start).weekday() == context.weekday
    ] or spans
    span = spans[0]
    if context.direction is Direction.PAST:
        span = next((each for each in spans if each.start <= context.instant), span)
    if len(set(spans)) > 1:
        day = context.day_of(span.start)
        context.note(f"{typed} was read as {MONTHS[day.month - 1]} {day.day}, {day.year}.")
    return context.reading(span, spans)


@deferred
def date_with_weekday(context: Context, number: int, when: When) -> Span:
    span = when(context._replace(weekday=number))
    day = context.day_of(span.start)
    if day.weekday() != number:
        context.note(f"{day} is a {WEEKDAYS[day.weekday()]}; the date was used, not the weekday.")
    return span


@deferred
def months(context: Context, first: int, count: int = 1) -> Span:
    """A month, or with a count a season, quarter or half-year."""
    year = context.anchor_day.year
    return recurring(context, lambda n: context.months(year + n, first, count, Basis.CALENDAR))


def season(first_month: int) -> When:
    return vague(months(first_month, 3))


def quarter(number: int) -> When | None:
    return months(3 * number - 2, 3) if 1 <= number <= 4 else None


@deferred
def year(context: Context, number: int, first_month: int = 1) -> Span:
    return context.months(_four_digits(context, number), first_month, 12, Basis.CALENDAR)


@deferred
def nth_weekday(context: Context, nth: int, number: int, period: When = _THIS_MONTH) -> Span:
    """Resolve "the first Friday of July". A negative `nth` counts from the end."""
    days = [day for day in _days_of(context, period) if day.weekday() == number]
    return context.days(_nth(days, nth, WEEKDAYS[number]), basis=Basis.CALENDAR)


@deferred
def nth_day(context: Context, nth: int, period: When) -> Span:
    return context.days(_nth(_days_of(context, period), nth, "day"), basis=Basis.CALENDAR)


@deferred
def nth_week(context: Context, nth: int, period: When) -> Span:
    """Resolve a week of a period, counting in sevens so that it stays within the period."""
    days = _days_of(context, period)
    if nth < 0:
        days.reverse()
    week = days[7 * (abs(nth) - 1) : 7 * abs(nth)]
    if not week:
        raise NoSuchTime("That period has no such week.")
    return context.days(min(week), len(week), Basis.CALENDAR)


def _days_of(context: Context, period: When) -> list[date]:
    span = context.whole(period)
    first, end = context.day_of(span.start), context.day_of(span.end)
    return [first + n * DAY for n in range(min((end - first).days, 366))]


def _nth(days: Sequence[date], nth: int, name: str) -> date:
    if not 1 <= abs(nth) <= len(days):
        raise NoSuchTime(f"That period has no such {name}.")
    return days[nth - 1 if nth > 0 else nth]


def _four_digits(context: Context, year: int) -> int:
    """Expand a two-digit year to one of the past ninety or the coming ten."""
    if year >= 100:
        return year
    latest = context.today.year + 10
    return latest - (latest - year) % 100
