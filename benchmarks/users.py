"""Serve many users from one process: its peak memory, and a recall's cost to that of a lone user.

python benchmarks/users.py [LOCOMO] [--users 1000]

Every user has a copy of one embedded LoCoMo conversation. They are asked in turn, so none is still
open when their turn comes: the worst case. The lone user is asked the same questions in between.
"""

import argparse
import json
import shutil
import statistics
import sys
import time
from pathlib import Path

import measure
from retrieval import sets

from everlog import Memory, paths

MODES = ("hybrid", "words")


def prepare(home: Path, history: sets.History, users: int) -> None:
    source = home.with_name("history.jsonl")
    source.write_text("".join(json.dumps(turn) + "\n" for turn in history.turns))
    with Memory(home, timezone="UTC") as app:
        first = app.for_user("0")
        first.ingest(source)
        first.embed()
    for number in range(1, users):
        shutil.copytree(first.home, paths.user_home(home, str(number)))
    shutil.copytree(first.home, home.with_name("alone"))


def serve(home: Path, users: int, questions: list[str]) -> dict[str, list[float]]:
    """For each mode, the median CPU seconds of a recall: alone, and as one of many."""

    def timed(memory_of, question: str, mode: str) -> float:
        start = time.process_time()
        assert memory_of().recall(question, mode=mode).hits
        return time.process_time() - start

    medians = {}
    with Memory(home, "UTC") as app, Memory(home.with_name("alone"), "UTC") as alone:
        for memory in (alone, *(app.for_user(str(number)) for number in range(users))):
            memory.add("Good morning.", session="today")
            # This embeds the new turn, which the lone user would not pay for at each question.
            memory.recall("good morning")
        for mode in MODES:
            pairs = []
            for number in range(users):
                question = questions[number % len(questions)]
                both = [lambda: alone, lambda id=str(number): app.for_user(id)]
                step = 1 if number % 2 else -1  # whoever is asked first fills the caches of words
                pairs.append([timed(one, question, mode) for one in both[::step]][::step])
            medians[mode] = [statistics.median(column) for column in zip(*pairs, strict=True)]
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?")
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--serve", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        print(json.dumps(serve(options.serve, options.users, json.load(sys.stdin))))
        return
    with measure.scratch() as folder:
        history = next(sets.locomo(measure.data("locomo.json.xz", folder, options.path)))
        prepare(folder / "app", history, options.users)
        command = [sys.executable, __file__, "--serve", folder / "app", "--users", options.users]
        cost = measure.run(command, input=json.dumps([q.text for q in history.questions]))
    print(f"{options.users:,} users with {len(history.turns)} turns each; {measure.hardware()}")
    print(f"Peak memory: {cost.peak // measure.MB} MB, with the embedder loaded twice")
    measure.table(
        ["Mode", "Alone, ms", "Among many, ms", "Ratio"],
        [[m, 1e3 * a, 1e3 * b, b / a] for m, (a, b) in json.loads(cost.output).items()],
    )


if __name__ == "__main__":
    main()
