"""The named features that a record's score is a weighted sum of. See docs/recall.md.

They are computed a column at a time in plain Python, because `words` must not load numpy.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from operator import mul
from typing import NamedTuple

from everlog.index.retrieval import Other, Turn
from everlog.index.schema import Tier
from everlog.index.turns import ASKS, ENDS_ASKING
from everlog.recall.candidates import Candidates
from everlog.recall.question import Question
from everlog.records import DAY

Column = list[float]

_EXCHANGE = DAY // 24 // 12
# How much a word counts for the turns around it, by distance. It says most about the reply.
_SPREAD = {-2: 0.15, -1: 0.25, 0: 1.0, 1: 0.5, 2: 0.3}
# BM25's constants. Turns are short and seldom repeat a word, so both are lower than usual.
_K, _B = 0.6, 0.3


class Table(NamedTuple):
    """One value in each column for each candidate."""

    columns: dict[str, Column]
    coverage: Column  # the share of the question's word weight in the record or next to it


def of_turns(question: Question, found: Candidates) -> Table:
    turns, terms = found.turns, question.terms
    at = {(turn.session, turn.position): i for i, turn in enumerate(turns)}
    # The row at each distance from a turn. The one past the last stands for none.
    near = {d: [at.get((t.session, t.position + d), len(turns)) for t in turns] for d in _SPREAD}
    counts = [_counts(term.needles, turns) for term in terms]
    weights = [term.weight for term in terms]
    total = sum(weights) or 1

    norms = [_K * (1 - _B + _B * turn.words / question.mean_length) for turn in turns]
    own, around, held, close, missed = ([start] * (len(turns) + 1) for start in (0, 0, 0, 0, 1.0))
    for weight, count in zip(weights, counts, strict=True):
        spread = defaultdict[int, float](float)
        for i, times in count.items():
            own[i] += weight * times / (times + norms[i])
            missed[i] -= weight / total
            for distance, share in _SPREAD.items():
                spread[near[distance][i]] += share * times
        spread.pop(len(turns), None)
        for i, amount in spread.items():
            around[i] += weight * amount / (amount + norms[i])
            held[i] += weight / total
        for i in {near[distance][i] for i in count for distance in (-1, 0, 1)}:
            close[i] += weight / total

    asks = [turn.traits & ASKS for turn in turns] + [0]
    asked = [i if asks[i] else len(turns) for i in near[-1]]
    replies = [float(turn.role == "assistant") for turn in turns]
    best = max(own) or 1
    columns = {
        "words": [score / math.sqrt(total) for score in own[:-1]],
        "words around": _shares(around[:-1]),
        "words covered": held[:-1],
        "words asked": [own[i] / best for i in asked],
        "words in session": _by_session(turns, weights, counts),
        "novelty": [turn.novelty for turn in turns],
        "answer kind": [float(bool(turn.traits & question.wants)) for turn in turns],
        "ends asking": [float(bool(turn.traits & ENDS_ASKING)) for turn in turns],
        "reply": replies,
    }
    if question.about:  # in a project, what "I" did is mostly in the agent's reports
        chat = [float(turn.role == "assistant" and not turn.in_project) for turn in turns]
        columns[f"reply, asked of {question.about}"] = chat
    if question.speakers:
        name = "speaker named first" if question.speakers[1:] else "speaker"
        columns[name] = [float(turn.actor == question.speakers[0]) for turn in turns]
    if found.meaning:
        meaning = [found.meaning.get(turn.n, (0.0,))[0] for turn in turns] + [0.0]
        columns["meaning"] = meaning[:-1]
        columns["meaning beyond words"] = list(map(mul, meaning[:-1], missed))
        sides = ([meaning[i] for i in rows] for rows in near.values())
        columns["meaning around"] = list(map(max, *sides))
        columns["meaning asked"] = [meaning[i] for i in asked]
    return Table(columns, close[:-1])


def of_others(question: Question, found: Candidates, dialogue: Table) -> Table:
    total = sum(term.weight for term in question.terms) or 1
    pairs = list(zip(question.terms, found.holds, strict=True))
    coverage = [
        sum(term.weight for term, holders in pairs if other.n in holders) / total
        for other in found.others
    ]
    columns = {
        "other words": _shares([found.scores.get(other.n, 0) for other in found.others]),
        "other covered": coverage,
        "prose": [float(other.tier == Tier.PROSE) for other in found.others],
        "tool": [float(other.tier == Tier.TOOL) for other in found.others],
        "other kind": [float(other.type in question.wants_types) for other in found.others],
    }
    # Thinking and tool calls are about whatever the turns on each side of them are about.
    order = [(turn.session, turn.ts) for turn in found.turns]
    sides = [
        [i for i in (at - 1, at) if 0 <= i < len(order) and _close(found.turns[i], other)]
        for other in found.others
        for at in [bisect(order, (other.session, other.ts))]
    ]
    around = dialogue.columns["words around"]
    columns["other words around"] = [max((around[i] for i in near), default=0) for near in sides]
    if meaning := dialogue.columns.get("meaning around"):
        own = [found.meaning.get(other.n, (0.0,))[0] for other in found.others]
        columns["other meaning"] = [
            max([score, *(meaning[i] for i in near)])
            for score, near in zip(own, sides, strict=True)
        ]
        # Most have no vector, and would fall behind wherever some turn is very close.
        columns["best meaning"] = [max(meaning)] * len(found.others)
    return Table(columns, coverage)


def _close(turn: Turn, other: Other) -> bool:
    return turn.session == other.session and abs(turn.ts - other.ts) < _EXCHANGE


def nearness(times: list[int], start: int, end: int) -> Column:
    """1 inside a window, and a half at three of its lengths away."""
    reach = 3 * max(end - start, DAY)
    return [reach / (reach + max(start - ts, ts - end, 0)) for ts in times]


def _counts(needles: tuple[str, ...], turns: list[Turn]) -> dict[int, int]:
    """How often each turn that holds a term holds it."""
    counts = Counter[int]()
    for needle in needles:
        counts.update({i: n for i, turn in enumerate(turns) if (n := turn.stems.count(needle))})
    return counts


def _by_session(turns: list[Turn], weights: Column, counts: list[dict[int, int]]) -> Column:
    """BM25 of each day of each session, as far as the candidates show it."""
    days = [(turn.session, turn.ts // DAY) for turn in turns]
    scores = dict.fromkeys(days, 0.0)
    for weight, count in zip(weights, counts, strict=True):
        holders = Counter(days[i] for i in count)
        # A word that fills one session is common among turns, and still tells sessions apart.
        rarity = math.log(1 + len(scores) / (len(holders) + 0.5))
        for day, times in holders.items():
            scores[day] += math.sqrt(weight * rarity) * times / (times + 1.2)
    return _shares([scores[day] for day in days])


def _shares(scores: Column) -> Column:
    best = max(scores, default=0) or 1
    return [score / best for score in scores]
