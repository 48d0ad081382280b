"""Queries about tool calls with their results, and about the prompts around them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from everlog.index import Index, numbers
from everlog.index.activity.tables import TROUBLE, Does, Shows
from everlog.index.schema import Tier
from everlog.index.scope import Scope, record_number
from everlog.origin import Origin
from everlog.records import LABEL, Record

END = 2**62  # later than any record
UNFINISHED = (Shows.REFUSED | Shows.PENDING | Shows.TRANSIENT).value
_LONGEST_COMMAND = 600_000_000  # microseconds
# Spelt as in the partial index `calls_of_git`, so that SQLite uses it.
_GIT_CALLS = f"SELECT n FROM calls WHERE does & {Does.GIT | Does.USES_PULLS:d}"
# Abandoned words explain a call only if the call was abandoned too.
_ON_ITS_BRANCH = f"(r.origin != '{Origin.ABANDONED}' OR r.origin = call.origin)"


class Call(NamedTuple):
    id: str
    n: int
    session: int
    place: int
    ts: int  # when it was asked for
    done: int  # when its result came
    result: int | None
    does: int
    shows: int
    checks: str
    wording: int
    errors: str | None


class Prompt(NamedTuple):
    n: int
    done: int
    shows: int
    errors: str | None


def _select(index: Index, scope: Scope, tail: str) -> Iterator[Call]:
    sql = f"SELECT {', '.join(Call._fields)} FROM activity r WHERE {scope.sql} {tail}"
    return map(Call._make, index.db.execute(sql, scope.values))


def in_session(index: Index, session: int, until: int) -> list[Call | Prompt]:
    """A session's calls and prompts, in the order in which they ended."""
    scope = Scope().among("session", [session]).where("does AND done <= ?", until)
    prompts = index.rows(
        f"""SELECT n, t.ts, coalesce(shows, 0), errors
        FROM turns t CROSS JOIN records USING (n) LEFT JOIN signs USING (n)
        WHERE t.session = ? AND origin = '{Origin.HUMAN}' AND t.ts <= ?""",
        session,
        until,
    )
    events: list[Call | Prompt] = [*_select(index, scope, ""), *map(Prompt._make, prompts)]
    return sorted(events, key=lambda event: (event.done, event.n))


def passed_later(index: Index, failure: Call, until: int, most: int) -> list[Call]:
    """The checks that passed in the next `most` sessions in the folder of a failure."""
    sessions = index.column(
        f"""SELECT session FROM (
            SELECT session, (SELECT min(ts) FROM records WHERE session = p.session AND ts > ?) AS ts
            FROM places p WHERE session != ?
                AND cwd = (SELECT cwd FROM places WHERE n = ? AND cwd != ''))
        WHERE ts <= ? ORDER BY ts LIMIT {most:d}""",
        *(failure.done, failure.session, failure.place, until),
    )
    scope = Scope().among("session", sessions).after(failure.done).where("done <= ?", until)
    scope = scope.where(f"checks != '' AND result AND NOT shows & {TROUBLE | UNFINISHED}")
    return list(_select(index, scope, "ORDER BY done, n"))


def troubled_sessions(index: Index, scope: Scope) -> list[tuple[int, int]]:
    """The sessions with a possible problem in the scope, and the time of the last; latest first."""
    return index.rows(
        f"""SELECT session, max(ts) AS last FROM records r WHERE {scope.sql} AND n IN (
            SELECT n FROM results WHERE shows & {TROUBLE}
            UNION ALL SELECT n FROM signs WHERE shows & {Shows.COMPLAINT:d})
        GROUP BY session ORDER BY last DESC""",
        *scope.values,
    )


def troubled(index: Index, session: int) -> bool:
    """Whether a session has a possible problem."""
    scope = Scope().among("session", [session])
    return scope.where(
        f"""EXISTS (SELECT 1 FROM results WHERE n = r.n AND shows & {TROUBLE})
        OR EXISTS (SELECT 1 FROM signs WHERE n = r.n AND shows & {Shows.COMPLAINT:d})"""
    ).exists(index)


def sessions_before(index: Index, session: int, most: int) -> dict[int, str]:
    """The last other sessions that had been in a session's folders by its end, with their names."""
    rows = index.rows(
        f"""SELECT s.n, s.name FROM sessions s WHERE s.n != ?1 AND s.n IN (
            SELECT session FROM places
            WHERE cwd IN (SELECT cwd FROM places WHERE session = ?1 AND cwd != ''))
        ORDER BY (SELECT max(ts) FROM records WHERE session = s.n AND type != ?2
            AND ts <= (SELECT max(ts) FROM records WHERE session = ?1 AND type != ?2)) DESC
        LIMIT {most:d}""",
        session,
        LABEL,
    )
    return dict(rows)


def last_sessions(index: Index, places: list[int], until: int) -> list[int]:
    """The sessions that had been in these places by `until`, the latest first."""
    return index.column(
        f"""SELECT session, max((SELECT ts FROM records WHERE session = p.session AND place = p.n
            AND ts <= ? ORDER BY ts DESC LIMIT 1)) AS last
        FROM places p WHERE n IN {numbers(places)} GROUP BY session HAVING last IS NOT NULL
        ORDER BY last DESC""",
        until,
    )


