"""The tables of tool activity, and the flags that their rows hold.

Records may arrive in any order: calls meet their results only when they are read, in the view
`activity`.
"""

import hashlib
from collections.abc import Iterable, Iterator
from enum import IntFlag
from typing import Any

import apsw

from everlog.records import Record, micros


class Does(IntFlag):
    """What a tool call does."""

    EDITS = 1  # changes files through a tool, so the record says how
    RUNS = 2  # is a shell command
    WRITES = 4  # … that may change the files which it names
    SWEEPS = 8  # … that may change any file of the project: a formatter, a checkout
    GIT = 16  # … that moves a branch or the working tree
    WORKS = 32  # … that does more than look
    USES_PULLS = 64  # runs `gh pr`
    FORMATS = 128
    HIDES_EXIT = 256  # its exit code is not its check's: a pipe or another command follows
    FILTERS = 512  # only some lines of its output are kept, wherever they stand
    ONLY_TESTS = 1024  # all the files that it edits are tests
    ONLY_NOTES = 2048  # … or documents and scratch files
    USES_GIT = 4096  # runs git or `gh pr`, if only to look


class Shows(IntFlag):
    """What a result or a prompt shows."""

    ERROR = 1  # the client says that the call failed
    REFUSED = 2  # … because it never ran to its end
    FAILURE = 4  # the output reports a failure, whatever the exit code: a pipe hides that
    FAILED_TEST = 8
    COMMIT = 16
    PENDING = 32  # the command went on in the background
    COMPLAINT = 64
    AGAIN = 128  # the complaint is that the last attempt did not help
    CONFIRMS = 256
    PLAN = 512
    TODO = 1024
    PULL_REQUEST = 2048
    TRANSIENT = 4096  # the trouble passes by itself, as a held lock does
    SUCCESS = 8192  # the output says that the check passed
    SILENT = 16384  # there is no output
    NO_TESTS = 32768  # none was found, or all were skipped
    BLOCKED = 65536  # a sandbox, the network or a time limit stood in the way
    DIAGNOSIS = 131072  # a line says what is wrong
    IN_SOURCE = 262144  # … at a line and column, as compilers and linters do


# A table's name, then its values without `n`. For `touches`: the file's path, and `changes`.
Row = tuple[Any, ...]
Rows = list[Row]

_WORKS = (Does.WORKS | Does.USES_PULLS).value
_TOUCH = """INSERT OR IGNORE INTO files(path) VALUES (?);
    INSERT INTO touches SELECT ?, n, ? FROM files WHERE path = ?
    ON CONFLICT DO UPDATE SET changes = changes OR excluded.changes"""
