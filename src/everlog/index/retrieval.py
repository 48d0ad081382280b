"""The queries behind recall: word counts, BM25 scores, and the rows that are ranked."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from everlog.index import Index, numbers
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.records import Record

# The two full-text tables: `talk` has the dialogue, and `work` all other records.
Table = Literal["talk", "work"]

REACH = 2  # turns on each side that count as a turn's surroundings


class Turn(NamedTuple):
    n: int
    session: int
    position: int
    ts: int
    place: int
    actor: str
    role: str
    words: int
    traits: int
    novelty: float
    stems: str
    in_project: bool
    allowed: bool  # if not, it only serves as its neighbours' surroundings


class Other(NamedTuple):
    """A record that is not dialogue."""

    n: int
    session: int
    ts: int
    place: int
    type: str
    tier: int


def speakers(index: Index) -> list[tuple[str, int, int]]:
    """Each speaker's name, number of turns and number of words."""
    return index.rows("SELECT actor, turns, words FROM speakers WHERE turns")


def turns_with(index: Index, stem: str) -> int:
    return int(index.value("SELECT turns FROM stems WHERE stem = ?", stem) or 0)


def count(index: Index, table: Table, query: str, most: int = -1) -> int:
    """How many records match a full-text query, counting no further than `most`."""
    return int(index.value(f"SELECT count(*) FROM (SELECT 1 FROM {table}(?) LIMIT {most})", query))


def best(
    index: Index, table: Table, query: str, scope: Scope, limit: int
) -> list[tuple[int, float]]:
    """The records that match a full-text query best, with their BM25 scores."""
    join = f"CROSS JOIN records r ON r.n = f.rowid WHERE {scope.sql}" if scope else ""
    sql = f"SELECT f.rowid, -bm25({table}) FROM {table}(?) f {join} ORDER BY 2 DESC LIMIT ?"
    return index.rows(sql, query, *scope.values, limit)


def matching(index: Index, query: str, among: list[Other], *, rare: bool) -> set[int]:
    """Which of these records match a full-text query."""
    # Reading a short list of postings whole is quicker than seeking each record in it.
    rowid = "+rowid" if rare else "rowid"
    sql = f"SELECT rowid FROM work(?) WHERE {rowid} IN {numbers(other.n for other in among)}"
    return set(index.column(sql, query))


def with_vectors(index: Index, scope: Scope) -> list[int]:
    """The records in a scope that have a vector, or will get one."""
    condition = f"r.tier = {Tier.DIALOGUE} OR r.n IN (SELECT n FROM highlights)"
    return scope.where(condition).select(index)


def others(index: Index, wanted: Iterable[int]) -> list[Other]:
    """Those of these records that are not dialogue."""
    scope = Scope().among("n", wanted).where(f"r.tier != {Tier.DIALOGUE}")
    return list(map(Other._make, scope.rows(index, ", ".join(Other._fields))))


def turn_before(index: Index, turn: Turn) -> Record | None:
    query = "SELECT n FROM turns WHERE session = ? AND position = ?"
    n = index.value(query, turn.session, turn.position - 1)
    return None if n is None else index.record(n)


def turns(index: Index, wanted: Iterable[int]) -> list[Turn]:
    """Those of these records that are dialogue."""
    return with_neighbours(index, set(wanted), Scope(), reach=0)


def with_neighbours(index: Index, seeds: set[int], scope: Scope, reach: int = REACH) -> list[Turn]:
    """These turns and those around them, in order within each session."""
    allowed = f"(SELECT {scope.sql} FROM records r WHERE r.n = turns.n)" if scope else "1"
    rows = index.rows(
        f"""SELECT n, session, position, ts, place, actor, role, words, traits, novelty, stems,
            (SELECT cwd != '' FROM places WHERE places.n = place), {allowed}
        FROM turns WHERE n IN (
            SELECT near.n FROM turns seed CROSS JOIN turns near ON near.session = seed.session
                AND near.position BETWEEN seed.position - {reach} AND seed.position + {reach}
            WHERE seed.n IN {numbers(seeds)})""",
        *scope.values,
    )
    return list(map(Turn._make, sorted(rows, key=lambda row: row[1:3])))
