"""Which words of an excerpt to highlight as matches for a question."""

import re

from everlog.index import fts
from everlog.text import vocabulary, words

_MOST_WORDS = 40


def pattern(question: str) -> str:
    """A pattern for the question's telling words, in any of their forms."""
    options = []
    unspaced = f"[{words.UNSPACED}]"
    for run in re.findall(rf"{unspaced}+|(?:(?!{unspaced})\w)+", question.lower())[:_MOST_WORDS]:
        if words.is_unspaced(run[0]):
            # Hiragana is mostly grammar.
            options += re.findall("[^\u3040-\u309f]+", run) or [run]
        elif run not in vocabulary.STOP_WORDS and run not in vocabulary.ASKING:
            root = run[: len(fts.stem(run))]
            options.append(
                rf"\b{root}(?:[a-z]{{1,6}}\b)?" if len(root) > 3 else rf"\b{run}(?:e?s|ed|ing)?\b"
            )
    return "|".join(options)
