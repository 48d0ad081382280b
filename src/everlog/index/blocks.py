"""Store vectors as int8 rows in large blobs, each row with the number of its record."""

import os
from array import array

from everlog.index import Index, schema
from everlog.records import Record, digest

ROWS = 1024  # a block is closed once it has this many


def model(index: Index) -> tuple[str, str] | None:
    """The name and fingerprint of the embedder that made the stored vectors."""
    row: tuple[str, str] | None = index.value("SELECT name, fingerprint FROM embedder")
    return row


def has_vectors(index: Index) -> bool:
    return bool(index.value("SELECT 1 FROM blocks WHERE length(owners) LIMIT 1"))


def waiting(index: Index) -> int:
    """How many turns have no vector yet."""
    return int(index.value("SELECT count(*) FROM turns WHERE block IS NULL"))


def calls_waiting(index: Index) -> bool:
    """Whether there are tool calls that have not been considered for a vector yet."""
    return bool(index.value("SELECT 1 FROM calls WHERE n > (SELECT seen FROM embedder) LIMIT 1"))


def start_over(index: Index, name: str, fingerprint: str) -> None:
    """Drop all vectors: those of two models cannot be compared."""
    with index.db:
        index.db.execute("DELETE FROM blocks; DELETE FROM highlights; DELETE FROM embedder")
        index.db.execute("UPDATE turns SET block = NULL")
        index.db.execute("INSERT INTO embedder VALUES (?, ?, 0)", (name, fingerprint))


def append(index: Index, owners: list[int], vectors: bytes) -> int:
    """Add rows to the last block, or to a new one, and return that block's number."""
    last = index.value("SELECT n, owners, vectors FROM blocks ORDER BY n DESC LIMIT 1")
    if not last or len(array("i", last[1])) >= ROWS:
        last = (None, b"", b"")
    _write(index, last[0], array("i", last[1]) + array("i", owners), last[2] + vectors)
    return index.db.last_insert_rowid()


def remove(index: Index, block: int | None, owner: int) -> None:
    row = index.value("SELECT owners, vectors FROM blocks WHERE n = ?", block)
    if row and owner in (owners := array("i", row[0])):
        width = len(row[1]) // len(owners)
        first, count = owners.index(owner), owners.count(owner)
        del owners[first : first + count]
        _write(index, block, owners, row[1][: first * width] + row[1][(first + count) * width :])


def of_wording(index: Index, wording: int) -> list[bytes]:
    """The vectors that have been made of the text with this hash, if any."""
    row = index.value(
        """SELECT h.n, b.n, owners, length(vectors) FROM highlights h JOIN blocks b ON b.n = block
        WHERE wording = ? LIMIT 1""",
        wording,
    )
    if not row:
        return []
    owners = array("i", row[2])
    width, part = row[3] // len(owners), "SELECT substr(vectors, ?, ?) FROM blocks WHERE n = ?"
    rows = [at for at, owner in enumerate(owners) if owner == row[0]]
    return [index.value(part, at * width + 1, width, row[1]) for at in rows]


def copy_vectors(old: Index, new: Index) -> None:
    """Give a new index the vectors of the texts that it shares with an old one."""
    if not (made_by := model(old)):
        return
    start_over(new, *made_by)
    has_wordings = old.value("SELECT 1 FROM pragma_table_info('highlights') WHERE name = 'wording'")
    wordings = dict(old.rows("SELECT n, wording FROM highlights")) if has_wordings else {}
    without = set(old.column("SELECT n FROM turns WHERE block IS NOT NULL"))
    with new.db:
        for ids, vectors in old.db.execute("SELECT owners, vectors FROM blocks ORDER BY n"):
            owners = array("i", ids)
            without.difference_update(owners)
            moved = {owner: n for owner in set(owners) if (n := _same_record(old, owner, new))}
            if not moved:
                continue
            width = len(vectors) // len(owners)
            rows = [row for row, owner in enumerate(owners) if owner in moved]
            kept = b"".join(vectors[row * width : (row + 1) * width] for row in rows)
            _write(new, None, array("i", (moved[owners[row]] for row in rows)), kept)
            block = new.db.last_insert_rowid()
            for owner, n in moved.items():
                if not new.value("UPDATE turns SET block = ? WHERE n = ? RETURNING n", block, n):
                    row = (n, block, wordings.get(owner))
                    new.db.execute("REPLACE INTO highlights VALUES (?, ?, ?)", row)
        # Turns that needed no vector must not wait for one again.
        if done := [n for turn in without if (n := _same_record(old, turn, new))]:
            block = append(new, [], b"")
            new.db.executemany(f"UPDATE turns SET block = {block} WHERE n = ?", zip(done))


def drop_highlights(index: Index) -> None:
    """Drop the vectors that were made from several records, since one may be forgotten."""
    with index.db:
        composed = "DELETE FROM highlights WHERE wording IS NULL RETURNING n, block"
        for n, block in index.rows(composed):
            remove(index, block, n)


def choose_highlights_again(index: Index) -> None:
    """Have the next round of embedding look at every session."""
    index.db.execute("UPDATE embedder SET seen = 0")


def _same_record(old: Index, n: int, new: Index) -> int | None:
    row = old.value("SELECT id, digest FROM records WHERE n = ?", n)
    found = row and new.value("SELECT n, digest FROM records WHERE id = ?", row[0])
    if not found:
        return None
    if found[1] == row[1] or ((revised := new.record(found[0])) and still_fits(old, n, revised)):
        return int(found[0])
    return None


def still_fits(index: Index, n: int, revised: Record) -> bool:
    """Whether the vectors of the record in this row also stand for a revision of it."""
    hashed, tier = index.value("SELECT digest, tier FROM records WHERE n = ?", n)
    embedded = index.record(n)
    return (
        embedded is not None
        and digest(embedded) == hashed  # or `forget` has blanked the line since
        and (embedded.text, tier) == (revised.text, schema.tier(revised))
    )


def _write(index: Index, block: int | None, owners: "array[int]", vectors: bytes) -> None:
    # A random stamp tells readers that their copy is old, even across a rebuild.
    stamp = int.from_bytes(os.urandom(7))
    row = (block, stamp, owners.tobytes(), vectors)
    index.db.execute("REPLACE INTO blocks VALUES (?, ?, ?, ?)", row)
