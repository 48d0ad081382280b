"""Resolves phrases that name sessions and compactions."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from everlog.when.times.core import Basis, Context, NoSuchTime, Span, When, deferred
from everlog.when.values import SessionHistory, SessionSpan

# A session's end is inclusive and a window's is not. A second survives any store's rounding.
_PAST_THE_END = timedelta(seconds=1)


@deferred
def numbered(context: Context, first: int, last: int | None = None) -> Span:
    """Resolve sessions by number, counting the oldest as 1."""
    sessions = _history(context).sessions()
    return _span(_slice(context, sessions, first, first if last is None else last, "session"))


@deferred
def back(context: Context, nearest: int, farthest: int | None = None) -> Span:
    """Resolve sessions by counting back from the latest as 1, without the current one."""
    history = _history(context)
    current = history.current()
    earlier = [session for session in reversed(history.sessions()) if session.id != current]
    farthest = nearest if farthest is None else farthest
    return _span(_slice(context, earlier, nearest, farthest, "earlier session")[::-1])


@deferred
def ongoing(context: Context) -> Span:
    history = _history(context)
    current = history.current()
    if sessions := [session for session in history.sessions() if session.id == current]:
        return _span(sessions)
    span = back(1)(context)
    context.note("No session is going on, so the latest one was used.")
    return span


@deferred
def during(context: Context, nth: int, period: When) -> Span:
    """Resolve "our first chat yesterday". A negative `nth` counts from the period's end."""
    bounds = context.whole(period)
    history = _history(context)
    skipped = history.current() if nth < 0 else None
    sessions = [
        session
        for session in history.sessions()
        if session.start < bounds.end and session.end >= bounds.start and session.id != skipped
    ]
    if not 1 <= abs(nth) <= len(sessions):
        raise NoSuchTime(f"That period has {_count(len(sessions), 'session')}.")
    return _span([sessions[nth - 1 if nth > 0 else nth]])


@deferred
def neighbour(context: Context, step: int, session: When) -> Span:
    """The session before or after another."""
    named = session(context).sessions
    keys = [each.id for each in _history(context).sessions()]
    number = keys.index(named[0 if step < 0 else -1]) + 1
    return numbered(number + step)(context)


@deferred
def before_compaction(context: Context) -> Span:
    span, moment = _compacted(context)
    return span._replace(end=max(span.start, moment))


@deferred
def after_compaction(context: Context) -> Span:
    span, moment = _compacted(context)
    return span._replace(start=min(span.end, moment))


def _compacted(context: Context) -> tuple[Span, datetime]:
    """The latest compaction and its session; the current session's own comes first."""
    history = _history(context)
    current = history.current()
    sessions = {session.id: session for session in history.sessions()}
    known = [each for each in history.compactions() if each[0] in sessions]
    if not known:
        raise NoSuchTime("No compaction is recorded.")
    key, moment = ([each for each in known if each[0] == current] or known)[-1]
    if current not in (None, key):
        context.note("This session has no compaction, so the latest one elsewhere was used.")
    return _span([sessions[key]]), moment.astimezone(UTC)


def _history(context: Context) -> SessionHistory:
    if context.history is None:
        raise NoSuchTime("No sessions are known here.")
    return context.history


def _slice(
    context: Context, sessions: Sequence[SessionSpan], first: int, last: int, name: str
) -> Sequence[SessionSpan]:
    first, last = sorted((first, last))
    chosen = sessions[max(first - 1, 0) : max(last, 0)]
    total = f"The history has {_count(len(sessions), name)}"
    if not chosen:
        raise NoSuchTime(f"{total}.")
    if last > len(sessions):
        context.note(f"{total}, fewer than asked for.")
    return chosen


def _count(number: int, name: str) -> str:
    return f"{number or 'no'} {name}{'' if number == 1 else 's'}"


def _span(sessions: Sequence[SessionSpan]) -> Span:
    start = min(session.start.astimezone(UTC) for session in sessions)
    end = max(session.end.astimezone(UTC) for session in sessions) + _PAST_THE_END
    return Span(start, end, Basis.DATE, sessions=tuple(session.id for session in sessions))
