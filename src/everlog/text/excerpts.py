"""Cut text to size. The result is always verbatim, with "…" where it was cut."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice

from everlog.text import sentences, words

_LENGTH = 400
_LEAD = 80
_MOST_MATCHES = 200
_GAP = 46  # characters, for the note of what was left out
_ITEM = re.compile(r"(\d{1,2})[.)] ")
# Courtesy that opens a sentence, and is the first thing to go when it is too long.
_LEAD_IN = (
    r"…?(?:(?:can|could|would) (?:you|we)|i (?:think|wonder if|feel)|please|also|maybe|hmm+|ok"
    r"|okay|yeah|yes|so|and|but|now)[,.]* "
)


def shorten(text: str, length: int) -> str:
    """Like `clip`, but an opening "can you" goes first."""
    while len(text) > length and (lead := re.match(_LEAD_IN, text.lower())):
        text = f"…{text[lead.end() :]}"
    return clip(text, length)


def clip(text: str, length: int) -> str:
    """The start of a text that is already masked, cut at a word."""
    if len(text) <= length:
        return text
    end = text.rfind(" ", length * 3 // 4, length)
    return text[: end if end > 0 else length - 1].rstrip(" ,;:") + "…"


def one_line(text: str, length: int) -> str:
    """Like `clip`, with all white space collapsed first."""
    return clip(" ".join(text.split()), length)


def around(text: str, start: int = 0, end: int = 0) -> str:
    """A slice that holds `text[start:end]`."""
    if len(text) <= _LENGTH:
        return text
    first = max(0, min(start - _LEAD, len(text) - _LENGTH))
    # Prefer to begin at the start of a line, or else of a word.
    for mark in "\n ":
        if first and (found := text.find(mark, first, start)) >= 0:
            first = found + 1
            break
    last = max(first + _LENGTH, min(end, first + 4 * _LENGTH))
    if last < len(text):
        last = max(text.rfind(" ", max(end, last - 30), last), 0) or last
    before, after = "…" if first > 0 else "", "…" if last < len(text) else ""
    return before + text[first:last] + after


def holding(text: str, needle: str) -> str:
    """A slice around the first place where the needle or a look-alike stands, or else the start."""
    if found := re.search(re.escape(needle), text, re.IGNORECASE):
        return around(text, *found.span())
    wanted = words.comparable(needle)
    at = words.comparable(text).find(wanted)

    def place(offset: int) -> int:
        """From the comparable form, which may be longer or shorter, to the text itself."""
        return bisect_left(range(len(text)), offset, key=lambda n: len(words.comparable(text[:n])))

    return around(text) if at < 0 else around(text, place(at), place(at + len(wanted)))


def densest(text: str, weights: Mapping[str, float], length: int = _LENGTH - _LEAD) -> int | None:
    """Where the stretch starts that holds the greatest weight of distinct words, if any does."""
    lowered = text.lower()
    matches = sorted(
        (match.start(), word)
        for word in weights
        for match in islice(re.finditer(re.escape(word), lowered), _MOST_MATCHES)
    )
    best, best_start, end = 0.0, None, 0
    for first, (start, _) in enumerate(matches):
        while end < len(matches) and matches[end][0] < start + length:
            end += 1
        weight = sum(weights[word] for word in sorted({word for _, word in matches[first:end]}))
        if weight > best:
            best, best_start = weight, start
    return best_start


def ends(lines: list[str], length: int, end: float) -> str:
    """Lines joined into one. If that is too long, its start and, for the share `end`, its end.

    Only whole sentences stand on either side of a gap, and the gap says what it hides.
    """
    whole = " ".join(lines)
    if len(whole) <= length or not end:
        return clip(whole, length)
    starts, stops, at = [], [], 0
    for line in lines:
        starts.append(at)
        inner = [stop for _, stop in sentences.spans(line) if stop < len(line)]
        stops += [at + stop for stop in (*inner, len(line))]
        at += len(line) + 1
    room, size = length - _GAP, len(whole)
    # The end begins with a paragraph if one starts in its share, and otherwise with a sentence.
    earliest = size - min(int(room * end), room - stops[0])
    cuts = [start - 1 for start in starts if start > earliest]
    cuts = cuts or [stop for stop in stops[:-1] if stop >= earliest] or stops[-2:-1]
    tail = cuts[0] if cuts else 0
    head = max((stop for stop in stops if stop <= room - (size - tail)), default=0)
    if size - tail > room or not (head or end > 0.5):
        return clip(whole, length)
    count = sum(head < stop <= tail for stop in stops)
    hidden = (_ITEM.match(whole, start) for start in starts if head <= start <= tail)
    gap = _gap(count, [item[1] for item in hidden if item])
    return f"{whole[:head]} {gap} {whole[tail:].lstrip()}".lstrip()


def _gap(count: int, items: list[str]) -> str:
    """Hidden items of a numbered list are named, or the list would seem to end at the gap."""
    what = f"{count} {'sentence' if count == 1 else 'sentences'}"
    if items:
        what += f", with item {items[0]}," if len(items) == 1 else f", with {len(items)} items,"
    return f"[… {what} left out …]"
