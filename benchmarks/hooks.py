"""What a hook costs, as a multiple of a bare `python -c pass`.

    python benchmarks/hooks.py [TRANSCRIPTS] [--runs N]

The shared transcripts are ingested, and the longest Claude Code session is live. A worker that a
hook starts is awaited, unmeasured, before the next run. Runs of all
commands are interleaved, and the figures are medians.
"""

import argparse
import fcntl
import json
import os
import shutil
import statistics
import sys
from pathlib import Path

import measure

from everlog import Memory
from everlog.hooks import worker
from everlog.views import files

PLAIN = "Add a retry with backoff around the push, and cover it with a test."
RECALLING = "Do you remember why we stopped creating shadow branches for each session?"
DATED = "Do you remember the shadow branch cleanup from January 2026?"
WIDENED = "Do you remember the docker SSH transport from 6 January 2026?"
EMPTY = "Fix the lint errors in the checkpoint code like last week."
JAPANESE = "この前の shadow branch のバグを覚えてる？"
PASTED = "It broke:\n" + "    rewind_test.go:88: error: reference not found in the store\n" * 200
FAILED = {"tool_input": {"command": "go test ./..."}, "error": f"Exit code 1\n{PASTED}"}
SOLVED = FAILED | {"error": "Exit code 127\nzsh:1: command not found: go"}


def settle(home: Path) -> None:
    """Wait for the worker, if there is one."""
    with worker.lock(home).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)


def go_live(source: Path) -> dict[str, str]:
    """Put the longest session where Claude Code keeps them, and give its hook payload."""
    longest = max(source.glob("claude-code/**/*.jsonl"), key=lambda path: path.stat().st_size)
    entries = map(json.loads, longest.read_bytes().splitlines())
    first = next(entry for entry in entries if "cwd" in entry)
    live = Path.home() / ".claude" / "projects" / "live" / f"{first['sessionId']}.jsonl"
    live.parent.mkdir(parents=True)
    shutil.copy(longest, live)
    return {"session_id": first["sessionId"], "cwd": first["cwd"], "transcript_path": str(live)}


def compare(cases: dict[str, tuple[Path, list[object], str]], runs: int) -> None:
    """Time commands, each with its home and its input, against a bare interpreter."""
    homes = [home for home, _, _ in cases.values()]
    cases = {"python -c pass": (homes[0], [sys.executable, "-c", "pass"], "")} | cases
    costs: dict[str, list[measure.Cost]] = {name: [] for name in cases}
    for _ in range(runs + 1):
        for name, (home, command, payload) in cases.items():
            costs[name].append(measure.run(command, input=payload))
            settle(home)
            for told in home.glob(f"{files.SESSIONS}/*"):  # so that a hint comes again
                if told.suffix != ".json":
                    told.unlink()
    rows = []
    for name, (_, *timed) in costs.items():  # the first run fills the caches
        wall, cpu = (statistics.median(cost[i] for cost in timed) * 1000 for i in (0, 1))
        bare = rows[0][1:3] if rows else (wall, cpu)
        printed = max(len(cost.output.encode()) for cost in timed)
        rows.append((name, wall, cpu, wall / bare[0], cpu / bare[1], printed))
    header = ("Command", "Wall ms", "CPU ms", "Wall ratio", "CPU ratio", "Bytes printed")
    measure.table(header, [(r[0], *(f"{x:.1f}" for x in r[1:5]), r[5]) for r in rows])
    for failures in (path for home in homes for path in home.glob("failures.jsonl")):
        sys.exit(f"Hooks failed, so the figures are void:\n{failures.read_text()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        os.environ["EVERLOG_MODELS"] = str(folder / "none")  # embedding would only lengthen waits
        source, home = measure.data("transcripts.tar.xz", folder, arguments.path), folder / "home"
        session = go_live(source)
        with Memory(home) as memory:
            memory.ingest(source)
            print(f"{memory.stats().records:,} records; {measure.hardware()}\n")

        def event(name: str, **more: object) -> str:
            return json.dumps(session | {"hook_event_name": name} | more)

        hook = measure.everlog(home, "hook", "claude-code")
        os.environ["EVERLOG_HOME"] = str(home)
        script = [Path(sys.executable).with_name("everlog"), "hook", "claude-code"]
        cases = {
            "session start": (hook, event("SessionStart", source="startup")),
            "prompt": (hook, event("UserPromptSubmit", prompt=PLAIN)),
            "prompt, as `everlog hook`": (script, event("UserPromptSubmit", prompt=PLAIN)),
            "prompt that recalls": (hook, event("UserPromptSubmit", prompt=RECALLING)),
            "… from a named time": (hook, event("UserPromptSubmit", prompt=DATED)),
            "… from an empty time": (hook, event("UserPromptSubmit", prompt=EMPTY)),
            "… from a time that is widened": (hook, event("UserPromptSubmit", prompt=WIDENED)),
            "… in Japanese": (hook, event("UserPromptSubmit", prompt=JAPANESE)),
            "prompt with an error": (hook, event("UserPromptSubmit", prompt=PASTED)),
            "failed command": (hook, event("PostToolUseFailure", **FAILED)),
            "… with a hint": (hook, event("PostToolUseFailure", **SOLVED)),
            "turn end": (hook, event("Stop")),
        }
        compare({name: (home, *case) for name, case in cases.items()}, arguments.runs)
    print("Targets: 6 times for a prompt or a failed command, 12 times when it looks something up.")


if __name__ == "__main__":
    main()
