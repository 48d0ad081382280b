"""What the index keeps about earlier parses: which parser made what, and the texts it replaced."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from everlog.index import Index, numbers
from everlog.records import Record


class Parse(NamedTuple):
    """The log lines that one version of an adapter has made from one stream."""

    n: int
    stream: str
    version: int
    client: str  # of its first record, which a generic file may name freely
    lines: int


def every(index: Index) -> list[Parse]:
    return list(map(Parse._make, index.rows(f"SELECT {', '.join(Parse._fields)} FROM parses")))


def oldest(index: Index) -> dict[str, int]:
    """The lowest version that has made lines, by client."""
    return dict(index.rows("SELECT client, min(version) FROM parses GROUP BY client"))


def oldest_of_streams(index: Index) -> dict[str, int]:
    return dict(index.rows("SELECT stream, min(version) FROM parses GROUP BY stream"))


def made_by(index: Index, wanted: Iterable[Parse]) -> list[tuple[int, str]]:
    """The row and id of each record that still stands as one of these parses made it."""
    return index.rows(f"SELECT n, id FROM records WHERE parse IN {numbers(p.n for p in wanted)}")


def superseded(index: Index, id: str) -> Iterator[Record]:
    """The revisions of a user's turn that have lost to a later one."""
    query = "SELECT name, start, length FROM superseded JOIN logs ON logs.n = log WHERE id = ?"
    for row in index.rows(query, id):
        if (record := index.log.read(*row)) and not record.withdrawn:
            yield record
