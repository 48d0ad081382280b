"""Weigh a statement against what is already known."""

from typing import NamedTuple

from everlog.facts.statements import Statement


class Verdict(NamedTuple):
    score: float
    novelty: float
    surprise: float
    kept: bool
    repeats: int | None = None
    overrides: tuple[int, ...] = ()


class Known:
    def __init__(self) -> None:
        self._said: dict[tuple[str, ...], int] = {}

    def learn(self, n: int, ts: int, said: Statement, *, stands: bool = True) -> None:
        if stands:
            self._said[tuple(said.terms)] = n

    def judge(self, n: int, ts: int, said: Statement) -> Verdict:
        if first := self._said.get(tuple(said.terms)):
            return Verdict(0, 0, 0, False, first)
        self.learn(n, ts, said)
        return Verdict(said.salience, 1, 0, True)
