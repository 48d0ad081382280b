"""Spans, the context that they are resolved in, and the choice among recurring times."""

from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, IntEnum
from typing import Concatenate, Literal, NamedTuple, ParamSpec

from everlog.when.values import SessionHistory, Window

TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)
# Enough for the rarest recurring time: a weekday on a 31st can be 20 months away.
_CYCLES = 21


class NoSuchTime(Exception):
    """A well-formed phrase that names nothing. The message is a sentence for the user."""


class Direction(Enum):
    """Which occurrence a recurring time such as "7 May" means."""

    PAST = -1
    NEAREST = 0
    FUTURE = 1


class Edge(IntEnum):
    """Which extreme to take of a time that is vague or has several readings."""

    EARLIEST = -1
    LATEST = 1


class Basis(IntEnum):
    """How firmly a phrase fixes its time. Of several in one question, the firmest is used."""

    CLOCK = 0
    RELATIVE = 1
    CALENDAR = 2
    DATE = 3


class Span(NamedTuple):
    """Half-open, in UTC, where arithmetic and comparison are safe from daylight saving."""

    start: datetime
    end: datetime
    basis: Basis = Basis.RELATIVE
    slack: timedelta = timedelta()
    """Allowance for memory: "at 3pm" needs some, while "since 3pm" starts on the dot."""
    sessions: tuple[str, ...] = ()


class Context(NamedTuple):
    now: datetime
    history: SessionHistory | None
    notes: list[str]
    direction: Direction = Direction.PAST
    anchor: datetime | None = None
    """Where the search for a recurring time begins, if not at `now`."""
    weekday: int | None = None
    """Named beside a date, which may settle the order of its digits."""
    bound: Literal["since", "until"] | None = None
    """Set, with `edge`, where a time limits something that must not reach too far."""
    edge: Edge | None = None

    @property
    def instant(self) -> datetime:
        return self.now.astimezone(UTC)

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def anchor_day(self) -> date:
        return self.day_of(self.anchor or self.now)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.now.tzinfo).date()

    def at(self, day: date, hours: float = 0) -> datetime:
        """The instant when the user's wall clock shows `hours`, which may run past 24."""
        wall = datetime.combine(day, time(), self.now.tzinfo) + timedelta(hours=hours)
        return wall.astimezone(UTC)

    def days(self, first: date, count: int = 1, basis: Basis = Basis.RELATIVE) -> Span:
        return Span(self.at(first), self.at(first + count * DAY), basis)

    def months(self, year: int, month: int, count: int = 1, basis: Basis = Basis.RELATIVE) -> Span:
        start, end = first_of(year, month), first_of(year, month + count)
        return Span(self.at(start), self.at(end), basis)

    def looking(self, direction: Direction, anchor: datetime) -> "Context":
        return self._replace(direction=direction, anchor=anchor)

    def pinned(self, vague: Span) -> Span:
        """A span with no sharp ends, or the instant at its `edge` if one is asked for."""
        if not self.edge:
            return vague
        moment = vague.start if self.edge is Edge.EARLIEST else vague.end
        return vague._replace(start=moment, end=moment)

    def reading(self, likeliest: Span, readings: Iterable[Span]) -> Span:
        """One of the readings of an ambiguous time."""
        if not self.edge:
            return likeliest
        return min(readings) if self.edge is Edge.EARLIEST else max(readings)

    def whole(self, when: "When") -> Span:
        """A day or a part of one that only places another time, so it is never pinned."""
        return when(self._replace(edge=None))

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)


When = Callable[[Context], Span]
_P = ParamSpec("_P")


def deferred(meaning: Callable[Concatenate[Context, _P], Span]) -> Callable[_P, When]:
    """Lets a grammar rule supply the arguments now, and the context come later."""

    def bind(*args: _P.args, **kwargs: _P.kwargs) -> When:
        return lambda context: meaning(context, *args, **kwargs)

    return bind


def resolve(when: When, context: Context, *, exact: bool = False) -> tuple[Span, Window]:
    """The span of a phrase and its window in the user's zone, or `NoSuchTime`."""
    zone = context.now.tzinfo
    try:
        span = when(context)
        slack = timedelta() if exact else span.slack
        start, end = span.start - slack, span.end + slack
        return span, Window(start.astimezone(zone), end.astimezone(zone))
    except OverflowError:
        raise NoSuchTime("That time lies outside the calendar.") from None


def first_of(year: int, month: int) -> date:
    """The first day of a month, whose number may run over into other years."""
    year, month = divmod(year * 12 + month - 1, 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError(year)  # As date arithmetic does, so that there is one error to catch.
    return date(year, month + 1, 1)


def day_in(year: int, month: int, number: int) -> date | None:
    """The day of that number in the month, if it has one."""
    first = first_of(year, month)
    day = first + (number - 1) * DAY
    return day if day.month == first.month else None


def recurring(context: Context, occurrence: Callable[[int], Span | None]) -> Span:
    """Chooses among `occurrence(n)`, the one `n` weeks, months or years from the anchor's."""
    anchor = context.anchor or context.instant
    found = []
    if context.direction is not Direction.FUTURE:
        earlier = filter(None, map(occurrence, range(0, -_CYCLES, -1)))
        found.append(next((span for span in earlier if span.start <= anchor), None))
    if context.direction is not Direction.PAST:
        # From the cycle before, because a winter or a night reaches into the next one.
        later = filter(None, map(occurrence, range(-1, _CYCLES)))
        found.append(next((span for span in later if span.end > anchor), None))
    spans = [span for span in found if span]
    if not spans:
        raise NoSuchTime("The calendar has no such day.")
    return min(spans, key=lambda span: max(span.start - anchor, anchor - span.end))


def cover(*spans: Span) -> Span:
    """The shortest span that holds them all."""
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    return Span(start, end, max(span.basis for span in spans))
