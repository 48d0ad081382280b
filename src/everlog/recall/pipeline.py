"""Take the time out of the question, rank inside it, and widen only if it holds too little."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from everlog import when
from everlog.index import Index, literal
from everlog.index.filters import Narrowed
from everlog.index.meaning import Models
from everlog.index.projects import Projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope, session_numbers
from everlog.recall import (
    asked_before,
    confidence,
    events,
    hits,
    listing,
    period,
    question,
    quotations,
    ranking,
    reorder,
    rerank,
)
from everlog.recall.answer import NOTHING_FOUND, Answer, Hit
from everlog.recall.ranking import Ranked, Ranker
from everlog.when import Reading, Window

_STEPS = (("a day", timedelta(1)), ("a week", timedelta(7)), ("a month", timedelta(31)))
_CLEARLY = 4 / 3  # how much better another time must match
_WIDENED = "Too little matched in that time, so it was widened"
_NOT_QUOTED = "Weak match: no record holds the quoted text, so it was taken as ordinary words."


class Request(NamedTuple):
    question: str
    now: datetime  # in the user's zone
    narrowed: Narrowed
    limit: int
    offset: int
    mode: str
    order: str
    typed: bool  # the caller chose a record type
    also: Sequence[str]
    cwd: Path | None
    explain: bool


class Recall:
    """One question, from its words to its answer."""

    def __init__(self, index: Index, models: Models, request: Request) -> None:
        self._index, self._models, self._request = index, models, request
        self._filtered = request.narrowed.scope
        by_event = events.read(index, request.question, request.now, self._filtered)
        self._reading, self._from_event = self._read(by_event), bool(by_event)
        self._notices = list(self._reading.notes)
        self._quoting = False  # the scope holds only records with the question's quotations
        self._fallback: period.Period | None = None  # set if the window's dialogue is given too

    def answer(self) -> Answer:
        request, reading = self._request, self._reading
        window = reading.window or request.narrowed.window
        rest = period.without_request(reading.rest) if window else reading.rest
        asked = question.understand(self._index, rest, request.question)
        held = self._require_quotations()
        # "Where was Ana last week" asks for a fact, which she may have told afterwards.
        whole = asked.only_time and not (asked.speakers and asked.wants)
        if reading.phrase and not reading.window and asked.only_time:
            answer = Answer(notices=[NOTHING_FOUND])
        elif whole and (window or (not request.question.strip() and self._filtered)):
            answer = self._period(asked)
        else:
            answer = self._ranked(asked)
        if answer.hits and not held:
            answer.weak = True
            self._notices.append(_NOT_QUOTED)
        answer.window = window
        answer.notices[:0] = self._notices
        return answer

    def _read(self, by_event: Reading | None) -> Reading:
        text = self._request.question
        reading = by_event or when.read(text, self._request.now, self._request.narrowed.history)
        if not reading.notes and (unknown := when.not_understood(reading)):
            note = f'"{unknown}" was not understood as a time, so it sets no window.'
            return reading._replace(notes=(note,))
        if reading.phrase and question.looks_technical(text):
            # A time inside a pasted error message is part of the message.
            printed = self._filtered.tiers(Tier.TOOL)
            if next(literal.holding(self._index, text.strip(), printed), None):
                return Reading(text, None, None, (), ())
        return reading

    def _require_quotations(self) -> bool:
        """Keep to the records that hold what the question quotes. False if none does."""
        quotes = quotations.quoted(self._request.question)
        if not quotes:
            return True
        holders = quotations.holders(self._index, quotes, self._filtered, self._reading.window)
        if holders:
            self._filtered, self._quoting = self._filtered.among("n", holders), True
        return bool(holders)

    def _inside(self, *, referring: bool) -> Scope:
        """The records of the question's time. With `referring`, also those that mention it."""
        window, names = self._reading.window, self._reading.sessions
        if window is None:
            return self._filtered
        if sessions := session_numbers(self._index, names):
            return self._filtered.during(window).among("session", sessions)
        if referring and not names:
            return self._filtered.about(window)
        return self._filtered.during(window)

    def _period(self, asked: question.Question) -> Answer:
        scope = self._inside(referring=False)
        if not self._request.typed:
            scope = scope.dialogue()
        return listing.in_order(self._index, scope, self._request.limit, self._request.offset)

    def _ranked(self, asked: question.Question) -> Answer:
        request = self._request
        ranked, widening = self._rank(asked)
        if not ranked and not self._fallback and self._quoting:
            return self._period(asked)  # the quotation has only words that ranking ignores
        reranked = self._reranked(asked, ranked)
        weak = bool(ranked) and self._is_weak(asked, ranked, widened=bool(widening))
        ranked, earlier = reorder.arrange(self._index, asked, reranked)

        end = request.offset + request.limit
        entries: Sequence[period.Entry] = ranked
        if self._fallback:
            entries, matched = self._fallback.arrange(ranked, request.limit, end)
            weak = not self._fallback.verb and (weak or not ranked)
            if not matched:
                self._notices.append(period.GIVEN)
        answer = Answer(next_offset=end if entries[end:] else None, weak=weak)
        answer.hits = self._hits(asked, entries[request.offset : end], earlier)
        if widening and (not self._fallback or any(hit.outside for hit in answer.hits)):
            answer.widened = True
            self._notices.append(widening)
        if not entries:
            answer.notices.append(NOTHING_FOUND)
        elif weak:
            answer.notices.append("Weak match: this may never have come up.")
        return answer

    def _hits(
        self, asked: question.Question, page: Sequence[period.Entry], earlier: set[int]
    ) -> list[Hit]:
        request, found = self._request, []
        for item in page:
            n = item if isinstance(item, int) else item.found.n
            if not (record := self._index.record(n)):
                continue
            if isinstance(item, int):
                hit = listing.unranked(record)
            else:
                hit = hits.hit(asked, item, record, request.now.tzinfo)
                hit.outside = period.is_outside(item)
                hit.earlier = n in earlier
                hit.why = hits.why(item) if request.explain else None
            found.append((n, hit))
        if request.order == "time":
            found.sort(key=lambda each: (each[1].outside, each[1].ts, each[0]))
        return [hit for _, hit in found]

    def _fallback_for(self, asked: question.Question, cover: float) -> period.Period | None:
        """The window's dialogue, if it has any and the matches alone would be a poor answer."""
        named = self._reading.window
        if self._request.typed or not (named or self._request.narrowed.window):
            return None
        verb = period.lone_verb(self._index, asked.text)
        dialogue = self._inside(referring=False).dialogue()
        if (verb or (named and cover < period.ENOUGH)) and dialogue.exists(self._index):
            return period.Period(self._index, dialogue, verb)
        return None

    def _rank(self, asked: question.Question) -> tuple[list[Ranked], str | None]:
        """The candidates, best first, and a notice if some are from outside the window."""
        request, window = self._request, self._reading.window
        inside = self._inside(referring=True)
        time = ranking.NamedTime(window, inside) if window else None
        phrasings = [asked, *(question.understand(self._index, t, t) for t in request.also)]
        nearby = self._nearby()
        rankers = [self._ranker(phrasing, time, nearby, frozenset()) for phrasing in phrasings]

        def rank(scope: Scope, earlier: Sequence[Ranked] = ()) -> list[Ranked]:
            # The dialogue follows the matches, so these must be the same on every page.
            wanted = request.limit if self._fallback else request.offset + request.limit
            return ranking.fuse([ranker.rank(scope, wanted, earlier) for ranker in rankers])

        ranked = rank(inside)
        cover = _coverage(ranked)
        self._fallback = self._fallback_for(asked, cover)
        if self._fallback and request.offset:
            ranked = rank(inside)
        if not window or cover >= period.ENOUGH:
            return ranked, None
        # Words decide this, since every record is somewhat near in meaning.
        widest = rank(self._filtered, ranked)
        least = max(_CLEARLY * cover, _coverage(widest) / _CLEARLY)
        better = [item for item in widest if item.coverage >= least and (least or not ranked)]
        if not better:
            return ranked, None
        if self._reading.sessions and self._fallback and not self._fallback.verb:
            self._fallback = None  # "our previous chat" was an earlier one, not the last
        if self._from_event:  # its day was a guess, so its words must help to find the place
            whole = question.understand(self._index, request.question, request.question)
            rankers.append(self._ranker(whole, time, nearby, frozenset()))
        for name, step in _STEPS:
            wider = self._filtered.about(Window(window.start - step, window.end + step))
            worthwhile = step >= (window.end - window.start) / 2
            if worthwhile and wider.among("n", [better[0].found.n]).exists(self._index):
                return rank(wider, ranked), f"{_WIDENED} by {name} each way."
        return rank(self._filtered, ranked), f"{_WIDENED} to all time."

    def _reranked(self, asked: question.Question, ranked: list[Ranked]) -> list[Ranked]:
        mode = self._request.mode
        if mode == "deep" or (mode == "auto" and self._models.has_reranker()):
            return rerank.rerank(self._index, self._models, asked, ranked, quick=mode == "auto")
        return ranked

    def _is_weak(self, asked: question.Question, ranked: list[Ranked], *, widened: bool) -> bool:
        """Whether the match is weak, leaving aside earlier times that the question was asked."""
        if ignored := asked_before.records(self._index, asked, ranked):
            asked = asked_before.without(self._index, asked, ignored)
            inside, window = self._inside(referring=True), self._reading.window
            time = ranking.NamedTime(window, inside) if window else None
            ranker = self._ranker(asked, time, frozenset(), ignored)
            ranked = ranker.rank(self._filtered if widened else inside, self._request.limit)
        return not ranked or confidence.is_weak(asked, ranked)

    def _ranker(
        self,
        asked: question.Question,
        time: ranking.NamedTime | None,
        nearby: frozenset[int],
        ignored: frozenset[int],
    ) -> Ranker:
        by_meaning = self._request.mode != "words" and asked.gist.strip()
        closeness = self._models.closeness(asked.gist) if by_meaning else None
        context = None
        if closeness and (outline := self._models.outline()):
            from everlog.recall.context import Context  # `words` must not load numpy

            context = Context(self._index, outline, asked, closeness, ignored)
        return Ranker(self._index, asked, closeness, time, nearby, context, ignored)

    def _nearby(self) -> frozenset[int]:
        """The places of the project that the question is asked in."""
        if not self._request.cwd:
            return frozenset()
        known = Projects(self._index)
        return frozenset(known.places(known.at(self._request.cwd)))


def _coverage(ranked: list[Ranked]) -> float:
    return max((item.coverage for item in ranked), default=0)
