"""Refit the weights for records of project sessions, and print cross-validated figures.

It uses `coding-dev.jsonl` and the older `coding-questions.jsonl`, never the sealed questions.
"""

import argparse
import json
import zlib
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import coding
import fit
import fit_small
import numpy as np
from retrieval import homes, scoring, sets

from everlog import Memory
from everlog.index.outline import Part
from everlog.recall import confidence, context, intent, question, ranking

EXAMPLES = Path(__file__).with_name("retrieval") / "intent-examples.txt"
KINDS = ("command", "prompt", "other")
FEWEST = 4  # questions that a cue must occur in
FALSELY_WEAK = 0.07
# Not the question's length: the set's absent topics are shorter, which says nothing of real ones.
WEAK_SIGNS = ("constant", "coverage", "unknown words", "meaning", "name missed", "name unknown")


class Asked(NamedTuple):
    text: str
    now: datetime
    evidence: list[int]
    fold: int
    dev: bool


def training(memory: Memory) -> list[Asked]:
    index, dev = memory._home.index, coding.questions("dev")
    older = list(map(json.loads, sets.CODING_QUESTIONS.read_bytes().splitlines()))
    found = []
    for item in dev + older:
        evidence = [n for id in item["evidence"] if (n := index.number_of(id))]
        if evidence or not item["evidence"]:
            key = index.record(evidence[0]).session if evidence else item["question"]
            fold = zlib.crc32(key.encode()) % scoring.FOLDS
            now = datetime.fromisoformat(item["now"])
            found.append(Asked(item["question"], now, evidence, fold, item in dev))
    return found


def fit_intent(examples: list[tuple[set[str], list[float]]]) -> dict[str, tuple[float, float]]:
    """Each example is a question's cues, and how much of its evidence is of each kind."""
    counts = Counter(cue for cues, _ in examples for cue in cues)
    names = sorted(cue for cue, count in counts.items() if count >= FEWEST)
    x = np.array([[name in cues for name in names] for cues, _ in examples], float)
    y = np.array([shares for _, shares in examples])
    weights, speed = np.zeros((2, len(names), len(KINDS)))
    for _ in range(400):
        odds = np.exp(x @ weights)
        speed = 0.9 * speed + (x.T @ (odds / odds.sum(1, keepdims=True) - y) + weights) / len(x)
        weights -= 0.3 * speed
    against_other = (weights[:, :2] - weights[:, 2:]).round(2).tolist()
    return dict(zip(names, map(tuple, against_other), strict=True))


def intents(memory: Memory, asked: list[Asked]) -> list[dict]:
    """A table for each held-out fold, and last the one that is fitted on everything."""
    index, outline = memory._home.index, memory._home.models.outline()

    def cues(text: str) -> set[str]:
        return intent.cues(question.understand(index, text, text))

    examples = []
    for kind, text in (line.split(": ", 1) for line in EXAMPLES.read_text().splitlines()):
        examples.append((None, cues(text), [float(kind == each) for each in KINDS]))
    for one in asked:
        parts = outline.part[outline.rows_of(one.evidence)]
        shares = [np.mean(parts == Part.COMMAND), np.mean(parts == Part.PROMPT)]
        examples.append((one.fold, cues(one.text), [*shares, 1 - sum(shares)]))
    return [
        fit_intent([example[1:] for example in examples if example[0] != fold])
        for fold in range(scoring.FOLDS + 1)
    ]


def use(table: dict) -> None:
    intent.weights().clear()
    intent.weights().update(table)


def ranking_examples(memory: Memory, asked: list[Asked], tables: list[dict]) -> list[fit.Example]:
    real, calls, examples = context.Context.features, [], []

    def watch(self, rows):
        calls.append((self.outline.n[rows], real(self, rows)))
        return calls[-1][1]

    context.Context.features = watch
    for one in asked:
        use(tables[one.fold])  # or the ranking would trust the guess too much
        calls.clear()
        memory.recall(one.text, now=one.now, episodes=False)
        records, columns = calls[0] if calls else ([], {})
        rows = np.array(list(columns.values())).T.tolist()
        options = [dict(zip(columns, row, strict=True)) for row in rows]
        right = np.isin(records, one.evidence).tolist()
        examples.append(fit.Example(one.fold, 1, options, right, "dev" if one.dev else "older"))
    context.Context.features = real
    return examples


