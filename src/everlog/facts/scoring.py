"""Weigh a statement against what is already known: is it salient, new, or a surprise?"""

import math
from collections import defaultdict
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from everlog.facts.overriding import Pair
from everlog.facts.statements import Statement
from everlog.facts.subjects import Subject, families, sorts

THRESHOLD = 0.5
_SURPRISE = 0.3  # what contradicting a known fact adds to the score
_SAME = 0.3  # with less novelty than this, and no new value, a statement is a repeat
_RECENT = 40  # facts looked at for each term, which keeps a long history linear
_RELATED = 0.17  # the share of a statement that an earlier one must hold to be compared with it
_CLOSEST = 8
_SITTING = 3_600_000_000  # within an hour, two figures are more likely two things than an update


class Verdict(NamedTuple):
    score: float
    novelty: float
    surprise: float
    kept: bool
    repeats: int | None = None
    overrides: tuple[int, ...] = ()


class Known:
    """The standing facts of one project, or the global ones, as they are told in order."""

    def __init__(self) -> None:
        self._standing: dict[int, tuple[int, Statement]] = {}
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._count = 0
        self._weight = cache(self._rarity)

    def learn(self, n: int, ts: int, said: Statement, *, stands: bool = True) -> None:
        self._count += 1
        self._weight.cache_clear()
        for key in _keys(said.subject):
            self._holders[key].append(n)
        if stands:
            self._standing[n] = (ts, said)

    def judge(self, n: int, ts: int, said: Statement) -> Verdict:
        new, salient = said.subject, said.salience >= THRESHOLD
        novelty, nearest, overrides = 1.0, None, []
        for other in self._near(said):
            then, earlier = self._standing[other]
            old = earlier.subject
            pair, apart = Pair(new, old, self._share), ts - then > _SITTING
            if pair.corrects() or pair.revalues(apart) or (apart and salient and pair.updates()):
                overrides.append(other)
            elif (unsaid := 1 - self._share(new.terms, old.terms)) < novelty:
                novelty, nearest = unsaid, other if _adds_nothing(new, old) else None
        surprise = float(bool(overrides))
        score = said.salience * (0.9 + 0.1 * novelty) + _SURPRISE * surprise
        if nearest and novelty < _SAME and not overrides and said.kind != "added":
            return Verdict(score, novelty, surprise, False, nearest)
        if score < THRESHOLD and not (overrides and new.corrects):
            return Verdict(score, novelty, surprise, False)
        for other in overrides:
            del self._standing[other]
        self.learn(n, ts, said)
        return Verdict(max(score, THRESHOLD), novelty, surprise, True, None, tuple(overrides))

    def _near(self, said: Statement) -> list[int]:
        """The standing facts that have most in common with it."""
        shared: dict[int, float] = defaultdict(float)
        keys = sorted(_keys(said.subject))
        for key in keys:
            weight = self._weight(key)
            for n in self._holders.get(key, ())[-_RECENT:]:
                shared[n] += weight
        # A correction may name no more than the one thing that it drops.
        sought = said.subject.corrects or said.subject.slots
        least = 0 if sought else _RELATED * sum(map(self._weight, keys))
        near = [
            n
            for n, weight in shared.items()
            if weight > least and n in self._standing and _same_speaker(said, self._standing[n][1])
        ]
        return sorted(near, key=shared.__getitem__, reverse=True)[:_CLOSEST]

    def _rarity(self, term: str) -> float:
        """Rare terms tell more. The constants keep the first few facts from skewing that."""
        return math.log((self._count + 100) / (len(self._holders.get(term, ())) + 2))

    def _share(self, terms: Set[str], among: Set[str]) -> float:
        # Summed exactly, since the order within a set differs from one process to the next.
        whole = math.fsum(map(self._weight, terms))
        return math.fsum(map(self._weight, terms & among)) / whole if whole else 0


def _keys(subject: Subject) -> set[str]:
    return {*subject.terms, *(f"={slot}" for slot in subject.slots | families(subject.terms))}


def _adds_nothing(new: Subject, old: Subject) -> bool:
    added = new.terms - old.terms
    return not (sorts(added) or added & new.names) and new.negated == old.negated


def _same_speaker(one: Statement, other: Statement) -> bool:
    return one.actor == other.actor or "added" in (one.kind, other.kind)
