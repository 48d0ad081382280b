"""`facts.db`, which caches the statements found in messages and what became of each.

A message's statements depend on that message only. Whether one is a fact depends on those before it
in the same project, so after a change in the past all that follows is judged again.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, NamedTuple

import apsw
import msgspec

from everlog import stores
from everlog.facts import statements
from everlog.facts.known import Known
from everlog.facts.statements import Statement
from everlog.index import Index, projects, schema, stamps
from everlog.index.scope import Scope
from everlog.records import Record, make_id, micros

GLOBAL = ""
# Raise the version of `stores.FACTS` with any change to what is picked or how it is judged.
_TABLES = """
-- The messages that were read, by their digest in the index.
CREATE TABLE messages(digest INTEGER PRIMARY KEY, project TEXT, ts INT);
-- The state of the log and the projects that `messages` was last compared with.
CREATE TABLE seen(stamp TEXT);
-- `score` is NULL until it has been judged. `repeats` and `overridden_by` name other rows.
CREATE TABLE statements(
    n INTEGER PRIMARY KEY, digest INT, project TEXT, ts INT, record TEXT, start INT, end INT,
    kind TEXT, everywhere INT, statement BLOB,
    score REAL, kept INT, repeats INT, overridden_by INT);
CREATE INDEX statements_in_order ON statements(project, ts, record, start);
CREATE INDEX statements_by_message ON statements(digest);
CREATE INDEX statements_to_judge ON statements(project) WHERE score IS NULL;
"""
_OVERLAPPING = "FROM statements WHERE digest = ? AND end > ? AND start < ?"
_BATCH = 2000  # messages in one commit, so that an interrupted first run is not lost

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Statement).decode


class Row(NamedTuple):
    n: int | None  # None for pinned words that were not kept as a fact
    project: str
    ts: int
    record: str
    start: int
    end: int
    score: float
    repeats: int | None = None
    overridden_by: int | None = None
    kind: str = "added"
    everywhere: bool = False


@contextmanager
def opened(index: Index) -> Iterator[apsw.Connection]:
    """Opened for each call, since the file may be deleted at any time."""
    with closing(
        schema.connect(index.home / stores.FACTS.path, _TABLES, stores.FACTS.version)
    ) as db:
        db.pragma("secure_delete", 1)
        db.transaction_mode = "IMMEDIATE"
        yield db


def begin_reading(db: apsw.Connection) -> None:
    """Hide other processes' changes until the connection is closed."""
    db.execute("BEGIN")


def scored(db: apsw.Connection, projects: Iterable[str], until: int) -> list[Row]:
    """The statements that were kept or repeat a kept one, oldest first in each project."""
    query = f"""SELECT {", ".join(Row._fields)} FROM statements
        WHERE project = ? AND ts <= ? AND (kept OR repeats) AND score NOT NULL
        ORDER BY ts, record, start"""
    return list(map(Row._make, db.executemany(query, [(key, until) for key in projects])))


def statement(db: apsw.Connection, n: int | None) -> Statement | None:
    stored = db.execute("SELECT statement FROM statements WHERE n = ?", (n,)).get
    return _decode(stored) if stored else None


def overlapping(db: apsw.Connection, digest: int, start: int, end: int) -> list[int]:
    """The rows that overlap a span of a message. A repeat counts as the row that it repeats."""
    query = f"SELECT coalesce(repeats, n) {_OVERLAPPING}"
    return [n for (n,) in db.execute(query, (digest, start, end))]


def _select(db: apsw.Connection, sql: str, *values: Any) -> list[Any]:
    return db.execute(sql, values).fetchall()


