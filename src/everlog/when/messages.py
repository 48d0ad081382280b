"""The dates that a stored message refers to."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from itertools import groupby
from operator import itemgetter

from everlog.text.cues import tense
from everlog.when.phrases import Phrase, find, without_code
from everlog.when.times.core import Context, Direction, NoSuchTime, resolve
from everlog.when.tokens import fold, has_japanese
from everlog.when.values import Mention

# Parsing costs far more than searching, so only the text around a cue is parsed.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_NAMED = (
    "(?:week|month|year|quarter|night|morning|afternoon|evening|spring|summer|autumn|fall|winter"
    f"|mon|tue|wed|thu|fri|sat|sun|{_MONTH})"
)
# Each begins at the start of a word, with a plain letter.
_WORD_CUES = (
    *("yesterday", "today", "tonight", "tomorrow", r"ago\b", "from now", "weekend"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    *("january", "february", r"march\b", "april", r"in may\b", r"of may\b", r"june\b", "july"),
    *("august", "september", "october", "november", "december"),
    *("christmas", "thanksgiving", r"easter\b", "halloween", r"in (?:19|20)\d\d\b", r"on \d\d?/\d"),
    *(rf"{month}\.? \d" for month in (*_MONTHS, "sept")),
    *(f"{which} {_NAMED}" for which in ("last", "this", "next", "past", "coming")),
)
_DIGIT_CUE = (
    rf"[0-9](?:\d?(?:st|nd|rd|th)? {_MONTH}|\d?[-/.]\d\d?[-/.]\d{{4}}|\d{{3}}[-/.]\d\d?[-/.]\d)"
)
_JAPANESE_CUES = (
    r"[昨今明本去先来々][日夜晩朝週月年]|曜|[日週間月年半][前後]"
    r"|おとと|きのう|ゆうべ|あした|あさって"
    r"|[\d一二三四五六七八九十][月年]|\d[-/]\d\d?[-/]\d"
)
# Punctuation that may stand before a word becomes a space, so that every cue begins with one.
_SPACED = bytes.maketrans(b"\n\t([\"'*?" + bytes(range(65, 91)), b" " * 8 + bytes(range(97, 123)))
_DIRECTIONS = {"past": Direction.PAST, "future": Direction.FUTURE, None: Direction.NEAREST}
_REACH, _JAPANESE_REACH = 36, 14
# More than this is a log or a table, whose dates say nothing about the message.
_MOST_CUES = 40
_Stretch = tuple[int, int, int]
"""Offsets: where to start reading, the last at which a phrase may begin, and where to stop."""


def mentions(text: str, said: datetime) -> list[Mention]:
    """The dates in a message, relative to when it was said. Doubtful ones are left out."""
    cues = sorted(_cues(text))[:_MOST_CUES]
    if not cues:
        return []
    folded = without_code(fold(text))
    found: dict[Mention, None] = {}
    for start, last, end in _merged(cues):
        for phrase in find(folded, "MENTION", max(start, 0), end, last):
            context = Context(said, None, [], _tense(folded, phrase))
            try:
                _, window = resolve(phrase.when, context)
            except NoSuchTime:
                continue
            found[Mention(text[phrase.start : phrase.end], window)] = None
    return list(found)


def _cues(text: str) -> list[_Stretch]:
    # One byte a character, so that offsets hold; the added space stands for the cue's own.
    plain = b" " + text.encode("ascii", "replace").translate(_SPACED)
    cues = [_around(cue, _REACH) for cue in _english_cues().finditer(plain)]
    if has_japanese(text):
        cues += [_around(cue, _JAPANESE_REACH) for cue in re.finditer(_JAPANESE_CUES, text)]
    return cues


def _around(cue: re.Match[str] | re.Match[bytes], reach: int) -> _Stretch:
    return cue.start() - reach, cue.end(), cue.end() + reach


def _merged(stretches: list[_Stretch]) -> Iterator[_Stretch]:
    start, last, end = stretches[0]
    for next_start, next_last, next_end in stretches:
        if next_start > end:
            yield start, last, end
            start = next_start
        last, end = max(last, next_last), max(end, next_end)
    yield start, last, end


@cache
def _english_cues() -> re.Pattern[bytes]:
    # `re` skips quickly to a literal space and tries branches in turn: grouped, they are few.
    branches = [
        f"{initial}(?:{'|'.join(cue[1:] for cue in cues)})"
        for initial, cues in groupby(sorted(_WORD_CUES), itemgetter(0))
    ]
    return re.compile(f" (?:{'|'.join(branches)}|{_DIGIT_CUE})".encode())


def _tense(text: str, phrase: Phrase) -> Direction:
    """Whether the sentence looks back or ahead, which tells the Friday or the May that it means."""
    before = re.split(r"[.!?\n。]", text[max(phrase.start - 80, 0) : phrase.start])[-1]
    after = re.split(r"[.!?\n。]", text[phrase.end : phrase.end + 40])[0]
    return _DIRECTIONS[tense(f"{before} {after}")]
