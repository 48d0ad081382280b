"""Find credentials by their names: a secret-like name or flag, near a secret-like value."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from everlog.secrets import judge, names, syntax
from everlog.secrets.names import Meaning
from everlog.secrets.syntax import ARGUMENT, ASSIGNED, IN_PROSE, PAIRED, SPACED, Value

_LONGEST_NAME = 60
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"


class _Name(NamedTuple):
    text: str
    meaning: Meaning
    end: int
    setting: bool  # a flag, a URL's parameter or a variable of the environment


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each named credential. `lowered` is the text in lower case."""
    done = 0
    for name in sorted(set(_names(text, lowered)), key=lambda name: name.end):
        if name.end > done:
            kind = "password" if name.meaning == "password" else "key or token"
            for value in _values(text, name):
                yield value.start, value.end, kind
                done = value.end


def _names(text: str, lowered: str) -> Iterator[_Name]:
    for cue in (*names.CUES, *names.FOREIGN):
        at = lowered.find(cue)
        while at >= 0:
            start, end = at, at + len(cue)
            if not (meaning := names.FOREIGN.get(cue)):
                before = lowered[max(at - _LONGEST_NAME, 0) : at]
                after = lowered[end : end + _LONGEST_NAME]
                start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
                if start < at and text.startswith(("\\n", "\\t"), start - 1):  # an escape
                    start += 1
                end += len(after) - len(after.lstrip(_NAME_CHARACTERS))
                meaning = names.meaning(text[start:end])
                # A public key, or a test's verdict.
                if lowered.endswith("public ", 0, start) or text.startswith("PASS:", start):
                    meaning = None
            if meaning:
                name = text[start:end]
                setting = name.isupper() or name[0] == "-" or text.endswith(("?", "&"), 0, start)
                yield _Name(name, meaning, end, setting)
            at = lowered.find(cue, end)


def _values(text: str, name: _Name) -> list[Value]:
    """The plausible cells of the name's column, or else the first plausible value after it."""
    if name.meaning == "hint":
        if not syntax.may_be_random(text, name.end):
            return []
    elif cells := list(takewhile(lambda v: judge.chosen(v.text), syntax.column(text, name.end))):
        return cells
    for way, between, value in syntax.following(text, name.end, setting=name.setting):
        if _plausible(name, way, between, value, text):
            return [syntax.whole(text, value)]
    return []


def _plausible(name: _Name, way: str, between: str, value: Value, text: str) -> bool:
    """The vaguer the name and the looser its tie to the value, the more the value must show."""
    word, parts = value.text, names.words(name.text)
    last = parts[-1] if parts else ""
    if "==" in between and not value.quoted:
        return False
    option = name.text[0] == "-" or (name.setting and ("_" in name.text or value.quoted))
    loose = way == IN_PROSE or (way == SPACED and not option)
    if judge.generated(word):
        if name.meaning == "hint" and (loose or not (name.setting or parts[1:] or last == "token")):
            return len(word) >= 16 and not judge.identifier(word)
        return not (loose and way == SPACED and judge.identifier(word))
    if name.meaning == "hint":
        assigned = way == ASSIGNED and name.setting and last == "token"
        return assigned and len(word) >= 12 and judge.chosen(word)
    if last == "pin":
        return word.isdigit() and len(word) >= 4 and way != SPACED
    if loose:
        named = name.meaning == "password" and last != "pass"
        return named and judge.chosen(word) and not judge.identifier(word)
    setting = between in ("=", " ") and (name.setting or "." in name.text)
    literal = value.quoted or way == PAIRED or between == ">" or setting
    if name.meaning == "secret":
        return _fits_secret(word, literal)
    if word.isdigit():
        return len(word) >= 6
    if name.setting and literal:
        return judge.given(word)
    if judge.chosen(word, literal=literal):
        return True
    ends_line = text[value.end : value.end + 1] in "\r\n" and word.islower() and "." not in word
    shortest = 9 if literal else 12
    return way != ARGUMENT and (literal or ends_line) and judge.plain_words(word, shortest)


def _fits_secret(word: str, literal: bool) -> bool:
    """Whether a value that is not random may still be a secret."""
    if len(word) < 8 or (not literal and re.fullmatch(r"[a-z-]+\d?", word)):
        return False  # the name under which a secret is stored
    return judge.chosen(word, literal=literal) or (literal and judge.plain_words(word, 16))
