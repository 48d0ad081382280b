"""Opens a client's SQLite database, which the client may be writing to at the same time."""

from pathlib import Path

import apsw

SUFFIXES = (".vscdb", ".db")
_HEADER = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    """Many other files end in `.db`, so such a one has to start as a database does."""
    if path.suffix != ".db":
        return path.suffix in SUFFIXES
    try:
        with path.open("rb") as file:
            return file.read(len(_HEADER)) == _HEADER
    except OSError:
        return False


def read_only(database: Path) -> apsw.Connection:
    db = apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)
    db.set_busy_timeout(2000)
    return db
