"""Whether the best hits are likely to be about something else."""

import math

from everlog.recall import ranking
from everlog.recall.question import Question
from everlog.recall.ranking import Ranked

_LOOKED_AT = 5


def signs(question: Question, ranked: list[Ranked]) -> dict[str, float]:
    """The features of the best hits from which `is_weak` decides."""
    top = ranked[:_LOOKED_AT]
    total = sum(term.weight for term in question.terms) or 1
    found = {
        "constant": 1.0,
        "coverage": max(item.coverage for item in top),
        "unknown words": sum(term.weight for term in question.terms if not term.turns) / total,
    }
    found["question length"] = math.log(1 + len(question.terms))
    for name in ("words", "speaker", "in window"):
        found[name] = max(item.features.get(name, 0) for item in top)
    if meaning := [item.features["meaning"] for item in top if "meaning" in item.features]:
        found["meaning"] = sum(meaning[:3]) / len(meaning[:3])
    return found


def is_weak(question: Question, ranked: list[Ranked]) -> bool:
    found = signs(question, ranked)
    table = ranking.weights()["weak in hybrid" if "meaning" in found else "weak in words"]
    return found["coverage"] < 0.999 and sum(table.get(name, 0) * found[name] for name in found) > 0
