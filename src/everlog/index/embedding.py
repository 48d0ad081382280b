"""Embed what has no vector yet. The write lock is held to store, never while the model runs."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from everlog.index import Index, blocks, highlights
from everlog.index.update import Progress
from everlog.index.vectors import quantise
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
                records = list(index.records(batch))
            parts = [(n, text) for n, turn in records for text in highlights.to_embed(turn)]
            if not self._store_turns(digests, parts):
                break
            done += len(batch)
            if progress:
                progress(done, total)
        return done

    def highlights(self, episodes: Highlights, progress: Progress | None) -> None:
        """Embed the episodes, commands, plans and reports of the sessions that have grown."""
        index = self._index
        last = index.value("SELECT coalesce(max(n), 0) FROM records")
        grown = index.column(
            "SELECT DISTINCT +session FROM records WHERE n > (SELECT seen FROM embedder)"
        )
        if not grown:
            return
        known = set(index.column("SELECT n FROM highlights WHERE wording IS NULL"))
        composed = {n: [text] for n, text in episodes(index, grown) if n not in known}
        new = {n: texts for n, texts in highlights.texts(index, grown) if texts} | composed
        for start in range(0, len(rows := list(new)), _AT_ONCE):
            batch = {n: new[n] for n in rows[start : start + _AT_ONCE]}
            wordings = {n: _hash(texts) for n, texts in batch.items() if n not in composed}
            if not self._store_highlights(batch, wordings):
                return
            if progress:
                progress(start + len(batch), len(rows))
        with self._lock():
            index.db.execute("UPDATE embedder SET seen = ?", (last,))

    def _store_highlights(self, batch: dict[int, list[str]], wordings: dict[int, int]) -> bool:
        """Embed and store the passages. Returns False if another process has changed the model."""
        index, digests = self._index, self._digests(batch)
        made: dict[str, bytes] = {}
        # The same command is run over and over, and the model reads it only once.
        for n, wording in wordings.items():
            made.update(zip(batch[n], blocks.of_wording(index, wording), strict=False))
        new = list({text: 0 for texts in batch.values() for text in texts if text not in made})
        made.update(zip(new, self._vectors(new), strict=True))
        with self._lock(), index.db:
            if blocks.model(index) != self._model:
                return False
            fresh = self._unchanged(digests)
            for n in fresh:
                blocks.remove(index, index.value("SELECT block FROM highlights WHERE n = ?", n), n)
            block = self._append([(n, made[text]) for n in fresh for text in batch[n]])
            rows = [(n, block, wordings.get(n)) for n in fresh]
            index.db.executemany("REPLACE INTO highlights VALUES (?, ?, ?)", rows)
        return True

    def _store_turns(self, digests: dict[int, int], parts: list[tuple[int, str]]) -> bool:
        """Embed and store the parts. Returns False if another process has changed the model."""
        index = self._index
        rows = self._vectors([text for _, text in parts])
        with self._lock(), index.db:
            if blocks.model(index) != self._model:
                return False
            embedded = "SELECT block FROM turns WHERE n = ?"  # by another process, meanwhile
            fresh = {n for n in self._unchanged(digests) if not index.value(embedded, n)}
            kept = [(n, row) for (n, _), row in zip(parts, rows, strict=True) if n in fresh]
            block = self._append(kept)
            index.db.executemany(f"UPDATE turns SET block = {block} WHERE n = ?", zip(fresh))
        return True

    def _vectors(self, texts: list[str]) -> list[bytes]:
        return [row.tobytes() for row in quantise(self._embedder.passages(texts))] if texts else []

    def _append(self, rows: list[tuple[int, bytes]]) -> int:
        return blocks.append(self._index, [n for n, _ in rows], b"".join(row for _, row in rows))

    def _digests(self, rows: Iterable[int]) -> dict[int, int]:
        return {n: self._index.value("SELECT digest FROM records WHERE n = ?", n) for n in rows}

    def _unchanged(self, digests: dict[int, int]) -> list[int]:
        """The records that were not revised or removed while the model ran."""
        now = self._digests(digests)
        return [n for n, digest in now.items() if digest is not None and digest == digests[n]]


def _hash(texts: list[str]) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(texts).encode()).digest()[:7])
