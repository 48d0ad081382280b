"""How often a question, typed as people type, gets the right window.

The questions in `time-questions/` are model-written and model-labelled. A window is right if it
holds `covers` and lies inside `within`; a bare date there stands for its whole day. `expect` may
also be "none", for no window, or "notice", for no window and a notice that says why.
"""

import argparse
import json
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from everlog import Memory

FOLDER = Path(__file__).with_name("time-questions")
NOW = datetime(2026, 12, 10, 14, 30, tzinfo=UTC)  # a Thursday


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]


def edges(texts: list[str]) -> tuple[datetime, datetime]:
    start, end = (datetime.fromisoformat(text).replace(tzinfo=UTC) for text in texts)
    return start, end if "T" in texts[1] else end + timedelta(days=1)


def is_right(row: dict, answer) -> bool:
    if row["expect"] != "window":
        told = any(not notice.startswith(("Weak", "Nothing")) for notice in answer.notices)
        return answer.window is None and (told or row["expect"] == "none")
    if answer.window is None:
        return False
    (start, end), covers, within = answer.window, edges(row["covers"]), edges(row["within"])
    return within[0] <= start <= covers[0] and covers[1] <= end <= within[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=("open", "sealed"))
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    options = parser.parse_args()
    questions, right = rows(options.half), 0
    with tempfile.TemporaryDirectory() as home, Memory(home, timezone="UTC") as memory:
        for turn in rows("history"):
            memory.add(turn["text"], session=turn["ts"], ts=f"{turn['ts']}+00:00")
        for row in questions:
            answer = memory.recall(row["question"], now=NOW, mode="words")
            right += is_right(row, answer)
            if options.misses and not is_right(row, answer):
                print(row["question"], *(answer.window or ()), *answer.notices, sep="\n    ")
    print(f"{right} of {len(questions)} right")


if __name__ == "__main__":
    main()
