"""Times within a day: its parts, and the clock."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from everlog.when.times.core import DAY, Basis, Context, Direction, Span, When, deferred, recurring


class Part(NamedTuple):
    """Hours of a day; those past 24 fall on the next date."""

    start: int
    end: int


# They overlap, since people disagree on where one ends.
SMALL_HOURS = Part(0, 6)
DAWN = Part(3, 8)
MORNING = Part(4, 12)
FORENOON = Part(0, 12)
MIDDAY = Part(11, 14)
DAYTIME = Part(8, 18)
AFTERNOON = Part(12, 18)
DUSK = Part(15, 20)
EVENING = Part(17, 24)
NIGHT = Part(18, 30)
LATE_NIGHT = Part(22, 30)


class Clock(NamedTuple):
    hours: tuple[int, ...]
    """Likeliest first: "at 3" is 15 or 3."""
    minute: int | None = None
    second: float = 0
    rough: bool = False
    offset: timedelta | None = None
    """From UTC, if the phrase gives its own zone."""

    @property
    def slack(self) -> timedelta:
        minutes = 60 if self.minute is None else 15
        return timedelta(minutes=minutes + 30 if self.rough else minutes)


def on_dial(hour: int, minute: int | None = None) -> Clock | None:
    """Read a time that has no am or pm. Japanese counts a late night on to 29時."""
    if hour > 29 or (minute or 0) > 59:
        return None
    if not 1 <= hour <= 12:
        return Clock((hour,), minute)
    return Clock((hour, hour + 12) if hour >= 7 else (hour + 12, hour), minute)


def in_part(clock: Clock, part: Part) -> Clock:
    """Settles the half of the day: 3 in the afternoon is 15, and 2 at night is 26."""
    if len(clock.hours) == 1 and clock.hours[0] > 12:
        return clock
    options = (clock.hours[0] % 12 + half for half in (0, 12, 24))
    hour = min(options, key=lambda hour: max(part.start - hour, hour + 1 - part.end))
    return clock._replace(hours=(hour,))


def rough(clock: Clock) -> Clock:
    return clock._replace(rough=True)


@deferred
def part_of(context: Context, part: Part, day: When) -> Span:
    span = context.whole(day)
    return _hours(context, context.day_of(span.start), part)._replace(basis=span.basis)


@deferred
def this_part(context: Context, part: Part) -> Span:
    """Resolve "this morning" or "tonight". Before dawn, "tonight" began yesterday."""
    if part == MORNING:
        part = FORENOON
    span = _hours(context, context.today, part)
    if (
        context.now.hour < SMALL_HOURS.end
        and part.start >= 12
        and context.direction is not Direction.FUTURE
    ):
        return _hours(context, context.today - DAY, part)
    return span


@deferred
def last_night(context: Context) -> Span:
    if context.now.hour < SMALL_HOURS.end:
        context.note("Last night was read as the night that is still going on.")
    return _hours(context, context.today - DAY, NIGHT)


@deferred
def at(context: Context, clock: Clock, day: When | None = None) -> Span:
    """A clock time on a day or in a part of one; alone, its latest occurrence."""
    if day is None:
        return _alone(context, clock)
    span = context.whole(day)
    first = context.day_of(span.start)
    options = [_on(context, clock, first, hour) for hour in clock.hours]
    if span.end > context.at(first, 24):
        options += [_on(context, clock, first + DAY, hour) for hour in clock.hours]

    def misfit(option: Span) -> tuple[timedelta, bool]:
        outside = max(span.start - option.start, option.start - span.end, timedelta())
        return outside, context.direction is Direction.PAST and option.start > context.instant

    chosen = min(options, key=misfit)
    equals = [option for option in options if misfit(option) == misfit(chosen)]
    if len(equals) > 1:
        _note_half(context, chosen)
    return context.reading(chosen, equals)._replace(basis=span.basis)


@deferred
def between(context: Context, first: Clock, last: Clock, day: When | None = None) -> Span:
    if len(first.hours) > len(last.hours):  # In "3 to 5pm", the pm serves both.
        hour = min(first.hours, key=lambda hour: (last.hours[0] - hour) % 24)
        first = first._replace(hours=(hour,))
    start = at(first, day)(context)
    end = _alone(context.looking(Direction.FUTURE, start.start), last)
    return Span(start.start, end.end, start.basis)


@deferred
def up_to(context: Context, clock: Clock, day: When) -> Span:
    """Resolve the part of a day before a time: "yesterday before 3pm"."""
    span = day(context)
    return span._replace(end=max(span.start, at(clock, day)(context).end))


@deferred
def onward(context: Context, clock: Clock, day: When) -> Span:
    """Resolve the part of a day after a time: "yesterday after 3pm"."""
    span = day(context)
    return span._replace(start=min(span.end, at(clock, day)(context).start))


def _alone(context: Context, clock: Clock) -> Span:
    def occurrence(hour: int) -> Span:
        day = context.anchor_day
        return recurring(context, lambda n: _on(context, clock, day + n * DAY, hour))

    anchor = context.anchor or context.instant
    options = [occurrence(hour) for hour in clock.hours]
    span = min(options, key=lambda option: abs(option.start - anchor))
    if len(clock.hours) > 1 and not context.anchor:
        _note_half(context, span)
        return context.reading(span, options)
    return span


def _hours(context: Context, day: date, part: Part) -> Span:
    return context.pinned(Span(context.at(day, part.start), context.at(day, part.end)))


def _on(context: Context, clock: Clock, day: date, hour: int) -> Span:
    zone = context.now.tzinfo if clock.offset is None else timezone(clock.offset)
    wall = datetime.combine(day, time(), zone)
    wall += timedelta(hours=hour, minutes=clock.minute or 0, seconds=clock.second)
    # When clocks go back the time comes twice, and the span holds both.
    first, second = wall.astimezone(UTC), wall.replace(fold=1).astimezone(UTC)
    margin = clock.slack if clock.rough and context.edge else timedelta()
    return context.pinned(
        Span(first - margin, max(first, second) + margin, Basis.CLOCK, clock.slack)
    )


def _note_half(context: Context, span: Span) -> None:
    context.note(f"The time was read as {span.start.astimezone(context.now.tzinfo):%H:%M}.")
