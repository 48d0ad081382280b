"""Recognise forgotten records where other entries repeat them, in part or whole."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from everlog.index.tombstones import Span, is_blank
from everlog.records import EPOCH, Record

_HEAD, _SHORT_HEAD = 24, 12
_TAIL, _MOST_TAILS = 56, 16  # characters kept of how a line goes on, and such ways for one head
_SEVERAL = 5  # lines
_SAMPLE = 8  # lines of each record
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
        self.calls: set[str] = set()  # that lost their action or their result
        self.latest = EPOCH  # when a record was last forgotten
        self._samples: dict[str, tuple[datetime, int]] = {}  # by id: when it went, and their size
        self._ids: dict[int, list[str]] = defaultdict(list)  # by the hash of a sampled line

    def __len__(self) -> int:
        return len(self._heads) + len(self._short)

    def add(self, text: str) -> None:
        for line in map(str.strip, (" ".join(text[:200].split()), *text.splitlines())):
            for form in {line, _unlabelled(line)}:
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

    def add_record(self, record: Record, forgotten: datetime) -> None:
        self.add(record.text)
        self.latest = max(self.latest, forgotten)
        if record.call:
            self.calls.add(record.call)
        if record.id not in self._samples and (lines := _lines(record.text)):
            sample = lines[:: -(-len(lines) // _SAMPLE)]
            self._samples[record.id] = (forgotten, len(sample))
            for line in sample:
                self._ids[line].append(record.id)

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

    def copied_in(self, values: Iterable[str], said: datetime) -> bool:
        """Whether a value has most of a record forgotten since it was `said`, or little else.

        An edit's result, for one, carries a whole file. Files share single lines by chance.
        """
        for value in values if said <= self.latest else ():
            if self._make_up(value):
                return True
            counts = Counter(id for line in _lines(value) for id in self._ids.get(line, ()))
            for id, count in counts.items():
                forgotten, size = self._samples[id]
                if said <= forgotten and 2 * count > size:
                    return True
        return False

    def _make_up(self, text: str) -> bool:
        """Whether a text of several lines is mostly quotes, as a shortened output is."""
        lines = {line for line in map(str.strip, text.splitlines()) if len(line) >= _SHORT_HEAD}
        quoted = sum(_unlabelled(line)[:_HEAD] in self._heads for line in lines)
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


def _unlabelled(line: str) -> str:
    """Without the name of an argument, or a line number, in front."""
    label = _LABEL.match(line)
    return line[label.end() :] if label else line


def _may_continue(rest: str, tail: str) -> bool:
    """A quote may be cut, wrapped or escaped, but does not go on with other letters."""
    pairs = zip(rest, tail, strict=False)
    return next((not (a.isalnum() and b.isalnum()) for a, b in pairs if a != b), True)


def _lines(text: str) -> list[int]:
    lines = (_unlabelled(line.strip()) for line in text.splitlines())
    return list(dict.fromkeys(hash(line) for line in lines if len(line) >= _SHORT_HEAD))
