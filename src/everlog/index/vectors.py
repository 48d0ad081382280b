"""The stored vectors in memory, scanned with SIMD."""

from collections.abc import Sequence
from itertools import takewhile

import numkong
import numpy as np
from numpy.typing import NDArray

from everlog.index import Index, blocks

Rows = NDArray[np.intp]

_SAMPLE = 2048
# Among more rows than this, one bit for each dimension picks those that are compared in full.
_EXACT = 30_000
_SHORTLIST = 4000


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each row fills the int8 range. Its scale is lost, which a cosine does not need."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * (127 / peak)), np.int8)


class Vectors:
    """One array of all rows. After a change, it is read again from the first changed block on."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._state: object = None
        self._blocks: list[tuple[int, int, int]] = []  # number, stamp, rows
        self.rows = self._room = np.empty((0, 0), np.int8)
        self.owners = np.empty(0, np.int32)
        self._signs: tuple[NDArray[np.int8], NDArray[np.uint64]] | None = None

    def compare(self, query: NDArray[np.float32]) -> "Closeness":
        if self._state != (state := self._index.state()):
            self._refresh(len(query))
            self._state = state
        return Closeness(self, quantise(query)[None])

    def owned_by(self, records: Sequence[int]) -> tuple[Rows, Rows]:
        """The rows of these records, and each row's number within its record."""
        wanted = np.array(records, np.int32)
        starts = np.searchsorted(self._sorted_owners, wanted, "left")
        counts = np.searchsorted(self._sorted_owners, wanted, "right") - starts
        passage = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return self._order[np.repeat(starts, counts) + passage], passage

    def shortlist(self, probe: NDArray[np.int8], among: Rows | None) -> Rows:
        """The rows that lie on the probe's side of the mean in most dimensions."""
        if self._signs is None:
            centre = np.rint(self.sample.mean(axis=0)).astype(np.int8)
            parts = np.array_split(self.rows, len(self.rows) // blocks.ROWS + 1)
            bits = np.concatenate([_sign_bits(part, centre) for part in parts])
            # Stored word by word, they let numpy count differences faster than NumKong does.
            self._signs = centre, np.ascontiguousarray(bits.T)
        centre, words = self._signs
        words = words if among is None else words.take(among, axis=1)
        apart = np.zeros(words.shape[1], np.uint16)
        for stored, wanted in zip(words, _sign_bits(probe, centre)[0], strict=True):
            apart += np.bitwise_count(stored ^ wanted)
        # A bound from a sample is far quicker than finding the exact nearest.
        sample = apart[:: len(apart) // (8 * _SAMPLE) + 1]
        rank = _SHORTLIST * len(sample) // len(apart)
        near = np.flatnonzero(apart <= np.partition(sample, rank)[rank])
        return near if among is None else among[near]

    def _refresh(self, width: int) -> None:
        stored = self._index.rows("SELECT n, stamp, length(owners) / 4 FROM blocks ORDER BY n")
        if stored == self._blocks:
            return
        total = sum(count for _, _, count in stored)
        if total > len(self._room) or width != self._room.shape[1]:
            # Untouched room costs no memory.
            self.rows = self._room = np.empty((total + total // 4 + blocks.ROWS, width), np.int8)
            self._blocks = []
        pairs = zip(stored, self._blocks, strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        at = sum(count for _, _, count in stored[:same])
        owners = [self.owners[:at]]
        self._blocks = stored[:same]
        for n, _, count in stored[same:]:
            ids, rows = self._index.value("SELECT owners, vectors FROM blocks WHERE n = ?", n)
            owners.append(np.frombuffer(ids, np.int32))
            self._room[at : at + count] = np.frombuffer(rows, np.int8).reshape(count, width)
            at += count
        self.rows, self.owners = self._room[:total], np.concatenate(owners)
        self.sample = self.rows[:: total // _SAMPLE + 1].copy()
        self._order = np.argsort(self.owners, kind="stable")
        self._sorted_owners = self.owners[self._order]
        self._blocks, self._signs = stored, None


class Closeness:
    """How close each embedded record is to one question.

    Scores are standard deviations above the history's mean, so they suit any model's scale.
    """

    def __init__(self, vectors: Vectors, probe: NDArray[np.int8]) -> None:
        self._vectors, self._probe = vectors, probe
        sample = self._distances(vectors.sample)
        self._mean, self._spread = float(sample.mean()), max(float(sample.std()), 1e-3)

    def nearest(self, count: int, allowed: Sequence[int] | None) -> list[int]:
        vectors = self._vectors
        rows = None if allowed is None else vectors.owned_by(allowed)[0]
        if len(vectors.rows if rows is None else rows) > _EXACT:
            rows = vectors.shortlist(self._probe, rows)
        distances = self._distances(vectors.rows if rows is None else vectors.rows[rows])
        wanted = 3 * count  # a long turn may own several of the nearest passages
        near = np.arange(len(distances))
        if len(distances) > wanted:
            near = np.argpartition(distances, wanted)[:wanted]
        near = near[np.argsort(distances[near], kind="stable")]
        owners = vectors.owners[near if rows is None else rows[near]]
        return list(dict.fromkeys(owners.tolist()))[:count]

    def of(self, records: Sequence[int]) -> dict[int, tuple[float, int]]:
        """For each embedded record, the score and the number of its best passage."""
        rows, passage = self._vectors.owned_by(records)
        scores = (self._mean - self._distances(self._vectors.rows[rows])) / self._spread
        worst_first = np.argsort(scores)
        owners = self._vectors.owners[rows[worst_first]].tolist()
        pairs = zip(scores[worst_first].tolist(), passage[worst_first].tolist(), strict=True)
        return dict(zip(owners, pairs, strict=True))

    def of_all(self) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each passage's record, and its score."""
        distances = self._distances(self._vectors.rows)
        return self._vectors.owners, (self._mean - distances) / self._spread

    def _distances(self, rows: NDArray[np.int8]) -> NDArray[np.float32]:
        if not len(rows):
            return np.empty(0, np.float32)
        # NumKong's `cdist` is slower for one query, and gives NaN for a row of zeros.
        return np.asarray(numkong.angular(rows, self._probe), np.float32)


def _sign_bits(rows: NDArray[np.int8], centre: NDArray[np.int8]) -> NDArray[np.uint64]:
    """Pack one bit for each dimension, set where a row exceeds `centre`, into 64-bit words."""
    bits = np.packbits(rows > centre, axis=1)
    return np.pad(bits, [(0, 0), (0, -bits.shape[1] % 8)]).view(np.uint64)
