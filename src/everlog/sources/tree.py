"""Which messages of a branching conversation lie off its live branch."""

from collections import Counter
from collections.abc import Mapping, Sequence

from everlog.records import Record, raised

Parents = Mapping[str, str | None]


def turnovers(parents: Parents, written: Sequence[str], leaf: str | None) -> Counter[str]:
    """How often each message has left or rejoined the live branch. An odd count is off it.

    `written` are the messages, oldest first, and `leaf` is the one that the user last saw. The
    counts only grow as a conversation goes on, so a newer export outranks an older one.
    """
    counts: Counter[str] = Counter()
    seen: set[str] = set()
    path: list[str] = []
    live: set[str] = set()
    for tip in [*written, *([leaf] if leaf and leaf in parents else [])]:
        joining: dict[str, None] = {}
        node: str | None = tip
        while node in parents and node not in live and node not in joining:
            assert node is not None
            joining[node] = None
            node = parents[node]
        # A message that was dated after its own child changes nothing.
        while (joining or tip == leaf) and path and path[-1] != node:
            counts[path[-1]] += 1
            live.remove(path.pop())
        path += reversed(joining)
        live.update(joining)
        counts.update(seen.intersection(joining))
        seen.update(joining)
    return counts


def placed(record: Record, turnovers: int) -> Record:
    record.abandoned = turnovers % 2 == 1
    record.revision = raised(record.revision, turnovers)
    return record
