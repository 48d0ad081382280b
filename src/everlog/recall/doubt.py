"""Whether the best hits are likely to be about something else."""

from everlog.recall import ranking
from everlog.recall.question import Question
from everlog.recall.ranking import Ranked

_LOOKED_AT = 5


def signs(question: Question, ranked: list[Ranked]) -> dict[str, float]:
    top = ranked[:_LOOKED_AT]
    total = sum(term.weight for term in question.terms) or 1
    found = {
        "constant": 1.0,
        "coverage": max(item.coverage for item in top),
        "unknown words": sum(term.weight for term in question.terms if not term.turns) / total,
    }
    for name in ("words", "meaning"):
        if values := [item.features[name] for item in top if name in item.features]:
            found[name] = max(values)
    return found


def is_weak(question: Question, ranked: list[Ranked]) -> bool:
    found = signs(question, ranked)
    table = ranking.weights()["weak in hybrid" if "meaning" in found else "weak in words"]
    return found["coverage"] < 0.999 and sum(table.get(name, 0) * found[name] for name in found) > 0
