"""Guess whether a question wants a command, the user's own words, or anything else.

It is a logistic regression on the question's words and pairs of words, which
`benchmarks/fit_projects.py` fits.
"""

import math
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgspec

from everlog.recall.question import Question
from everlog.text import words

WEIGHTS_FILE = Path(__file__).with_name("intent.json")
_DOUBT = 0.01  # no kind of answer is ever ruled out


@cache
def weights() -> dict[str, tuple[float, float]]:
    """What each cue adds to the log odds of a command, and of a prompt."""
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, tuple[float, float]])


def cues(question: Question) -> set[str]:
    said = words.split(question.text)[:100]
    found = {
        "<any>",
        f"<about {question.about}>",
        *said,
        *map(" ".join, pairwise(["<start>", *said])),
    }
    return found.union(f"<{type}>" for type in question.wants_types)


def log_odds(found: set[str], table: dict[str, tuple[float, float]]) -> tuple[float, float]:
    """The log odds of a command and of a prompt, each against any other record."""
    known = [table[cue] for cue in sorted(found) if cue in table]
    command, prompt = (math.exp(sum(pair[kind] for pair in known)) for kind in (0, 1))
    doubt = _DOUBT * (1 + command + prompt)
    return math.log((command + doubt) / (1 + doubt)), math.log((prompt + doubt) / (1 + doubt))
