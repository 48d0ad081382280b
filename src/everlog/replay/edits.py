"""Apply an edit to a partly known file, or undo it. None means that the edit does not fit."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from everlog.replay import partial

# The first changed line, and how many lines stood and now stand there.
Place = Sequence[int]

_HEADER = re.compile(r"@@ -(\d{1,6})(?:,(\d+))? \+(\d{1,6})(?:,(\d+))? @@")
_MOST_CANDIDATES = 200


class Replace(NamedTuple):
    """Put `new` in the place of `old`, which is empty if the record does not hold it."""

    old: str
    new: str
    every: bool = False
    takes_newline: bool = False  # deleting text that ends a line deletes the newline too

    def apply(self, text: str, places: Sequence[Place] = ()) -> str | None:
        if not self.old:
            return partial.UNKNOWN
        if "\r\n" in text and "\r" not in self.old + self.new:
            done = self.apply(text.replace("\r\n", "\n"), places)
            return done and done.replace("\n", "\r\n")
        whole = partial.is_whole(text)
        if self.old in text and (whole or not self.every):
            old = self.old
            if self.takes_newline and not self.new and old[-1] != "\n" and f"{old}\n" in text:
                old += "\n"
            done = text.replace(old, self.new, -1 if self.every else 1)
            return done if _fits(text, done, places) else None
        return (
            None
            if whole
            else partial.merge(_with_gaps(text, places), self._inner_lines(self.new, places))
        )

    def undo(self, text: str, places: Sequence[Place] = ()) -> str | None:
        if not self.old:
            return partial.UNKNOWN
        found = {
            before for before in self._origins(text, places) if self.apply(before, places) == text
        }
        if len(found) == 1:
            return found.pop()
        if partial.is_whole(text) and self.new not in text:
            return None
        return partial.merge(
            _with_gaps(text, _reversed(places)), self._inner_lines(self.old, places)
        )

    def _inner_lines(self, side: str, places: Sequence[Place]) -> str:
        """The inner lines of `old` or `new`, in place. The outer two may be parts of lines."""
        old, new = self.old.split("\n"), self.new.split("\n")
        same = partial.shared_start(old, new)
        # Where one only adds to the other, the client may have seen the change further down.
        if not places or self.every or same >= min(len(old), len(new)) - 1 or same >= places[0][0]:
            return partial.UNKNOWN
        inner = side.split("\n")[1:-1]
        return partial.from_lines(dict(enumerate(inner, places[0][0] - same + 1)), None)

    def _origins(self, text: str, places: Sequence[Place]) -> Iterator[str]:
        """The texts that this edit may have been applied to."""
        if not self.new:
            if places and not self.every:
                at = len("".join(partial.lines(text)[: places[0][0] - 1]))
                for offset in (at, at - 1) if at else (at,):
                    # Without its newline, the text would have left an empty line or joined two.
                    old = self.old if "\n" in (self.old[0], self.old[-1]) else f"{self.old}\n"
                    if (offset < at) == (old[0] == "\n" != old[-1]):
                        yield text[:offset] + old + text[offset:]
            return
        starts = [found.start() for found in re.finditer(re.escape(self.new), text)]
        if self.every and len(starts) > 1:
            # The new text may have stood somewhere before, so each place must be accounted for.
            spans = [range(first, first + now) for first, now, _ in _reversed(places)]
            lines = (partial.line_at(text, at) for at in starts)
            if partial.is_whole(text) and all(any(n in span for span in spans) for n in lines):
                yield text.replace(self.new, self.old)
        elif len(starts) <= _MOST_CANDIDATES and (places or partial.is_whole(text)):
            for at in starts:
                before = text[:at] + self.old + text[at + len(self.new) :]
                if before.count(self.old) == 1:
                    yield before


class Hunk(NamedTuple):
    old: list[str]
    new: list[str]
    starts: tuple[int, int] | None  # counted from 0, in the old and in the new file
    heading: str = ""  # a line somewhere above it


class Patch(NamedTuple):
    """Unified hunks, or those of `apply_patch`, which name a heading in place of numbers."""

    hunks: list[Hunk]

    @classmethod
    def read(cls, text: str) -> "Patch":
        hunks: list[Hunk] = []
        mark = ""
        for line in text.removesuffix("\n").split("\n"):
            if numbers := _HEADER.match(line):
                old, new = (int(numbers[n]) - (numbers[n + 1] != "0") for n in (1, 3))
                hunks.append(Hunk([], [], (old, new)))
            elif line.startswith("@@"):
                hunks.append(Hunk([], [], None, line[2:].strip()))
            elif line.startswith("\\") and hunks:  # no newline at the end of the file
                for side in _sides(hunks[-1], mark):
                    side[-1:] = [last.removesuffix("\n") for last in side[-1:]]
            elif (mark := line[:1] or " ") in " -+" and (hunks or line[:4] not in ("--- ", "+++ ")):
                hunks = hunks or [Hunk([], [], None)]
                for side in _sides(hunks[-1], mark):
                    side.append(f"{line[1:]}\n")
        return cls(hunks)

    def apply(self, text: str, places: Sequence[Place] = ()) -> str | None:
        if self.hunks and all(hunk.starts for hunk in self.hunks):
            return self._by_number(text)
        # Where a hunk falls on unknown lines, there is no telling which others it has moved.
        done = self._by_context(text)
        return done if partial.is_whole(text) else done or partial.UNKNOWN

    def _by_context(self, text: str) -> str | None:
        ended = text[-1:] in f"\n{partial.GAP}{partial.MORE}"
        lines, at = partial.lines(text if ended else f"{text}\n"), 0
        for hunk in self.hunks:
            if hunk.heading:
                headings = (n for n in range(at, len(lines)) if lines[n].strip() == hunk.heading)
                at = next(headings, at - 1) + 1
            if hunk.old or hunk.new:
                if (start := _find(lines, hunk.old, at)) is None:
                    return None
                lines[start : start + len(hunk.old)] = hunk.new
                at = start + len(hunk.new)
        return "".join(lines)

    def undo(self, text: str, places: Sequence[Place] = ()) -> str | None:
        if not all(hunk.starts or hunk.new for hunk in self.hunks):
            return partial.UNKNOWN
        turned = [Hunk(h.new, h.old, h.starts and h.starts[::-1], h.heading) for h in self.hunks]
        before = Patch(turned).apply(text)
        return before if before is None or self.apply(before) == text else partial.UNKNOWN

    def _by_number(self, text: str) -> str | None:
        """Such a hunk also shows what stood there, so it needs no whole file."""
        for hunk in reversed(self.hunks):
            start = hunk.starts[0] if hunk.starts else 0
            seen = f"{partial.GAP}\n" * start + "".join(hunk.old)
            known = partial.merge(text, seen + partial.MORE if seen[-1:] in "\n" else seen)
            if known is None:
                return None
            lines = partial.lines(known)
            lines[start : start + len(hunk.old)] = hunk.new
            text = "".join(lines)
        return text


Edit = Replace | Patch


def _find(lines: list[str], wanted: list[str], at: int) -> int | None:
    """As `apply_patch` does: exactly if it can, else ignoring the space around each line."""
    if not wanted:
        return len(lines) if partial.is_whole("".join(lines[-1:])) else None
    for plain in (str, str.rstrip, str.strip):
        sought = list(map(plain, wanted))
        for n in range(at, len(lines)):
            if (
                plain(lines[n]) == sought[0]
                and list(map(plain, lines[n : n + len(sought)])) == sought
            ):
                return n
    return None


def _sides(hunk: Hunk, mark: str) -> list[list[str]]:
    return {"-": [hunk.old], "+": [hunk.new]}.get(mark, [hunk.old, hunk.new])


def _fits(before: str, after: str, places: Sequence[Place]) -> bool:
    """Whether the change fell on the line where the client saw it fall."""
    if not places:
        return True
    return places[0][0] == partial.shared_start(partial.lines(before), partial.lines(after)) + 1


def _with_gaps(text: str, places: Sequence[Place]) -> str:
    """Keep what lies around a change that fell on unknown lines."""
    if not places or text == partial.UNKNOWN:
        return partial.UNKNOWN
    for first, removed, added in reversed(places):
        text = partial.splice(text, first, removed, added)
    return text


def _reversed(places: Sequence[Place]) -> list[Place]:
    turned: list[Place] = []
    shift = 0
    for first, removed, added in places:
        turned.append((first + shift, added, removed))
        shift += added - removed
    return turned
