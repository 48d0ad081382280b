"""How well masking finds made-up credentials, what it costs, and what it finds in transcripts.

Each line in `masking-examples/` has a `text` and the `secret` in it, or null. A model wrote them
without seeing the rules, and every value is invented. Tune on `dev.jsonl` only.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

import measure

from everlog import Memory, secrets
from everlog.secrets import names, rules

COLD = """
import re, sys, time, typing  # every caller has these already
import everlog
text, start = sys.stdin.read(), time.process_time()
from everlog import secrets
secrets.mask(text)
print(time.process_time() - start)
"""
FILLERS = ["", " ", "=", "-", ":a", '="', "A" * 39 + " ", "aB3" * 4 + ".", " a1 is ", ",\n"]
EXAMPLES = Path(__file__).with_name("masking-examples")


def cost(text: str) -> float:
    start = time.process_time()
    secrets.mask(text)
    return time.process_time() - start


def score(path: Path) -> list[str]:
    """A secret counts as masked only if all of it is, and any mask on other text is an alarm."""
    masked, alarms = [], []
    for example in map(json.loads, path.read_text("utf-8").splitlines()):
        text, secret = example["text"], example["secret"]
        spans = secrets.spans(text)
        if secret is None:
            alarms.append(bool(spans))
        else:
            at = text.index(secret)
            masked.append(any(start <= at and at + len(secret) <= end for start, end in spans))
    return [path.stem, f"{sum(masked)} of {len(masked)}", f"{sum(alarms)} of {len(alarms)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="transcripts")
    parser.add_argument("--examples", action="store_true", help="score the examples, and stop")
    arguments = parser.parse_args()
    scores = [score(EXAMPLES / name) for name in ("dev.jsonl", "sealed.jsonl")]
    measure.table(["Examples", "Secrets masked", "False alarms"], scores)
    if arguments.examples:
        return

    with measure.scratch() as folder, Memory(folder / "home") as memory:
        memory.ingest(measure.data("transcripts.tar.xz", folder, arguments.path))
        texts = [record.text for record in memory.records()]
        kinds = Counter(secret.kind for secret in memory.secrets())

    long = [text[:4000] for text in texts if len(text) >= 4000]
    samples = long[:: len(long) // 20 + 1]
    cold = sorted(float(measure.run([sys.executable, "-c", COLD], input=s).output) for s in samples)
    size = sum(map(len, texts)) / measure.MB
    cues = [cue for rule in (*rules.BY_PREFIX, *rules.BY_CONTEXT) for cue in rule.cues]
    cues += ["password", "secret", *names.CUES, *names.BY_SPELLING]
    units = [cue + filler for cue in cues for filler in FILLERS]
    worst = max(units, key=lambda unit: cost(unit * (5_000 // len(unit))))
    small, large = (cost(worst * (n // len(worst))) for n in (100_000, 1_000_000))

    print(measure.hardware())
    measure.table(
        ["Measure (CPU time)", "Result"],
        [
            ["Import and mask 4 KB, median", f"{cold[len(cold) // 2] * 1000:.1f} ms"],
            ["Import and mask 4 KB, slowest", f"{cold[-1] * 1000:.1f} ms"],
            ["Real records", f"{size / sum(map(cost, texts)):.0f} MB/s"],
            [f"1 MB of the worst text found, {worst!r} repeated", f"{large:.2f} s"],
            ["The same, against a tenth of it", f"{large / small:.1f} times"],
            [f"Distinct finds in {size:.0f} MB", dict(kinds)],
        ],
    )


if __name__ == "__main__":
    main()
