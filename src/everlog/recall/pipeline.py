"""Take the time out of the question, rank inside it, and widen only if it holds too little."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from everlog import when
from everlog.index import Index, literal
from everlog.index.filters import Narrowed
from everlog.index.meaning import Models
from everlog.index.projects import Projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope, session_numbers
from everlog.recall import confidence, hits, listing, question, ranking, reorder, rerank
from everlog.recall.answer import NOTHING_FOUND, Answer
from everlog.recall.ranking import Ranked, Ranker
from everlog.when import Reading, Window

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness

_STEPS = (("a day", timedelta(1)), ("a week", timedelta(7)), ("a month", timedelta(31)))
# A window holds enough if something in it has this share of the question's word weight.
_ENOUGH = 0.5
_CLEARLY = 4 / 3  # how much better another time must match
_WIDENED = "Too little matched in that time, so it was widened"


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
        self._reading = self._read()
        self._notices = list(self._reading.notes)

    def answer(self) -> Answer:
        request, reading = self._request, self._reading
        window = reading.window or request.narrowed.window
        asked = question.understand(self._index, reading.rest, request.question)
        if reading.phrase and not reading.window and asked.only_time:
            answer = Answer(notices=[NOTHING_FOUND])
        elif asked.only_time and (window or (not request.question.strip() and self._filtered)):
            answer = self._period(asked)
        else:
            answer = self._ranked(asked)
        answer.window = window
        answer.notices[:0] = self._notices
        return answer

    def _read(self) -> Reading:
        text = self._request.question
        reading = when.read(text, self._request.now, self._request.narrowed.history)
        if reading.phrase and question.looks_technical(text):
            # A time inside a pasted error message is part of the message.
            printed = self._filtered.tiers(Tier.TOOL)
            if next(literal.holding(self._index, text.strip(), printed), None):
                return Reading(text, None, None, (), ())
        return reading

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
        ranked, widened = self._rank(asked)
        weak = bool(ranked) and confidence.is_weak(asked, ranked)
        if request.mode == "deep":
            ranked = rerank.rerank(self._index, self._models, asked, ranked)
        ranked = reorder.demote_repeats(self._index, ranked)
        earlier = reorder.newest_first(ranked) if asked.asks_current else set()

        end = request.offset + request.limit
        page = ranked[request.offset : end]
        if request.order == "time":
            page.sort(key=lambda item: (item.found.ts, item.found.n))
        answer = Answer(next_offset=end if ranked[end:] else None, weak=weak, widened=widened)
        for item in page:
            if record := self._index.record(item.found.n):
                hit = hits.hit(asked, item, record, request.now.tzinfo)
                hit.outside = widened and not item.features["in window"]
                hit.earlier = item.found.n in earlier
                hit.why = hits.why(item) if request.explain else None
                answer.hits.append(hit)
        if not ranked:
            answer.notices.append(NOTHING_FOUND)
        elif weak:
            answer.notices.append("Weak match: this may never have come up.")
        return answer

    def _rank(self, asked: question.Question) -> tuple[list[Ranked], bool]:
        """The candidates, best first, and whether they had to come from outside the window."""
        request, window = self._request, self._reading.window
        inside = self._inside(referring=True)
        time = ranking.NamedTime(window, inside) if window else None
        phrasings = [asked, *(question.understand(self._index, t, t) for t in request.also)]
        nearby = self._nearby()
        rankers = [Ranker(self._index, p, self._closeness(p), time, nearby) for p in phrasings]

        def rank(scope: Scope, earlier: Sequence[Ranked] = ()) -> list[Ranked]:
            wanted = request.offset + request.limit
            return ranking.fuse([ranker.rank(scope, wanted, earlier) for ranker in rankers])

        ranked = rank(inside)
        cover = _coverage(ranked)
        if not window or cover >= _ENOUGH:
            return ranked, False
        # Words decide this, since every record is somewhat near in meaning.
        widest = rank(self._filtered, ranked)
        least = max(_CLEARLY * cover, _coverage(widest) / _CLEARLY)
        better = [item for item in widest if item.coverage >= least and (least or not ranked)]
        if not better:
            return ranked, False
        for name, step in _STEPS:
            wider = self._filtered.about(Window(window.start - step, window.end + step))
            worthwhile = step >= (window.end - window.start) / 2
            if worthwhile and wider.among("n", [better[0].found.n]).exists(self._index):
                self._notices.append(f"{_WIDENED} by {name} each way.")
                return rank(wider, ranked), True
        self._notices.append(f"{_WIDENED} to all time.")
        return widest, True

    def _closeness(self, asked: question.Question) -> "Closeness | None":
        by_meaning = self._request.mode != "words" and asked.gist.strip()
        return self._models.closeness(asked.gist) if by_meaning else None

    def _nearby(self) -> frozenset[int]:
        """The places of the project that the question is asked in."""
        if not self._request.cwd:
            return frozenset()
        known = Projects(self._index)
        return frozenset(known.places(known.at(self._request.cwd)))


def _coverage(ranked: list[Ranked]) -> float:
    return max((item.coverage for item in ranked), default=0)
