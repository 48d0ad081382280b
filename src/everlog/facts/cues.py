"""Salience: how much a clause sounds like something that will still hold next week."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from everlog.text.cues import pattern


class Cue(NamedTuple):
    name: str
    weight: float
    pattern: re.Pattern[str]
    kind: str  # the kind of fact that a frame makes; empty for a modifier


class Reading(NamedTuple):
    kind: str
    cues: dict[str, float]

    @property
    def salience(self) -> float:
        return sum(self.cues.values())


def cue(name: str, weight: float, text: str, kind: str = "") -> Cue:
    return Cue(name, weight, pattern(text), kind)


def read(text: str, frames: Iterable[Cue], modifiers: Iterable[Cue]) -> Reading | None:
    """The first frame that fits sets the kind and the base. Every modifier that fits is added."""
    frame = next((frame for frame in frames if frame.pattern.search(text)), None)
    if frame is None:
        return None
    found = {cue.name: cue.weight for cue in modifiers if cue.pattern.search(text)}
    return Reading(frame.kind, {frame.name: frame.weight} | found)
