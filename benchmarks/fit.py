"""Refit the ranking's weights, and those for each held-out fold of `recall.py --held-out`.

Ranking is a softmax regression over each question's candidates. The flag for a weak match is a
logistic regression that tells answerable questions from those whose evidence was taken out or
lies elsewhere.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import measure
import numpy as np
from recall import FOLD_WEIGHTS
from retrieval import homes, scoring

from everlog.index.meaning import Models
from everlog.recall import confidence, ranking, rerank

# How much a question of each set counts, so that the largest set does not decide alone.
SHARES = {"locomo": 1, "longmemeval": 3, "content_time_qs": 1, "coding": 2}
WEAK_SHARES = {
    "longmemeval": 1,
    "unanswerable": 1,
    "locomo": 0.2,
    "mismatched": 0.1,
    "coding": 0.5,
}
# The share of LongMemEval's answerable questions that may be called weak.
FALSELY_WEAK = {"words": 0.085, "hybrid": 0.055}
CHAT_SIGNS = (
    *("constant", "coverage", "unknown words", "question length"),
    *("words", "speaker", "in window", "meaning"),
)
SHRINKAGE = 0.3


class Example(NamedTuple):
    """Options, as their features, and which of them are right."""

    fold: int
    share: float
    options: list[dict[str, float]]
    right: list[bool]
    set: str = ""


def regression(examples: list[Example], *, any_one: bool = False) -> dict[str, float]:
    """Newton's method. A rule's part of the score is given, not fitted.

    With `any_one`, it is enough that one of the right options scores well.
    """
    examples = [example for example in examples if any(example.right)]
    options = [option for example in examples for option in example.options]
    names = sorted({name for option in options for name in option} - ranking.RULES.keys())
    x = np.array([[option.get(name, 0) for name in names] for option in options])
    fixed = np.array([ranking.RULES["identifier"] * o.get("identifier", 0) for o in options])
    y = np.concatenate([np.array(e.right) / sum(e.right) for e in examples])
    sizes, shares = [len(e.right) for e in examples], np.array([e.share for e in examples])
    starts, each = np.cumsum([0, *sizes[:-1]]), np.repeat(shares, sizes)
    weights = np.zeros(len(names))
    for done in range(100):
        odds = np.exp(x @ weights + fixed)
        chance = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        if any_one and done >= 10:
            y = np.where(y > 0, odds, 0)
            y /= np.repeat(np.add.reduceat(y, starts), sizes)
        expected = np.add.reduceat(x * chance[:, None], starts)
        if done < 10 or not any_one:  # it hardly changes after that, and takes most of the time
            curve = (x.T * each * chance) @ x - (expected.T * shares) @ expected
        slope = x.T @ (each * (chance - y)) + SHRINKAGE * weights
        step = np.linalg.solve(curve + SHRINKAGE * np.eye(len(names)), slope)
        weights -= step / max(1, np.linalg.norm(step))
        if done > 10 and np.linalg.norm(step) < (0.03 if any_one else 1e-3):
            break
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def watched(readers, names, work: Path, mode: str, module, function: str):
    """For each question, the question and candidates that recall passed to a function."""
    real, calls = getattr(module, function), []

    def watch(*arguments, **choices):
        calls.append(arguments[-2:])
        return real(*arguments, **choices)

    setattr(module, function, watch)
    for name in names:
        for history in readers[name]():
            with homes.opened(history, work, models=mode != "words") as memory:
                labels = {}
                for question in history.questions:
                    calls.clear()
                    memory.recall(question.text, now=question.now, mode=mode, order="rank")
                    for asked, ranked in calls:
                        for n in {item.found.n for item in ranked} - labels.keys():
                            labels[n] = homes.label(history, memory._home.index.record(n))
                        right = [labels[item.found.n] in question.evidence for item in ranked]
                        yield name, scoring.fold(history, question, memory), asked, ranked, right
    setattr(module, function, real)


def ranking_examples(readers, work: Path, mode: str) -> list[Example]:
    kept, ranking.KEPT = ranking.KEPT, 200
    examples = [
        Example(fold, SHARES[name], [item.features for item in ranked], right)
        for name, fold, _, ranked, right in watched(
            readers, SHARES, work, mode, confidence, "is_weak"
        )
    ]
    ranking.KEPT = kept
    return examples


def reranked(item: ranking.Ranked) -> dict[str, float]:
    """The reranker's features, and the rest of the score as one more."""
    own = {name: value for name, value in item.features.items() if name.startswith("reranker")}
    return own | {"rest": item.score - sum(item.weights[name] * own[name] for name in own)}


def reranker_examples(readers, work: Path) -> list[Example]:
    examples = []
    for name, fold, _, ranked, right in watched(readers, SHARES, work, "deep", rerank, "rerank"):
        options = list(map(reranked, ranked[: rerank.RERANKED]))
        examples.append(Example(fold, SHARES[name], options, right[: len(options)]))
    return examples


def fit_reranker(examples: list[Example], *, any_one: bool = False) -> dict[str, float]:
    weights = regression(examples, any_one=any_one)
    rest = weights.pop("rest")
    return {name: round(weight / rest, 3) for name, weight in weights.items()}


def weak_examples(readers, work: Path, mode: str) -> list[Example]:
    examples = []
    for name, fold, asked, ranked, _ in watched(
        readers, WEAK_SHARES, work, mode, confidence, "is_weak"
    ):
        weak = name in scoring.UNANSWERABLE
        signs = confidence.signs(asked, ranked)
        options = [{sign: signs[sign] for sign in CHAT_SIGNS if sign in signs}, {}]
        examples.append(Example(fold, WEAK_SHARES[name], options, [weak, not weak], name))
    return examples


def fit_weak(examples: list[Example]) -> dict[str, float]:
    weights = regression(examples)
    answerable = [example.options[0] for example in examples if example.set == "longmemeval"]
    odds = [sum(weights[name] * value for name, value in signs.items()) for signs in answerable]
    threshold = float(
        np.quantile(odds, 1 - FALSELY_WEAK["hybrid" if "meaning" in weights else "words"])
    )
    return weights | {"constant": round(weights["constant"] - threshold, 3)}


def save_weights() -> None:
    ranking.WEIGHTS_FILE.write_text(json.dumps(ranking.weights(), indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = ["words", "hybrid", "deep", "weak in words", "weak in hybrid"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    scoring.add_options(parser)
    options = parser.parse_args()
    Models.outline = lambda _: None  # `fit_projects.py` fits what is ranked with the outline
    folds = json.loads(FOLD_WEIGHTS.read_bytes())
    with measure.scratch() as folder:
        homes.remember_models(options.cache)
        readers, work = scoring.readers(options, folder), options.work or folder
        for table in options.tables:
            if table == "deep":
                fit, examples = fit_reranker, reranker_examples(readers, work)
            elif table.startswith("weak"):
                fit, examples = (
                    fit_weak,
                    weak_examples(readers, work, table.split()[-1]),
                )
            else:
                fit, examples = regression, ranking_examples(readers, work, table)
            ranking.weights()[table] = fit(examples)
            for number, weights in enumerate(folds):
                weights[table] = fit([example for example in examples if example.fold != number])
            print(table, ranking.weights()[table], flush=True)
    save_weights()
    FOLD_WEIGHTS.write_text("[\n" + ",\n".join(map(json.dumps, folds)) + "\n]\n")


if __name__ == "__main__":
    main()
