"""Finds the messages of a branching conversation that lie off its live branch."""

from bisect import bisect
from collections import Counter
from collections.abc import Container, Mapping, Sequence

from everlog.records import Record, raised
from everlog.sources.contract import Parsed

Parents = Mapping[str, str | None]
# In a log of lines: by the line at which the conversation moved to another branch, the edges of
# the half-open ranges of lines that then left the live branch or rejoined it.
Moves = dict[int, list[int]]


def switches(parents: Parents, written: Sequence[str], leaf: str | None) -> Counter[str]:
    """Count how often each message left or rejoined the live branch. An odd count is off it.

    `written` are the messages, oldest first, and `leaf` is the one that the user last saw. The
    counts only grow as a conversation goes on, so a newer export outranks an older one.
    """
    counts: Counter[str] = Counter()
    seen: set[str] = set()
    path: list[str] = []
    live: set[str] = set()
    for tip in [*written, *([leaf] if leaf and leaf in parents else [])]:
        joining, node = ancestry(parents, tip, live)
        # A message that was dated after its own child changes nothing.
        while (joining or tip == leaf) and path and path[-1] != node:
            counts[path[-1]] += 1
            live.remove(path.pop())
        path += reversed(joining)
        live.update(joining)
        counts.update(seen.intersection(joining))
        seen.update(joining)
    return counts


def ancestry(parents: Parents, start: str, known: Container[str]) -> tuple[list[str], str | None]:
    """Walk up from a message to a `known` one. Return those passed, and where the walk stopped."""
    passed: dict[str, None] = {}
    node: str | None = start
    while node is not None and node in parents and node not in known and node not in passed:
        passed[node] = None
        node = parents[node]
    return list(passed), node


def move(moves: Moves, line: int, parent: int) -> list[int]:
    """The edges of a move: it undoes those since the line `parent`, and leaves all after that."""
    edges = {parent + 1} ^ {line}
    for at, earlier in moves.items():
        if parent < at < line:
            edges ^= set(earlier)
    return sorted(edges)


def switches_of(moves: Moves, line: int) -> int:
    """Count how often a line left or rejoined the live branch."""
    return sum(bisect(edges, line) % 2 for edges in moves.values())


def mark_branch(items: Parsed, switches: int) -> Parsed:
    """Mark a message's records as abandoned or live, by its count of `switches`."""
    for item in items:
        if isinstance(item, Record):
            item.abandoned = switches % 2 == 1
            item.revision = raised(item.revision, switches)
        yield item