def catch_up(db: apsw.Connection, index: Index, known: dict[int, projects.Project]) -> None:
    """Read the messages that are new or changed, and judge their statements."""
    keys = {place: project.key for place, project in known.items()}
    stamp = make_id(stamps.of_logs(index), keys)
    if db.execute("SELECT stamp FROM seen").get != stamp:
        _follow(db, index, keys)
        with db:
            db.execute("DELETE FROM seen; INSERT INTO seen VALUES (?)", (stamp,))
    query = "SELECT DISTINCT project FROM statements WHERE score IS NULL"
    for (project,) in _select(db, query):
        with db:
            _judge(db, project)


def _follow(db: apsw.Connection, index: Index, keys: dict[int, str]) -> None:
    rows = stamps.of_user_turns(index) + Scope().of_type("fact").rows(index, "digest, place, n")
    # What is left in `read` has been revised, withdrawn, or has turned out to be another project's.
    read: dict[int, str] = dict(db.execute("SELECT digest, project FROM messages"))
    new = []
    for digest, place, n in rows:
        project = keys.get(place, GLOBAL)
        if read.get(digest) == project:
            del read[digest]
        else:
            new.append((digest, project, n))
    if read:
        with db:
            _remove(db, read)
    waiting = iter(new)
    while batch := list(islice(waiting, _BATCH)):
        with db:
            for digest, project, n in batch:
                if record := index.record(n):
                    _read(db, digest, project, record)


def _add(
    db: apsw.Connection, digest: int, project: str, record: Record, found: Iterable[Statement]
) -> None:
    db.executemany(
        """INSERT INTO statements(digest, project, ts, record, start, end, kind, everywhere,
        statement) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            (digest, GLOBAL if said.everywhere else project, micros(record.ts), record.id,
             said.start, said.end, said.kind, said.everywhere, _encode(said))
            for said in found
        ),
    )  # fmt: skip


def _read(db: apsw.Connection, digest: int, project: str, record: Record) -> None:
    row = (digest, project, micros(record.ts))
    db.execute("INSERT OR IGNORE INTO messages(digest, project, ts) VALUES (?, ?, ?)", row)
    # Another process may have been quicker.
    if db.changes():
        _add(db, digest, project, record, statements.of(record))


def _remove(db: apsw.Connection, digests: Iterable[int]) -> None:
    since: dict[str, int] = {}
    for digest in digests:
        db.execute("DELETE FROM messages WHERE digest = ?", (digest,))
        query = "DELETE FROM statements WHERE digest = ? RETURNING project, ts"
        for project, ts in _select(db, query, digest):
            since[project] = min(ts, since.get(project, ts))
    db.executemany(
        "UPDATE statements SET score = NULL WHERE project = ? AND ts >= ?", since.items()
    )
    # Now, before a new row can take the number of one that is gone.
    db.execute(
        """UPDATE statements SET overridden_by = NULL
        WHERE overridden_by NOT IN (SELECT n FROM statements)"""
    )


def _judge(db: apsw.Connection, project: str) -> None:
    rows = _select(
        db,
        """SELECT n, ts, statement, score, kept, overridden_by FROM statements
        WHERE project = ? ORDER BY ts, record, start""",
        project,
    )
    first = next((i for i, row in enumerate(rows) if row[3] is None), len(rows))
    again = {row[0] for row in rows[first:]}
    known = Known()
    for n, ts, statement, _, kept, overridden_by in rows[:first]:
        if overridden_by in again:
            db.execute("UPDATE statements SET overridden_by = NULL WHERE n = ?", (n,))
        stands = kept and (overridden_by in again or not overridden_by)
        known.learn(n, ts, _decode(statement), stands=stands)
    for n, ts, statement, *_ in rows[first:]:
        said = _decode(statement)
        verdict = known.judge(n, ts, said)
        db.execute(
            """UPDATE statements SET score = ?, kept = ?, repeats = ?, overridden_by = NULL
            WHERE n = ?""",
            (said.salience, verdict.kept, verdict.repeats, n),
        )
        for old in verdict.overrides:
            db.execute("UPDATE statements SET overridden_by = ? WHERE n = ?", (n, old))
