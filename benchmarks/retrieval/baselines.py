"""Plain BM25, vectors alone and their RRF: the whole question against each record, and no more."""

import re
import sqlite3
from collections import Counter

import numpy as np

from everlog import Memory, Record, config
from everlog.models import DEFAULT_EMBEDDER, passages
from everlog.models.embedder import Embedder

_DEPTH = 100
_RRF = 60


class Baselines:
    """Over the dialogue alone, which scores better for them than tool output as well."""

    def __init__(self, memory: Memory, *, models: bool) -> None:
        self._records = [record for record in memory.records(type="text") if not record.agent]
        # A question may name its speaker.
        texts = [f"{r.actor}: " * (r.actor != r.role) + r.text for r in self._records]
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
        self._db.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", enumerate(texts))
        if models:
            self._embedder = Embedder.load(DEFAULT_EMBEDDER, config.model_cache())
            parts = [(i, text[a:b]) for i, text in enumerate(texts) for a, b in passages(text)]
            self._owners = np.array([i for i, _ in parts])
            self._vectors = self._embedder.passages([text for _, text in parts])

    def rank(self, name: str, question: str, limit: int) -> list[Record]:
        method = {"BM25": self._words, "vectors": self._meaning, "RRF": self._fused}[name]
        return [self._records[i] for i in method(question, max(limit, _DEPTH))[:limit]]

    def _words(self, question: str, depth: int) -> list[int]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        rows = self._db.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT ?", (query, depth))
        return [i for (i,) in rows]

    def _meaning(self, question: str, depth: int) -> list[int]:
        order = np.argsort(-(self._vectors @ self._embedder.query(question)))
        return list(dict.fromkeys(self._owners[order[: 10 * depth]].tolist()))[:depth]

    def _fused(self, question: str, depth: int) -> list[int]:
        votes = Counter()
        for method in (self._words, self._meaning):
            votes.update({i: 1 / (_RRF + k) for k, i in enumerate(method(question, depth), 1)})
        return [i for i, _ in votes.most_common()]
