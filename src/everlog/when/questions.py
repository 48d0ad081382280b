"""Takes the time out of a question, or reads a text that is nothing but a time."""

import re
from datetime import UTC, date, datetime
from typing import NamedTuple

from everlog.errors import BadInput
from everlog.text import spelling
from everlog.when import intent
from everlog.when.events import EventPhrase, find_event
from everlog.when.phrases import Phrase, find, without_code
from everlog.when.times.core import (
    Basis,
    Context,
    Direction,
    Edge,
    NoSuchTime,
    Span,
    When,
    deferred,
    resolve,
)
from everlog.when.tokens import fold
from everlog.when.values import Reading, SessionHistory, Window

# A long prompt is mostly pasted material, whose dates are not the question's; that is at an end.
_EDGE = 1000
_QUOTED = r'"[^"\n]{1,600}"|“[^”\n]{1,600}”|「[^」\n]{1,300}」'
_PREPOSITIONS = frozenset(
    {"on", "in", "at", "during", "from", "over", "for", "of", "within", "throughout", "around"}
)
_PARTICLES = (
    *("あたりに", "あたりの", "ごろに", "ごろの", "頃に", "頃の", "の間に", "の中で", "中に"),
    *("には", "では", "での", "に", "の", "は", "で"),
)
# These begin like a particle and are none.
_NOT_PARTICLES = ("につい", "に関", "です", "でした", "でき", "はじ", "はな")


class _Candidate(NamedTuple):
    phrase: Phrase
    span: Span | None
    window: Window | None
    notes: list[str]


def read(question: str, now: datetime, history: SessionHistory | None = None) -> Reading:
    """Splits a question into its time and the rest. `now` is aware, in the user's zone.

    Any string is a valid question.
    """
    resolved = (_resolve(phrase, now, history) for phrase in _phrases(question))
    candidates = [each for each in resolved if not _is_ahead(question, each, now, history)]
    if not candidates:
        return Reading(question, None, None, (), ())
    # In "what did she plan for next week, on 3 May", it is the date that places the conversation.
    phrase, span, window, notes = max(
        candidates, key=lambda each: each.span.basis if each.span else Basis.RELATIVE
    )
    typed = question[phrase.start : phrase.end]
    for word in re.findall("[a-z]+", typed.lower()):
        if word not in spelling.ABBREVIATIONS and (meant := spelling.corrected(word)):
            notes.append(f'"{word}" was read as "{meant}".')
    if len(candidates) > 1:
        notes.append(f'The question names several times; "{typed}" was used.')
    sessions = span.sessions if span else ()
    return Reading(_without(question, phrase), typed, window, sessions, tuple(notes))


def event_phrase(question: str) -> EventPhrase | None:
    """A time that counts from an event, if the question has one and looks back."""
    if len(question) > _EDGE:
        return None
    phrase = find_event(_prose(question), _phrases(question))
    return None if phrase and intent.looks_ahead(question, phrase.start, phrase.end) else phrase


def read_from_event(question: str, event: EventPhrase, day: date, now: datetime) -> Reading:
    """Like `read`, for a phrase whose event took place on `day`."""
    phrase = Phrase(event.start, event.end, event.relate(_day(day)))
    _, _, window, notes = _resolve(phrase, now, None)
    typed = question[phrase.start : phrase.end]
    return Reading(_without(question, phrase), typed, window, (), tuple(notes))


def not_understood(reading: Reading) -> str | None:
    """Words that look like a time, in a question that was given no window."""
    return None if reading.phrase else intent.time_like(_prose(reading.rest[:_EDGE]))


def period(text: str, now: datetime, history: SessionHistory | None = None) -> Window:
    """The window of a text that is wholly a time, as given to a flag; else `BadInput`.

    A flag means what it says, so an instant ("3pm", "two hours ago") has equal start and end.
    """
    return _period(text, Context(now, history, []))


def latest_start(text: str, now: datetime, history: SessionHistory | None = None) -> datetime:
    """Where a time starts as a lower bound, in the reading that takes in the least."""
    readings = (Context(now, history, [], bound="since", edge=edge) for edge in Edge)
    return max((_period(text, each).start for each in readings), key=datetime.timestamp)


