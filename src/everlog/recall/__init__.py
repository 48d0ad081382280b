"""Take the time out of the question, rank inside it, and widen only if it holds too little."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from everlog import when
from everlog.index import Index, literal, projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.recall import excerpt, listing, question, ranking
from everlog.recall.answer import Answer, Hit, Reference
from everlog.recall.filters import Narrowed
from everlog.recall.layers import Layers
from everlog.recall.ranking import Ranked, Ranker
from everlog.records import Record
from everlog.when import Reading, Window

MODES = ("words", "hybrid", "deep")
ORDERS = ("time", "rank")

_STEPS = (("a day", timedelta(1)), ("a week", timedelta(7)), ("a month", timedelta(31)))
# A window holds enough if something in it has this share of the question's word weight.
_ENOUGH = 0.5
_CLOSE = 1.5  # hits within this much of the best score speak of the same thing


@dataclass(frozen=True)
class Request:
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

    def __init__(self, index: Index, layers: Layers, request: Request) -> None:
        self._index, self._layers, self._request = index, layers, request
        self._hard = request.narrowed.scope
        self._reading = self._read()
        self._notices = list(self._reading.notes)

    def answer(self) -> Answer:
        request, reading = self._request, self._reading
        window = reading.window or request.narrowed.window
        asked = question.understand(self._index, reading.rest, request.question)
        if reading.phrase and not reading.window and asked.only_time:
            answer = Answer(notices=["Nothing found."])
        elif (
            asked.only_time
            and not request.also
            and (window or (not request.question.strip() and self._hard))
        ):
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
            printed = self._hard.where(f"r.tier = {Tier.TOOL}")
            if next(literal.holding(self._index, text.strip(), printed), None):
                return Reading(text, None, None, (), ())
        return reading

    def _inside(self, *, referring: bool) -> Scope:
        window, names = self._reading.window, self._reading.sessions
        if window is None:
            return self._hard
        query = "SELECT n FROM sessions WHERE name = ?"
        if sessions := [n for name in names for n in self._index.column(query, name)]:
            return self._hard.during(window).among("session", sessions)
        return self._hard.about(window) if referring and not names else self._hard.during(window)

    def _period(self, asked: question.Question) -> Answer:
        scope = self._inside(referring=False)
        if not self._request.typed:
            scope = scope.dialogue()
        return listing.in_order(self._index, scope, self._request.limit, self._request.offset)

    def _ranked(self, asked: question.Question) -> Answer:
        request = self._request
        others = [question.understand(self._index, text, text) for text in request.also]
        rankers = [self._ranker(phrasing) for phrasing in (asked, *others)]
        end = request.offset + request.limit

        def rank(scope: Scope) -> list[Ranked]:
            lists = [ranker.rank(scope, end) for ranker in rankers]
            if request.mode == "deep":
                lists[0] = rankers[0].deepen(lists[0], self._layers)
            return ranking.fuse(lists)

        inside = self._inside(referring=True)
        ranked = rank(inside)
        widened = False
        if self._reading.window and (cover := _coverage(ranked)) < _ENOUGH:
            for extent, scope in self._wider(self._reading.window):
                # Words decide this, since every record is somewhat near in meaning.
                wider = rank(scope)
                if _coverage(wider) > 1.5 * cover or (wider and not ranked):
                    self._notices.append(
                        f"Too little matched in that time, so it was widened {extent}."
                    )
                    ranked, widened = wider, True
                    break
        ranked = ranking.thin_repeats(self._index, ranked)
        earlier = _newest_first(ranked) if asked.asks_current else set()

        page = ranked[request.offset : end]
        numbers = [item.row.n for item in page]
        within = set(inside.among("n", numbers).select(self._index) if widened else numbers)
        if request.order == "time":
            page.sort(key=lambda item: (item.row.ts, item.row.n))
        answer = Answer(next_offset=end if ranked[end:] else None)
        for item in page:
            if record := self._index.record(item.row.n):
                hit = self._hit(rankers[0], item, record)
                hit.outside, hit.earlier = item.row.n not in within, item.row.n in earlier
                answer.hits.append(hit)
        if not ranked:
            answer.notices.append("Nothing found.")
        elif _coverage(ranked[:10]) < _ENOUGH:
            answer.notices.append("Weak match: this may never have come up.")
        return answer

    def _ranker(self, asked: question.Question) -> Ranker:
        by_meaning = self._request.mode != "words" and asked.text.strip()
        closeness = self._layers.closeness(asked.text) if by_meaning else None
        nearby: frozenset[int] = frozenset()
        if self._request.cwd:
            known = projects.by_place(self._index)
            keys = projects.containing(self._index, known, {self._request.cwd.as_posix()})
            nearby = frozenset(place for place, project in known.items() if project.key in keys)
        return Ranker(self._index, asked, closeness, self._reading.window, nearby)

    def _wider(self, window: Window) -> Iterator[tuple[str, Scope]]:
        for name, step in _STEPS:
            if step >= (window.end - window.start) / 2:
                wider = Window(window.start - step, window.end + step)
                yield f"by {name} each way", self._hard.about(wider)
        yield "to all time", self._hard

    def _hit(self, ranker: Ranker, item: Ranked, record: Record) -> Hit:
        text, asked = record.text, ranker.question
        if "verbatim" in item.row.features:
            shown = excerpt.holding(text, asked.text.strip())
        elif code := next((code for code in asked.identifiers if code in text), None):
            shown = excerpt.holding(text, code)
        else:
            shown = excerpt.around(text, ranker.start(item, record))
        hit = Hit.of(record, shown, round(item.score, 3))
        if item.row.dialogue:
            said = record.ts.astimezone(self._request.now.tzinfo)
            hit.refers = [Reference(*mention) for mention in when.mentions(text, said)]
        if self._request.explain:
            parts = {name: item.why.get(name, 0) * v for name, v in item.row.features.items()}
            by_size = sorted(parts.items(), key=lambda part: -abs(part[1]))
            hit.why = {name: round(part, 3) for name, part in by_size if part}
        return hit


def _coverage(ranked: list[Ranked]) -> float:
    return max((max(i.row.coverage, i.row.features.get("verbatim", 0)) for i in ranked), default=0)


def _newest_first(ranked: list[Ranked]) -> set[int]:
    """Reorder the statements that compete for the top, and name all but the latest."""
    count = sum(item.row.dialogue and item.score > ranked[0].score - _CLOSE for item in ranked[:5])
    rivals = sorted(ranked[:count], key=lambda item: -item.row.ts)
    ranked[:count] = rivals
    return {item.row.n for item in rivals if item.row.ts < rivals[0].row.ts}
