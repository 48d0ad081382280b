"""Bring the index up to the log. Callers hold the write lock."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from everlog.archive.log import NOTHING, Line
from everlog.index import Index, activity, blocks, derived, schema
from everlog.index.database import damage_notice
from everlog.index.derived import Derived, Prepared
from everlog.index.turns import Turns
from everlog.origin import origin_of
from everlog.records import Record, digest, micros, parser_version, stream_of
from everlog.text import words

Progress = Callable[[int, int], None]  # done, total
ParseKey = tuple[str, int, str]  # the stream, the parser's version and the client

_COMMIT_BYTES = 16 << 20
_OUTRANKED = -1  # a revision that loses to every line


class Stored(NamedTuple):
    revision: int
    digest: int
    n: int | None  # None for a withdrawn record


class Lag(NamedTuple):
    grown: dict[str, int]  # unread bytes, by day file
    shrunk: bool  # the log no longer holds all that was read from it


def stored(index: Index, id: str) -> Stored | None:
    """The revision of a record that the index holds, even if that one withdraws it."""
    row = index.value(
        """SELECT revision, digest, n FROM records WHERE id = ?1
        UNION ALL SELECT revision, digest, NULL FROM withdrawn WHERE id = ?1""",
        id,
    )
    return Stored(*row) if row else None


def lag(index: Index) -> Lag:
    """How the log differs from what the index has read of it."""
    read = sizes_read(index)
    sizes = index.log.sizes()
    grown = {name: size - read.get(name, 0) for name, size in sizes.items()}
    shrunk = any(sizes.get(name, 0) < size for name, size in read.items())
    return Lag({name: count for name, count in grown.items() if count > 0}, shrunk)


def sizes_read(index: Index) -> dict[str, int]:
    """How many bytes of each day file have been indexed."""
    return dict(index.rows("SELECT name, size FROM logs"))


def checksums(index: Index) -> dict[str, tuple[int, int]]:
    """The size and the CRC-32 of what has been indexed of each day file."""
    return {row[0]: row[1:] for row in index.rows("SELECT name, size, crc FROM logs")}


def parse_key(record: Record) -> ParseKey:
    return stream_of(record), parser_version(record.revision), record.client


def catch_up(
    index: Index,
    names: Iterable[str],
    on_read: Callable[[int], None] | None = None,
    prepared: Prepared | None = None,
) -> None:
    """Index what is new in these day files, committing as it goes."""
    waiting = list(names)[::-1]
    while waiting:
        with index.db:
            batch = _Batch(index)
            while waiting and batch.size < _COMMIT_BYTES:
                if batch.read(waiting[-1], prepared or {}):
                    waiting.pop()
            batch.finish()
        if on_read:
            on_read(batch.size)


def redo(
    index: Index, ids: set[str], gains: Mapping[ParseKey, int], rewritten: Iterable[str]
) -> None:
    """Index these records again from all their lines, some of which have been rewritten.

    Each keeps its row's number. `gains` says how many lines each parse has won or lost.
    """
    batch = _Batch(index)
    for table in ("withdrawn", "superseded"):
        index.db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
    index.db.executemany(f"UPDATE records SET revision = {_OUTRANKED} WHERE id = ?", zip(ids))
    for log, name, size in index.rows("SELECT n, name, size FROM logs ORDER BY name"):
        for line in index.log.lines(name):
            if line.start < size and line.id in ids and (record := line.record):
                batch.add(record, log, line)
                if batch.size >= _COMMIT_BYTES:
                    batch.finish()
                    batch = _Batch(index)
                batch.size += line.length
    for id, n in index.rows(f"SELECT id, n FROM records WHERE revision = {_OUTRANKED}"):
        batch.drop(id, n)
    batch.lines.update(gains)
    batch.finish()
    index.db.execute("DELETE FROM parses WHERE NOT lines")
    for name in rewritten:
        index.db.execute(
            "UPDATE logs SET crc = ?3 WHERE name = ?1 AND size = ?2",
            (name, *index.log.checksum(name)),
        )


def mirrors_log(index: Index) -> bool:
    """Whether every line that was indexed is still there and whole. Reads all of the log."""
    sizes = index.log.sizes()
    return (
        all(
            name in sizes and all(line.record for line in islice(index.log.lines(name), lines))
            for name, lines in index.rows("SELECT name, lines FROM logs")
        )
        and not lag(index).shrunk
    )


def counter(progress: Progress | None, total: int) -> Callable[[int], None]:
    """A function that adds up the work done, and reports the sum to `progress`."""
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(min(done, total), total)

    return advance


class _Batch:
    """One transaction's worth of log lines."""

    def __init__(self, index: Index) -> None:
        self.index, self.db = index, index.db
        self.size = 0
        # Written last, because many kinds of statement make FTS5 flush what it holds in memory.
        self._folded: dict[str, dict[int, bytes]] = {"talk": {}, "work": {}}
        self._places: dict[tuple[str | None, ...], tuple[int, int]] = {}
        self._turns = Turns(index)
        self._parses: dict[ParseKey, int] = {}
        self.lines = Counter[ParseKey]()

    def read(self, name: str, prepared: Prepared) -> bool:
        """Index lines of one file until the batch is full. True if the file is finished."""
        self.db.execute("INSERT OR IGNORE INTO logs VALUES (NULL, ?, 0, 0, 0)", (name,))
        query = "SELECT n, size, lines, crc FROM logs WHERE name = ?"
        log, size, lines, crc = self.index.value(query, name)
        for line in self.index.log.lines(name, size):
            record, ready = (prepared and prepared.get(line.data)) or (line.record, None)
            if record:
                self.lines[parse_key(record)] += 1
                self.add(record, log, line, ready)
            else:
                self.index.notice(damage_notice(name))
            size, lines, crc = size + line.length, lines + 1, zlib.crc32(line.data, crc)
            self.size += line.length
            if self.size >= _COMMIT_BYTES:
                break
        query = "UPDATE logs SET size = ?, lines = ?, crc = ? WHERE n = ?"
        self.db.execute(query, (size, lines, crc, log))
        return self.size < _COMMIT_BYTES

    def finish(self) -> None:
        self._turns.finish()
        counts = [(count, self._parse(key)) for key, count in self.lines.items()]
        self.db.executemany("UPDATE parses SET lines = lines + ? WHERE n = ?", counts)
        texts = [text for table in self._folded.values() for text in table.values()]
        self.db.executemany(
            "INSERT OR IGNORE INTO vocabulary VALUES (CAST(? AS TEXT))",
            zip(sorted(words.distinct(b" ".join(set(texts))))),
        )
        for table, rows in self._folded.items():
            insert = f"INSERT INTO {table}(rowid, text) VALUES (?, ?)"
            self.db.executemany(insert, sorted(rows.items()))

    def add(self, record: Record, log: int, line: Line, ready: Derived | None = None) -> None:
        parse, block = self._parse(parse_key(record)), None
        old = stored(self.index, record.id)
        if old:
            if not self._wins(record, digest(record), old):
                if (record.role, record.type) == ("user", "text"):
                    where = (record.id, log, line.start, line.length)
                    self.db.execute("INSERT INTO superseded VALUES (?, ?, ?, ?)", where)
                return
            block = self._keep_vectors(old.n, record)
            self._remove(record.id, old.n)
        if record.withdrawn:
            row = (record.id, record.revision, digest(record))
            self.db.execute("INSERT INTO withdrawn VALUES (?, ?, ?)", row)
            return

        does = activity.call_does(self.db, record)
        if not ready or ready.call_does != does:
            ready = derived.of_record(record, self.index.zone, does)
        session, place = self._place(record)
        ts, tier = micros(record.ts), schema.tier(record)
        self.db.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (old and old.n, record.id, record.revision, ready.digest, log, line.start, line.length,
             ts, session, place, record.actor.casefold(), record.role, record.type, record.kind,
             tier, origin_of(record), parse),
        )  # fmt: skip
        n = self.db.last_insert_rowid()
        activity.add(self.db, n, ready.activity_rows)
        self._folded["talk" if ready.turn else "work"][n] = ready.folded
        if ready.turn:
            self._turns.add(n, record, session, place, ready.turn, block)
        elif block:
            self.db.execute("INSERT INTO highlights VALUES (?, ?, NULL)", (n, block))
        elif record.kind == "compaction" and not record.agent:
            self.db.execute("INSERT INTO compactions VALUES (?)", (n,))

    def drop(self, id: str, n: int) -> None:
        """Remove a record that has no line any more."""
        self._keep_vectors(n, NOTHING)
        self._remove(id, n)

    def _wins(self, record: Record, hashed: int, old: Stored) -> bool:
        if (record.revision, hashed) != old[:2] or old.n is None:
            return (record.revision, hashed) > old[:2]
        # Equal copies from two machines. Any rule will do, if every machine has the same one.
        other = self.index.record(old.n)
        return other is None or (record.source or "") > (other.source or "")

    def _parse(self, key: ParseKey) -> int:
        if key not in self._parses:
            self._parses[key] = self.index.value(
                """INSERT INTO parses VALUES (NULL, ?, ?, ?, 0)
                ON CONFLICT DO UPDATE SET n = n RETURNING n""",
                *key,
            )
        return self._parses[key]

    def _keep_vectors(self, n: int | None, revised: Record) -> int | None:
        """The block with a row's vectors if they fit its revision. Otherwise they are removed."""
        block: int | None = self.index.value(
            "SELECT block FROM turns WHERE n = ?1 UNION SELECT block FROM highlights WHERE n = ?1",
            n,
        )
        if n is None or block is None:
            return None
        if not revised.withdrawn and blocks.still_fits(self.index, n, revised):
            return block
        blocks.remove(self.index, block, n)
        return None

    def _remove(self, id: str, n: int | None) -> None:
        self.db.execute("DELETE FROM withdrawn WHERE id = ?", (id,))
        if n is None:
            return
        table = "talk" if self._turns.remove(n) else "work"
        if self._folded[table].pop(n, None) is None:
            self.db.execute(f"DELETE FROM {table} WHERE rowid = ?", (n,))
        activity.remove(self.db, n)
        self.db.execute(
            f"""INSERT INTO superseded SELECT id, log, start, length FROM records
            WHERE n = ? AND role = 'user' AND type = 'text' AND revision != {_OUTRANKED}""",
            (n,),
        )
        for table in ("records", "compactions", "highlights"):
            self.db.execute(f"DELETE FROM {table} WHERE n = ?", (n,))

    def _place(self, record: Record) -> tuple[int, int]:
        key = (record.session, record.client, record.cwd, record.repo, record.remote)
        if key not in self._places:
            name, *where = (part or "" for part in key)
            session = self.index.value(
                "INSERT INTO sessions(name) VALUES (?) ON CONFLICT DO UPDATE SET n = n RETURNING n",
                name,
            )
            place = self.index.value(
                """INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET n = n RETURNING n""",
                session,
                *where,
            )
            self._places[key] = (session, place)
        return self._places[key]
