"""How a source's bytes divide into entries. Whatever the layout, an entry is called a line.

| Layout     | An entry is                                                            |
|------------|------------------------------------------------------------------------|
| `lines`    | a line of JSON                                                         |
| `text`     | a line of plain text, which a carriage return alone may end too        |
| `document` | an outermost JSON object, with the commas and brackets that precede it |
| `nested`   | an object just inside the outermost, or that one's end, likewise       |
| `csv,`     | a row of a table; the separator follows `csv`, with any space after it |
"""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator

from everlog.sources import jsonl
from everlog.sources.contract import Json, Problem

LINES, TEXT, DOCUMENT, NESTED = "lines", "text", "document", "nested"
TABLES = ("csv, ", "csv; ", "csv\t", "csv| ")  # each also comes without the space
LONGEST = 128 << 20  # bytes in one entry
_BETWEEN = b"[], \t\r\n" + codecs.BOM_UTF8
# In the layout `nested`: an object in a list, perhaps with that list's name.
ITEM = re.compile(rb'\s*,\s*(?:"\w+"\s*:\s*\[\s*)?\{')
_TEXT_END = re.compile(rb"\n|\r(?=[^\n])")


class Cutter:
    """Splits a stream of bytes into entries. An entry over the size limit comes as None."""

    def __init__(self, layout: str) -> None:
        self._ends: Callable[[bytes], Iterable[int]] = _line_ends
        if is_table(layout):
            self._ends = _RowEnds(layout)
        elif layout == TEXT:
            self._ends = _TextEnds()
        elif layout != LINES:
            self._ends = _ObjectEnds(inside=int(layout == NESTED))
        self._parts: list[bytes] = []
        self.waiting = 0  # bytes of the unfinished entry

    def feed(self, data: bytes) -> Iterator[tuple[bytes | None, int]]:
        """Yield each entry that ends in `data`, with the offset of its end."""
        start = 0
        for end in self._ends(data):
            if self.waiting or end - start > LONGEST:
                self._hold(data[start:end])
                yield self.rest(), end
            else:
                yield data[start:end], end
            start = end
        if start < len(data):
            self._hold(data[start:])

    def rest(self) -> bytes | None:
        entry = b"".join(self._parts) if self.waiting <= LONGEST else None
        self._parts, self.waiting = [], 0
        return entry

    def _hold(self, part: bytes) -> None:
        self.waiting += len(part)
        self._parts.append(part)
        if self.waiting > LONGEST:
            self._parts.clear()


def cut(chunks: Iterable[bytes], layout: str) -> Iterator[bytes | None]:
    cutter = Cutter(layout)
    for data in chunks:
        yield from (entry for entry, _ in cutter.feed(data))
    if cutter.waiting:
        yield cutter.rest()


def entries(data: bytes | None, layout: str) -> Iterator[Json | Problem]:
    """Parse one piece from a `Cutter`: mostly one entry, but more or none if it is damaged."""
    if data is None:
        yield Problem(f"longer than {LONGEST >> 20} MB")
    elif layout == TEXT:
        yield {"line": data.decode("utf-8-sig", "replace")}
    elif is_table(layout):
        if data.decode("utf-8", "replace").count("\ufffd") > data.count("\ufffd".encode()):
            yield Problem("invalid UTF-8, read as U+FFFD")
        row = cells(data, layout)
        yield (
            Problem("a quote that is not closed, or not doubled") if row is None else {"cells": row}
        )
    elif layout == DOCUMENT:
        start = data.find(b"{") if b"{" in data else len(data)
        if data[:start].strip(_BETWEEN):
            yield Problem("not a JSON object")
        if start < len(data):
            yield from jsonl.entries(data[start:] + b"\n")
    elif layout == NESTED:
        yield from _as_object(data)
    else:
        yield from jsonl.entries(data)