TROUBLE = (Shows.ERROR | Shows.FAILURE).value
TABLES = f"""
-- `key` names a call within its session. `does` and `shows` are flags. `wording` is a
-- hash of a command, without the pipe that cuts its output.
CREATE TABLE calls(n INTEGER PRIMARY KEY, key INT, ts INT, does INT, checks TEXT, wording INT);
CREATE INDEX calls_by_key ON calls(key);
CREATE INDEX calls_that_write ON calls(ts) WHERE does & {Does.WRITES | Does.SWEEPS:d};
CREATE INDEX calls_of_git ON calls(n) WHERE does & {Does.GIT | Does.USES_PULLS:d};
CREATE INDEX calls_that_use_git ON calls(n) WHERE does & {Does.USES_GIT:d};
CREATE TABLE results(n INTEGER PRIMARY KEY, key INT, ts INT, shows INT, errors TEXT, process INT);
CREATE INDEX results_by_key ON results(key, ts);
CREATE INDEX results_in_trouble ON results(n) WHERE shows & {TROUBLE};
CREATE INDEX results_with_commits ON results(key) WHERE shows & {Shows.COMMIT:d};
-- A command that is slow to end leaves a `process`, for whose output later calls ask.
CREATE TABLE polls(n INTEGER PRIMARY KEY, key INT, process INT);
CREATE INDEX polls_by_process ON polls(process);
CREATE VIEW activity AS
    SELECT r.*, c.does, c.checks, c.wording, o.n AS result, coalesce(o.ts, r.ts) AS done,
        coalesce(o.shows, 0) AS shows, o.errors
    FROM records r JOIN calls c ON c.n = r.n
    LEFT JOIN results own ON own.n = coalesce(
        (SELECT n FROM results WHERE key = c.key AND ts >= r.ts ORDER BY ts, n LIMIT 1),
        (SELECT max(n) FROM results WHERE key = c.key))
    LEFT JOIN results o ON o.n = coalesce(iif(own.process IS NULL, NULL,
        (SELECT e.n FROM polls p JOIN results e USING (key)
        WHERE p.process = own.process AND e.ts >= own.ts AND e.process IS NULL
        ORDER BY e.ts LIMIT 1)), own.n);

-- Complaints and confirmations, plans, to-do lists and pull requests.
CREATE TABLE signs(n INTEGER PRIMARY KEY, shows INT, errors TEXT);

-- The calls and the client's notices that change or show a file.
CREATE TABLE files(n INTEGER PRIMARY KEY, path TEXT UNIQUE);
CREATE TABLE touches(n INT, file INT, changes INT, PRIMARY KEY(n, file)) WITHOUT ROWID;
CREATE INDEX touches_by_file ON touches(file);

-- The tokens that a record stands for. `records` gives their time, session and place.
CREATE TABLE usage(n INTEGER PRIMARY KEY, model TEXT, input INT, output INT, cached INT);

-- Loose copies with no folder and no time but their file's, which says when they were copied.
CREATE TABLE undated(n INTEGER PRIMARY KEY);
"""


def key_of(record: Record, name: str | None) -> int | None:
    """A number for the name of a call or a process, within the record's session."""
    if name is None:
        return None
    digest = hashlib.sha256(f"{record.session} {name}".encode()).digest()
    return int.from_bytes(digest[:6], signed=True)


def call_does(db: apsw.Connection, record: Record) -> int | None:
    """For a result whose call is known: zero if that only looks."""
    if record.type != "result" or not record.call:
        return None
    query = "SELECT max(does & ?) FROM calls WHERE key = ?"
    does: int | None = db.execute(query, (_WORKS, key_of(record, record.call))).get
    return does


def calls_in(rows: Rows) -> Iterator[tuple[int | None, int]]:
    """The key of each call among these rows, and what `call_does` will say of it."""
    return ((row[1], row[3] & _WORKS) for row in rows if row[0] == "calls")


def rows_of(record: Record, call_does: int | None) -> Rows:
    # Its patterns take milliseconds to compile, which a reader must not pay.
    from everlog.index.activity import rows

    return list(rows.of_record(record, call_does))


def add(db: apsw.Connection, n: int, rows: Rows) -> None:
    """Write the rows of the record in row `n`."""
    for table, *values in rows:
        if table == "touches":
            path, changes = values
            db.execute(_TOUCH, (path, n, changes, path))
        else:
            db.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(values)})", (n, *values))


def remove(db: apsw.Connection, n: int) -> None:
    for table in ("calls", "results", "polls", "signs", "touches", "usage", "undated"):
        db.execute(f"DELETE FROM {table} WHERE n = ?", (n,))


def results_of(db: apsw.Connection, ids: Iterable[str]) -> Iterator[str]:
    """The ids of the results of these calls. How a result is read depends on its call."""
    query = """SELECT answer.id FROM records call JOIN calls c ON c.n = call.n
        JOIN results o USING (key) JOIN records answer ON answer.n = o.n WHERE call.id = ?"""
    return (id for (id,) in db.executemany(query, zip(ids)))


def first_results(db: apsw.Connection, calls: Iterable[Record]) -> list[int]:
    """The row of the result that follows each of these calls, if any does."""
    query = "SELECT n FROM results WHERE key = ? AND ts >= ? ORDER BY ts, n LIMIT 1"
    asked = ((key_of(call, call.call), micros(call.ts)) for call in calls)
    return [n for (n,) in db.executemany(query, asked)]


def drop_unused(db: apsw.Connection) -> None:
    """Remove the paths that no record names any more."""
    db.execute("DELETE FROM files WHERE n NOT IN (SELECT file FROM touches)")
