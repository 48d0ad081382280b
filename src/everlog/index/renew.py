"""Rebuild the index and keep its vectors, which take hours to make. Callers hold the write lock."""

from contextlib import closing

import apsw

from everlog.errors import StorageFailed
from everlog.index import Index, blocks, schema, update
from everlog.index.update import Progress


def rebuild(
    index: Index,
    progress: Progress | None = None,
    *,
    may_shrink: bool = False,
    forgetting: bool = False,
) -> None:
    """With `forgetting`, no byte of the old index stays in its files."""
    path = update.next_path(index)
    if forgetting:
        schema.discard(path)  # an interrupted rebuild may have read the old lines
    # `update.rebuild` resumes from this file, finds it complete, and swaps it in.
    with closing(Index(path, index.log, index.zone)) as fresh:
        if not (lag := update.lag(fresh)).shrunk:
            update.catch_up(fresh, lag.grown, update.counter(progress, sum(lag.grown.values())))
            blocks.carry(index, fresh)
            if forgetting:
                blocks.drop_highlights(fresh)
        for notice in fresh.take_notices():
            index.notice(notice)
    update.rebuild(index, progress, may_shrink=may_shrink or forgetting)
    if forgetting:
        flush(index.db)


def flush(db: apsw.Connection) -> None:
    """Empty the journal. That also waits for every reader who still sees the old content."""
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        raise StorageFailed(
            "Another program keeps reading the index, so forgetting is not finished; "
            "close it and run `everlog sync`."
        )
