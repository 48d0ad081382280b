"""Every reply: fenced, within a budget, in whole items, and with a way to the rest."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from everlog import display, quoting, secrets
from everlog.records import encodable

BUDGET = 20_000  # bytes; every client that was tried passes half as much again
ROOM = 17_000  # for items, which leaves the rest to notices and the fence
_LONGEST_NOTICE = 400  # characters


class Reply(NamedTuple):
    items: Sequence[str] = ()  # masked already, since that must come before any cutting
    notices: Sequence[str] = ()
    more: str = ""  # how to get the rest

    def with_notices(self, notices: Sequence[str]) -> "Reply":
        return self._replace(notices=[*notices, *self.notices])

    def text(self) -> str:
        # Notices are inside the fence, because they quote paths and names from the history.
        notices = [display.masked_start(n, _LONGEST_NOTICE) for n in dict.fromkeys(self.notices)]
        body = encodable("\n\n".join(filter(None, ["\n".join(notices), *self.items])))
        fenced = quoting.fence_within(body or "Nothing found.", BUDGET - len(self.more) - 1)
        return f"{fenced}\n{self.more}" if self.more else fenced


def page(items: Sequence[str], offset: int, limit: int | None = None, more: bool = False) -> Reply:
    """The first items, as many as fit. `more` says that others follow those that were given."""
    kept = max(_fitting(items[:limit]), 1)
    return Reply(items[:kept], more=_next(offset + kept) if more or items[kept:] else "")


def beside(first: Reply, extras: Sequence[str]) -> Reply:
    """With as many more items as there is room for."""
    items = [*first.items, *extras]
    return first._replace(items=items[: max(_fitting(items), len(first.items))])


def part(heading: str, text: str, offset: int, room: int = ROOM) -> Reply:
    """A long text from `offset` on, which counts characters as they are stored."""
    length = room = room - _size(heading)
    while _size(shown := secrets.mask_slice(text, offset, offset + length)) > room:
        length = length * 3 // 4
    end = min(offset + length, len(text))
    if end < len(text) and (line := text.rfind("\n", offset + length // 2, end) + 1):
        end, shown = line, secrets.mask_slice(text, offset, line)
    whole = not offset and end == len(text)
    notices = [] if whole else [f"Characters {min(offset, end):,} to {end:,} of {len(text):,}."]
    return Reply([f"{heading}\n{shown}"], notices, _next(end) if end < len(text) else "")


def failure(message: str) -> str:
    return encodable(display.masked_start(message, 2000))


def _fitting(items: Sequence[str]) -> int:
    return sum(size <= ROOM for size in accumulate(_size(item) + 2 for item in items))


def _next(offset: int) -> str:
    return f"There is more: call again with offset={offset}."


def _size(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))
