"""Queries about the files that calls read or changed."""

from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity.tables import Shows
from everlog.index.scope import Scope


class Touch(NamedTuple):
    """A call or a client's notice that reads or changes a file."""

    ts: int  # when it took effect: a call may wait long for the user's consent
    n: int
    asked: int
    result: int | None
    session: int
    changes: bool


def of_file(index: Index, path: str) -> list[Touch]:
    """All but the calls that failed, in the order in which they took effect."""
    rows = index.rows(
        f"""SELECT coalesce((SELECT done FROM activity WHERE n = t.n), ts), t.n, ts,
            (SELECT iif(shows & {Shows.ERROR:d}, -1, result) FROM activity WHERE n = t.n),
            session, changes
        FROM touches t JOIN records USING (n)
        WHERE file = (SELECT n FROM files WHERE path = ?)""",
        path,
    )
    found = (touch for touch in map(Touch._make, rows) if touch.result != -1)
    return sorted(found, key=lambda touch: (touch.ts, touch.result or touch.n))


def matching(index: Index, paths: list[str], tail: str, session: int | None) -> dict[str, set[int]]:
    """The files at either of two paths or ending in `tail`, latest first, with their places."""
    found = index.rows(
        """SELECT path, group_concat(DISTINCT place) FROM files f
        JOIN touches ON file = f.n JOIN records r ON r.n = touches.n
        WHERE coalesce(session = ?4, 1) AND f.n IN (
            SELECT n FROM files WHERE path IN (?1, ?2) OR substr('/' || path, -length(?3)) = ?3)
        GROUP BY f.n ORDER BY max(ts) DESC""",
        *(*paths, f"/{tail}", session),
    )
    return {path: set(map(int, numbers.split(","))) for path, numbers in found}


def paths(index: Index) -> list[str]:
    """Every file that a record still reads or changes."""
    return index.column(
        "SELECT path FROM files f WHERE EXISTS (SELECT 1 FROM touches WHERE file = f.n)"
    )


def last_changed(
    index: Index, scope: Scope, until: int, most: int
) -> list[tuple[str, int, str, int]]:
    """For each file: its path, how often it changed, and the id and time of the last change."""
    return index.rows(
        f"""SELECT path, count(*), r.id, max(done) AS last
        FROM activity r JOIN touches t ON t.n = r.n JOIN files ON files.n = file
        WHERE {scope.sql} AND done <= {until:d} AND changes AND NOT shows & {Shows.ERROR:d}
        GROUP BY file ORDER BY last DESC LIMIT {most:d}""",
        *scope.values,
    )
