"""What has been captured and parsed so far. A cache: the originals can tell all of it again."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from everlog import disk, stores
from everlog.archive import Archive, originals
from everlog.archive.originals import StreamHeader
from everlog.errors import ArchiveDamaged
from everlog.index import renew, schema

_TABLES = """
CREATE TABLE streams(
    n INTEGER PRIMARY KEY, file TEXT UNIQUE,
    size INT,     -- of the stream's whole pieces
    closed INT,   -- damaged, so never appended to
    stamp TEXT,   -- of the source, when it was last captured
    ends TEXT,    -- of a large source: its length, and a hash of how it began and ended
    listed INT,   -- its entries are in `held`
    cursor BLOB,  -- where parsing resumes
    series TEXT, generation INT, captured REAL, sidecar TEXT, pending INT);
CREATE INDEX streams_by_series ON streams(series, generation);
CREATE INDEX streams_by_sidecar ON streams(sidecar) WHERE sidecar IS NOT NULL;
CREATE INDEX streams_pending ON streams(captured) WHERE pending;
CREATE TABLE wants(sidecar TEXT, stream INT, PRIMARY KEY(sidecar, stream)) WITHOUT ROWID;
CREATE TABLE occurrences(
    stream INT, key TEXT, line INT, PRIMARY KEY(stream, key, line)) WITHOUT ROWID;
