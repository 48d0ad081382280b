"""The earlier home of `text.words` and `index.fts`, for modules that still import it."""

from everlog.index.fts import phrase, stem
from everlog.text.vocabulary import STOP_WORDS
from everlog.text.words import UNSPACED, distinct, fold, is_unspaced, split

__all__ = ["STOP_WORDS", "UNSPACED", "distinct", "fold", "is_unspaced", "phrase", "split", "stem"]
