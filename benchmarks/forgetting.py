"""What a later turn of a session costs after a `forget`, beside the same turn in an untouched home.

Each turn is appended to a Claude Code transcript, and each home takes it in with `everlog sync`.
"""

import argparse
import json
import statistics
import uuid
from datetime import UTC, datetime
from pathlib import Path

import measure
from measure import MB

from everlog import Memory

KEY = "zq7hunter2xk"
TARGET = 1.1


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
        rows = [
            turns(source, folder, arguments.turns) for source in (found[len(found) // 2], found[-1])
        ]
    heads = (f"After forgetting a {what}; at most {TARGET}" for what in ("text", "record"))
    measure.table(["Transcript", "CPU of a turn", *heads], rows)


if __name__ == "__main__":
    main()
