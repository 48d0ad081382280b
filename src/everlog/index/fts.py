"""Folded words as SQLite's full-text search needs them: stemmed, or quoted as a phrase."""

from functools import lru_cache
from itertools import filterfalse

import apsw

from everlog.text.vocabulary import FILLER, STOP_WORDS
from everlog.text.words import split


@lru_cache(maxsize=1)
def _porter() -> apsw.FTS5Tokenizer:
    return apsw.Connection("").fts5_tokenizer("porter", ["ascii"])


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The form under which the full-text tables hold a folded word."""
    options = {"include_offsets": False, "include_colocated": False}
    stems = _porter()(word.encode(), apsw.FTS5_TOKENIZE_DOCUMENT, None, **options)
    return str(next(iter(stems), word))


def stems(words: list[str]) -> str:
    """The stems of all but stop words, each between spaces, for counting with `str.count`."""
    return f" {'  '.join(map(stem, filterfalse(STOP_WORDS.__contains__, words)))} "


def subject_stems(text: str) -> set[str]:
    """The stems of the words that say what a text is about. Hiragana is mostly grammar."""
    said = [word for word in split(text) if word not in FILLER and word != "user"]
    return set(map(stem, [word for word in said if not "ぁ" <= word <= "ゟ"] or said))


def phrase(words: list[str]) -> str:
    """An FTS5 phrase. Folded words hold no quote, so any text is safe here."""
    return f'"{" ".join(words)}"'
