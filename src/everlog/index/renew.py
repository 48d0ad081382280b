"""Rebuild the index and keep its vectors, which take hours to make. Callers hold the write lock."""

from contextlib import closing

import apsw

from everlog import stores
from everlog.errors import ArchiveDamaged, StorageFailed
from everlog.index import Index, blocks, schema, update
from everlog.index.update import Progress


def rebuild(
    index: Index,
    progress: Progress | None = None,
    *,
    may_shrink: bool = False,
    forgetting: bool = False,
) -> None:
    """Build a new index beside the old one, then swap it in. Resumes if it was interrupted.

    Unless `may_shrink`, the old one stays if it has records that the log lacks.
    With `forgetting`, no byte of the old one stays in its files.
    """
    path = index.home / stores.NEXT_INDEX.path
    if forgetting:
        schema.discard(path)  # an interrupted rebuild may have read the old lines
    with closing(Index(path, index.log, index.zone)) as fresh, index.as_stored():
        if fresh.outdated or update.lag(fresh).shrunk:
            fresh.reset()
        grown = update.lag(fresh).grown
        update.catch_up(fresh, grown, update.counter(progress, sum(grown.values())))
        lost = 0 if may_shrink or forgetting else _missing(index, fresh)
        if not lost:
            blocks.copy_vectors(index, fresh)
            if forgetting:
                blocks.drop_highlights(fresh)
            schema.copy(fresh.db, index.db)
        for notice in fresh.take_notices():
            index.notice(notice)
    schema.discard(path)
    if lost:
        raise ArchiveDamaged(
            f"The log lacks {lost:,} of the indexed records, so the old index was kept; "
            "`everlog reparse` recreates them from the originals."
        )
    if forgetting:
        flush(index.db)


def flush(db: apsw.Connection) -> None:
    """Empty the journal. That also waits for every reader who still sees the old content."""
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        raise StorageFailed(
            "Another program keeps reading the index, so forgetting is not finished; "
            "close it and run `everlog sync`."
        )


def _missing(old: Index, new: Index) -> int:
    ids = old.db.execute("SELECT id FROM records")
    return sum(update.stored(new, id) is None for (id,) in ids)
