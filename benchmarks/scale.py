"""Warm hybrid recall at 100,000 and 1,000,000 records, beside plain FTS5 `OR` plus sqlite-vec.

Every record is a turn, which is the worst case: a sentence drawn from LongMemEval's haystacks.
The stored vectors are generated, since only their number matters here; questions are embedded by
the real model. Needs `pip install sqlite-vec`.
"""

import argparse
import json
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

import apsw
import measure
import numpy as np
import sqlite_vec

from everlog import Memory, config
from everlog.home import Home
from everlog.index import blocks
from everlog.index.vectors import quantise
from everlog.models.embedder import Embedder

SIZES = (100_000, 1_000_000)
SESSION = 40  # turns
FILE = 2000  # turns
QUESTIONS = {"everlog": 60, "plain": 20}  # the plain stack takes two seconds for each
WIDTH = 384
START = datetime(2014, 1, 1, tzinfo=UTC)
PACE = timedelta(minutes=5)


def generated(count: int, chance=np.random.default_rng(0)) -> np.ndarray:  # noqa: B008
    return chance.standard_normal((count, WIDTH), np.float32)


def build(folder: Path, sentences: list[str], size: int) -> None:
    """The same records and as many vectors in a home and in a plain database."""
    folder.mkdir(parents=True)
    texts = random.Random(size).choices(sentences, k=size)
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(fill_plain, folder, texts)
        fill_home(folder, texts)
        beside.result()


def fill_home(folder: Path, texts: list[str]) -> None:
    """In many files, so that ingest uses both cores."""
    (folder / "history").mkdir()
    for start in range(0, len(texts), FILE):
        with (folder / "history" / f"{start:09}.jsonl").open("w") as file:
            for i, text in enumerate(texts[start : start + FILE], start):
                turn = {"ts": (START + i * PACE).isoformat(), "role": ("user", "assistant")[i % 2]}
                print(json.dumps(turn | {"text": text, "session": str(i // SESSION)}), file=file)
    measure.run(measure.everlog(folder / "home", "--timezone", "UTC", "ingest", folder / "history"))
    with Home(folder / "home", "UTC") as home:
        embedder, index = home.models.embedder("default", fetch=True), home.index
        blocks.start_over(index, embedder.name, embedder.fingerprint)
        turns = index.column("SELECT n FROM turns ORDER BY ts DESC")
        with index.db:
            for start in range(0, len(turns), blocks.ROWS):
                owners = turns[start : start + blocks.ROWS]
                block = blocks.append(index, owners, quantise(generated(len(owners))).tobytes())
                index.db.executemany(f"UPDATE turns SET block = {block} WHERE n = ?", zip(owners))


def fill_plain(folder: Path, texts: list[str]) -> None:
    with (db := plain(folder)):
        db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter unicode61')")
        db.execute(
            f"CREATE VIRTUAL TABLE vectors USING vec0(v int8[{WIDTH}] distance_metric=cosine)"
        )
        db.executemany("INSERT INTO words VALUES (?)", zip(texts))
        batches = (quantise(generated(1000)) for _ in range(len(texts) // 1000))
        rows = (row.tobytes() for batch in batches for row in batch)
        db.executemany("INSERT INTO vectors(v) VALUES (vec_int8(?))", zip(rows))


def plain(folder: Path) -> apsw.Connection:
    db = apsw.Connection(str(folder / "plain.db"))
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    return db


def ask(folder: Path, way: str) -> None:
    """Print the time of each question on standard input, in a process of its own."""
    if way == "everlog":
        memory = Memory(folder / "home", timezone="UTC")
        now = memory.stats().last

        def answer(question: str) -> None:
            memory.recall(question, now=now)

    else:
        db, embedder = plain(folder), Embedder.load("default", config.model_cache())

        def answer(question: str) -> None:
            query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            db.execute("SELECT text FROM words(?) ORDER BY rank LIMIT 50", (query,)).fetchall()
            nearest = "SELECT rowid FROM vectors WHERE v MATCH vec_int8(?) AND k = 50"
            db.execute(nearest, (quantise(embedder.query(question)).tobytes(),)).fetchall()

    for question in json.load(sys.stdin):
        start = time.perf_counter()
        answer(question)
        print(time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--longmemeval", type=Path)
    parser.add_argument("--work", type=Path, help="keep the homes here, and use them again")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--ask", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.ask:
        return ask(options.work, options.ask)

    rows, start = [], time.perf_counter()
    with measure.scratch() as scratch:
        path = measure.data("longmemeval_s.json.xz", scratch, options.longmemeval)
        items = json.loads(path.read_bytes())
        questions = [item["question"] for item in items]
        said = {t["content"] for item in items for s in item["haystack_sessions"] for t in s}
        parts = {part for text in said for part in re.split(r"(?<=[.!?])\s+|\n+", text)}
        sentences = sorted(part for part in parts if 40 <= len(part) <= 600)
        del items, said, parts
        for size in options.sizes:
            folder = (options.work or scratch) / str(size)
            if not folder.exists():
                build(folder, sentences, size)
            for way, count in QUESTIONS.items():
                command = [sys.executable, __file__, "--work", folder, "--ask", way]
                cost = measure.run(command, input=json.dumps(questions[: count + 1]))
                times = [1000 * float(seconds) for seconds in cost.output.split()[1:]]
                p95 = quantiles(times, n=20)[-1]
                rows.append([way, size, round(median(times)), round(p95), cost.peak // measure.MB])
    print(measure.hardware(), end="\n\n")
    measure.table(["", "records", "median, ms", "95th percentile, ms", "peak, MB"], rows)
    print(f"Times faster than plain at the largest size: {rows[-1][2] / rows[-2][2]:.1f}")
    print(f"Times its own time at the smallest size: {rows[-2][2] / rows[0][2]:.1f}")
    print(f"This run took {time.perf_counter() - start:.0f} s.")
    return None


if __name__ == "__main__":
    main()