def answers(memory: Memory, asked: list[Asked], folds: list[tuple], mode: str) -> list[tuple]:
    """Each development question, as it was understood, and its candidates."""
    real, found = confidence.is_weak, []

    def watch(understood, ranked):
        found.append((one, understood, ranked))
        return real(understood, ranked)

    confidence.is_weak = watch
    for one in (one for one in asked if one.dev):
        use(folds[one.fold][0])
        ranking.weights()["projects"] = folds[one.fold][1]
        memory.recall(one.text, now=one.now, mode=mode, episodes=False)
    confidence.is_weak = real
    return found


def reranker_examples(answered: list[tuple]) -> list[fit.Example]:
    examples = []
    for one, _, ranked in (each for each in answered if each[0].evidence):
        read = [item for item in ranked if item.logit is not None]
        right = [item.found.n in one.evidence for item in read]
        examples.append(fit.Example(one.fold, 1, list(map(fit.reranked, read)), right, "dev"))
    return examples


def fit_weak(answered: list[tuple], names: tuple[str, ...]) -> dict[str, float]:
    examples = [
        example
        for one, understood, ranked in answered
        for example in fit_small.both_cases(understood, ranked, names, one.fold, not one.evidence)
    ]
    return fit_small.fit_flag(examples, FALSELY_WEAK)


def cross_validate(name: str, examples: list[fit.Example]) -> list[dict[str, float]]:
    """Print the development questions' hit rates, and return the weights of each fold."""
    folds = [
        fit.regression([example for example in examples if example.fold != fold], any_one=True)
        for fold in range(scoring.FOLDS)
    ]
    found = []
    for example in (example for example in examples if example.set == "dev"):
        weights = folds[example.fold] | ranking.RULES
        scores = [-sum(weights[name] * v for name, v in o.items()) for o in example.options]
        right = np.array(example.right, bool)[np.argsort(scores)]
        found.append([right[:depth].any() for depth in coding.DEPTHS])
    print(name, dict(zip(coding.DEPTHS, np.mean(found, axis=0).round(3).tolist(), strict=True)))
    return folds


def save(projects: dict[str, float], cues: dict, answered: list[tuple]) -> None:
    reranked, weights = reranker_examples(answered), ranking.weights()
    cross_validate("auto", reranked)
    weights["projects"] = projects
    weights["deep in projects"] = fit.fit_reranker(reranked, any_one=True)
    weights["weak in hybrid, in projects"] = fit_weak(answered, WEAK_SIGNS)
    weights["weak in deep, in projects"] = fit_weak(answered, (*WEAK_SIGNS, "reranker"))
    fit.save_weights()
    lines = (f"{json.dumps(cue)}: {json.dumps(pair)}" for cue, pair in cues.items())
    intent.WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with all the transcripts, embedded")
    parser.add_argument("--cache", type=Path, default=scoring.CACHE, help="of the models' output")
    options = parser.parse_args()
    homes.remember_models(options.cache)
    with Memory(options.home, timezone="UTC") as memory:
        asked = training(memory)
        answerable = [one for one in asked if one.evidence]
        tables = intents(memory, answerable)
        examples = ranking_examples(memory, answerable, tables)
        folds = list(zip(tables, cross_validate("hybrid", examples), strict=False))
        answered = answers(memory, asked, folds, "auto")
        by_words = fit_weak(answers(memory, asked, folds, "words"), (*WEAK_SIGNS, "words"))
        ranking.weights()["weak in words, in projects"] = by_words
    save(fit.regression(examples, any_one=True), tables[-1], answered)


if __name__ == "__main__":
    main()
