"""Take the statements of one project in order: which are facts, repeats or corrections?"""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from everlog.facts import corrections, cues
from everlog.facts.statements import PLAY, Statement

_RECENT = 500  # facts that a correction is compared with, which keeps a long history linear
_PLAY_LASTS = 3_600_000_000  # an hour


class Verdict(NamedTuple):
    kept: bool
    repeats: int | None = None
    overrides: tuple[int, ...] = ()


class Known:
    def __init__(self) -> None:
        self._standing: dict[int, Statement] = {}
        self._by_wording: dict[tuple[str, str], int] = {}
        self._playing_until: dict[str | None, int] = defaultdict(int)

    def learn(self, n: int, ts: int, said: Statement, *, stands: bool) -> None:
        if said.kind == PLAY:
            self._playing_until[said.session] = ts + _PLAY_LASTS
        elif stands:
            self._standing[n] = said
            self._by_wording[said.actor, said.claim.wording] = n

    def judge(self, n: int, ts: int, said: Statement) -> Verdict:
        asked_for = said.kind == "added" or cues.REMINDER.name in said.cues
        if said.kind == PLAY or (ts < self._playing_until[said.session] and not asked_for):
            self.learn(n, ts, said, stands=False)
            return Verdict(False)
        first = self._by_wording.get((said.actor, said.claim.wording))
        if first in self._standing and said.kind != "added":
            return Verdict(False, first)
        overrides = self._corrected(said)
        if cues.CORRECTION.name in said.cues and not overrides:
            return Verdict(False)
        for other in overrides:
            del self._standing[other]
        self.learn(n, ts, said, stands=True)
        return Verdict(True, None, overrides)

    def _corrected(self, new: Statement) -> tuple[int, ...]:
        if not (new.claim.changed or new.claim.dropped):
            return ()
        return tuple(
            n
            for n, old in islice(reversed(self._standing.items()), _RECENT)
            if (new.actor == old.actor or "added" in (new.kind, old.kind))
            and corrections.corrects(new.claim, old.claim, personal=old.kind == "personal")
        )
