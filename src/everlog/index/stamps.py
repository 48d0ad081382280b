"""Cheap queries that tell a cache or a view whether the records behind it have changed."""

from datetime import UTC, datetime

from everlog.index import Index
from everlog.index.scope import NEWEST_FIRST, Scope
from everlog.origin import Origin
from everlog.records import DAY, LABEL, OWN_TYPES, QUARTER_HOUR, micros

_CHECKSUM = "sum(digest % 1000003)"  # changes when a record is added, revised or removed


def of_logs(index: Index) -> list[tuple[str, int]]:
    """Each log file's name, and how many of its bytes have been indexed."""
    return index.rows("SELECT name, size FROM logs ORDER BY name")


def by_quarter_hour(index: Index, scope: Scope) -> list[tuple[int, int]]:
    """The first time and a checksum of the records in each quarter of an hour."""
    return scope.rows(index, f"min(ts), {_CHECKSUM}", f"GROUP BY ts / {QUARTER_HOUR}")


def by_place(index: Index, until: int) -> list[tuple[int, int, int]]:
    """Each place, with the last time and a checksum of its records."""
    query = f"SELECT place, max(ts), {_CHECKSUM} FROM records NOT INDEXED WHERE ts <= ?"
    return index.rows(f"{query} GROUP BY place", until)


def by_session(index: Index, since: int) -> list[tuple[str, int]]:
    """Each recent session's id, and the time of the last record from its transcript."""
    return index.rows(
        f"""SELECT name, max(ts) FROM records INDEXED BY records_by_time
        JOIN sessions s ON s.n = session WHERE ts >= ? AND type NOT IN {OWN_TYPES}
            AND records.n NOT IN undated
        GROUP BY session""",
        since,
    )


def of_user_turns(index: Index) -> list[tuple[int, int, int]]:
    """The digest, place and row number of each turn that the user typed and that stood."""
    return index.rows(
        "SELECT r.digest, r.place, n FROM turns JOIN records r USING (n) WHERE origin = ?",
        Origin.HUMAN,
    )


def session_ends(index: Index, scope: Scope) -> list[tuple[int, str, int, int]]:
    """Each session's number and id, and its last time in the scope and at all; latest first."""
    columns = f"""session, (SELECT name FROM sessions WHERE n = r.session), max(ts),
        (SELECT max(ts) FROM records WHERE session = r.session AND type != '{LABEL}')"""
    return scope.rows(index, columns, "GROUP BY session ORDER BY 4 DESC")


def log_of_latest(index: Index, scope: Scope) -> str:
    """The name of the log file that holds the scope's latest record; empty if there is none."""
    column = "(SELECT name FROM logs WHERE n = r.log)"
    return "".join(scope.select(index, column, f"{NEWEST_FIRST} LIMIT 1"))


def of_session(index: Index, session: int) -> int | None:
    """A checksum of a session's records. None if it has none."""
    checksum: int | None = Scope().among("session", [session]).select(index, _CHECKSUM)[0]
    return checksum


def of_type(index: Index, type: str) -> int | None:
    """A checksum of Everlog's own records of one type."""
    checksum: int | None = Scope().of_type(type).select(index, _CHECKSUM)[0]
    return checksum


def of_withdrawals(index: Index) -> int:
    return int(index.value("SELECT count(*) FROM withdrawn"))


def session_names(index: Index) -> dict[int, str]:
    return dict(index.rows("SELECT n, name FROM sessions"))


def sessions_logged(index: Index, log: str, start: int) -> dict[int, str]:
    """The sessions, with their names, that have a record in a day file from this byte on."""
    day = micros(datetime.fromisoformat(log.rpartition("/")[2][:10]).replace(tzinfo=UTC))
    scope = Scope().since(day).before(day + DAY)
    scope = scope.where("log = (SELECT n FROM logs WHERE name = ?) AND start >= ?", log, start)
    return dict(
        scope.rows(index, "DISTINCT session, (SELECT name FROM sessions WHERE n = session)")
    )
