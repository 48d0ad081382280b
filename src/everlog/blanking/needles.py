"""Find forgotten words in a text: as they are, escaped, or quoted in part."""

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


class Needles:
    """Literal texts, under any number of rounds of JSON escaping."""

    def __init__(self, parts: Iterable["Needles"] = ()) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._clues: list[tuple[bytes, re.Pattern[bytes]]] = []
        self.reach = 0  # bytes that one match may cover
        for part in parts:
            self._patterns |= part._patterns
            self._clues += part._clues
            self.reach = max(self.reach, part.reach)

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def add(self, text: str) -> None:
        for form in (text, *(unicodedata.normalize(way, text) for way in ("NFC", "NFD"))):
            if form not in self._patterns and not is_blank(form):
                self._patterns[form] = re.compile(_pattern(form))
                self._clues.append(_clue(form))
                self.reach = max(self.reach, 32 * len(form))

    def learn(self, found: str) -> None:
        """From a place that held the text, perhaps in an escaped form."""
        for form in unescaped(found):
            self.add(form)

    def may_be_in(self, data: bytes) -> bool:
        """Far quicker than `spans`, and never wrongly false."""
        return any(word in data or escaped.search(data) for word, escaped in self._clues)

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
    forms = [re.escape(character), "".join(rf"\\{{1,16}}u(?i:{unit})" for unit in units)]
    if character in _SHORT_ESCAPES:
        forms.append(rf"\\{{1,31}}{_SHORT_ESCAPES[character]}")
    return f"(?:{'|'.join(forms)})"


def _clue(text: str) -> tuple[bytes, re.Pattern[bytes]]:
    """A run that only `\\u` could disguise, and a pattern for that disguise."""
    run = max(re.findall(r"\w+", text), key=len, default="")[:40]
    units = {one.encode("utf-16-be")[:2].hex() for one in run}
    return run.encode(), re.compile(rf"\\u(?i:{'|'.join(sorted(units))})".encode())


_HEAD, _SHORT_HEAD = 24, 12
_TAIL, _MOST_TAILS = 56, 16  # characters kept of how a line goes on, and such ways for one head
_SEVERAL = 5  # lines
_WORD_START = re.compile(r"(?<![A-Za-z0-9])\S")
_LABEL = re.compile(r"[\w.]+: |\d+[→\t]\s*")


class Quotes:
    """Forgotten records, as a client's bookkeeping repeats them: wrapped, cut or on one line.

    A line shows by how it starts, so a huge selection takes little memory and no more time.
    """

    def __init__(self) -> None:
        self._heads: dict[str, list[str]] = {}  # with their tails
        self._lengths: dict[str, set[int]] = {}  # of the heads that start so
        self._short: set[str] = set()

    def __len__(self) -> int:
        return len(self._heads) + len(self._short)

    def add(self, text: str) -> None:
        for line in map(str.strip, (" ".join(text[:200].split()), *text.splitlines())):
            for form in {line, unlabelled(line)}:
                head, tail = form[:_HEAD], form[_HEAD : _HEAD + _TAIL]
                if is_blank(head):
                    continue
                if len(head) < _SHORT_HEAD:
                    self._short.add(head)
                else:
                    tails = self._heads.setdefault(head, [])
                    if tail not in tails and len(tails) <= _MOST_TAILS:
                        tails.append(tail if len(tails) < _MOST_TAILS else "")
                    self._lengths.setdefault(head[:_SHORT_HEAD], set()).add(len(head))

    def spans(self, text: str, spared: str) -> Iterator[Span]:
        """From each quote's start to the end of its line, unless `spared` has those words too."""
        end = 0
        for start, head in self.starts(text):
            if start >= end and head not in spared:
                end = at if (at := text.find("\n", start)) >= 0 else len(text)
                yield start, end
        if len(text) < 1000 or end:
            # A short line proves nothing, unless the text is made of such lines or has longer ones.
            lines = [(m.span(), m[0].strip()) for m in re.finditer(r"\S.*", text)]
            if end or all(line in self._short for _, line in lines):
                yield from (s for s, line in lines if line in self._short and line not in spared)

    def make_up(self, text: str) -> bool:
        """Whether a text of several lines is mostly quotes, as a shortened output is."""
        lines = {line for line in map(str.strip, text.splitlines()) if len(line) >= _SHORT_HEAD}
        quoted = sum(unlabelled(line)[:_HEAD] in self._heads for line in lines)
        return quoted >= _SEVERAL and 2 * quoted > len(lines)

    def starts(self, text: str) -> Iterator[tuple[int, str]]:
        for word in _WORD_START.finditer(text):
            start = word.start()
            for length in self._lengths.get(text[start : start + _SHORT_HEAD], ()):
                head, rest = (
                    text[start : start + length],
                    text[start + length : start + length + _TAIL],
                )
                if any(_may_continue(rest, tail) for tail in self._heads.get(head, ())):
                    yield start, head


def unlabelled(line: str) -> str:
    """Without the name of an argument, or a line number, in front."""
    label = _LABEL.match(line)
    return line[label.end() :] if label else line


def _may_continue(rest: str, tail: str) -> bool:
    """A quote may be cut, wrapped or escaped, but does not go on with other letters."""
    pairs = zip(rest, tail, strict=False)
    return next((not (a.isalnum() and b.isalnum()) for a, b in pairs if a != b), True)
