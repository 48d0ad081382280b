"""What the rules of each language find in a sentence."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from everlog.text.cues import pattern


class Clause(NamedTuple):
    start: int
    end: int
    opener: str  # "actually", "remember that": left out of the fact, but telling


class Cue(NamedTuple):
    """A wording that marks a clause as a fact. The weight only orders the facts."""

    name: str
    kind: str
    weight: float
    pattern: re.Pattern[str]
    everywhere: bool  # true of the person, and so in every project


def cue(name: str, kind: str, weight: float, text: str, *, everywhere: bool = False) -> Cue:
    return Cue(name, kind, weight, pattern(text), everywhere or kind == "personal")


def first(cues: Iterable[Cue], text: str) -> Cue | None:
    return next((cue for cue in cues if cue.pattern.search(text)), None)


REMINDER = cue("reminder", "decision", 0.8, "")
# No fact by itself: it becomes one only if it replaces a fact.
CORRECTION = cue("correction", "decision", 0.6, "")
