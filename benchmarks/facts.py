"""Standing facts: how many of those shown are true and current, and how many are missed or hidden.

    python benchmarks/facts.py [--sealed] [--show]

Each line of `facts-histories/` is a message, with the lasting statements in it as `facts`: a
`quote`, and whether it is still `current` at the end. A model wrote and labelled the histories
without sight of the rules. Tune on `dev/` only: `sealed/` is for reporting.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import measure

from everlog import Memory

HISTORIES = Path(__file__).with_name("facts-histories")


def labelled(memory, history):
    """Add the messages, and give each label as its record, span and whether it is current."""
    labels = []
    for line in history.read_text("utf-8").splitlines():
        message = json.loads(line)
        facts = message.pop("facts", [])
        record = memory.add(message.pop("text"), **message)
        for fact in facts:
            start = record.text.index(fact["quote"])
            labels.append((record.id, start, start + len(fact["quote"]), fact["current"]))
    return labels


def score(history, home, show):
    with Memory(home, "UTC") as memory:
        labels = labelled(memory, history)
        shown = memory.facts(limit=None).facts

    def under(fact):
        start, end = fact.span
        return {it for it in labels if it[0] == fact.record and it[1] < end and start < it[2]}

    current = {label for label in labels if label[3]}
    found = {label for fact in shown for label in under(fact)} & current
    replaced = [earlier for fact in shown for earlier in fact.overrides]
    hidden = {label for fact in replaced for label in under(fact)} & current - found
    verdicts = [
        "right" if under(fact) & current else "outdated" if under(fact) else "no fact"
        for fact in shown
    ]
    if show:
        for verdict, fact in zip(verdicts, shown, strict=True):
            print(f"{verdict:9}{fact.text}", *(f"(replaces {old.text})" for old in fact.overrides))
    counts = Counter(shown=len(shown), current=len(current), found=len(found), hidden=len(hidden))
    counts.update(verdicts)
    return counts


def row(name, counts):
    right = f"{counts['right']} ({counts['right'] / max(counts['shown'], 1):.0%})"
    found = f"{counts['found']} of {counts['current']}"
    wrong = counts["outdated"], counts["no fact"]
    return [name, counts["shown"], right, *wrong, found, counts["hidden"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sealed", action="store_true", help="score the sealed histories")
    parser.add_argument("--show", action="store_true", help="print each fact that is shown")
    arguments = parser.parse_args()
    histories = sorted((HISTORIES / ("sealed" if arguments.sealed else "dev")).glob("*.jsonl"))
    with measure.scratch() as folder:
        scores = {path.stem: score(path, folder / path.stem, arguments.show) for path in histories}
    scores["All"] = sum(scores.values(), Counter())
    measure.table(
        ["History", "Shown", "True and current", "Outdated", "No fact", "Found", "Wrongly hidden"],
        (row(name, counts) for name, counts in scores.items()),
    )


if __name__ == "__main__":
    main()