def of_git(index: Index, scope: Scope, until: int, everything: bool) -> Iterator[Call]:
    """The calls that may have committed or, with `everything`, used git; the latest first."""
    scope = scope.where(
        f"""r.n IN ({_GIT_CALLS} UNION SELECT c.n FROM results CROSS JOIN calls c USING (key)
            WHERE shows & {Shows.COMMIT:d})
        AND result AND NOT shows & {Shows.REFUSED:d} AND done <= {until:d}"""
    )
    if not everything:
        scope = scope.where(f"shows & {Shows.COMMIT:d} OR instr(checks, 'git-commit')")
    return _select(index, scope, "ORDER BY done DESC, n DESC")


def using_git(index: Index, scope: Scope, until: int) -> Iterator[Call]:
    """The calls that ran git or `gh pr` to its end, the latest first."""
    scope = scope.where(
        f"""r.n IN (SELECT n FROM calls WHERE does & {Does.USES_GIT:d})
        AND result AND NOT shows & {Shows.REFUSED | Shows.PENDING:d} AND done <= {until:d}"""
    )
    return _select(index, scope, "ORDER BY done DESC, n DESC")


def of_shell(scope: Scope) -> Scope:
    """Only the shell commands, without those that call Everlog."""
    runs = f"r.n IN (SELECT n FROM calls WHERE does & {Does.RUNS:d})"
    return scope.where(runs).tiers(Tier.TOOL)


def among(index: Index, rows: Iterable[int]) -> list[Call]:
    return list(_select(index, Scope().among("n", rows), ""))


def holding(index: Index, query: str, families: Iterable[str]) -> list[int]:
    """The rows of the calls that match a full-text query, or run a check of such a family."""
    rows = index.column("SELECT n FROM work(?) f CROSS JOIN calls ON n = f.rowid", query)
    for family in families:
        rows += index.column("SELECT n FROM calls WHERE instr(checks, ?)", family)
    return rows


def command_at(index: Index, n: int) -> Call | None:
    """The shell command in this row, or the one whose result is in it."""
    rows = index.column("SELECT c.n FROM results r JOIN calls c USING (key) WHERE r.n = ?", n)
    found = [call for call in among(index, [n, *rows]) if call.does & Does.RUNS]
    return next((call for call in found if n in (call.n, call.result)), None)


def about_pulls(scope: Scope) -> Scope:
    """Only the calls that ran `gh pr`."""
    return scope.where(f"r.n IN ({_GIT_CALLS}) AND does & {Does.USES_PULLS:d}")


def flagged(index: Index, scope: Scope, flag: Shows, most: int) -> list[Record]:
    """The latest plans, to-do lists or pull requests."""
    scope = scope.where(f"r.n IN (SELECT n FROM signs WHERE shows & {flag:d})")
    return scope.latest(index, most, few=True)


def that_write(index: Index, path: str, sessions: set[int], start: int, end: int) -> list[Call]:
    """The last commands in this time that wrote files, in these sessions or above the path."""
    scope = Scope().where(
        f"""n IN (SELECT c.n FROM calls c JOIN records r USING (n) JOIN places p ON p.n = place
            WHERE c.ts BETWEEN ?1 - {_LONGEST_COMMAND} AND ?2
                AND does & {Does.WRITES | Does.SWEEPS:d} AND (r.session IN {numbers(sessions)}
                    OR cwd != '' AND instr(?3, replace(cwd, '\\', '/') || '/') = 1))
        AND done > ?1 AND done <= ?2 AND NOT shows & {Shows.REFUSED:d}""",
        *(start, end, path),
    )
    return list(_select(index, scope, "ORDER BY done DESC LIMIT 200"))[::-1]


def busy_times(index: Index, sessions: set[int], start: int, end: int) -> list[int]:
    """The times of prompts, and of commands that do more than look: either may hide a change."""
    return index.column(
        f"""SELECT done FROM activity WHERE session IN {numbers(sessions)} AND ts > ?1
            AND done <= ?2 AND does & {Does.WORKS:d}
        UNION SELECT ts FROM turns WHERE session IN {numbers(sessions)} AND ts > ?1 AND ts <= ?2
            AND role = 'user'""",
        start,
        end,
    )


def orphaned_results(index: Index, start: int, end: int) -> list[int]:
    """The rows of the results in this time whose call is not in the index."""
    query = """SELECT n FROM results r WHERE ts > ? AND ts <= ?
        AND NOT EXISTS (SELECT 1 FROM calls WHERE key = r.key)"""
    return index.column(query, start, end)


def ended(index: Index, n: int) -> int:
    """The time of a record or, for a call, of its result."""
    query = (
        "SELECT coalesce((SELECT done FROM activity WHERE n = ?1), ts) FROM records WHERE n = ?1"
    )
    return int(index.value(query, n))


def with_id(index: Index, text: str) -> int | None:
    """The row whose id starts with `text`, if that looks like an id at all."""
    return record_number(index, text) if re.fullmatch(r"\s*[0-9a-fA-F]{6,20}\s*", text) else None


def reasoning_before(index: Index, n: int) -> int | None:
    """The row of what the assistant last said or thought, in the same turn, before a call."""
    row = index.value(
        f"""SELECT r.n, r.role FROM records call JOIN records r USING (session)
        WHERE call.n = ? AND r.ts <= call.ts AND (r.ts < call.ts OR r.n < call.n)
            AND r.type IN ('text', 'thinking') AND {_ON_ITS_BRANCH}
        ORDER BY r.ts DESC, r.n DESC LIMIT 1""",
        n,
    )
    return int(row[0]) if row and row[1] == "assistant" else None
