"""Embed the dialogue, and scan its vectors with SIMD. The only module here that needs numpy."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import numpy as np
import simsimd
from numpy.typing import NDArray

from everlog.index import Index, blocks
from everlog.index.update import Progress
from everlog.models import passages
from everlog.models.embedder import Embedder

_TURNS_AT_ONCE = 64
_SAMPLE = 4096


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each row fills the int8 range. Its scale is lost, which a cosine does not need."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * (127 / peak)), np.int8)


def embed(
    index: Index,
    embedder: Embedder,
    lock: Callable[[], AbstractContextManager[bool]],
    progress: Progress | None,
    limit: int | None,
) -> int:
    """Embed waiting turns, newest first, and count them. The lock is held only to store."""
    with lock():
        if blocks.model(index) != (embedder.name, embedder.fingerprint):
            blocks.start_over(index, embedder.name, embedder.fingerprint)
    total = min(blocks.waiting(index), limit if limit is not None else 2**63)
    done = 0
    while done < total:
        batch = index.rows(
            """SELECT n, digest FROM turns JOIN records USING (n)
            WHERE block IS NULL ORDER BY turns.ts DESC LIMIT ?""",
            min(_TURNS_AT_ONCE, total - done),
        )
        if not batch:
            break
        texts = {n: record.text for n, record in index.records(n for n, _ in batch)}
        parts = [(n, text[a:b]) for n, text in texts.items() for a, b in passages(text)]
        rows = quantise(embedder.passages([text for _, text in parts]))
        with lock(), index.db:
            if blocks.model(index) != (embedder.name, embedder.fingerprint):
                break  # another process has changed the model
            # While the model ran, a turn may have been revised, or embedded by another process.
            check = "SELECT 1 FROM turns JOIN records USING (n) WHERE n = ? AND digest = ?"
            fresh = {
                n for n, digest in batch if index.value(f"{check} AND block IS NULL", n, digest)
            }
            kept = [(n, row) for (n, _), row in zip(parts, rows, strict=True) if n in fresh]
            block = blocks.append(
                index, [n for n, _ in kept], b"".join(r.tobytes() for _, r in kept)
            )
            index.db.executemany(f"UPDATE turns SET block = {block} WHERE n = ?", zip(fresh))
        done += len(batch)
        if progress:
            progress(done, total)
    return done


class Vectors:
    """The stored vectors in memory. Only a block that has changed is read again."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._blocks: dict[int, tuple[NDArray[np.int32], NDArray[np.int8]]] = {}  # by stamp
        self._join()

    def compare(self, query: NDArray[np.float32]) -> "Closeness":
        self._refresh()
        probe = quantise(query)[None]
        distances = np.empty((1, len(self.owners)), np.float32)
        start = 0
        for _, rows in self._blocks.values():
            out = distances[:, start : start + len(rows)]
            out[:] = simsimd.cdist(probe, rows, metric="cosine", out_dtype="float32")
            start += len(rows)
        return Closeness(self, distances[0])

    def _refresh(self) -> None:
        stamps = self._index.rows("SELECT stamp, n FROM blocks WHERE length(owners)")
        if {stamp for stamp, _ in stamps} != self._blocks.keys():
            self._blocks = {stamp: self._blocks.get(stamp) or self._read(n) for stamp, n in stamps}
            self._join()

    def _read(self, n: int) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
        ids, rows = self._index.value("SELECT owners, vectors FROM blocks WHERE n = ?", n)
        owners = np.frombuffer(ids, np.int32)
        return owners, np.frombuffer(rows, np.int8).reshape(len(owners), -1)

    def _join(self) -> None:
        self.owners = np.concatenate(
            [np.empty(0, np.int32), *(o for o, _ in self._blocks.values())]
        )
        self.order = np.argsort(self.owners, kind="stable")
        self.sorted_owners = self.owners[self.order]


class Closeness:
    """How close each turn is to one question.

    Scores are standard deviations above the history's mean, so they suit any model's scale.
    """

    def __init__(self, vectors: Vectors, distances: NDArray[np.float32]) -> None:
        self._vectors, self._distances = vectors, distances
        sample = distances[:: len(distances) // _SAMPLE + 1] if len(distances) else np.zeros(1)
        self._mean, self._spread = float(sample.mean()), max(float(sample.std()), 1e-3)

    def nearest(self, count: int, allowed: Sequence[int] | None) -> list[int]:
        owners, distances = self._vectors.owners, self._distances
        if allowed is not None:
            keep = np.isin(owners, np.array(allowed, np.int32))
            owners, distances = owners[keep], distances[keep]
        wanted = 3 * count  # a long turn may own several of the nearest passages
        near = np.arange(len(distances))
        if len(distances) > wanted:
            near = np.argpartition(distances, wanted)[:wanted]
        near = near[np.argsort(distances[near], kind="stable")]
        return list(dict.fromkeys(owners[near].tolist()))[:count]

    def of(self, turns: Sequence[int]) -> dict[int, tuple[float, int]]:
        """For each embedded turn, the score and the number of its best passage."""
        vectors, wanted = self._vectors, np.array(turns, np.int32)
        starts = np.searchsorted(vectors.sorted_owners, wanted, "left")
        counts = np.searchsorted(vectors.sorted_owners, wanted, "right") - starts
        passage = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        rows = vectors.order[np.repeat(starts, counts) + passage]
        scores = (self._mean - self._distances[rows]) / self._spread
        worst_first = np.argsort(scores)
        owners = vectors.owners[rows[worst_first]].tolist()
        pairs = zip(scores[worst_first].tolist(), passage[worst_first].tolist(), strict=True)
        return dict(zip(owners, pairs, strict=True))
