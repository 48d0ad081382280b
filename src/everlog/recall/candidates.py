"""Gather the records worth scoring. The scope is part of every query."""

from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from everlog.index import Index, literal, numbers
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.recall.question import Question, Term, looks_technical

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness

REACH = 2  # turns on each side that count as a turn's surroundings
_BY_WORDS = 70
_BY_MEANING = 40
_OTHERS = 60
HOLDERS = 30  # of each identifier, the latest
_FEW_TURNS = 200  # a scope with no more than this is scored whole
# Scoring a posting is what a query costs, and common words add little but postings.
_POSTINGS = 4000


class Turn(NamedTuple):
    n: int
    session: int
    position: int
    ts: int
    place: int
    actor: str
    role: str
    words: int
    traits: int
    novelty: float
    stems: str
    in_project: bool
    allowed: bool  # if not, it only serves as its neighbours' surroundings


class Other(NamedTuple):
    """A record that is not dialogue."""

    n: int
    session: int
    ts: int
    place: int
    type: str
    tier: int


class Candidates(NamedTuple):
    turns: list[Turn]  # in order within each session
    others: list[Other]
    scores: dict[int, float]  # the others' BM25
    holds: list[set[int]]  # for each term, the others that hold it
    identifiers: list[set[int]]  # for each, the records that hold it
    verbatim: set[int]  # records that hold the whole question
    meaning: dict[int, tuple[float, int]]  # score, and the number of the best passage


def gather(
    index: Index,
    question: Question,
    scope: Scope,
    closeness: "Closeness | None",
    wanted: int,
    earlier: list[int],
) -> Candidates:
    """`earlier` are the best of a narrower scope, which a wider one must not crowd out."""
    terms, ranked = question.terms, scope.where(f"r.tier < {Tier.ECHO}")
    counted = f"SELECT count(*) FROM (SELECT 1 FROM work(?) LIMIT {10 * _POSTINGS})"
    counts = {term: index.value(counted, term.query) for term in terms}
    scores = _best(index, "work", counts, ranked, max(_OTHERS, wanted))
    verbatim = _holding(index, question.text.strip(), ranked, max(HOLDERS, wanted + 1))
    identifiers = [_holding(index, code, ranked, HOLDERS) for code in question.identifiers]
    seeds = verbatim.union(earlier, *identifiers, _seeds(index, question, scope, closeness, wanted))
    turns = _with_neighbours(index, seeds, scope)
    rows = index.rows(
        f"""SELECT n, session, ts, place, type, tier FROM records
        WHERE n IN {numbers(seeds.union(scores))} AND tier != {Tier.DIALOGUE}"""
    )
    others = list(map(Other._make, rows))
    holds = [_among(index, term, counts[term], others) for term in terms]
    listed = [turn.n for turn in turns] + [other.n for other in others]
    meaning = closeness.of(listed) if closeness else {}
    return Candidates(turns, others, scores, holds, identifiers, verbatim, meaning)


def _seeds(
    index: Index, question: Question, scope: Scope, closeness: "Closeness | None", wanted: int
) -> list[int]:
    seeds = scope.dialogue().select(index, tail=f"LIMIT {_FEW_TURNS + 1}") if scope else []
    if not scope or len(seeds) > _FEW_TURNS:
        counts = {term: term.turns for term in question.terms}
        seeds = list(_best(index, "talk", counts, scope, max(_BY_WORDS, wanted + 1)))
    if closeness:
        embedded = scope.where(f"r.tier = {Tier.DIALOGUE} OR r.n IN (SELECT n FROM highlights)")
        allowed = embedded.select(index) if scope else None
        seeds += closeness.nearest(max(_BY_MEANING, wanted + 1), allowed)
    return seeds


def _best(
    index: Index, table: str, counts: dict[Term, int], scope: Scope, wanted: int
) -> dict[int, float]:
    """BM25 over the rarest terms, and over more of them only while that finds too little."""
    terms = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
    queries = [term.query for term in terms]
    rare, postings = 0, 0
    for term in terms:
        postings += counts[term]
        rare += postings <= _POSTINGS
    join = f"CROSS JOIN records r ON r.n = f.rowid WHERE {scope.sql}" if scope else ""
    sql = f"SELECT f.rowid, -bm25({table}) FROM {table}(?) f {join} ORDER BY 2 DESC LIMIT ?"
    attempts = (
        " OR ".join(queries[:rare]),
        " AND ".join(queries[rare : rare + 2]),
        " OR ".join(queries[rare:]),
    )
    found: dict[int, float] = {}
    for query in filter(None, attempts):
        for n, score in index.rows(sql, query, *scope.values, wanted):
            found.setdefault(n, score)
        if len(found) >= wanted:
            break
    return found


def _among(index: Index, term: Term, count: int, others: list[Other]) -> set[int]:
    # Reading a short list of postings whole is quicker than seeking each record in it.
    scan = "+" * (count <= _POSTINGS)
    sql = f"SELECT rowid FROM work(?) WHERE {scan}rowid IN {numbers(other.n for other in others)}"
    return set(index.column(sql, term.query)) if count else set()


def _holding(index: Index, text: str, scope: Scope, count: int) -> set[int]:
    found = {n for n, _ in islice(literal.whole_words(index, text, scope), count)}
    if not found and looks_technical(text):  # it may be part of a longer name
        found = {n for n, _ in islice(literal.holding(index, text, scope), count)}
    return found


def _with_neighbours(index: Index, seeds: set[int], scope: Scope) -> list[Turn]:
    allowed = f"(SELECT {scope.sql} FROM records r WHERE r.n = turns.n)" if scope else "1"
    rows = index.rows(
        f"""SELECT n, session, position, ts, place, actor, role, words, traits, novelty, stems,
            (SELECT cwd != '' FROM places WHERE places.n = place), {allowed}
        FROM turns WHERE n IN (
            SELECT near.n FROM turns seed CROSS JOIN turns near ON near.session = seed.session
                AND near.position BETWEEN seed.position - {REACH} AND seed.position + {REACH}
            WHERE seed.n IN {numbers(seeds)})""",
        *scope.values,
    )
    return list(map(Turn._make, sorted(rows, key=lambda row: row[1:3])))
