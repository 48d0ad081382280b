"""Whether the best hits are likely to be about something else.

What a good match looks like depends on the history, so there are separate regressions
for chats, for project sessions, and for a history so small that it lacks even everyday words.
"""

import math

from everlog.index import fts
from everlog.index.retrieval import Turn
from everlog.recall import ranking
from everlog.recall.question import Question, Term
from everlog.recall.ranking import Ranked
from everlog.text import words
from everlog.text.regex import Regex

_LOOKED_AT = 5
# In turns. Between these sizes, the regression for a small history fades out.
SMALL, _LARGE = 150, 300
_CAPITALISED = Regex(r"(?<=[^.?!\s] )[A-Z]\w+")


def signs(question: Question, ranked: list[Ranked]) -> dict[str, float]:
    """The features of the best hits from which `is_weak` decides."""
    top, terms = ranked[:_LOOKED_AT], question.terms
    total = sum(term.weight for term in terms) or 1
    found = {
        "constant": 1.0,
        "coverage": max(item.coverage for item in top),
        "unknown words": sum(term.weight for term in terms if not term.turns) / total,
    }
    found["question length"] = math.log(1 + len(terms))
    for name in ("words", "speaker", "in window"):
        found[name] = max(item.features.get(name, 0) for item in top)
    if meaning := [item.features["meaning"] for item in top if "meaning" in item.features]:
        found["meaning"] = sum(meaning[:3]) / len(meaning[:3])
    if logits := [item.logit for item in ranked if item.logit is not None]:
        found["reranker"] = max(logits) / 4
    return found | _of_subject(question, top)


def _of_subject(question: Question, top: list[Ranked]) -> dict[str, float]:
    """Signs that need no word counts, which a small history lacks.

    Names and long words are more likely to be the question's subject than short words are.
    """
    said = "".join(item.found.stems for item in top if isinstance(item.found, Turn))
    capitalised = fts.stems(words.split(" ".join(_CAPITALISED.findall(question.text))))
    names = [term for term in question.terms if term.is_in(capitalised)]
    missed = [term for term in question.terms if not term.is_in(said)]
    return {
        "history size": math.log(1 + question.history) / 5,
        "letters missed": _letters(missed) / (_letters(question.terms) or 1),
        "name found": float(any(term not in missed for term in names)),
        "name missed": float(any(term in missed for term in names)),
        "name unknown": float(any(not term.turns for term in names)),
    }


def _letters(terms: list[Term]) -> int:
    return sum(max(len(term.needles[0].strip()) - 2, 1) for term in terms)


def is_weak(question: Question, ranked: list[Ranked]) -> bool:
    found = signs(question, ranked)
    mode = "hybrid" if "meaning" in found else "words"
    usual = f"weak in {mode}"
    turn = next((item.found for item in ranked if isinstance(item.found, Turn)), None)
    if ranked[0].in_project or (mode == "words" and turn and turn.in_project):
        usual = f"weak in {'deep' if 'reranker' in found else mode}, in projects"
    small = min(max((_LARGE - question.history) / (_LARGE - SMALL), 0), 1)
    odds = (1 - small) * _odds(usual, found) + small * _odds(f"weak in {mode}, if small", found)
    return found["coverage"] < 0.999 and odds > 0


def _odds(table: str, found: dict[str, float]) -> float:
    return sum(weight * found.get(name, 0) for name, weight in ranking.weights()[table].items())
