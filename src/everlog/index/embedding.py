"""Embed what has no vector yet. The write lock is held to store, never while the model runs."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import islice

from everlog.index import Index, blocks
from everlog.index.update import Progress
from everlog.index.vectors import quantise
from everlog.models import passages
from everlog.models.embedder import Embedder

Lock = Callable[[], AbstractContextManager[bool]]
# For some sessions, short texts that stand for records which are no dialogue.
Highlights = Callable[[Index, list[int]], Iterable[tuple[int, str]]]

_AT_ONCE = 64  # records


class Embedding:
    def __init__(self, index: Index, embedder: Embedder, lock: Lock) -> None:
        self._index, self._embedder, self._lock = index, embedder, lock
        self._model = (embedder.name, embedder.fingerprint)
        with lock():
            if blocks.model(index) != self._model:
                blocks.start_over(index, *self._model)

    def turns(self, progress: Progress | None, limit: int | None) -> int:
        """Embed waiting turns, newest first, and count them."""
        index, done = self._index, 0
        total = min(blocks.waiting(index), 2**63 if limit is None else limit)
        waiting = "SELECT n FROM turns WHERE block IS NULL ORDER BY ts DESC LIMIT ?"
        while batch := index.column(waiting, min(_AT_ONCE, total - done)):
            with index.db:
                digests = self._digests(batch)
                texts = [(n, record.text) for n, record in index.records(batch)]
            parts = [(n, text[a:b]) for n, text in texts for a, b in passages(text)]
            if not self._store("turns", digests, parts):
                break
            done += len(batch)
            if progress:
                progress(done, total)
        return done

    def highlights(self, find: Highlights) -> None:
        """Embed the highlights of the sessions that have grown since the last time."""
        index = self._index
        last = index.value("SELECT coalesce(max(n), 0) FROM records")
        grown = index.column(
            "SELECT DISTINCT +session FROM records WHERE n > (SELECT seen FROM embedder)"
        )
        known = set(index.column("SELECT n FROM highlights")) if grown else set()
        new = iter({n: text for n, text in find(index, grown) if n not in known}.items())
        while parts := list(islice(new, _AT_ONCE)):
            if not self._store("highlights", self._digests(n for n, _ in parts), parts):
                return
        if grown:
            with self._lock():
                index.db.execute("UPDATE embedder SET seen = ?", (last,))

    def _digests(self, rows: Iterable[int]) -> dict[int, int]:
        return {n: self._index.value("SELECT digest FROM records WHERE n = ?", n) for n in rows}

    def _store(self, table: str, digests: dict[int, int], parts: list[tuple[int, str]]) -> bool:
        """Embed and store the parts. Returns False if another process has changed the model."""
        index = self._index
        rows = quantise(self._embedder.passages([text for _, text in parts]))
        with self._lock(), index.db:
            if blocks.model(index) != self._model:
                return False
            # While the model ran, a record may have been revised, or embedded by another process.
            fresh = {
                n
                for n, digest in self._digests(digests).items()
                if digest == digests[n]
                and not index.value(f"SELECT block FROM {table} WHERE n = ?", n)
            }
            kept = [(n, row) for (n, _), row in zip(parts, rows, strict=True) if n in fresh]
            vectors = b"".join(row.tobytes() for _, row in kept)
            block = blocks.append(index, [n for n, _ in kept], vectors)
            if table == "highlights":
                index.db.executemany("INSERT INTO highlights(n) VALUES (?)", zip(fresh))
            index.db.executemany(f"UPDATE {table} SET block = {block} WHERE n = ?", zip(fresh))
        return True
