"""Splits text into words, numbers and single other characters.

Japanese needs no dictionary this way: a rule's word is just several tokens in a row.
"""

import re
from functools import cache
from typing import NamedTuple

_KANJI_DIGITS = dict(zip("零〇一二三四五六七八九", (0, *range(10)), strict=True))
_KANJI_POWERS = {"十": 10, "百": 100, "千": 1000}
_LONGEST_NUMBER = 9
# One character for one, so that offsets into the folded text hold for the original.
_FOLD = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(wide): ord(plain) for wide, plain in zip("’‘–−〜", "''--~", strict=True)
}


class Token(NamedTuple):
    text: str
    """In lower case."""
    start: int
    end: int
    number: int | None
    """The value of digits or kanji numerals."""
    typed: str


def fold(text: str) -> str:
    """Full-width and typographic characters as plain ones."""
    return text if text.isascii() else text.translate(_FOLD)


def tokenize(folded: str, start: int, end: int) -> list[Token]:
    tokens = []
    for match in _pattern(folded.isascii()).finditer(folded, start, end):
        typed = match[0]
        number = None if "A" <= typed[0] <= "z" else _number(typed)
        tokens.append(Token(typed.lower(), match.start(), match.end(), number, typed))
    return tokens


def split(words: str) -> list[str]:
    """The tokens of a rule's literal text."""
    plain = words.isascii()
    return [words] if plain and words.isalpha() else _pattern(plain).findall(words)


def is_japanese(character: str) -> bool:
    return "\u3005" <= character <= "\u30ff" or "\u4e00" <= character <= "\u9fff"


def has_japanese(text: str) -> bool:
    return not text.isascii() and _japanese().search(text) is not None


@cache
def _japanese() -> re.Pattern[str]:
    # Any letter from kana upward: listing the kanji would take milliseconds to compile.
    return re.compile(r"[^\W\x00-\u3004]")


@cache
def _pattern(plain: bool) -> re.Pattern[str]:
    numerals = "" if plain else f"[{''.join(_KANJI_DIGITS | _KANJI_POWERS)}]+|"
    return re.compile(rf"[A-Za-z]+|[0-9]+|{numerals}\S")


def _number(text: str) -> int | None:
    if len(text) > _LONGEST_NUMBER:
        return None
    if "0" <= text[0] <= "9":
        return int(text)
    # Kanji come by place (二〇二四) or by power (二千二十四).
    total = digits = 0
    for character in text:
        if character in _KANJI_DIGITS:
            digits = digits * 10 + _KANJI_DIGITS[character]
        elif character in _KANJI_POWERS:
            total, digits = total + (digits or 1) * _KANJI_POWERS[character], 0
        else:
            return None
    return total + digits
