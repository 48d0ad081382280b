"""Find credentials by their names: a secret-like name or flag, near a secret-like value."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple, get_args

from everlog.secrets import judge, names, syntax
from everlog.secrets.names import Meaning
from everlog.secrets.syntax import Value

_LONGEST_NAME = 60
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
# The ends of what leads to a value. A sentence gives it to the name, or code to another name.
_LINK = (
    r"^(?:[^=\"`\n]{0,50}(?:\s(?:is|was|be|to|as|now|use|ist|lautet|est|es|é|è|это):? |[:：]"
    r"|[はを是为為는은])|[\W\d]{1,9})(?:\\n|[\s|>-])*[\"'`「“]?$"
)
_ANOTHER_NAME = r"""[\s,({"'&]\w+(?<!default)\\?(?:["']: ?|["']? ?= ?|: (?=["']))\\?["']?$|\w:$"""


class _Name(NamedTuple):
    end: int
    text: str
    meaning: Meaning
    setting: bool  # a flag, a URL's parameter or a variable of the environment


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each named credential. `lowered` is the text in lower case."""
    done = 0
    read = dict.fromkeys(get_args(Meaning), 0)  # so that a run of names judges each value once
    for name in sorted(set(_names(text, lowered))):
        if name.end <= done:
            continue
        kind = "password" if name.meaning == "password" else "key or token"
        promising = syntax.may_be_secret(text, name.end)
        for value in _assigned(text, name) if promising or name.meaning != "hint" else ():
            done = syntax.end_of(text, value)
            yield value.start, done, kind
        if promising and name.end > done:
            start = name.end - len(name.text)
            for value in syntax.nearby(text, start, name.end, read[name.meaning]):
                read[name.meaning] = syntax.end_of(text, value)
                if _fits_nearby(name, value):
                    yield value.start, read[name.meaning], kind


def _names(text: str, lowered: str) -> Iterator[_Name]:
    for cue in (*names.CUES, *names.BY_SPELLING):
        at = lowered.find(cue)
        while at >= 0:
            start, end = at, at + len(cue)
            if not (meaning := names.BY_SPELLING.get(cue)):
                before = lowered[max(at - _LONGEST_NAME, 0) : at]
                after = lowered[end : end + _LONGEST_NAME]
                start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
                if start < at and text.startswith(("\\n", "\\t"), start - 1):  # an escape
                    start += 1
                end += len(after) - len(after.lstrip(_NAME_CHARACTERS))
                meaning = names.meaning(text[start:end])
                previous = lowered[max(start - 15, 0) : start].removesuffix(" ").rpartition(" ")[2]
                if previous.endswith("public") or text.startswith("PASS:", start):
                    meaning = None  # a public key, or a test's verdict
                elif meaning == "hint" and previous.isalpha():  # a name in two words: API key
                    meaning = names.meaning(f"{previous} {text[start:end]}") or meaning
            if meaning:
                name = text[start:end]
                setting = name.isupper() or name[0] == "-" or text.endswith(("?", "&"), 0, start)
                yield _Name(end, name, meaning, setting)
            at = lowered.find(cue, end)


def _assigned(text: str, name: _Name) -> list[Value]:
    """The fitting cells of the name's column, or else the first fitting value that it is given."""
    fits = judge.generated if name.meaning == "hint" else judge.chosen
    cells = list(takewhile(lambda cell: fits(cell.text), syntax.column(text, name.end)))
    option = name.setting and ("_" in name.text or name.text[0] == "-")
    given = syntax.assigned(text, name.end, setting=option)
    return cells or [value for value in given if _fits(name, value, text)][:1]


def _fits(name: _Name, value: Value, text: str) -> bool:
    """The vaguer the name, the more the value must show."""
    word, parts = value.text, names.words(name.text)
    if judge.generated(word):
        clear = name.meaning != "hint" or name.setting or len(parts) > 1 or parts == ["token"]
        return clear or (len(word) >= 16 and not judge.identifier(word))
    if name.meaning == "hint":
        return name.setting and parts[-1:] == ["token"] and len(word) >= 12 and judge.chosen(word)
    if word.isdigit() or parts[-1:] == ["pin"]:
        shortest = 4 if "pin" in parts else 6
        return word.isdigit() and name.meaning == "password" and len(word) >= shortest
    setting = value.lead in ("=", " ") and (name.setting or "." in name.text)
    literal = value.quoted or setting or bool(re.search(r"(?<![=-])>|[Vv]alue", value.lead))
    if name.meaning == "secret" and (len(word) < 8 or re.fullmatch(r"[a-z-]+\d?", word)):
        return literal and judge.plain_words(word, 16)  # else the name under which it is stored
    if literal:
        return judge.given(word, 16 if name.meaning == "secret" else 9)
    ends_line = text[value.end : value.end + 1] in "\r\n" and word.islower() and "." not in word
    return judge.chosen(word) or (ends_line and judge.plain_words(word, 12))


def _fits_nearby(name: _Name, value: Value) -> bool:
    """With no syntax to tie it to the name, a value must speak for itself."""
    word, lead = value.text, value.lead
    strong = judge.strong(word)
    if strong and re.search("[!#$%&]", word):
        return True
    if re.search(_ANOTHER_NAME, lead[-40:]) or names.describes(lead[-30:]):
        return False
    certain = name.meaning != "hint" and name.text.lower() not in ("pass", "pin")
    string = value.quoted and not lead.endswith("`")
    linked = re.search(_LINK, lead) is not None
    if judge.identifier(word):
        return certain and (linked or (string and len(lead) < 20)) and judge.generated(word)
    if certain and name.meaning == "password" and (linked or (string and len(word) >= 8)):
        return judge.chosen(word)
    return (certain and strong) or (len(word) >= (12 if certain else 16) and judge.generated(word))
