"""Score candidates with the fitted weights, then apply the rules that are not fitted."""

import json
import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from everlog.index import Index, words
from everlog.index.scope import Scope
from everlog.models import passages
from everlog.recall import candidates, excerpt, features
from everlog.recall.candidates import Candidates
from everlog.recall.features import Row
from everlog.recall.layers import Layers
from everlog.recall.question import Question
from everlog.records import Record, micros
from everlog.when import Window

if TYPE_CHECKING:
    from everlog.index.vectors import Closeness

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
RERANKED = 20
# Scores are log odds. These are rules, which no data set labels.
RULES = {"verbatim": 50.0, "identifier": 3.0, "project": 0.7, "repeat": -4.0}
_COMPARED = 40  # hits that are checked for repeats
_ALIKE = 0.85


@cache
def weights() -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
    return found


@dataclass
class Ranked:
    row: Row
    passage: int | None  # the one nearest in meaning
    score: float = 0.0
    why: dict[str, float] = field(default_factory=dict)

    def weigh(self, table: dict[str, float]) -> None:
        self.score = sum([table.get(name, 0) * value for name, value in self.row.features.items()])
        self.why = table


@dataclass
class Ranker:
    """Ranks one phrasing of a question, in any scope."""

    index: Index
    question: Question
    closeness: "Closeness | None"
    window: Window | None
    nearby: frozenset[int]  # the places of the current project

    def rank(self, scope: Scope, wanted: int) -> list[Ranked]:
        found = candidates.gather(self.index, self.question, scope, self.closeness, wanted)
        window = (micros(self.window.start), micros(self.window.end)) if self.window else None
        rows = features.describe(self.question, found, window)
        self._add_rules(rows, found)
        table = weights()["hybrid" if self.closeness else "words"] | RULES
        ranked = []
        for row in rows:
            meaning = found.meaning.get(row.n)
            if (
                meaning
                or row.coverage
                or "verbatim" in row.features
                or "identifier" in row.features
            ):
                ranked.append(Ranked(row, meaning[1] if meaning else None))
                ranked[-1].weigh(table)
        return best_first(ranked)

    def deepen(self, ranked: list[Ranked], layers: Layers) -> list[Ranked]:
        """Add the cross-encoder's view of the best. The rest stay below them, in their order."""
        top = [(item, r) for item in ranked[:RERANKED] if (r := self.index.record(item.row.n))]
        texts = [self.passage(item, record) for item, record in top]
        logits = layers.rerank(self.question.text, texts) if texts else None
        if logits is None:
            return ranked
        lowest = min(logits)
        for (item, _), logit in zip(top, logits, strict=True):
            item.row.features["reranker"] = logit - lowest
            item.weigh(item.why | weights()["deep"])
        return best_first(ranked)

    def start(self, item: Ranked, record: Record) -> int:
        """Where the part of a record starts that made it a hit."""
        start = excerpt.densest(record.text, {t.word: t.weight for t in self.question.terms})
        if start is None and item.passage:
            start = passages(record.text)[item.passage][0]
        return start or 0

    def passage(self, item: Ranked, record: Record) -> str:
        if item.passage is not None:
            start, end = passages(record.text)[item.passage]
            return record.text[start:end]
        start = max(self.start(item, record) - 200, 0)
        return record.text[start : start + 800]

    def _add_rules(self, rows: list[Row], found: Candidates) -> None:
        # Plain words that the dialogue has too are no reason to put tool output first.
        spoken = any(row.dialogue and row.features["cov"] > 0.999 for row in rows)
        exact = found.verbatim if self.question.technical or not spoken else set()
        for row in rows:
            if row.n in exact:
                row.features["verbatim"] = 1.0
            if held := sum(row.n in holders for holders in found.identifiers):
                row.features["identifier"] = held / len(found.identifiers)
            if row.place in self.nearby:
                row.features["project"] = 1.0


def best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda item: (-item.score, -item.row.ts, item.row.n))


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
            fused.setdefault(item.row.n, item)
            votes[item.row.n] = votes.get(item.row.n, 0) + chance / total
    for n, item in fused.items():
        score = math.log(max(votes[n], 1e-300))
        item.row.features["phrasings"] = score - item.score
        item.weigh(item.why | {"phrasings": 1.0})
    return best_first(list(fused.values()))


def thin_repeats(index: Index, ranked: list[Ranked]) -> list[Ranked]:
    """Move down each hit that says nearly what a better one says."""
    kept: list[set[bytes]] = []
    for item in ranked[:_COMPARED]:
        record = index.record(item.row.n)
        said = set(words.fold(record.text[:2000]).split()) if record else set()
        if any(_alike(said, other) for other in kept):
            item.row.features["repeat"] = 1.0
            item.weigh(item.why)
        else:
            kept.append(said)
    return best_first(ranked)


def _alike(one: set[bytes], other: set[bytes]) -> bool:
    larger = max(len(one), len(other))
    return min(len(one), len(other)) >= _ALIKE * larger and len(one & other) >= _ALIKE * larger
