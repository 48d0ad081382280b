"""How often the window of a sentence holds the one past day that it names.

PATH is JSONL with `language`, `text`, `now` and `day`. The median length of the windows is
printed beside the share, since a wide enough window holds any day.
"""

import argparse
import json
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

import measure

from everlog.when import Reading, read

DAY = timedelta(days=1)


class Outcome(NamedTuple):
    text: str
    day: date
    reading: Reading
    held: bool


def judge(text: str, now: datetime, day: date) -> Outcome:
    reading = read(text, now)
    start = datetime.combine(day, time(), now.tzinfo)
    window = reading.window
    held = window is not None and window.start <= start and start + DAY <= window.end
    return Outcome(text, day, reading, held)


def summary(name: str, outcomes: list[Outcome]) -> str:
    held = sum(outcome.held for outcome in outcomes)
    windows = [outcome.reading.window for outcome in outcomes]
    lengths = [(window.end - window.start) / DAY for window in windows if window]
    length = f"{median(lengths):g} d" if lengths else "none"
    share = held / len(outcomes)
    return f"{name:<10}{held:>4} of {len(outcomes):<4}{share:>7.1%}   median window {length}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "path", type=Path, nargs="?", default=measure.DATA / "past-dates.jsonl", metavar="PATH"
    )
    parser.add_argument("--misses", action="store_true", help="list the sentences that failed")
    arguments = parser.parse_args()
    if not arguments.path.is_file():
        parser.error(f"{arguments.path} is not a file")

    languages = defaultdict(list)
    with arguments.path.open(encoding="utf-8") as lines:
        for row in map(json.loads, filter(str.strip, lines)):
            now, day = datetime.fromisoformat(row["now"]), date.fromisoformat(row["day"])
            languages[row["language"]].append(judge(row["text"], now, day))
    everything = [outcome for outcomes in languages.values() for outcome in outcomes]
    if not everything:
        parser.error(f"{arguments.path} holds no sentences")

    for name, outcomes in {**languages, "All": everything}.items():
        print(summary(name, outcomes))
    if arguments.misses:
        for text, day, reading, held in everything:
            if not held:
                window = " to ".join(f"{edge:%Y-%m-%d %H:%M}" for edge in reading.window or ())
                print(f"{text}\n    wanted {day}, read {reading.phrase!r} as {window or 'nothing'}")


if __name__ == "__main__":
    main()
