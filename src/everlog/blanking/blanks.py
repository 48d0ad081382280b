"""Which bytes of an entry to overwrite, so that it keeps its length and stays valid JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from everlog.blanking.quotes import Quotes
from everlog.blanking.terms import Terms, unescaped
from everlog.index.tombstones import BLANK, Span
from everlog.sources import citations, layouts

_TOKEN = re.compile(
    r"""  "(?P<string>(?:[^"\\]++|\\.)*+)"(?P<colon>\s*+:)?
        | (?P<number>-?\d[\d.eE+-]*+)
        | true|false|null
        | (?P<junk>[^\s{}\[\],\ufeff])""",
    re.VERBOSE | re.DOTALL,
)
# One character of a string, however it is written.
_UNIT = re.compile(r"(?s)\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
# The keys whose values parsers steer by, and those that say where and with what a line was said.
_STEERING = re.compile(
    r"(?:|.*_|sub)(?:type|kinds?|role|ids?|uuid|at|time)|.*(?:Ids?|Uuid|At|Time|Mode)"
    r"|ts|timestamp|sender|operation|status|parent|children|current_node|recipient|\$rewindTo"
    # Copilot CLI refuses a whole session in which one of these has a value that it does not know.
    r"|delivery|trigger|outcome|(?:hook|shutdown)Type"
)
_LABELS = frozenset(
    "branch cwd gitBranch key model name repository repositoryHost session version".split()
)
_NAME = re.compile(r"[\w$.:+-]{0,120}", re.ASCII)
_DISTINCTIVE = re.compile(r"(?s).{16,}|(?=.*[0-9])(?=.*[A-Za-z]).{6,}")
# What may be overwritten where there are no strings to go by. The rest divides the entries.
_LOOSE = {
    layouts.LINES: re.compile(r"[^\n]+"),
    layouts.DOCUMENT: re.compile(r'[^"{}\\]+'),
    layouts.NESTED: re.compile(r'[^"{}\\]+'),
    layouts.TEXT: re.compile(r"(?m)^# aider chat started.*|^(?:####|>) |[ \r]+$|(\S+| )"),
}
_LOOSE_IN_ROW = re.compile(r'[^",;|\t\r\n \ufeff]+')


class Blank(NamedTuple):
    start: int
    end: int
    number: bool = False  # it has to become a string


class Removal(NamedTuple):
    """What to take from one entry."""

    terms: Terms
    quotes: Quotes | None = None
    erase: bool = False  # everything but its structure and what is spared
    said: str = ""  # the texts of all its records, each between NULs
    spared: str = ""  # of those that stay
    later: str = ""  # the texts of records that have a term and keep it
    earlier: str = ""  # and of those that lose it


def in_json(data: bytes, removal: Removal, layout: str) -> list[Blank]:
    text = data.decode("utf-8", "surrogateescape")
    found = _strings(text, removal)
    if found is None:
        loose = removal.erase or (
            removal.quotes and any(removal.quotes.spans(text, removal.spared))
        )
        return in_text(text, [(0, len(text))] if loose else removal.terms.spans(text), layout)
    return in_bytes(text, found)


def values(data: bytes) -> Iterator[str]:
    """The strings of an entry, with the escapes of any JSON inside them undone too."""
    for token in _TOKEN.finditer(data.decode("utf-8", "surrogateescape")):
        if raw := token["string"]:
            yield from unescaped(raw)


def in_text(text: str, spans: Iterable[Span], layout: str) -> list[Blank]:
    """From spans of characters to blanks of bytes."""
    pattern = _LOOSE_IN_ROW if layouts.is_table(layout) else _LOOSE[layout]
    found = [
        Blank(*run.span())
        for start, end in spans
        for run in pattern.finditer(text, start, end)
        if run.lastindex or not pattern.groups
    ]
    return in_bytes(text, found)


def shifted(blanks: Iterable[Blank], offset: int) -> list[Blank]:
    return [Blank(offset + start, offset + end, number) for start, end, number in blanks]


def merged(blanks: Iterable[Blank]) -> list[Blank]:
    found: list[Blank] = []
    for blank in sorted(blanks):
        if found and blank.start <= found[-1].end:
            found[-1] = found[-1]._replace(end=max(blank.end, found[-1].end))
        elif blank.start < blank.end:
            found.append(blank)
    return found


def overwrite(data: bytes, offset: int, blanks: Iterable[Blank]) -> bytes:
    """`data` stands at `offset` in the source, and a blank may reach past either end of it."""
    result = bytearray(data)
    for blank in blanks:
        start, end = max(blank.start - offset, 0), min(blank.end - offset, len(data))
        result[start:end] = BLANK.encode() * (end - start)
        for quote in (blank.start - offset, blank.end - offset - 1) if blank.number else ():
            if start <= quote < end:
                result[quote] = ord('"')
    return bytes(result)


def _strings(text: str, removal: Removal) -> list[Blank] | None:
    """In characters. None if the text is not JSON."""
    found, key = [], ""
    for token in _TOKEN.finditer(text):
        if token["junk"]:
            return None
        if number := token["number"]:
            spoken = len(number) > 2 and f": {number}" in removal.said
            hits = removal.terms.spans(number)
            if (spoken and (hits or removal.erase)) or any(b - a >= 12 for a, b in hits):
                found.append(Blank(*token.span(), number=True))
        elif raw := token["string"]:
            try:
                value = json.loads(f'"{raw}"', strict=False) if "\\" in raw else raw
            except ValueError:
                return None
            key = value if token["colon"] else key
            spans = in_value(value, None if token["colon"] else key, removal)
            start = token.start("string")
            found += [Blank(start + a, start + b) for a, b in _as_written(spans, value, raw)]
    return found


def in_value(value: str, key: str | None, removal: Removal) -> list[Blank]:
    """`key` is None for a value that is a key itself."""
    hits = removal.terms.spans(value)
    if hits and value.strip() in removal.later and value.strip() not in removal.earlier:
        hits = []
    steers = key is None or bool(_STEERING.fullmatch(key))
    if (steers and _NAME.fullmatch(value)) or key in _LABELS:
        # A tool's arguments may have the same names, but then a record spells them out.
        spoken = (f"{value}: " if key is None else f"{key}: {value}") in removal.said
        titled = key == "name" and (" " in value or f"\0{value}\0" in removal.said)
        if not (spoken or titled):
            return [Blank(a, b) for a, b in hits if not steers or _DISTINCTIVE.match(value, a, b)]
    if removal.erase and not (removal.spared and value.strip()[:200] in removal.spared):
        return [Blank(0, len(value))]
    # A reply with citation marks is worded differently in its record, so no quote matches it.
    cited = removal.quotes is not None and citations.is_written_form(value, removal.said)
    if cited and not citations.is_written_form(value, removal.spared):
        return [Blank(0, len(value))]
    if (hits or removal.quotes) and value.startswith(('{"', '[{"', "{\n")):
        inner = _strings(value, removal)
        if inner is not None and not any(blank.number for blank in inner) and (inner or not hits):
            return inner
    quoted = removal.quotes.spans(value, removal.spared) if removal.quotes else ()
    return [Blank(*span) for span in (*hits, *quoted)]


def _as_written(blanks: list[Blank], value: str, raw: str) -> Iterator[Span]:
    """From the characters of a string's value to those between its quotes."""
    units, done = _UNIT.finditer(raw), 0
    for start, end, _ in merged(blanks):
        if len(value) == len(raw):
            yield start, end
        elif end - start == len(value):
            yield 0, len(raw)
        else:
            first = last = next(islice(units, start - done, None))
            if end - start > 1:
                last = next(islice(units, end - start - 2, None))
            done = end
            yield first.start(), last.end()


def in_bytes(text: str, blanks: Iterable[Blank]) -> list[Blank]:
    found, done, size = [], 0, 0
    for start, end, number in merged(blanks):
        first = size + len(text[done:start].encode("utf-8", "surrogateescape"))
        done, size = end, first + len(text[start:end].encode("utf-8", "surrogateescape"))
        found.append(Blank(first, size, number))
    return found
