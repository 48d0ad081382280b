"""How often recall finds the labelled evidence, beside three plain baselines.

Each question is asked through `Memory.recall` with default settings. With `--held-out`, it is
ranked with weights that `fit.py` fitted without its conversation.
"""

import argparse
import json
from pathlib import Path

import measure
from retrieval import homes, scoring
from retrieval.baselines import Baselines

from everlog.recall import MODES, ranking

BASELINES = ("BM25", "vectors", "RRF")
FOLD_WEIGHTS = Path(__file__).with_name("retrieval") / "folds.json"


def run(name, histories, methods, work, folds) -> None:
    models = not set(methods) <= {"BM25", "words"}
    results = scoring.Results()
    for history in histories:
        with homes.opened(history, work, models=models) as memory:
            plain = Baselines(memory, models=models) if set(methods) & set(BASELINES) else None
            for question in history.questions:
                if folds:
                    ranking.weights().update(folds[scoring.fold(history, question, memory)])
                for method in methods:
                    figures = {}
                    if method in BASELINES:
                        hits = plain.rank(method, question.text, scoring.limit(name))
                    else:
                        choices = {"now": question.now, "mode": method, "order": "rank"}
                        answer = memory.recall(question.text, limit=scoring.limit(name), **choices)
                        hits, doubts = answer.hits, ("Weak match", "Nothing found")
                        figures["flagged"] = float(
                            any(n.startswith(doubts) for n in answer.notices)
                        )
                    if name not in scoring.UNANSWERABLE:
                        found = scoring.scores(name, history, question, hits)
                        results.add(method, question.category, found)
                    results.add(method, "all", figures)
    results.print(name, methods)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=scoring.SETS, default=scoring.SETS)
    everything = [*BASELINES, *MODES]
    parser.add_argument("--methods", nargs="+", choices=everything, default=everything)
    parser.add_argument("--held-out", action="store_true")
    scoring.add_options(parser)
    options = parser.parse_args()
    folds = json.loads(FOLD_WEIGHTS.read_bytes()) if options.held_out else None
    print(measure.hardware(), end="\n\n")
    with measure.scratch() as folder:
        homes.remember_models(options.cache)
        readers = scoring.readers(options, folder)
        for name in options.sets:
            methods = options.methods
            if name in scoring.UNANSWERABLE:  # `deep` doubts what `hybrid` doubts
                methods = [method for method in methods if method in ("words", "hybrid")]
            run(name, readers[name](), methods, options.work or folder, folds)


if __name__ == "__main__":
    main()