def _as_object(data: bytes) -> Iterator[Json | Problem]:
    """Read a part of a document, with the brackets added that it lacks to be an object."""
    if not (part := data.lstrip(_BETWEEN)):
        return
    opened = part if part.startswith(b"{") else b"{" + part
    # An item of a list lacks none, unless it is still being written.
    endings = [b""] if opened is part and ITEM.match(data) else [b"", b"}", b"]}"]
    for ending in endings if part.endswith(b"}") else ():
        found = list(jsonl.entries(opened + ending))
        if any(isinstance(entry, dict) for entry in found):
            yield from found
            return
    yield Problem("not valid JSON")


def is_table(layout: str) -> bool:
    return layout.startswith("csv")


def separator(layout: str) -> str:
    return layout[len("csv")]


def cells(row: bytes, layout: str, errors: str = "replace") -> list[str] | None:
    """The values in one row of a table. None if its quotes do not pair."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    lines, spaced = [row.decode("utf-8-sig", errors)], layout.endswith(" ")
    try:
        return next(
            csv.reader(lines, delimiter=separator(layout), skipinitialspace=spaced, strict=True)
        )
    except csv.Error:
        return None


def _line_ends(data: bytes) -> Iterator[int]:
    end = 0
    while end := data.find(b"\n", end) + 1:
        yield end


class _TextEnds:
    """Finds where lines end. Only the byte after a CR tells whether it ends one."""

    def __init__(self) -> None:
        self._held = b""  # a CR that ended the bytes before

    def __call__(self, data: bytes) -> list[int]:
        held, text = len(self._held), self._held + data
        self._held = b"\r" if text.endswith(b"\r") else b""
        return [found.end() - held for found in _TEXT_END.finditer(text)]


class _RowEnds:
    """Finds the line ends outside quoted cells, where the `csv` module would end a row."""

    def __init__(self, layout: str) -> None:
        self._line_ends = _TextEnds()
        self._padding = b" " if layout.endswith(" ") else b""
        self._opening = (separator(layout).encode(), b"\n", b"\r", codecs.BOM_UTF8)
        self._before = b"\n"  # the last bytes so far, without padding
        self._quoted = self._just_closed = False

    def __call__(self, data: bytes) -> list[int]:
        ends, start = [], 0
        for end in self._line_ends(data):
            self._follow(data[start:end])
            start = end
            if not self._quoted:
                ends.append(end)
        self._follow(data[start:])
        return ends

    def _follow(self, data: bytes) -> None:
        for number, part in enumerate(data.split(b'"')):
            if number:
                # Just after a closing quote, it is the second of a doubled pair.
                opens = self._just_closed or self._before.endswith(self._opening)
                self._quoted, self._just_closed = opens and not self._quoted, self._quoted
                self._before = b'"'
            if part:
                self._just_closed = False
                self._before = (self._before + part.rstrip(self._padding)[-3:])[-3:]


class _ObjectEnds:
    """Finds where objects end by counting braces outside strings, so bad values do no harm."""

    def __init__(self, inside: int) -> None:
        self._inside = inside  # how many objects may still be open around one that counts
        self._escape = b""  # a backslash that ended the bytes before
        self._quotes = self._depth = 0
        self._begun = False

    def __call__(self, data: bytes) -> list[int]:
        import numpy as np

        if self._inside and not self._begun and (first := data.lstrip()[:1]):
            # Reading may resume after an entry, inside the outermost object.
            self._begun, self._depth = True, int(first in b",]}")
        plain = (self._escape + data).replace(b"\\\\", b"__").replace(b'\\"', b"__")
        codes = np.frombuffer(plain, np.uint8)[len(self._escape) :]
        self._escape = b"\\" if plain.endswith(b"\\") else b""
        quotes = np.flatnonzero(codes == ord('"'))
        braces = np.flatnonzero((codes == ord("{")) | (codes == ord("}")))
        braces = braces[(np.searchsorted(quotes, braces) + self._quotes) % 2 == 0]
        self._quotes += len(quotes)
        if not len(braces):
            return []
        opens = codes[braces] == ord("{")
        depths = self._depth + np.cumsum(np.where(opens, 1, -1))
        depths -= np.minimum(np.minimum.accumulate(depths), 0)  # a stray `}` closes nothing
        self._depth = int(depths[-1])
        ends: list[int] = (braces[(depths <= self._inside) & ~opens] + 1).tolist()
        return ends
