"""Ask each question, and score the hits. docs/benchmarks.md defines the measures."""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import measure

from everlog import Memory, Record
from retrieval import homes, sets
from retrieval.sets import History, Question

FOLDS = 5
CACHE = Path(__file__).parents[2] / ".benchmark_cache" / "models.db"
UNANSWERABLE = ("unanswerable", "mismatched")
SETS = ("locomo", "longmemeval", "content_time_qs", "coding", "time_qs", "pooled", *UNANSWERABLE)
_FILES = {
    "locomo": "locomo.json.xz",
    "longmemeval": "longmemeval_s.json.xz",
    "temporal": "temporal.tar.xz",
    "transcripts": "transcripts.tar.xz",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    for name in _FILES:
        parser.add_argument(f"--{name}", type=Path, metavar="PATH", help="the official data")
    parser.add_argument("--work", type=Path, help="keep the homes here, and use them again")
    parser.add_argument(
        "--cache",
        type=Path,
        default=CACHE,
        help="where the models' output is kept between runs",
    )


def readers(options: argparse.Namespace, folder: Path) -> dict[str, Callable]:
    """For each set, a function that gives its histories."""
    paths = {}

    def read(source: str, reader: Callable, **more: object) -> Iterator[History]:
        if source not in paths:
            paths[source] = measure.data(_FILES[source], folder, getattr(options, source))
        return reader(paths[source], **more)

    return {
        "locomo": partial(read, "locomo", sets.locomo),
        "longmemeval": partial(read, "longmemeval", sets.longmemeval),
        "unanswerable": partial(read, "longmemeval", sets.longmemeval, answerable=False),
        "mismatched": partial(read, "locomo", sets.locomo_mismatched),
        "pooled": partial(read, "longmemeval", sets.longmemeval_pooled),
        "content_time_qs": partial(read, "temporal", sets.temporal, test="content_time_qs"),
        "time_qs": partial(read, "temporal", sets.temporal, test="time_qs"),
        "coding": partial(read, "transcripts", sets.coding),
    }


def fold(history: History, question: Question, memory: Memory) -> int:
    """Questions about one conversation share a fold. The temporal set reuses LoCoMo's."""
    if history.folder:
        return zlib.crc32(memory.show(min(question.evidence)).record.session.encode()) % FOLDS
    if question.id:
        return zlib.crc32(question.id.encode()) % FOLDS
    return int(history.name.rpartition("-")[2]) % FOLDS


def limit(name: str) -> int:
    return {"time_qs": 2000, "longmemeval": 50, "pooled": 50}.get(name, 10)


def scores(name: str, history: History, question: Question, hits: list[Record]) -> dict[str, float]:
    labels = [homes.label(history, hit) for hit in hits]
    if name == "time_qs":
        right = len(question.evidence.intersection(labels))
        return {"F2": 5 * right / (4 * len(question.evidence) + len(labels))}
    found = len(question.evidence.intersection(labels[:10]))
    result = {"turn@10": float(found > 0) if question.any_one else found / len(question.evidence)}
    if question.sessions:
        first = list(dict.fromkeys(hit.session for hit in hits))[:5]
        result["session@5"] = float(not question.sessions.isdisjoint(first))
    return result


class Results:
    def __init__(self) -> None:
        self._rows = defaultdict(lambda: defaultdict(list))

    def add(self, method: str, category: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            for group in {"all", category}:
                self._rows[name, group != "all", group][method].append(value)

    def print(self, title: str, methods: list[str]) -> None:
        rows = [
            [name, group, len(row[methods[-1]]), *(mean(row[m]) if row[m] else "" for m in methods)]
            for (name, _, group), row in sorted(self._rows.items())
        ]
        measure.table([title, "category", "questions", *methods], rows)
