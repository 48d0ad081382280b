"""Refit the flag for a weak match in small histories, and print its cross-validated error rates.

The histories are a few sessions each, cut from LoCoMo, LongMemEval and the coding transcripts. A
question counts as answerable if the first five hits hold its evidence, and as never discussed if
it was written for another history.
"""

import argparse
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path

import coding
import fit
import measure
import numpy as np
from retrieval import homes, scoring
from retrieval.sets import History, Question

from everlog import Memory
from everlog.recall import confidence, ranking

FALSELY_WEAK = 0.06
SIGNS = (
    *("constant", "coverage", "unknown words", "words", "meaning", "speaker"),
    *("in window", "history size", "letters missed", "name found", "name missed", "name unknown"),
)
MOST = 8  # questions of each sort for one history


def both_cases(question, ranked, names, fold: int, weak: bool, set="") -> Iterator[fit.Example]:
    """An example as it was typed, and one in lower case, where no name stands out."""
    for text, share in ((question.text, 1), (question.text.lower(), 0.3)):
        signs = confidence.signs(question._replace(text=text), ranked)
        options = [{name: signs[name] for name in names if name in signs}, {}]
        yield fit.Example(fold, share, options, [weak, not weak], set)


def fit_flag(examples: list[fit.Example], falsely: float) -> dict[str, float]:
    """Weights that call this share of the answerable questions weak."""

    def odds(weights: dict[str, float], example: fit.Example) -> float:
        return sum(weights[name] * value for name, value in example.options[0].items())

    def fitted(chosen: list[fit.Example]) -> dict[str, float]:
        weights = fit.regression(chosen)
        answerable = [odds(weights, e) for e in chosen if e.right[1] and e.share == 1]
        threshold = float(np.quantile(answerable, 1 - falsely))
        return weights | {"constant": round(weights["constant"] - threshold, 3)}

    flagged = defaultdict(list)
    for fold in range(scoring.FOLDS):
        weights = fitted([example for example in examples if example.fold != fold])
        for example in (e for e in examples if e.fold == fold and e.share == 1):
            sort = "never discussed" if example.right[0] else "answerable"
            flagged[f"{example.set} {sort}".strip()].append(odds(weights, example) > 0)
    rates = (f"{name} {np.mean(each):.3f} of {len(each)}" for name, each in sorted(flagged.items()))
    print("Flagged:", ", ".join(rates))
    return fitted(examples)


def cut(history: History, others: list[Question], draw: random.Random, count: int) -> History:
    """Some sessions of a history, among them one with evidence, and questions of both sorts."""
    line = min(draw.choice([q for q in history.questions if q.evidence]).evidence)
    sessions = sorted({turn["session"] for turn in history.turns})
    kept = {history.turns[line - 1]["session"], *draw.sample(sessions, count - 1)}
    lines = [n for n, turn in enumerate(history.turns, 1) if turn["session"] in kept]
    moved = {old: new for new, old in enumerate(lines, 1)}
    inside = [
        replace(question, evidence={moved[n] for n in question.evidence if n in moved})
        for question in history.questions
        if not question.evidence.isdisjoint(moved)
    ][:MOST]
    absent = [replace(q, evidence=set()) for q in draw.sample(others, len(inside))]
    name = f"small-{history.name}-{line}-{count}"
    return History(name, [history.turns[n - 1] for n in lines], questions=inside + absent)


def coding_history(home: Path) -> History:
    """The dialogue of the sessions that the development questions ask about."""
    history, lines, asked = History("coding"), {}, coding.questions("dev")
    with Memory(home, timezone="UTC") as memory:
        for session in sorted({item["session"] for item in asked if item["session"]}):
            for r in memory.records(session=session, type="text"):
                if not r.agent:
                    lines[r.id] = history.say(r.ts, r.actor, r.role, r.text, session)
    for item in asked:
        evidence = {lines[id] for id in item["evidence"] if id in lines}
        if evidence or not item["evidence"]:
            now = datetime.fromisoformat(item["now"])
            history.questions.append(Question(item["question"], now, item["category"], evidence))
    return history


def histories(readers: dict, home: Path, mode: str) -> Iterator[tuple[str, int, History]]:
    """Each small history, with its set and its fold."""
    draw = random.Random(0)
    pairs = zip(readers["locomo"](), readers["mismatched"](), strict=True)
    for fold, (history, other) in enumerate(pairs):
        for count in (1, 1, 1, 2, 2, 3, 5, 7):
            yield "locomo", fold, cut(history, other.questions, draw, count)
    whole = coding_history(home)
    absent = [question for question in whole.questions if not question.evidence]
    for count in (1, 1, 2, 3) * 25:
        small = cut(whole, absent, draw, count)
        yield "coding", zlib.crc32(small.questions[0].text.encode()) % scoring.FOLDS, small
    if mode == "words":  # its long turns would take too long to embed
        chats = list(islice(readers["longmemeval"](), 140))
        for number, history in enumerate(chats):
            others = [other.questions[0] for other in chats if other is not history]
            yield "longmemeval", number % scoring.FOLDS, cut(history, others, draw, 1 + number % 6)


def examples(readers: dict, home: Path, work: Path, mode: str) -> list[fit.Example]:
    real, calls, found = confidence.is_weak, [], []
    confidence.is_weak = lambda *arguments: calls.append(arguments) or real(*arguments)
    for name, fold, history in histories(readers, home, mode):
        if len(history.turns) > 1.5 * confidence.SMALL:
            continue
        with homes.opened(history, work, models=mode != "words") as memory:
            for question in history.questions:
                calls.clear()
                choices = {"now": question.now, "mode": mode, "order": "rank", "limit": 5}
                hits = memory.recall(question.text, **choices).hits
                answered = any(homes.label(history, hit) in question.evidence for hit in hits)
                if calls and (answered or not question.evidence):
                    found += both_cases(*calls[0], SIGNS, fold, not answered, name)
    confidence.is_weak = real
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with all the transcripts")
    scoring.add_options(parser)
    options = parser.parse_args()
    with measure.scratch() as folder:
        homes.remember_models(options.cache)
        readers = scoring.readers(options, folder)
        for mode in ("words", "hybrid"):
            found = examples(readers, options.home, options.work or folder, mode)
            ranking.weights()[f"weak in {mode}, if small"] = fit_flag(found, FALSELY_WEAK)
    fit.save_weights()


if __name__ == "__main__":
    main()
