"""Standing facts: what the gate keeps, what it overrides, what it is worth, and what it costs.

    python benchmarks/facts.py [--longmemeval PATH] [--transcripts PATH] [--only PART] [--show]

The cues were tuned on the shared questions at even positions, then mended on misses among the odd
ones and on all shared transcripts. Only other data gives a held-out figure.
"""

import argparse
import json
import random
import re
import shutil
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import measure

from everlog import Memory
from everlog.index import fts
from everlog.text import words

LABELS = Path(__file__).with_name("facts-labels.json")
DRAWN = 50
TURNS = 100_000


def moment(stamp):
    return datetime.strptime(re.sub(r" \(\w+\)", "", stamp), "%Y/%m/%d %H:%M").replace(tzinfo=UTC)


def turns(question):
    """Seven-field records, each with whether it is evidence."""
    sessions = zip(question["haystack_dates"], question["haystack_sessions"], strict=True)
    for number, (date, session) in enumerate(sessions):
        for place, turn in enumerate(session):
            record = {
                "ts": (moment(date) + timedelta(seconds=place)).isoformat(),
                "actor": turn["role"],
                "role": turn["role"],
                "type": "text",
                "text": turn["content"],
                "model": None,
                "session": f"s{number}",
            }
            yield record, bool(turn.get("has_answer"))


def ingest(memory, folder, records):
    source = folder / "history.jsonl"
    source.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    memory.ingest(source)
    source.unlink()


def stems(text):
    return set(fts.stems(words.split(text)).split())


def score(question, folder, show):
    history = list(turns(question))
    with Memory(folder / "home", "UTC") as memory:
        ingest(memory, folder, (record for record, _ in history))
        standing = memory.facts(limit=None).facts
        said = [record for record in memory.records() if record.role == "user"]
    shutil.rmtree(folder / "home")
    kept = standing + [earlier for fact in standing for earlier in fact.overrides]
    marked = {(record["session"], record["text"]) for record, evidence in history if evidence}
    evidence = [record for record in said if (record.session, record.text) in marked]
    counts = Counter(
        words=sum(len(record.text.split()) for record in said),
        kept=sum(len(fact.text.split()) for fact in kept),
    )
    if question["question_id"].endswith("_abs"):
        return counts

    def facts_of(record):
        return [fact for fact in kept if record.id in (fact.record, *fact.repeats)]

    answer = str(question["answer"]).lower()
    if literal := [record for record in evidence if answer in record.text.lower()]:
        counts["literal"] = 1
        counts["held"] = any(answer in f.text.lower() for turn in literal for f in facts_of(turn))

    # An evidence turn's statement counts as kept if a fact from that turn has at least half as
    # many words of the question and answer as the turn's best sentence.
    asked = stems(f"{question['question']} {answer}")
    statements = []
    for record in evidence:
        sentences = re.split(r"(?<=[.?!])\s", record.text)
        best = max((len(stems(s) & asked) for s in sentences if not s.endswith("?")), default=0)
        fact = max(facts_of(record), key=lambda f: len(stems(f.text) & asked), default=None)
        if fact and len(stems(fact.text) & asked) >= max(best / 2, 1):
            statements.append((record.session, fact))
    if question["question_type"] != "knowledge-update":
        counts["lasting"] = len(statements)
        counts["hidden"] = sum(fact not in standing for _, fact in statements)
    elif len({session for session, _ in statements}) > 1:
        earlier, later = statements[0][1], statements[-1][1]
        counts["both"] = 1
        counts["stands"] = later in standing
        counts["replaces"] = later in standing and earlier not in standing
        if show and not counts["replaces"]:
            print(f"not replaced: {earlier.text!r} by {later.text!r}")
    return counts


def share(counts, part, whole):
    return f"{counts[part] / max(counts[whole], 1):.3f} ({counts[part]:,} of {counts[whole]:,})"


def gate(questions, folder, show):
    halves = [Counter(), Counter()]
    for number, question in enumerate(questions):
        halves[number % 2].update(score(question, folder, show))
    measures = {
        "The user's words that are kept": ("kept", "words", "0.15 at most"),
        "A kept sentence holds the literal answer": ("held", "literal", "0.70"),
        "Update: the later stands": ("stands", "both", ""),
        "Update: the later stands, the earlier not": ("replaces", "both", "0.80"),
        "Other evidence, overridden": ("hidden", "lasting", ""),
    }
    columns = (*halves, halves[0] + halves[1])
    measure.table(
        ["LongMemEval-S", "Even questions", "Odd questions", "All", "Target"],
        (
            [name, *(share(counts, part, whole) for counts in columns), target]
            for name, (part, whole, target) in measures.items()
        ),
    )


def worth(transcripts, folder, show):
    """Labels name a record and a span. A fact that has none counts as not worth knowing."""
    labels = json.loads(LABELS.read_text("utf-8"))["worth"]
    with Memory(folder / "coding", "UTC") as memory:
        memory.ingest(transcripts)
        facts = sorted(memory.facts(limit=None).facts, key=lambda fact: (fact.record, fact.span))
    drawn = random.Random(7).sample(facts, min(DRAWN, len(facts)))
    verdicts = Counter()
    for fact in drawn:
        key = "{} {}-{}".format(fact.record, *fact.span)
        verdicts[labels.get(key)] += 1
        if show:
            print(key, labels.get(key), fact.text)
    measure.table(
        ["Coding transcripts: facts", "Drawn", "Worth knowing (model-labelled)", "Unlabelled"],
        [[len(facts), len(drawn), verdicts[True], verdicts[None]]],
    )


def cost(questions, folder):
    """One long history, made of the questions' own, each moved back by another week."""

    def history():
        for lap in range(TURNS):
            for record, _ in turns(questions[lap % len(questions)]):
                ts = datetime.fromisoformat(record["ts"]) - timedelta(days=7 * lap)
                yield record | {"ts": ts.isoformat(), "session": f"{lap}-{record['session']}"}

    def timed(call):
        start = time.process_time()
        call()
        return time.process_time() - start

    with Memory(folder / "long", "UTC") as memory:
        records = (record for record, _ in zip(history(), range(TURNS), strict=False))
        base = timed(lambda: ingest(memory, folder, records))
        steps = {"First call": timed(memory.facts), "Nothing new": timed(memory.facts)}
        memory.add("Run the tests, please.")
        steps["After an order"] = timed(memory.facts)
        memory.add("I adopted a greyhound called Biscuit last week.")
        steps["After a fact"] = timed(memory.facts)
        total = memory.facts().total
    measure.table(
        [f"`facts` on {TURNS:,} turns, {total:,} standing", "CPU seconds", "Ratio to ingest"],
        ([name, seconds, seconds / base] for name, seconds in steps.items()),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--longmemeval", type=Path, metavar="PATH")
    parser.add_argument("--transcripts", type=Path, metavar="PATH")
    parser.add_argument("--only", choices=["gate", "worth", "cost"])
    parser.add_argument("--show", action="store_true", help="print misses and the drawn facts")
    arguments = parser.parse_args()
    print(measure.hardware(), end="\n\n")
    with measure.scratch() as folder:
        if arguments.only in (None, "worth"):
            transcripts = measure.data("transcripts.tar.xz", folder, arguments.transcripts)
            worth(transcripts, folder, arguments.show)
        if arguments.only == "worth":
            return
        source = measure.data("longmemeval_s.json.xz", folder, arguments.longmemeval)
        questions = json.loads(source.read_bytes())
        if arguments.only != "cost":
            gate(questions, folder, arguments.show)
        if arguments.only != "gate":
            cost(questions, folder)


if __name__ == "__main__":
    main()
