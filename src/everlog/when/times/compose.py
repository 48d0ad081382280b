"""Times made of other times."""

from datetime import UTC, datetime, timedelta

from everlog.when.times.core import (
    DAY,
    TICK,
    Basis,
    Context,
    Direction,
    NoSuchTime,
    Span,
    When,
    cover,
    deferred,
)

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
Share = tuple[float, float]
EARLY, MIDDLE, LATE = (0, 1 / 3), (1 / 3, 2 / 3), (2 / 3, 1)
FIRST_HALF, SECOND_HALF = (0, 1 / 2), (1 / 2, 1)


@deferred
def within(context: Context, inner: When, outer: When) -> Span:
    """A recurring time inside a period: Tuesday of last week, May 2023."""
    bounds = context.whole(outer)
    span = inner(context.looking(Direction.PAST, bounds.end - TICK))
    if span.start < bounds.start:
        raise NoSuchTime("That period has no such day.")
    return span._replace(basis=max(span.basis, bounds.basis))


@deferred
def counted(context: Context, offset: int, when: When) -> Span:
    """This (0), last (-1) or next (1) occurrence. The one under way is neither last nor next."""
    now = context.instant
    if offset == 0:
        return when(context.looking(context.direction, now))
    if offset > 0:
        span = context.looking(Direction.FUTURE, now).whole(when)
        return when(context.looking(Direction.FUTURE, span.end if span.start <= now else now))
    anchor = now
    span = context.looking(Direction.PAST, anchor).whole(when)
    steps = -offset if span.end > now else -offset - 1
    if steps > 520:
        raise NoSuchTime("That is too far back to count; give a date.")
    for _ in range(steps):
        anchor = span.start - TICK
        span = context.looking(Direction.PAST, anchor).whole(when)
    return when(context.looking(Direction.PAST, anchor))._replace(basis=Basis.RELATIVE)


@deferred
def adjacent(context: Context, when: When, sign: int, origin: When) -> Span:
    """Resolve the occurrence next to another time: "the Friday before Christmas"."""
    span = origin(context)
    anchor = span.end if sign > 0 else span.start - TICK
    return when(context.looking(Direction(sign), anchor))._replace(basis=span.basis)


@deferred
def share(context: Context, part: Share, when: When) -> Span:
    """Resolve part of a period, such as "early May", rounded outward to days or hours."""
    span = context.whole(when)
    start, end = (span.start + (span.end - span.start) * edge for edge in part)
    if span.end - span.start > 2 * DAY:
        # A margin, or a clock change inside the period would add a day.
        margin = timedelta(hours=2)
        first, last = context.day_of(start + margin), context.day_of(end - margin)
        return context.pinned(span._replace(start=context.at(first), end=context.at(last, 24)))
    hour = timedelta(hours=1)
    start, end = max(span.start, start - 2 * hour), min(span.end, end + hour)
    return context.pinned(span._replace(start=start, end=end))


@deferred
def vague(context: Context, when: When) -> Span:
    """A time on whose ends people disagree, such as a season."""
    return context.pinned(context.whole(when))


@deferred
def so_far(context: Context, when: When) -> Span:
    """Resolve the part of a period that has passed: "earlier today"."""
    span = when(context)
    return span._replace(end=context.instant) if span.start < context.instant < span.end else span


@deferred
def between(context: Context, first: When, last: When) -> Span:
    """Resolve a range with both ends. A recurring end takes its year or week from the other."""
    start = first(context)
    end = last(context.looking(Direction.FUTURE, start.start))
    if end.end <= start.start:
        start = first(context.looking(Direction.PAST, end.end - TICK))
    return cover(start, end)


@deferred
def both(context: Context, first: When, second: When) -> Span:
    """Resolve "Monday or Tuesday" as the shortest span that holds both."""
    span = min(
        between(first, second)(context),
        between(second, first)(context),
        key=lambda span: span.end - span.start,
    )
    return context.reading(span, (first(context), second(context))) if context.edge else span


@deferred
def since(context: Context, when: When) -> Span:
    span = when(context)
    return _to_tonight(context, span.start, span.basis)


@deferred
def after(context: Context, when: When) -> Span:
    span = when(context)
    return _to_tonight(context, span.end, span.basis)


@deferred
def before(context: Context, when: When) -> Span:
    span = when(context)
    return _from_epoch(context, span.start, span.basis)


@deferred
def until(context: Context, when: When) -> Span:
    span = when(context)
    return _from_epoch(context, span.end, span.basis)


def _to_tonight(context: Context, start: datetime, basis: Basis) -> Span:
    if context.bound == "until":
        raise NoSuchTime("It has no end, so it would take in everything; give it as `since`.")
    end = context.at(context.today, 24)
    if start >= end:
        raise NoSuchTime("That time has not come yet.")
    return Span(start, end, basis)


def _from_epoch(context: Context, end: datetime, basis: Basis) -> Span:
    if context.bound == "since":
        raise NoSuchTime("It has no start, so it would take in everything; give it as `until`.")
    if end <= EPOCH:
        raise NoSuchTime("Nothing is recorded before 1970.")
    return Span(EPOCH, end, basis)
