"""What `forget --text` costs beside a first ingest, and what a later turn of a session costs.

Each turn is appended to a Claude Code transcript, and taken in with `everlog sync` by a home that
has forgotten something and by an untouched one.
"""

import argparse
import json
import shutil
import statistics
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import measure
from measure import MB

from everlog import Memory

KEY = "zq7hunter2xk"
TARGET = 1.1
SHARE_OF_INGEST = 0.2
# The first is pasted into the largest transcript, as a key would be. The others are there already.
TEXTS = (KEY, "permission denied", "No such file or directory")
# Child processes add to an ingest's CPU time, which would flatter `forget`.
ONE_PROCESS = """
import runpy
from everlog.ingest import children
children.spare_cores = lambda: 0
runpy.run_module("everlog", run_name="__main__")
"""


def say(transcript: Path, text: str) -> None:
    entry = {
        "type": "user",
        "uuid": str(uuid.uuid4()),
        "sessionId": transcript.stem,
        "timestamp": datetime.now(UTC).isoformat(),
        "message": {"role": "user", "content": text},
    }
    with transcript.open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


def forgets(data: Path, largest: Path, folder: Path) -> list[list[str]]:
    source = shutil.copytree(data, folder / "all")
    say(source / largest.relative_to(data), f"My key is {KEY}, keep it safe.")
    home = folder / "home"
    ingest = measure.run([sys.executable, "-c", ONE_PROCESS, "--home", home, "ingest", source]).cpu
    rows = []
    for text in TEXTS:
        cost = measure.run(measure.everlog(home, "forget", "--text", text, "--yes", "--json"))
        done = json.loads(cost.output)
        share = f"{cost.cpu / ingest:.2f}: {cost.cpu:.2f} s to {ingest:.2f} s"
        rows.append([text, len(done["records"]), done["files"], share])
    return rows


def turns(source: Path, folder: Path, count: int) -> list[str]:
    transcript = Path.home() / ".claude/projects/shop" / source.name
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_bytes(source.read_bytes())
    say(transcript, f"My key is {KEY}, keep it safe.")
    homes = {name: folder / source.stem / name for name in ("untouched", "text", "record")}
    for name, home in homes.items():
        with Memory(home) as memory:
            memory.sync()
            if name == "text":
                memory.forget(text=KEY)
            elif name == "record":
                memory.forget(memory.search(KEY).hits[0].id)

    costs: dict[str, list[float]] = {name: [] for name in homes}
    for turn in range(count + 1):
        say(transcript, f"Go on with step {turn}.")
        for name, home in homes.items():
            costs[name].append(measure.run(measure.everlog(home, "sync")).cpu)
    transcript.unlink()
    usual = statistics.median(costs.pop("untouched")[1:])
    row = [f"{source.stat().st_size / MB:.1f} MB", f"{usual:.2f} s"]
    for first, *later in costs.values():
        row.append(f"{statistics.median(later) / usual:.2f} (the first: {first / usual:.1f})")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?", metavar="PATH", help="as for keeping.py")
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    print(measure.hardware())
    with measure.scratch() as folder:
        data = measure.data("transcripts.tar.xz", folder, arguments.path)
        found = sorted(
            (data / "claude-code").rglob("????????-*.jsonl"), key=lambda p: p.stat().st_size
        )
        head = f"CPU to a first ingest's; at most {SHARE_OF_INGEST}"
        measure.table(["Text", "Records", "Files", head], forgets(data, found[-1], folder))
        rows = [
            turns(source, folder, arguments.turns) for source in (found[len(found) // 2], found[-1])
        ]
    heads = (f"After forgetting a {what}; at most {TARGET}" for what in ("text", "record"))
    measure.table(["Transcript", "CPU of a turn", *heads], rows)


if __name__ == "__main__":
    main()