def earliest_end(text: str, now: datetime, history: SessionHistory | None = None) -> datetime:
    """Where a time ends as an upper bound, in the reading that takes in the least."""
    readings = (Context(now, history, [], bound="until", edge=edge) for edge in Edge)
    return min((_period(text, each).end for each in readings), key=datetime.timestamp)


def _period(text: str, context: Context) -> Window:
    folded = fold(text).strip()
    when = _iso(folded) or _whole(folded)
    if when is None:
        raise BadInput(f'{text[:80]!r} is not a time; try "2025-03-14" or "last Tuesday 3pm".')
    try:
        return resolve(when, context, exact=True)[1]
    except NoSuchTime as reason:
        raise BadInput(f"Cannot use {text!r}. {reason}") from None


def _phrases(question: str) -> list[Phrase]:
    text, size = _prose(question), len(question)
    stretches = [(0, size)] if size <= 2 * _EDGE else [(0, _EDGE), (size - _EDGE, size)]
    return [phrase for stretch in stretches for phrase in find(text, "QUESTION", *stretch)]


def _is_ahead(
    question: str, candidate: _Candidate, now: datetime, history: SessionHistory | None
) -> bool:
    """Whether the time is one to come, as in "what should I cook on Friday"."""
    phrase, span = candidate.phrase, candidate.span
    if not span or span.sessions or not intent.looks_ahead(question[:_EDGE], *phrase[:2]):
        return False
    try:
        coming, _ = resolve(phrase.when, Context(now, history, [], Direction.FUTURE))
    except NoSuchTime:
        return False
    # "What will we do tomorrow" keeps its window, which finds the plans that name that day.
    return coming.end > now and (coming != span or intent.asks_advice(question))


def _prose(question: str) -> str:
    """The question, folded, with code and quotations overwritten at the same length."""
    text = without_code(fold(question))
    if not any(mark in text for mark in '"“「'):
        return text
    return re.sub(_QUOTED, lambda quote: " " + "_" * (len(quote[0]) - 2) + " ", text)


def _resolve(phrase: Phrase, now: datetime, history: SessionHistory | None) -> _Candidate:
    context = Context(now, history, [])
    try:
        return _Candidate(phrase, *resolve(phrase.when, context), context.notes)
    except NoSuchTime as reason:
        return _Candidate(phrase, None, None, [str(reason)])


def _without(question: str, phrase: Phrase) -> str:
    head, tail = question[: phrase.start].rstrip(), question[phrase.end :]
    words = head[-16:].split()
    if words and words[-1].lower() in _PREPOSITIONS:
        head = head[: -len(words[-1])].rstrip()
    if tail.startswith(("'s", "’s")):
        tail = tail[2:]
    elif not tail.startswith(_NOT_PARTICLES):
        tail = tail.removeprefix(next(filter(tail.startswith, _PARTICLES), ""))
    tail = tail.lstrip()
    if not head or head.endswith((",", "、")):
        tail = re.sub(r"\A[,、:]\s*", "", tail)
    # The space stays between Japanese words too, or a search would take them for one.
    gap = " " if head and tail and tail[0] not in ",.?!;:)、。？！" else ""
    return head + gap + tail


def _whole(text: str) -> When | None:
    if len(text) > _EDGE:
        return None
    phrase = next(find(text, "FLAG", 0, len(text)), None)
    return phrase.when if phrase and (phrase.start, phrase.end) == (0, len(text)) else None


def _iso(text: str) -> When | None:
    try:
        return _day(date.fromisoformat(text))
    except ValueError:
        pass
    try:
        # Python takes any character between date and time, which would make 2025-03-14-15 one.
        return _instant(datetime.fromisoformat(text)) if re.search(r"\d[Tt ]\d", text) else None
    except ValueError:
        return None


@deferred
def _day(context: Context, day: date) -> Span:
    return context.days(day, basis=Basis.DATE)


@deferred
def _instant(context: Context, moment: datetime) -> Span:
    moment = moment.replace(tzinfo=moment.tzinfo or context.now.tzinfo).astimezone(UTC)
    return Span(moment, moment)
