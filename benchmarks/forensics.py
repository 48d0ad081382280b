"""Replay and commits on real Claude Code transcripts, and what they cost.

python benchmarks/forensics.py [TRANSCRIPTS]
"""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import forensics_key as key
import measure

from everlog import Memory

QUESTIONS = [
    "why did the lint check fail",
    "how are checkpoints condensed on commit",
    "the session id format",
    "rewind to an earlier checkpoint",
    "what did we decide about telemetry",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="a folder of Claude Code transcripts")
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        source = measure.data("transcripts.tar.xz", folder, arguments.path)
        source = source if arguments.path else source / "claude-code"
        truths = list(key.truths(source))
        with Memory(folder / "home") as memory:
            memory.ingest(source)
            print("Replay, wherever a transcript records a file's content\n")
            score(memory, truths)
            commits(memory, source)
            speed(memory, truths)
        edits = [truth for truth in truths if truth.kind in ("after an edit", "before a change")]
        for number, names in enumerate([key.ORIGINALS, (*key.ORIGINALS, "structuredPatch")]):
            key.blank(source, folder / f"blanked-{number}", names)
            with Memory(folder / f"home-{number}") as memory:
                memory.ingest(folder / f"blanked-{number}")
                print(f"Replay with {', '.join(names)} blanked out\n")
                score(memory, edits)
    print(measure.hardware())


def score(memory: Memory, truths: list[key.Truth]) -> None:
    given, right = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for truth in truths:
        state = memory.replay(truth.path, truth.at, truth.session)
        given[truth.kind, state.status] += 1
        if state.status == "partial":
            lines = truth.content.split("\n")
            parts = ("\n".join(lines[first - 1 : last]) for first, last in state.known)
            right[truth.kind, state.status] += all(part in state.content for part in parts)
        else:
            right[truth.kind, state.status] += state.content == truth.content
    statuses = ("exact", "inferred", "partial")
    rows = []
    for kind, count in Counter(truth.kind for truth in truths).items():
        cells = [f"{right[kind, status]} of {given[kind, status]}" for status in statuses]
        whole = (given[kind, "exact"] + given[kind, "inferred"]) / count
        rows.append([kind, count, *cells, given[kind, "unknown"], whole])
    measure.table(["state", "asked", *(f"{s}: right" for s in statuses), "unknown", "whole"], rows)


def commits(memory: Memory, source: Path) -> None:
    confirmed = key.confirmed_commits(source)
    found = [commit.hash for commit in memory.commits(limit=10**6)]
    row = [len(confirmed), len(confirmed & set(found)), sum(h not in confirmed for h in found)]
    measure.table(["commits that output confirms", "found", "others found"], [row])


def speed(memory: Memory, truths: list[key.Truth]) -> None:
    asked = truths[:: max(len(truths) // 100, 1)]
    roots = list(memory.stats().projects)[:5]
    jobs = {
        "recall --mode words": (
            median(lambda question: memory.recall(question, mode="words"), QUESTIONS * 20),
            [["recall", question, "--mode", "words"] for question in QUESTIONS],
        ),
        "replay": (
            median(lambda truth: memory.replay(truth.path, truth.at), asked),
            [["replay", truth.path, "--at", truth.at.isoformat()] for truth in asked[::20]],
        ),
        "status": (median(memory.status, roots * 20), [["status", root] for root in roots]),
    }
    rows = []
    for name, (call, commands) in jobs.items():
        costs = [measure.run(measure.everlog(memory.home, *words)).cpu for words in commands * 2]
        rows.append([name, 1000 * call, 1000 * statistics.median(costs)])
    _, call, command = rows[0]
    measure.table(
        ["median CPU", "call, ms", "command, ms", "call / recall", "command / recall"],
        [[*row, row[1] / call, row[2] / command] for row in rows],
    )


def median(job: Callable[[Any], object], values: Iterable[Any]) -> float:
    seconds = []
    for value in values:
        start = time.process_time()
        job(value)
        seconds.append(time.process_time() - start)
    return statistics.median(seconds)


if __name__ == "__main__":
    main()
