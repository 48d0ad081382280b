"""Find a forgotten text in other texts and in bytes, as it is or escaped."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress

from everlog.index.tombstones import Span, is_blank
from everlog.ingest.source import Refused, SourceFile

_SHORT_ESCAPES = dict(zip("\"/\\\b\f\n\r\t'", "\"/\\bfnrt'", strict=True))
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]')
# What clients put around a line end when they show a text: line numbers, diff and quote marks.
_BEFORE_LINE_END = r"(?:  )?(?:\r|\\+r)?"
_GUTTER = r"(?:[ \d+>#→\t-]|\\+t|\\+u2192){0,12}?"
_MOST_WORDS = 4
_Word = tuple[bytes, re.Pattern[bytes]]  # with a pattern for the `\u` escapes that could hide it


class Terms:
    """Literal search terms, which match under any number of rounds of JSON escaping."""

    def __init__(self, parts: Iterable["Terms"] = ()) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._prefilters: list[list[_Word]] = []
        self.reach = 0  # bytes that one match may cover
        for part in parts:
            self._patterns |= part._patterns
            self._prefilters += part._prefilters
            self.reach = max(self.reach, part.reach)

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def add(self, text: str) -> None:
        for form in (text, *(unicodedata.normalize(way, text) for way in ("NFC", "NFD"))):
            if form not in self._patterns and not is_blank(form):
                self._patterns[form] = re.compile(_pattern(form))
                self._prefilters.append(_prefilter(form))
                self.reach = max(self.reach, 32 * len(form))

    def learn(self, found: str) -> None:
        """From a place that held the text, perhaps in an escaped form."""
        for form in (*unescaped(found), found.replace('""', '"')):
            self.add(form)

    def may_be_in(self, data: bytes, most_words: int = 1) -> bool:
        """Far quicker than `spans`, and never wrongly false. It looks for the longest words."""
        return any(
            all(word in data or escaped.search(data) for word, escaped in words[:most_words])
            for words in self._prefilters
        )

    def are_in(self, data: bytes) -> bool:
        """Whether there are any `spans`. Only a text with a line end runs across one."""
        if not self.may_be_in(data, _MOST_WORDS):
            return False
        parts = [data] if any("\n" in form for form in self._patterns) else data.split(b"\n")
        return any(
            self.spans(part.decode("utf-8", "surrogateescape"))
            for part in parts
            if self.may_be_in(part, _MOST_WORDS)
        )

    def may_be_in_file(self, file: SourceFile) -> bool:
        before = b""
        with suppress(Refused):
            for data in file.chunks(1 << 20):
                if self.may_be_in(before + data):
                    return True
                before = data[-self.reach :]
        return False

    def spans(self, text: str) -> list[Span]:
        return [found.span() for one in self._patterns.values() for found in one.finditer(text)]


def unescaped(text: str) -> Iterator[str]:
    """The text, and what it is after each round of undoing JSON's escapes."""
    yield text
    while (plainer := _ESCAPE.sub(lambda m: json.loads(f'"{m[0]}"'), text)) != text:
        yield (text := plainer)


def _pattern(text: str) -> str:
    parts = []
    for token in re.findall(r"\\+|\r?\n|.", text, re.DOTALL):
        if token[0] == "\\":
            parts.append(rf"(?:\\(?:u005[cC])?){{{len(token)},}}")
        elif token[-1] == "\n":
            parts.append(_BEFORE_LINE_END + _forms("\n") + _GUTTER)
        else:
            parts.append(_forms(token))
    return "".join(parts)


def _forms(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    # Each form starts with a plain character, which lets `re` skip ahead.
    forms = [re.escape(character), "".join(rf"\\\\{{0,15}}u(?i:{unit})" for unit in units)]
    if character in _SHORT_ESCAPES:
        forms.append(rf"\\\\{{0,30}}{_SHORT_ESCAPES[character]}")
    if character == '"':
        forms.append('""')  # as in a CSV file
    return f"(?:{'|'.join(forms)})"


def _prefilter(text: str) -> list[_Word]:
    """The text's longest words."""
    runs = sorted(dict.fromkeys(re.findall(r"\w+", text)), key=len, reverse=True)
    return [_word(run[:40]) for run in runs[:_MOST_WORDS]]


def _word(run: str) -> _Word:
    units = {one.encode("utf-16-be")[:2].hex() for one in run}
    return run.encode(), re.compile(rf"\\u(?i:{'|'.join(sorted(units))})".encode())
