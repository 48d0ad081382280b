"""What everyday work costs with ten years of history, as a multiple of its cost with a small one.

    python benchmarks/decade.py [TRANSCRIPTS] [--sessions N] [--runs N] [--keep FOLDER]

Both homes hold the shared transcripts and the live session of `turn.py`. One also holds 50,000
short, generated sessions in 1,000 projects. Claude Code has deleted their transcripts after 30
days, except in the last row. Figures are medians of CPU time, with the workers that hooks start.
"""

import argparse
import ctypes
import json
import os
import random
import statistics
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from uuid import UUID, uuid4

import measure
import turn
from starlette.testclient import TestClient

from everlog.reopening import ReopeningMemory
from everlog.viewer.app import build

SPAN, KEPT = timedelta(days=3652), timedelta(days=30)
PROJECTS, PROJECTS_AT_A_TIME = 1000, 10
RECALL = ("recall", "--mode", "words")
QUESTIONS = (
    "which database did we choose",
    "why did we change the retry logic for push",
    "shadow branch cleanup in January 2026",
)
PARTS = "uploader parser cache scheduler exporter webhook login search billing migration".split()
CHANGES = "a retry,a timeout,logging,pagination,validation,a rate limit,metrics".split(",")


def session(chance: random.Random, cwd: str, start: datetime) -> Iterator[turn.Entry]:
    part, change = chance.choice(PARTS), chance.choice(CHANGES)
    id, call, ticket = str(UUID(int=chance.getrandbits(128))), uuid4().hex, chance.randrange(9999)
    run = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"pytest {part}"}}
    messages = [
        ("user", f"Add {change} to the {part}, for ticket {ticket}."),
        ("assistant", [run]),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": "12 passed in 0.4s"}]),
        ("assistant", [{"type": "text", "text": f"The {part} has {change} now, and tests pass."}]),
    ]
    parent = None
    for n, (role, content) in enumerate(messages):
        entry = {"type": role, "sessionId": id, "cwd": cwd, "parentUuid": parent}
        entry |= {"uuid": (parent := str(uuid4())), "message": {"role": role, "content": content}}
        yield entry | {"timestamp": (start + timedelta(minutes=n)).isoformat()}


class Decade(turn.Machine):
    """The older transcripts lie in a second folder of Claude Code's, which can be moved away."""

    def add_history(self, sessions: int) -> None:
        if (self.user / "deleted").exists():
            return
        chance, end = random.Random(0), datetime.now(UTC) - timedelta(days=1)
        for n in range(sessions):
            age = SPAN * (1 - n / sessions)
            project = (n * PROJECTS // sessions + chance.randrange(PROJECTS_AT_A_TIME)) % PROJECTS
            entries = list(session(chance, f"/work/service-{project}", end - age))
            folder = self.user / (".claude" if age < KEPT else ".config/claude") / "projects"
            path = folder / f"service-{project}" / f"{entries[0]['sessionId']}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries))
        command(self, "sync")
        self.keep_old_transcripts(False)

    def keep_old_transcripts(self, keep: bool) -> None:
        kept, deleted = self.user / ".config/claude", self.user / "deleted"
        (deleted if keep else kept).rename(kept if keep else deleted)


def command(machine: turn.Machine, *arguments: str) -> float:
    os.environ["HOME"] = str(machine.user)
    return turn.cpu(*measure.everlog(machine.home, *arguments))


def home_page(machine: turn.Machine) -> float:
    """The first request to a viewer that has just started."""
    os.environ["HOME"] = str(machine.user)
    home = ReopeningMemory(machine.home, None)
    client, start = TestClient(build(home)), time.process_time()
    client.get("/").raise_for_status()
    used = time.process_time() - start
    home.close()
    return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--sessions", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="fill the histories here, or use those there")
    arguments = parser.parse_args()
    ctypes.CDLL(None).prctl(turn._SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with measure.scratch() as folder:
        os.environ["EVERLOG_MODELS"] = str(folder / "none")
        source = measure.data("transcripts.tar.xz", folder, arguments.path)
        work = arguments.keep or folder
        small, large = turn.Machine(work / "shared", source), Decade(work / "decade", source)
        small.fill(1)
        large.fill(1)
        large.add_history(arguments.sessions)
        waiting = turn.exchanges(source, seed=zlib.crc32(uuid4().bytes))
        costs: dict[str, list[list[float]]] = defaultdict(list)

        def compare(name: str, cost: Callable[[turn.Machine], float]) -> None:
            costs[name].append([cost(machine) for machine in (small, large)])

        # The first run fills the caches.
        for question in islice(cycle(QUESTIONS), arguments.runs + 1):
            exchange = next(waiting)
            compare("A session's start", lambda m: m.hook("SessionStart", source="startup"))
            compare("A turn's hooks", lambda m, exchange=exchange: m.turn(exchange))
            compare("sync", lambda m: command(m, "sync"))
            compare("brief", lambda m: command(m, "brief", "--project", turn.CWD))
            compare("The viewer's home page", home_page)
            compare("recall --mode words", lambda m, asked=question: command(m, *RECALL, asked))
            compare("python -c pass", lambda _: turn.cpu(sys.executable, "-c", "pass"))
        large.keep_old_transcripts(True)
        for _ in range(2):
            compare("sync, if no transcript is ever deleted", lambda m: command(m, "sync"))
        large.keep_old_transcripts(False)
    rows = []
    for name, (_, *timed) in costs.items():
        before, after = (1000 * statistics.median(each) for each in zip(*timed, strict=True))
        rows.append((name, f"{before:.0f}", f"{after:.0f}", f"{after / before:.1f}"))
    print(f"{arguments.sessions:,} generated sessions; {measure.hardware()}\n")
    measure.table(("CPU", "Shared, ms", "Ten years, ms", "Times; at most 3"), rows)


if __name__ == "__main__":
    main()
