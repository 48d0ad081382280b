"""Reorder the best candidates: repeats go down, and the newest of rival statements goes up."""

from everlog.index import Index
from everlog.index.retrieval import Turn
from everlog.recall.ranking import RULES, Ranked, best_first
from everlog.text import words

_COMPARED = 40  # hits that are checked for repeats
_ALIKE = 0.85
_CLOSE = 1.5  # hits within this much of the best score speak of the same thing
_RIVALS = 5


def demote_repeats(index: Index, ranked: list[Ranked]) -> list[Ranked]:
    """Move down each hit that says nearly what a better one says."""
    kept: list[set[str]] = []
    for item in ranked[:_COMPARED]:
        if isinstance(item.found, Turn):
            said = set(item.found.stems[:2000].split())
        else:
            record = index.record(item.found.n)
            said = set(words.split(record.text[:2000])) if record else set()
        if any(_alike(said, other) for other in kept):
            item.add("repeat", 1.0, RULES["repeat"])
        else:
            kept.append(said)
    return best_first(ranked)


def newest_first(ranked: list[Ranked]) -> set[int]:
    """Reorder the statements that compete for the top, and return all but the latest."""
    places = [
        i
        for i, item in enumerate(ranked[:_RIVALS])
        if isinstance(item.found, Turn) and item.score > ranked[0].score - _CLOSE
    ]
    rivals = sorted((ranked[i] for i in places), key=lambda item: -item.found.ts)
    for i, item in zip(places, rivals, strict=True):
        ranked[i] = item
    return {item.found.n for item in rivals if item.found.ts < rivals[0].found.ts}


def _alike(one: set[str], other: set[str]) -> bool:
    least = _ALIKE * max(len(one), len(other))
    return min(len(one), len(other)) >= least and len(one & other) >= least
