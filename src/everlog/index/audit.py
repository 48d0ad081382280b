"""What `verify`, `reparse` and `forget` need to know about the index as a whole."""

from collections.abc import Iterator

from everlog.index import Index
from everlog.index.scope import Scope


def is_sound(index: Index) -> bool:
    return index.column("PRAGMA integrity_check(1)") == ["ok"]


def searchable_count(index: Index) -> int:
    """How many records the full-text tables hold."""
    return int(index.value("SELECT (SELECT count(*) FROM talk) + (SELECT count(*) FROM work)"))


def ids(index: Index) -> Iterator[tuple[int, str]]:
    """The row number and the id of each record."""
    return index.db.execute("SELECT n, id FROM records")


def whole_sessions(index: Index, scope: Scope) -> list[str]:
    """The names of the sessions all of whose records lie in the scope, labels aside."""
    chosen = scope.without_labels()
    outside = Scope().where(f"NOT ({scope.sql})", *scope.values).without_labels()
    return index.column(
        f"""SELECT name FROM sessions s
        WHERE n IN (SELECT session FROM records r WHERE {chosen.sql})
        AND NOT EXISTS (SELECT 1 FROM records r WHERE session = s.n AND {outside.sql})""",
        *chosen.values,
        *outside.values,
    )


def session_name(index: Index, n: int) -> str:
    return str(index.value("SELECT name FROM sessions WHERE n = ?", n))
