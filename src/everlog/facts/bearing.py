"""Which facts bear on a question: those that share a word with it, or are nearest in meaning."""

import statistics

from everlog.facts.fact import Fact
from everlog.index import fts
from everlog.index.meaning import Models

_COMPARED = 200  # the best facts. Each costs one run of the embedder, the first time.
_NEAREST = 4  # these count however little they stand out
_STANDS_OUT = 1.0  # standard deviations above the facts' mean
_BY_WORDS = 3.0  # what holding all of the question's words adds, on that scale


def select(models: Models, facts: list[Fact], question: str) -> list[Fact]:
    """The facts that bear on the question, the closest first."""
    asked = fts.subject_stems(question)
    shared = [len(asked & _stems(fact)) / (len(asked) or 1) for fact in facts]
    near = _standardised(models.similarities(question, [f.text for f in facts[:_COMPARED]]))
    least = min([_STANDS_OUT, *sorted(near, reverse=True)[:_NEAREST]])
    scored = [
        (_BY_WORDS * shared[n] + (near[n] if n < len(near) else 0), fact)
        for n, fact in enumerate(facts)
        if shared[n] or (n < len(near) and near[n] >= least)
    ]
    return [fact for _, fact in sorted(scored, key=lambda pair: -pair[0])]


def _stems(fact: Fact) -> set[str]:
    """With those of what it replaced: "I moved to Hamburg" is about where the user lives."""
    return fts.subject_stems(" ".join(one.text for one in (fact, *fact.overrides)))


def _standardised(values: list[float]) -> list[float]:
    """In standard deviations from their mean, which suits any model's scale."""
    if not values:
        return []
    mean, spread = statistics.fmean(values), statistics.pstdev(values) or 1
    return [(value - mean) / spread for value in values]
