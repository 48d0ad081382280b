"""Cutting a message into passages that are embedded one by one."""

import re

# Bytes, since they follow token counts across scripts better than characters do.
LIMIT = 800
_SHORTEST = LIMIT // 4

# Where to cut, best first: after a paragraph, a line, a sentence, a clause, a word.
_BREAKS = (
    r"\n[ \t\r]*\n",
    r"\n",
    r"""[.!?…؟।]["'”’)\]]{0,3}\s|[。！？．][」』）”]{0,3}""",
    r"[,;:]\s|[、，；]",
    r"\s",
)
_VISIBLE = re.compile(r"\S")


def passages(text: str) -> list[tuple[int, int]]:
    """Ordered character spans of at most `LIMIT` UTF-8 bytes, holding all but outer whitespace."""
    spans = []
    stop = len(text.rstrip())
    end = 0
    while visible := _VISIBLE.search(text, end, stop):
        start = visible.start()
        piece = _first_passage(text[start : min(start + 2 * LIMIT, stop)]).rstrip()
        end = start + len(piece)
        spans.append((start, end))
    return spans


def _first_passage(text: str) -> str:
    data = text.encode("utf-8", "surrogatepass")
    if len(data) <= LIMIT:
        return text
    # Stopping short of the end leaves enough for the last passage to mean something.
    room = min(LIMIT, len(data) - _SHORTEST)
    earliest, latest = _characters(data, room // 2), _characters(data, room)
    for pattern in _BREAKS:
        if cuts := [found.end() for found in re.compile(pattern).finditer(text, earliest, latest)]:
            return text[: cuts[-1]]
    return text[:latest]


def _characters(data: bytes, size: int) -> int:
    """How many whole characters the first `size` bytes hold."""
    while data[size] & 0xC0 == 0x80:
        size -= 1
    return len(data[:size].decode("utf-8", "surrogatepass"))
