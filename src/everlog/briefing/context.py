"""All that a model should see for one turn of an app's conversation.

The hooks build theirs from the same parts, `Block` and `reminder`, out of prepared views.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from everlog import quoting
from everlog.briefing import layout, marks, recent, reminder, standing
from everlog.briefing.layout import Piece
from everlog.briefing.now import Block
from everlog.briefing.snapshot import Snapshot
from everlog.errors import BadInput
from everlog.facts import api, bearing
from everlog.facts.fact import Fact
from everlog.home import Home
from everlog.home.messages import of_session, rows_of_last
from everlog.index import Index, fts
from everlog.index.filters import Time
from everlog.index.scope import Scope
from everlog.recall.answer import Answer, Hit
from everlog.records import encodable
from everlog.sources import messages
from everlog.text import sentences

SMALLEST = 300  # bytes
_STYLE = reminder.Style(lines=8, length=500, candidates=16, mode="hybrid")
_MARGIN = 3.5  # in log odds. A line that is further behind the best is noise.
_BEARING, _ALWAYS = 10, 8  # facts, at most
_TOPIC = 20  # the last turns of the window, which show what it is about
_NOTHING_THEN = Piece(0.4, "", "", "Nothing was said in the time that the prompt names.")
_FOR_EVERY_TURN = ("added", "rule", "constraint")

Window = int | Iterable[str | messages.Message] | None


class TurnContext(msgspec.Struct):
    text: str  # masked and fenced
    ids: list[str]  # of the records that it quotes, in its order
    notices: list[str]  # for the app. Those that a model needs are in the text.


class Request(NamedTuple):
    prompt: str
    session: str | None
    window: Window
    budget: int
    project: str | None
    cwd: Path | None
    now: Time | None


def compose(home: Home, request: Request) -> TurnContext:
    if request.budget < SMALLEST:
        raise BadInput(f"A context needs a budget of at least {SMALLEST} bytes.")
    question = sentences.own_words(encodable(request.prompt))
    with home.reading() as index:
        snapshot = Snapshot(index, home.now(request.now))
        project = snapshot.project(request.project, request.cwd)
        held = _Held(home, request)
        known = standing.read(home, project, snapshot.moment, most=None)
        facts = _facts(home, [fact for fact in known.facts if not held.states(fact)], question)
        whole = {id for fact in facts if (id := _whole_record(index, fact))}
        unwanted = whole | (known.hidden - known.replaced)
        found = reminder.Found([], [], weak=False)
        if question.strip():
            found = reminder.find(
                home,
                question,
                _STYLE,
                here=project,
                projects=snapshot.folders,
                is_new=lambda hit: not held.holds(hit.text),
                without=held.rows,
                now=request.now,
            )
        found = _without_noise(found, unwanted, held, question)
        pieces = [
            *_time_and_marks(snapshot, project),
            *([_NOTHING_THEN] if reminder.NOTHING_THEN in found.notices else []),
            *_fact_pieces(snapshot, project, facts),
            *_recalled(home, found, known.replaced),
        ]
        notices = [*Answer(notices=found.notices).caveats, *api.notices(index)]
        notices += index.take_notices()
    text, kept = layout.fitted(pieces, request.budget - len(quoting.fence("")))
    ids = dict.fromkeys(piece.id for piece in kept if piece.id)
    return TurnContext(quoting.fence(text), list(ids), list(dict.fromkeys(notices)))


class _Held:
    """What the caller's window holds: the prompt, and by default all of the session."""

    def __init__(self, home: Home, request: Request) -> None:
        index, window = home.index, request.window
        session = of_session(index, request.session)
        self._index, self._prompt = index, messages.words(request.prompt)
        self._texts = {self._prompt}
        if window is None or isinstance(window, int):
            self.rows = rows_of_last(home, session, window)
        else:
            self._texts.update(map(messages.words, messages.several(window)))
            said = index.records(session.dialogue().in_order(index))
            self.rows = [n for n, record in said if self.holds(record.text)]
        self._ids = set(Scope().among("n", self.rows).select(index, "id"))

    def holds(self, text: str) -> bool:
        return text.strip() in self._texts

    def has_stems(self, stems: set[str]) -> bool:
        last = {record.text.strip() for _, record in self._index.records(self.rows[-_TOPIC:])}
        return bool(stems & fts.subject_stems(" ".join((last | self._texts) - {self._prompt})))

    def states(self, fact: Fact) -> bool:
        id = fact.quotation.record if fact.quotation else fact.record
        return id in self._ids or bool((said := self._index.by_id(id)) and self.holds(said.text))


def _without_noise(
    found: reminder.Found, unwanted: set[str], held: _Held, question: str
) -> reminder.Found:
    """Leaving the best line out does not make those behind it a match."""
    best = max((hit.score for hit in found.hits), default=0)
    close = [hit for hit in found.hits if hit.score >= best - _MARGIN and hit.id not in unwanted]
    asked = fts.subject_stems(question)
    by_words = any(asked & fts.subject_stems(hit.text) for hit in close)
    if close and not by_words and held.has_stems(asked):  # the best line is in the window
        return found._replace(hits=close[: reminder.WEAK_LINES], weak=True)
    return found._replace(hits=close)


def _facts(home: Home, facts: list[Fact], question: str) -> list[Fact]:
    """Those that bear on this prompt, and those that bear on any, such as rules."""
    bears = bearing.select(home.models, facts, question)[:_BEARING]
    always = [
        fact
        for fact in facts
        if fact.pinned
        or fact.kind in _FOR_EVERY_TURN
        or (fact.kind == "preference" and not fact.personal)
    ]
    # Words alone cannot tell that an allergy bears on a recipe.
    unjudged = [] if home.models.compares() else facts
    others = list({fact.id: fact for fact in always + unjudged}.values())[:_ALWAYS]
    return list({fact.id: fact for fact in bears + others}.values())


def _whole_record(index: Index, fact: Fact) -> str | None:
    """The id of a record that says nothing but this fact, and need not be quoted again."""
    record = index.by_id(fact.record)
    return fact.record if record and len(record.text) - len(fact.text) < 5 else None


def _time_and_marks(snapshot: Snapshot, project: str) -> Iterator[Piece]:
    catalogue = recent.catalogue(snapshot, marks.read(snapshot))
    block = Block(project, catalogue, {}, [], snapshot.moment, snapshot.zone)
    yield Piece(-1, "", "", block.clock())
    for place, mark in enumerate(block.marks):
        rank = 0 if mark["priority"] == "critical" else 1 + place / 2
        yield Piece(rank, "The user's marks", "", block.mark_line(mark), mark["id"])


def _fact_pieces(snapshot: Snapshot, project: str, facts: list[Fact]) -> Iterator[Piece]:
    for place, (fact, piece) in enumerate(
        zip(facts, standing.pieces(snapshot, project, facts), strict=True)
    ):
        yield piece._replace(rank=0.2 if fact.pinned else 0.5 + place / 3)


def _recalled(home: Home, found: reminder.Found, replaced: set[str]) -> Iterator[Piece]:
    def line(hit: Hit) -> str:
        changed = " (the user has since changed this)" if hit.id in replaced else ""
        return reminder.line(home, hit, _STYLE.length) + changed

    heading = reminder.HEADING + (" (a weak match)" if found.weak else "")
    first = 2 if found.weak else 0.6
    for place, hit in sorted(enumerate(found.hits), key=lambda pair: pair[1].ts):
        outside = " (outside the time asked for)" if hit.outside else ""
        yield Piece(first + place / 3, heading, "", line(hit) + outside, hit.id)
