"""Gather the records worth scoring. The scope is part of every query."""

from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

from everlog.index import Index, literal, retrieval
from everlog.index.retrieval import Other, Table, Turn
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.recall.question import Question, Term, looks_technical

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness
    from everlog.recall.context import Context

_BY_WORDS = 70
_BY_MEANING = 40
_OTHERS = 60
HOLDERS = 30  # of each identifier, the latest
_FEW_TURNS = 200  # a scope with no more than this is scored whole
# Scoring a posting is what a query costs, and common words add little but postings.
_POSTINGS = 4000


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
    context: "Context | None",
) -> Candidates:
    """Find the candidates. Those in `earlier`, the best of a narrower scope, are always kept."""
    terms, ranked = question.terms, scope.tiers(Tier.DIALOGUE, Tier.PROSE, Tier.TOOL)
    counts = {term: retrieval.count(index, "work", term.query, 10 * _POSTINGS) for term in terms}
    scores = _best(index, "work", counts, ranked, max(_OTHERS, wanted))
    verbatim = _holding(index, question.text.strip(), ranked, max(HOLDERS, wanted + 1))
    identifiers = [_holding(index, code, ranked, HOLDERS) for code in question.identifiers]
    seeds = verbatim.union(earlier, *identifiers, _seeds(index, question, scope, closeness, wanted))
    turns = retrieval.with_neighbours(index, seeds, scope)
    others = retrieval.others(index, seeds.union(scores))
    known: set[int] = set()
    holds: list[set[int]] = [set() for _ in terms]
    if context:  # it has read the postings already
        known, holds = context.holding([other.n for other in others])
    rest = [other for other in others if other.n not in known]
    for holders, (term, count) in zip(holds, counts.items(), strict=True):
        if count and rest:
            holders |= retrieval.matching(index, term.query, rest, rare=count <= _POSTINGS)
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
        allowed = retrieval.with_vectors(index, scope) if scope else None
        seeds += closeness.nearest(max(_BY_MEANING, wanted + 1), allowed)
    return seeds


def _best(
    index: Index, table: Table, counts: dict[Term, int], scope: Scope, wanted: int
) -> dict[int, float]:
    """BM25 over the rarest terms, and over more of them only while that finds too little."""
    terms = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
    queries = [term.query for term in terms]
    rare = sum(total <= _POSTINGS for total in accumulate(counts[term] for term in terms))
    attempts = (
        " OR ".join(queries[:rare]),
        " AND ".join(queries[rare : rare + 2]),
        " OR ".join(queries[rare:]),
    )
    found: dict[int, float] = {}
    for query in filter(None, attempts):
        for n, score in retrieval.best(index, table, query, scope, wanted):
            found.setdefault(n, score)
        if len(found) >= wanted:
            break
    return found


def _holding(index: Index, text: str, scope: Scope, count: int) -> set[int]:
    found = {n for n, _ in islice(literal.whole_words(index, text, scope), count)}
    if not found and looks_technical(text):  # it may be part of a longer name
        found = {n for n, _ in islice(literal.holding(index, text, scope), count)}
    return found