CREATE TABLE problems(stream INT, line INT, reason TEXT, PRIMARY KEY(stream, line)) WITHOUT ROWID;
-- Where the entries of exports lie, for a newer export to reuse.
CREATE TABLE held(hash BLOB PRIMARY KEY, stream INT, offset INT) WITHOUT ROWID;
-- Where each transcript began, so that an excluded one is read only when it changes.
CREATE TABLE workspaces(series TEXT PRIMARY KEY, stamp TEXT, folder TEXT) WITHOUT ROWID;
-- The lines of a client's history that a transcript repeats, and the last record checked for that.
CREATE TABLE pairs(listed TEXT PRIMARY KEY, said TEXT UNIQUE) WITHOUT ROWID;
CREATE TABLE paired_up_to(n INT, id TEXT);
-- The ids that a reparse has met. The empty id shows that one is running.
CREATE TABLE met(id TEXT PRIMARY KEY) WITHOUT ROWID
"""
_REWIND = "UPDATE streams SET cursor = NULL, pending = sidecar IS NULL"


class Stream(NamedTuple):
    n: int
    path: Path
    size: int
    closed: bool
    stamp: str | None
    cursor: bytes | None
    generation: int
    ends: str | None


class Ledger:
    def __init__(self, archive: Archive, *, scratch: bool = False) -> None:
        """A `scratch` ledger starts empty and leaves no trace, for reading the originals aside."""
        self._archive = archive
        if scratch:
            self.db = apsw.Connection("")
            self.db.execute(f"{_TABLES}; BEGIN")
        else:
            self.db = schema.connect(
                archive.home / stores.LEDGER.path, _TABLES, stores.LEDGER.version
            )

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Begun and ended by hand, since `purge` has to commit in the middle of it."""
        self.db.execute("BEGIN")
        try:
            yield
            self.db.execute("COMMIT")
        finally:
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")

    def purge(self, names: Iterable[str]) -> None:
        """Drop these streams and other machines', and leave no byte of them in the ledger's file.

        Cursors hold text, and offsets that a rewrite is about to move.
        """
        own = f"{self._archive.machine}/"
        self.drop(*names, *(name for name in self.sizes() if not name.startswith(own)))
        self.db.execute("DELETE FROM workspaces; COMMIT; PRAGMA synchronous = FULL; VACUUM")
        renew.flush(self.db)
        self.db.execute("PRAGMA synchronous = NORMAL; BEGIN")

    def take_sidecars(self, other: "Ledger") -> None:
        self.add_rows(other.sidecar_rows())

    def sidecar_rows(self, after: int = 0) -> list[Any]:
        """For a scratch ledger. Each starts with its stream's number, and they are in order."""
        query = "SELECT * FROM streams WHERE n > ? AND +sidecar IS NOT NULL ORDER BY n"
        return self.db.execute(query, (after,)).fetchall()

    def add_rows(self, rows: list[Any]) -> None:
        self.db.executemany(f"INSERT INTO streams VALUES ({', '.join('?' * 13)})", rows)

    def latest(self, source: str) -> Stream | None:
        series = originals.series(self._archive.machine, source)
        return self._first("series = ? ORDER BY generation DESC", series)

    def stamp_of(self, source: str) -> str | None:
        query = "SELECT stamp FROM streams WHERE series = ? ORDER BY generation DESC LIMIT 1"
        series = originals.series(self._archive.machine, source)
        stamp: str | None = self.db.execute(query, (series,)).get
        return stamp

    def next_pending(self) -> Stream | None:
        """In order of capture, so that a reparse meets a session before its fork again."""
        return self._first("pending ORDER BY captured")

    def sidecar(self, key: str, asker: int) -> Stream | None:
        self.db.execute("INSERT OR IGNORE INTO wants VALUES (?, ?)", (key, asker))
        return self._first("sidecar = ? ORDER BY captured DESC", key)

    def occurrence(self, stream: int, key: str, line: int) -> int:
        self.db.execute("INSERT OR IGNORE INTO occurrences VALUES (?, ?, ?)", (stream, key, line))
        query = "SELECT count(*) FROM occurrences WHERE stream = ? AND key = ? AND line < ?"
        return int(self.db.execute(query, (stream, key, line)).get)

    def first_occurrence(self, stream: int, key: str) -> int | None:
        query = "SELECT min(line) FROM occurrences WHERE stream = ? AND key = ?"
        line: int | None = self.db.execute(query, (stream, key)).get
        return line

    def clear_occurrences(self) -> None:
        self.db.execute("DELETE FROM occurrences")

    def unlisted(self, folder: Path, series: str = "") -> Stream | None:
        """A stream in this folder whose entries are not in `held`. It counts as listed from now."""
        prefix = f"{self._archive.name(folder)}/{series}"
        clause = "NOT listed AND file > ? AND file < ? ORDER BY generation"
        stream = self._first(clause, prefix, f"{prefix}~")
        if stream:
            self.db.execute("UPDATE streams SET listed = 1 WHERE n = ?", (stream.n,))
        return stream

    def hold(self, hashed: bytes, stream: int, offset: int, *, newest: bool = False) -> None:
        """Of the streams that hold one entry, the first is noted, or else the `newest`."""
        verb = "REPLACE" if newest else "INSERT OR IGNORE"
        self.db.execute(f"{verb} INTO held VALUES (?, ?, ?)", (hashed, stream, offset))

    def holder(self, hashed: bytes) -> tuple[str, int] | None:
        """The name of a sound stream that holds this entry, and the entry's offset."""
        query = """SELECT series || '-' || generation, offset FROM held JOIN streams ON n = stream
            WHERE hash = ? AND NOT closed"""
        found: tuple[str, int] | None = self.db.execute(query, (hashed,)).get
        return found

    def workspace(self, source: str, stamp: str, find: Callable[[], str]) -> str:
        """What `find` gave for this state of the source."""
        series = originals.series(self._archive.machine, source)
        query = "SELECT folder FROM workspaces WHERE series = ? AND stamp = ? AND stamp != ''"
        folder: str | None = self.db.execute(query, (series, stamp)).get
        if folder is None:
            folder = find()
            self.db.execute("REPLACE INTO workspaces VALUES (?, ?, ?)", (series, stamp, folder))
        return folder

    def add_stream(self, path: Path, origin: StreamHeader) -> int:
        """Enter a new stream, and give its number."""
        series = path.stem.rpartition("-")[0]
        row = (self._archive.name(path), series, origin.generation, origin.captured, origin.sidecar)
        self.db.execute(
            "INSERT INTO streams VALUES (NULL, ?, 0, 0, NULL, NULL, 0, NULL, ?, ?, ?, ?, 0)", row
        )
        return self.db.last_insert_rowid()

    def grew(self, stream: int, size: int) -> None:
        """Have a stream's new bytes parsed or, for a sidecar, the streams that asked for it."""
        query = """UPDATE streams SET size = ?, listed = 0, ends = NULL, pending = sidecar IS NULL
            WHERE n = ?"""
        self.db.execute(query, (size, stream))
        waiting = "SELECT stream FROM wants JOIN streams USING (sidecar) WHERE n = ?"
        self.db.execute(f"{_REWIND} WHERE n IN ({waiting})", (stream,))

    def stamp(self, stream: int, stamp: str | None, ends: str | None) -> None:
        self.db.execute("UPDATE streams SET stamp = ?, ends = ? WHERE n = ?", (stamp, ends, stream))

    def parsed(self, stream: int, cursor: bytes | None, *, pending: bool) -> None:
        query = "UPDATE streams SET cursor = ?, pending = ? WHERE n = ?"
        self.db.execute(query, (cursor, pending, stream))

    def rewind(self, names: Iterable[str] | None = None) -> None:
        """Have these streams, or else all, parsed again from their start."""
        if names is None:
            self.db.execute(_REWIND)
        else:
            self.db.executemany(f"{_REWIND} WHERE file = ?", zip(names))

    def postpone(self, names: Iterable[str], cursor: bytes) -> None:
        """Leave these streams unparsed until they are rewound."""
        query = "UPDATE streams SET cursor = ?, pending = 0 WHERE file = ?"
        self.db.executemany(query, ((cursor, name) for name in names))

    def unparsed(self) -> set[str]:
        """The streams that await parsing from their start."""
        query = "SELECT file FROM streams WHERE pending AND cursor IS NULL"
        return {name for (name,) in self.db.execute(query)}

    def in_order_of_capture(self) -> list[tuple[str, int]]:
        """Each stream's name and size."""
        return list(self.db.execute("SELECT file, size FROM streams ORDER BY captured"))

    def cursors(self) -> dict[str, bytes | None]:
        """Where parsing resumes in each sound stream, by the stream's name."""
        return dict(self.db.execute("SELECT file, cursor FROM streams WHERE NOT closed"))

    def pair(self, listed: str, said: str) -> bool:
        """Note that a transcript's record repeats a line of a history, unless either is taken."""
        self.db.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?)", (listed, said))
        return self.db.changes() > 0

    def is_paired(self, listed: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM pairs WHERE listed = ?", (listed,)).get)

    def paired_up_to(self) -> tuple[int, str]:
        return self.db.execute("SELECT n, id FROM paired_up_to").get or (0, "")

    def note_paired_up_to(self, n: int, id: str) -> None:
        self.db.execute("DELETE FROM paired_up_to; INSERT INTO paired_up_to VALUES (?, ?)", (n, id))

    def start_reparse(self) -> None:
        self.rewind()
        self.db.execute("DELETE FROM met; INSERT INTO met VALUES ('')")

    def join_reparse(self) -> None:
        """Start to note the records that are met, or go on with it."""
        self.db.execute("INSERT OR IGNORE INTO met VALUES ('')")

    def note_met(self, ids: Iterable[str]) -> None:
        """Any writer may parse a part of a reparse, so each one notes the records that it meets."""
        if self.has_met(""):
            self.db.executemany("INSERT OR IGNORE INTO met VALUES (?)", ((id,) for id in ids))

    def has_met(self, id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM met WHERE id = ?", (id,)).get)

    def end_reparse(self) -> None:
        self.db.execute("DELETE FROM met")

    def set_problems(self, stream: int, from_line: int, problems: dict[int, str]) -> None:
        self.db.execute("DELETE FROM problems WHERE stream = ? AND line >= ?", (stream, from_line))
        self.db.executemany(f"INSERT INTO problems VALUES ({stream}, ?, ?)", problems.items())

    def problem_count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM problems").get)

    def pending_size(self) -> int:
        return int(self.db.execute("SELECT total(size) FROM streams WHERE pending").get)

    def close_stream(self, stream: int) -> None:
        self.db.execute("UPDATE streams SET closed = 1, stamp = NULL WHERE n = ?", (stream,))

    def reconcile(self, names: list[str]) -> list[str]:
        """Agree with the originals again, after a crash or a lost ledger. Names any damage."""
        damage: list[str] = []
        with self.db:
            root, sizes = self._archive.root, self.sizes()
            self.drop(*(name for name in sizes.keys() - names if not (root / name).exists()))
            for name in names:
                if (known := sizes.get(name)) != os.stat(f"{root}/{name}").st_size:  # noqa: PTH116
                    path = root / name
                    try:
                        damage += self._trim(path, self.scan(path), known or 0)
                    except ArchiveDamaged as error:
                        damage.append(str(error))
        return damage

    def sizes(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT file, size FROM streams"))

    def _trim(self, path: Path, end: int, known: int) -> Iterator[str]:
        """Cut an unfinished piece off. Another machine's may still be arriving."""
        if end < path.stat().st_size and self._archive.is_own(path):
            if end < known:  # no crash explains that: the piece was once whole
                kept = self._archive.set_aside(path, disk.chunks(path, end))
                yield f"{path} has lost its end; what was left of the last piece is now {kept}."
            disk.truncate(path, end)

    def scan(self, path: Path) -> int:
        """Enter a stream afresh, and say where its whole pieces end."""
        self.drop(self._archive.name(path))
        stream, end = None, 0
        try:
            for piece in originals.pieces(path):
                if piece.note.origin:
                    stream = self.add_stream(path, piece.note.origin)
                end = piece.end
        except ArchiveDamaged:
            if stream:
                self.grew(stream, path.stat().st_size)
                self.close_stream(stream)
            raise
        if stream:
            self.grew(stream, end)
        return end

    def drop(self, *names: str) -> None:
        with self.db:
            for name in names:
                n = self.db.execute("DELETE FROM streams WHERE file = ? RETURNING n", (name,)).get
                for table in ("wants", "occurrences", "problems", "held") if n else ():
                    self.db.execute(f"DELETE FROM {table} WHERE stream = ?", (n,))

    def _first(self, clause: str, *values: str) -> Stream | None:
        columns = "n, file, size, closed, stamp, cursor, generation, ends"
        row = self.db.execute(f"SELECT {columns} FROM streams WHERE {clause} LIMIT 1", values).get
        return Stream(row[0], self._archive.root / row[1], *row[2:]) if row else None
