"""What tools did: the rows from which files, commits and episodes are reconstructed."""

import apsw

from everlog.records import Record

TABLES = """
CREATE TABLE steps(n INT, op TEXT, path TEXT, PRIMARY KEY(n, op, path)) WITHOUT ROWID;
"""


def add(db: apsw.Connection, n: int, record: Record) -> None:
    rows = [(n, step.op, step.path or "") for step in record.steps or ()]
    db.executemany("INSERT OR IGNORE INTO steps VALUES (?, ?, ?)", rows)


def remove(db: apsw.Connection, n: int) -> None:
    db.execute("DELETE FROM steps WHERE n = ?", (n,))
