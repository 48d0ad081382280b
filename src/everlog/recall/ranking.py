"""Score candidates: the fitted weights, then the rules that no data set labels."""

import math
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from everlog.index import Index, numbers, retrieval
from everlog.index.retrieval import Other, Turn
from everlog.index.scope import Scope
from everlog.origin import Origin
from everlog.recall import candidates, features
from everlog.recall.candidates import Candidates
from everlog.recall.features import Table
from everlog.recall.question import Question
from everlog.records import micros
from everlog.when import Window

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness
    from everlog.recall.context import Context

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Scores are log odds.
RULES = {
    "verbatim": 50.0,
    "identifier": 8.0,
    "project": 0.7,
    "repeat": -4.0,
    "phrasings": 1.0,
    "abandoned": -3.0,
    "failed": -0.4,
    "output wanted": 1.3,
    "among projects": 1.0,
}
# What counts the same for a record in a project session as for any other.
_EVERYWHERE = ("verbatim", "identifier", "abandoned", "project", "in window", "near window")
KEPT = 50  # candidates that later steps may still reorder
_CROWD = 5  # subagents' records above a turn of the user's
_PLAIN = 0.8  # of the question's word weight
_AHEAD = 0.1
_ROUNDING = 1e-6


@cache
def weights() -> dict[str, dict[str, float]]:
    """The weights of each mode, and those that flag a weak match. From `benchmarks/fit.py`."""
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, dict[str, float]])


class Ranked(msgspec.Struct):
    found: Turn | Other
    score: float
    features: dict[str, float]
    weights: dict[str, float]
    coverage: float
    passage: int | None  # the one nearest in meaning
    logit: float | None = None  # the reranker's, for a record in a project

    @property
    def in_project(self) -> bool:
        """Whether it was ranked as a record of a project session."""
        return "among projects" in self.features

    def add(self, name: str, value: float, weight: float) -> None:
        self.features[name] = value
        self.weights = self.weights | {name: weight}
        self.score += weight * value


class NamedTime(NamedTuple):
    """The time that a question names."""

    window: Window
    scope: Scope  # what was said in it, or refers to it


