"""How often recall answers a developer's questions about the shared transcripts.

`coding-dev.jsonl` is for choosing features and fitting weights. `coding-sealed.jsonl` asks about
other sessions, and is only for reporting. The script uses nothing but `Memory.recall`, so an older
version can be measured with it too.
"""

import argparse
import json
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean, median

import measure

from everlog import Memory

DEPTHS = (1, 3, 10)


def questions(part: str) -> list[dict]:
    path = Path(__file__).with_name(f"coding-{part}.jsonl")
    return list(map(json.loads, path.read_bytes().splitlines()))


def score(memory: Memory, asked: list[dict], mode: str) -> None:
    by_kind, seconds = defaultdict(list), []
    memory.recall("a first question loads the models", mode=mode)
    for question in asked:
        now, start = datetime.fromisoformat(question["now"]), time.process_time()
        answer = memory.recall(question["question"], now=now, mode=mode, order="rank")
        seconds.append(time.process_time() - start)
        right = [hit.id in question["evidence"] for hit in answer.hits]
        flagged = any(notice.startswith(("Weak", "Nothing")) for notice in answer.notices)
        figures = [*(any(right[:depth]) for depth in DEPTHS), flagged]
        by_kind[question["category"]].append(figures)
        if question["evidence"]:
            by_kind["all answerable"].append(figures)
    rows = [
        [kind, len(found), *(float(mean(column)) for column in zip(*found, strict=True))]
        for kind, found in sorted(by_kind.items())
    ]
    measure.table([mode, "questions", *(f"hit@{depth}" for depth in DEPTHS), "flagged"], rows)
    print(f"Median CPU time of an answer: {1000 * median(seconds):.0f} ms\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with all the transcripts, embedded")
    parser.add_argument("--part", choices=("dev", "sealed"), default="dev")
    parser.add_argument("--modes", nargs="+", default=["hybrid", "auto"])
    options = parser.parse_args()
    with Memory(options.home, timezone="UTC") as memory:
        for mode in options.modes:
            score(memory, questions(options.part), mode)


if __name__ == "__main__":
    main()
