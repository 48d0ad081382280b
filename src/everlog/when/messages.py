"""The dates that a stored message refers to."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from everlog.when.phrases import Phrase, find, without_code
from everlog.when.times.core import Context, Lean, NoSuchTime, resolve
from everlog.when.tokens import fold, has_japanese
from everlog.when.values import Mention

# Parsing costs a hundred times more than searching, so only the text around a cue is parsed.
# Each pattern begins with a literal, which `re` finds far faster than a choice of words.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NAMED = (
    rf"(?:week|month|year|quarter|night|morning|afternoon|evening|spring|summer|autumn|fall|winter"
    rf"|mon|tue|wed|thu|fri|sat|sun|{_MONTH})"
)
_CUES = (
    rf" (?:ago\b|(?:last|this|next|past|coming) {_NAMED}|to(?:day|night|morrow)|yesterday"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:days?|weeks?|months?|years?) (?:back|from)\b"
    r"|january|february|march\b|april|june\b|july|august|september|october|november|december"
    rf"|(?:{_MONTH}|sept)\.? \d|(?:in|of) may\b|\d\d?(?:st|nd|rd|th)? (?:{_MONTH})"
    r"|christmas|thanksgiving|easter\b|halloween|in (?:19|20)\d\d\b|on \d\d?/\d"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[-/.]\d\d?[-/.]\d)"
)
_JAPANESE_CUES = (
    r"[昨今明本][日夜晩朝年]|[先今来々昨][週月年]|去年|明後日|曜|[日週間月年半][前後]|おとと|きのう|ゆうべ"
    r"|あさって|[\d一二三四五六七八九十][月年]|\d[-/]\d\d?[-/]\d"
)
# Punctuation that may stand before a word becomes a space, so that every cue begins with one.
_SPACED = bytes.maketrans(b"\n\t([\"'*?" + bytes(range(65, 91)), b" " * 8 + bytes(range(97, 123)))
_FUTURE = (
    r"(?i)\b(?:will|shall|going to|gonna|let's|plan(?:ning)? to|due)\b|'ll\b|予定|つもり|しょう"
)
_PAST = (
    r"(?i)\b(?:was|were|did|had|went|got|saw|took|made|met|came|ran|said|since|\w{2,20}[^\We]ed)\b"
    r"|ました|でした|[っしいん][ただ]"
)
_REACH, _JAPANESE_REACH = 36, 14
# More than this is a log or a table, whose dates say nothing about the message.
_MOST_CUES = 40


def mentions(text: str, said: datetime) -> list[Mention]:
    """The dates in a message, relative to when it was said. Doubtful ones are left out."""
    folded = without_code(fold(text))
    found: dict[Mention, None] = {}
    for start, end in _stretches(folded):
        for phrase in find(folded, "MENTION", start, end):
            context = Context(said, None, [], _tense(folded, phrase))
            try:
                _, window = resolve(phrase.when, context)
            except NoSuchTime:
                continue
            found[Mention(text[phrase.start : phrase.end], window)] = None
    return list(found)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The surroundings of the cues, merged where they overlap."""
    # One byte a character, so offsets hold, and shifted by the space that opens the first word.
    plain = b" " + text.encode("ascii", "replace").translate(_SPACED)
    cues = [(cue.start() - _REACH, cue.end() + _REACH) for cue in _cues().finditer(plain)]
    if has_japanese(text):
        cues += [
            (cue.start() - _JAPANESE_REACH, cue.end() + _JAPANESE_REACH)
            for cue in re.finditer(_JAPANESE_CUES, text)
        ]
    if not cues:
        return
    (start, end), *others = sorted(cues)[:_MOST_CUES]
    for low, high in others:
        if low > end:
            yield max(start, 0), end
            start = low
        end = max(end, high)
    yield max(start, 0), end


@cache
def _cues() -> re.Pattern[bytes]:
    return re.compile(_CUES.encode())


def _tense(text: str, phrase: Phrase) -> Lean:
    """Whether the sentence looks back or ahead, which tells the Friday or the May that it means."""
    before = re.split(r"[.!?\n。]", text[max(phrase.start - 80, 0) : phrase.start])[-1]
    after = re.split(r"[.!?\n。]", text[phrase.end : phrase.end + 40])[0]
    sentence = f"{before} {after}"
    future, past = re.search(_FUTURE, sentence), re.search(_PAST, sentence)
    if bool(future) == bool(past):
        return Lean.NEAREST
    return Lean.FUTURE if future else Lean.PAST
