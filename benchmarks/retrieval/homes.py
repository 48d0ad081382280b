"""A home for each history, through `Memory.ingest`, with model output cached by text."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from everlog import Memory, Record
from everlog.models.embedder import Embedder
from everlog.models.reranker import Reranker
from retrieval.sets import History


def remember_models(path: Path) -> None:
    """Load each model once, and run it once for each text: that is most of a run's time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=60)
    db.execute("CREATE TABLE IF NOT EXISTS vectors(key BLOB PRIMARY KEY, vector BLOB)")
    embed, ask, score = Embedder.passages, Embedder.query, Reranker.scores

    def cached(prefix: str, texts: list[str], run) -> np.ndarray:
        keys = [_key(prefix + text) for text in texts]
        select = "SELECT vector FROM vectors WHERE key = ?"
        rows = {key: row[0] for key in keys if (row := db.execute(select, (key,)).fetchone())}
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in rows}:
            made = run(list(new.values())).astype(np.float16)
            fresh = {key: row.tobytes() for key, row in zip(new, made, strict=True)}
            with db:
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
            rows |= fresh
        return np.array([np.frombuffer(rows[key], np.float16) for key in keys], np.float32)

    Embedder.passages = lambda self, texts: cached("", texts, lambda new: embed(self, new))
    Embedder.query = lambda self, text: cached("\0", [text], lambda _: ask(self, text)[None])[0]
    Reranker.scores = lambda self, question, texts: cached(
        f"\0{question}\0", texts, lambda new: score(self, question, new)
    ).ravel()
    for kind in (Embedder, Reranker):
        kind.load = cache(kind.load)


@contextmanager
def opened(history: History, work: Path, *, models: bool) -> Iterator[Memory]:
    """A home that is already in `work` is used again."""
    source = history.folder or work / f"{history.name}.jsonl"
    home = work / history.name
    new = not home.exists()
    with Memory(home, timezone="UTC") as memory:
        if new:
            if not history.folder:
                source.write_text("".join(json.dumps(turn) + "\n" for turn in history.turns))
            memory.ingest(source)
        if models:
            memory.embed(reranker=True)
        yield memory


def label(history: History, record: Record) -> int | str:
    """What a question's evidence calls this record."""
    return record.id if history.folder else int(record.source.rpartition(":")[2])


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