class Ranker(NamedTuple):
    """Ranks one phrasing of a question, in any scope."""

    store: Index
    question: Question
    closeness: "Closeness | None"
    time: NamedTime | None
    nearby: frozenset[int]  # the places of the current project
    context: "Context | None"
    ignored: frozenset[int]  # records that count as never said

    def rank(self, scope: Scope, wanted: int, earlier: Sequence[Ranked] = ()) -> list[Ranked]:
        kept = [item.found.n for item in earlier]
        if self.ignored:
            scope = scope.where(f"r.n NOT IN {numbers(self.ignored)}")
        found = candidates.gather(
            self.store, self.question, scope, self.closeness, wanted, kept, self.context
        )
        found.turns[:] = [turn for turn in found.turns if turn.n not in self.ignored]
        turns = features.of_turns(self.question, found)
        others = features.of_others(self.question, found, turns)
        # Plain words that the dialogue has too are no reason to put tool output first.
        if not self.question.technical and _spoken(self.question, found):
            found.verbatim.clear()

        ranked = []
        for rows, table in ((found.turns, turns), (found.others, others)):
            self._add_rules(rows, table, found)
            ranked += self._best(rows, table, found, max(wanted + 1, KEPT))
        if self.context:
            ranked = self._in_projects(self.context, ranked, found, scope, max(wanted + 1, KEPT))
        self._lift_user(ranked)
        return best_first(ranked)

    def _in_projects(
        self, context: "Context", ranked: list[Ranked], found: Candidates, scope: Scope, count: int
    ) -> list[Ranked]:
        """Rank the records of project sessions again, with more candidates and their own weights.

        The best of them gets the score that the best had before, so chats keep their places.
        """
        timed = {name: weights()["hybrid"][name] for name in ("in window", "near window")}
        chosen = weights()["projects"] | RULES | timed
        before = {item.found.n: item for item in ranked}
        described = context.best(scope, list(before), chosen, count)
        new = described.keys() - before.keys()
        rows: list[Turn | Other] = [item.found for n, item in before.items() if n in described]
        rows += retrieval.turns(self.store, new)
        rows += retrieval.others(self.store, new)
        rules = Table({}, [])
        self._add_rules(rows, rules, found)
        meaning = self.closeness.of(list(described)) if self.closeness else {}

        earlier = [
            item.score - _sum({name: item.features.get(name, 0) for name in _EVERYWHERE}, chosen)
            for n, item in before.items()
            if n in described
        ]
        lowest = min((item.score for item in ranked), default=0)
        shift = max(earlier, default=lowest) - max(
            (score for score, _ in described.values()), default=0
        )
        again = [item for n, item in before.items() if n not in described]
        for i, row in enumerate(rows):
            old, (score, values) = before.get(row.n), described[row.n]
            added = {name: column[i] for name, column in rules.columns.items()}
            added["among projects"] = shift
            values |= added
            coverage = old.coverage if old else 0.0
            if old and "words" in old.features:  # `confidence` goes by it
                values["words"] = old.features["words"]
            passage = meaning.get(row.n, (0, None))[1]
            item = Ranked(row, score + _sum(added, chosen), values, chosen, coverage, passage)
            # The weights come from paraphrases, and would bury a short line that plainly matches.
            if old and min(coverage, values["own words covered"]) >= _PLAIN:
                item.add("plain match", max(old.score + _AHEAD - item.score, 0), 1.0)
            again.append(item)
        return again

    def _lift_user(self, ranked: list[Ranked]) -> None:
        """Subagents repeat one another, and must not crowd out the user's equally good turn."""
        listed = Scope().among("n", [item.found.n for item in ranked])
        agents = set(listed.of_origin(Origin.AGENT).select(self.store))
        if len(agents) < _CROWD:
            return
        typed = set(listed.prompts().select(self.store))
        turns = [item for item in ranked if item.found.n in typed]
        if turn := max(turns, key=lambda item: (item.coverage, item.score), default=None):
            above = [
                item.score - turn.score
                for item in ranked
                if item.found.n in agents
                and item.score >= turn.score
                and item.coverage <= turn.coverage + _ROUNDING
            ]
            if len(above) >= _CROWD:
                turn.add("before subagents", 1.0, max(above) + _ROUNDING)

    def _add_rules(self, rows: Sequence[Turn | Other], table: Table, found: Candidates) -> None:
        columns = table.columns
        if found.verbatim:
            columns["verbatim"] = [float(row.n in found.verbatim) for row in rows]
        if held := [holders for holders in found.identifiers if holders]:
            # One that is all over the history says little about any record.
            worth = [(each, 1 if len(each) < candidates.HOLDERS else 0.2) for each in held]
            columns["identifier"] = [
                sum(share for each, share in worth if row.n in each) / len(held) for row in rows
            ]
        listed = Scope().among("n", [row.n for row in rows])
        if left := set(listed.of_origin(Origin.ABANDONED).select(self.store)):
            columns["abandoned"] = [float(row.n in left) for row in rows]
        if self.nearby:
            columns["project"] = [float(row.place in self.nearby) for row in rows]
        if self.time:
            inside = set(self.time.scope.among("n", [row.n for row in rows]).select(self.store))
            columns["in window"] = [float(row.n in inside) for row in rows]
            edges = map(micros, self.time.window)
            columns["near window"] = features.nearness([row.ts for row in rows], *edges)

    def _best(
        self, rows: Sequence[Turn | Other], table: Table, found: Candidates, count: int
    ) -> list[Ranked]:
        chosen = weights()["hybrid" if self.closeness else "words"] | RULES
        factors = [chosen.get(name, 0.0) for name in table.columns]
        values = list(zip(*table.columns.values(), strict=True))
        exact = found.verbatim.union(*found.identifiers)
        matched = table.columns.get("words covered", table.coverage)
        # Where a time and a speaker are named, that is a match in itself.
        named = self.question.speakers if self.time else []
        scored = [
            (sum(map(mul, factors, values[i])), row.ts, -row.n, i)
            for i, row in enumerate(rows)
            if (isinstance(row, Other) or row.allowed)
            and (
                matched[i]
                or row.n in found.meaning
                or row.n in exact
                or (isinstance(row, Turn) and row.actor in named)
            )
        ]
        return [
            Ranked(
                rows[i],
                score,
                dict(zip(table.columns, values[i], strict=True)),
                chosen,
                1.0 if rows[i].n in found.verbatim else table.coverage[i],
                found.meaning.get(rows[i].n, (0, None))[1],
            )
            for score, _, _, i in nlargest(count, scored)
        ]


def _sum(values: dict[str, float], chosen: dict[str, float]) -> float:
    return sum(chosen[name] * value for name, value in values.items())


def _spoken(question: Question, found: Candidates) -> bool:
    return bool(question.terms) and any(
        all(term.is_in(turn.stems) for term in question.terms)
        for turn in (found.turns if found.verbatim else ())
        if turn.allowed
    )


def best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda item: (-item.score, -item.found.ts, item.found.n))


def fuse(lists: list[list[Ranked]]) -> list[Ranked]:
    """Each phrasing has one vote, which it splits among its candidates by their odds."""
    if len(lists) == 1:
        return lists[0]
    fused: dict[int, Ranked] = {}
    votes: dict[int, float] = {}
    for ranked in filter(None, lists):
        odds = [math.exp(item.score - ranked[0].score) for item in ranked]
        total = sum(odds)
        for item, chance in zip(ranked, odds, strict=True):
            first = fused.setdefault(item.found.n, item)
            first.coverage = max(first.coverage, item.coverage)
            votes[item.found.n] = votes.get(item.found.n, 0) + chance / total
    for n, item in fused.items():
        item.add("phrasings", math.log(max(votes[n], 1e-300)) - item.score, RULES["phrasings"])
    return best_first(list(fused.values()))
