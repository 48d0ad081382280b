"""How long the viewer takes to answer for a session, by the session's length.

    python benchmarks/viewer.py [--runs N]

Each session repeats the same round of five records: a prompt, a thought, a command, its output and
a reply in Markdown. Requests go to the application in this process, in turn. Figures are medians.
"""

import argparse
import statistics
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import measure
from starlette.testclient import TestClient

from everlog.reopening import ReopeningMemory
from everlog.viewer.app import build

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from transcript import Project, Session

LENGTHS = (150, 20, 5000, 50_000)  # the first, one full page, is the measure of the others


def write(folder: Path, length: int) -> None:
    session = Session(Project(f"/work/{length}"), "long", datetime(2025, 1, 1, tzinfo=UTC))
    for n in range(length // 5):
        session.user(f"Run check {n} again, and tell me what it found.")
        session.think(f"Check {n} may be slow. I will run it alone.")
        session.run(f"make check-{n}", f"checking part {n}: fine\n" * 30)
        session.say(f"Check `{n}` **passed**.\n\n- no warnings\n\n```python\nprint({n})\n```")
    session.save(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21, metavar="N")
    runs = parser.parse_args().runs
    with measure.scratch() as folder:
        for length in LENGTHS:
            write(folder / "projects", length)
        home = ReopeningMemory(folder / "home", "UTC")
        memory, client = home.memory(), TestClient(build(home))
        memory.ingest(folder / "projects")
        pages = {}
        for length in LENGTHS:
            middle = memory.timeline(project=str(length), limit=1, offset=length // 5).hits[0]
            pages[length, "first page"] = f"/session?id={middle.session}"
            pages[length, "a record in the middle"] = f"/record/{middle.id}"
        seconds: dict[tuple[int, str], list[float]] = {case: [] for case in pages}
        for _ in range(runs):
            for case, address in pages.items():
                start = time.process_time()
                client.get(address).raise_for_status()
                seconds[case].append(time.process_time() - start)
        home.close()
    median = {case: statistics.median(times) for case, times in seconds.items()}
    print(measure.hardware(), end="\n\n")
    measure.table(
        ["Records", "Opening", "CPU ms", f"Against {LENGTHS[0]} records"],
        [
            (f"{n:,}", what, f"{1000 * cpu:.0f}", f"{cpu / median[LENGTHS[0], what]:.2f}")
            for (n, what), cpu in sorted(median.items())
        ],
    )


if __name__ == "__main__":
    main()
