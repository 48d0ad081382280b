"""Gather the records worth scoring. The scope is part of every query."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from everlog.index import Index, literal, numbers
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.recall.question import Question, Term, looks_technical

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness

REACH = 2  # turns on each side that count as a turn's surroundings
_BY_WORDS = 80
_BY_MEANING = 40
_OTHERS = 30
# Scoring a posting is what a query costs, and common words add little but postings.
_POSTINGS = 8000


class Turn(NamedTuple):
    n: int
    session: int
    position: int
    ts: int
    actor: str
    role: str
    words: int
    asks: bool
    dated: bool
    stems: str
    place: int
    allowed: bool  # if not, it only serves as its neighbours' surroundings


class Other(NamedTuple):
    """A record that is not dialogue."""

    n: int
    session: int
    ts: int
    place: int
    tier: int
    score: float  # BM25, as a share of the best


@dataclass
class Candidates:
    turns: list[Turn] = field(default_factory=list)  # in order within each session
    others: list[Other] = field(default_factory=list)
    holds: list[set[int]] = field(default_factory=list)  # for each term, the others that hold it
    identifiers: list[set[int]] = field(default_factory=list)  # for each, the records that hold it
    verbatim: set[int] = field(default_factory=set)  # records that hold the whole question
    meaning: dict[int, tuple[float, int]] = field(default_factory=dict)  # score, best passage


def gather(
    index: Index, question: Question, scope: Scope, closeness: "Closeness | None", wanted: int
) -> Candidates:
    found = Candidates()
    terms = question.terms
    seeds = list(
        _best(index, "talk", _rarest(terms, [t.turns for t in terms]), scope, _BY_WORDS + wanted)
    )
    if closeness:
        allowed = scope.dialogue().select(index) if scope else None
        seeds += closeness.nearest(_BY_MEANING + wanted, allowed)

    ranked = scope.where(f"r.tier < {Tier.ECHO}")
    counts = [index.value("SELECT count(*) FROM work(?)", term.query) for term in terms]
    others = _best(index, "work", _rarest(terms, counts), ranked, _OTHERS + wanted)
    found.verbatim = _holding(index, question.text.strip(), ranked, _OTHERS + wanted)
    found.identifiers = [_holding(index, code, ranked, _OTHERS) for code in question.identifiers]
    exact = found.verbatim.union(*found.identifiers)

    found.turns = _with_neighbours(index, [*seeds, *exact], scope)
    best = max(others.values(), default=1)
    found.others = [
        Other(n, session, ts, place, tier, others.get(n, 0) / best)
        for n, session, ts, place, tier in index.db.execute(
            f"""SELECT n, session, ts, place, tier FROM records
            WHERE n IN {numbers({*others, *exact})} AND tier != {Tier.DIALOGUE}"""
        )
    ]
    among = f"SELECT rowid FROM work(?) WHERE rowid IN {numbers(other.n for other in found.others)}"
    found.holds = [set(index.column(among, term.query)) for term in terms]
    if closeness:
        found.meaning = closeness.of([turn.n for turn in found.turns])
    return found


def _rarest(terms: list[Term], counts: list[int]) -> str:
    chosen: list[str] = []
    postings = 0
    for count, term in sorted(zip(counts, terms, strict=True)):
        postings += count
        if count and (postings <= _POSTINGS or not chosen):
            chosen.append(term.query)
    return " OR ".join(chosen)


def _best(index: Index, table: str, query: str, scope: Scope, count: int) -> dict[int, float]:
    if not query:
        return {}
    join = f"CROSS JOIN records r ON r.n = f.rowid WHERE {scope.sql}" if scope else ""
    sql = f"SELECT f.rowid, -bm25({table}) FROM {table}(?) f {join} ORDER BY 2 DESC LIMIT ?"
    return dict(index.rows(sql, query, *scope.values, count))


def _holding(index: Index, text: str, scope: Scope, count: int) -> set[int]:
    found = {n for n, _ in islice(literal.whole_words(index, text, scope), count)}
    if not found and looks_technical(text):  # it may be part of a longer name
        found = {n for n, _ in islice(literal.holding(index, text, scope), count)}
    return found


def _with_neighbours(index: Index, seeds: list[int], scope: Scope) -> list[Turn]:
    positions: dict[int, set[int]] = defaultdict(set)
    for session, position in index.db.execute(
        f"SELECT session, position FROM turns WHERE n IN {numbers(seeds)}"
    ):
        positions[session].update(range(position - REACH, position + REACH + 1))
    wanted = [[session, p] for session in sorted(positions) for p in sorted(positions[session])]
    rows = index.db.execute(
        f"""SELECT t.n, t.session, position, t.ts, t.actor, t.role, words, asks, dated, stems,
            place, {scope.sql}
        FROM json_each(?) w
        CROSS JOIN turns t ON t.session = w.value ->> 0 AND position = w.value ->> 1
        CROSS JOIN records r USING (n)""",
        (*scope.values, str(wanted)),
    )
    return list(map(Turn._make, rows))
