"""What one turn costs in CPU, with the workers that its hooks start, as a multiple of bare Python.

    python benchmarks/turn.py [TRANSCRIPTS] [--turns N] [--times N] [--days N] [--keep FOLDER]

The shared transcripts lie in the clients' folders, and a live session of 10 MB is made from the
longest ones. A turn is the prompt hook, the next real exchange written to the live transcript, a
failure hook for each command in it that failed, and the hook at its end. Nothing is embedded.
The larger history repeats all sessions, in other projects. The next day comes from `faketime`.
It needs Linux, where a process can wait for those that its children have detached.
"""

import argparse
import ctypes
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from pathlib import Path
from uuid import uuid4

import measure

LIVE_BYTES = 10 * measure.MB
PROJECTS = 300
CWD = "/Users/dev/Work/entire/devenv/cli"
PLACES = {"claude-code": ".claude/projects/{}/{}", "codex": ".codex/sessions/{}/rollout-{}"}
_ID = re.compile(rb"\b[0-9a-f]{8}(?=-[0-9a-f]{4}-)|(?:toolu|call|msg)_\w{8}")
_OWNER = re.compile(rb"/Users/|/home/|github\.com[:/]")
_SET_CHILD_SUBREAPER = 36

Entry = dict[str, object]


def cpu(*command: object, input: str = "") -> float:
    """Run a command, wait for all that it has started, and give their CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = [str(word) for word in command]
    subprocess.run(words, input=input.encode(), stdout=subprocess.DEVNULL, check=True)
    with suppress(ChildProcessError):
        while os.wait():
            pass
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def with_other_ids(data: bytes, seed: int) -> bytes:
    return _ID.sub(lambda id: id[0][:-8] + b"%08x" % zlib.crc32(id[0], seed), data)


def is_prompt(entry: Entry) -> bool:
    match entry:
        case {"type": "user", "message": {"content": str(text)}}:
            return not (text.startswith("<") or entry.keys() & {"isMeta", "isCompactSummary"})
    return False


def exchanges(source: Path, seed: int) -> Iterator[list[Entry]]:
    """Each prompt of the longest Claude Code sessions, with all that followed it."""
    for path in sorted(source.glob("claude-code/*/*.jsonl"), key=lambda p: -p.stat().st_size):
        entries = []
        for line in with_other_ids(path.read_bytes(), seed).splitlines():
            with suppress(ValueError):  # a few lines are torn
                entries.append(json.loads(line))
        starts = [n for n, entry in enumerate(entries) if is_prompt(entry)]
        yield from (entries[start:end] for start, end in pairwise([*starts, len(entries)]))


def failures(exchange: list[Entry]) -> Iterator[dict[str, object]]:
    commands = {}
    for entry in exchange:
        content = entry.get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            if block.get("name") == "Bash":
                commands[block["id"]] = block["input"]
            elif block.get("is_error") and block["tool_use_id"] in commands:
                yield {"tool_input": commands[block["tool_use_id"]], "error": block["content"]}


class Machine:
    """A user's folder with the clients' transcripts, a live session and Everlog's home."""

    def __init__(self, user: Path, source: Path) -> None:
        self.user, self.home, self.source = user, user / "everlog", source
        self.session = "7f3a1c52-0b9e-4d41-8a67-5c2e9d10f4b8"
        self.live = user / ".claude/projects/live" / f"{self.session}.jsonl"
        self.ahead = 0  # days

    def fill(self, times: int) -> None:
        if self.home.exists():
            return
        for copy in range(times):
            for client, place in PLACES.items():
                for path in self.source.glob(f"{client}/*/*.jsonl"):
                    name, data = path.name.encode(), path.read_bytes()
                    if copy:
                        name = with_other_ids(name, copy)
                        data = _OWNER.sub(rb"\g<0>%d" % copy, with_other_ids(data, copy))
                    target = self.user / place.format(f"{path.parent.name}{copy}", name.decode())
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(data)
        self.live.parent.mkdir()
        self.live.touch()
        moment = datetime.now(UTC) - timedelta(hours=5)
        for exchange in exchanges(self.source, seed=1000):
            if self.live.stat().st_size < LIVE_BYTES:
                self.write(exchange, moment := moment + timedelta(minutes=1))
        others = [path for path in self.source.iterdir() if path.name not in PLACES]
        self.everlog("sync")
        self.everlog("ingest", *others)

    def everlog(self, *arguments: object) -> None:
        os.environ["HOME"] = str(self.user)
        measure.run(self.on_its_day(measure.everlog(self.home, *arguments)), check=False)

    def on_its_day(self, command: list[object]) -> list[object]:
        later = ["env", "NO_FAKE_STAT=1", "faketime", "-f", f"+{self.ahead}d"]
        return [*later, *command] if self.ahead else command

    def write(self, entries: list[Entry], moment: datetime | None = None) -> None:
        with self.live.open("a") as file:
            for n, entry in enumerate(entries):
                said = datetime.now(UTC) + timedelta(days=self.ahead)
                said = moment + timedelta(milliseconds=n) if moment else said
                now = {"sessionId": self.session, "cwd": CWD, "timestamp": said.isoformat()}
                print(json.dumps(entry | {k: now[k] for k in now.keys() & entry}), file=file)

    def hook(self, name: str, **more: object) -> float:
        os.environ["HOME"] = str(self.user)
        payload = {"session_id": self.session, "cwd": CWD, "transcript_path": str(self.live)}
        command = self.on_its_day(measure.everlog(self.home, "hook", "claude-code"))
        return cpu(*command, input=json.dumps(payload | {"hook_event_name": name} | more))

    def turn(self, exchange: list[Entry]) -> float:
        used = self.hook("UserPromptSubmit", prompt=exchange[0]["message"]["content"])
        self.write(exchange)
        used += sum(self.hook("PostToolUseFailure", **one) for one in failures(exchange))
        return used + self.hook("Stop")

    def add_projects(self) -> None:
        for n in range(PROJECTS):
            said = {"role": "user", "content": f"Add a retry to the uploader of service {n}."}
            entry = {"type": "user", "uuid": str(uuid4()), "sessionId": str(uuid4())}
            entry |= {"cwd": f"/work/service-{n}", "timestamp": "2026-03-04T10:00:00Z"}
            path = self.user / PLACES["claude-code"].format(f"service-{n}", f"{n}.jsonl")
            if not path.exists():
                path.parent.mkdir()
                path.write_text(json.dumps(entry | {"message": said}) + "\n")
        self.everlog("sync")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--times", type=int, default=10, help="the size of the larger history")
    parser.add_argument("--days", type=int, default=3, help="0 does without faketime")
    parser.add_argument("--keep", type=Path, help="fill the histories here, or use those there")
    arguments = parser.parse_args()
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with measure.scratch() as folder:
        os.environ["EVERLOG_MODELS"] = str(folder / "none")
        source = measure.data("transcripts.tar.xz", folder, arguments.path)
        machines = {}
        for times in dict.fromkeys((1, arguments.times)):
            machines[times] = Machine((arguments.keep or folder) / f"user-{times}", source)
            machines[times].fill(times)
        waiting = exchanges(source, seed=zlib.crc32(uuid4().bytes))
        costs: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        bare = []

        def turns(name: str, count: int) -> None:
            for exchange in islice(waiting, count):
                for times, machine in machines.items():
                    bare.extend(cpu(sys.executable, "-c", "pass") for _ in range(3))
                    costs[name][times].append(machine.turn(exchange))

        def event(name: str, hook: str, **more: str) -> None:
            for times, machine in machines.items():
                costs[name][times].append(machine.hook(hook, **more))

        event("First start after the import", "SessionStart", source="startup")
        turns("First turn after it", 1)
        turns("A turn", arguments.turns)
        event("The end of a session", "SessionEnd")
        event("The start of the next", "SessionStart", source="startup")
        for machine in machines.values():
            machine.add_projects()
        turns(f"First turn after {PROJECTS} more projects", 1)
        for machine in machines.values():
            machine.everlog(
                "facts", "--global", "--add", f"I always want British spelling ({uuid4()})."
            )
        turns("The turn after a new global fact", 1)
        for day in range(1, arguments.days + 1):
            for machine in machines.values():
                machine.ahead = day
            turns("The day's first turn", 1)
        unit = statistics.median(bare)
        print(f"`python -c pass` takes {unit * 1000:.1f} ms; {measure.hardware()}\n")
        rows = [
            (name, *(f"{statistics.mean(used) / unit:.1f}" for used in by_size.values()))
            for name, by_size in costs.items()
        ]
        measure.table(("Mean CPU, to bare Python", *(f"History × {n}" for n in machines)), rows)
        for path in (p for machine in machines.values() for p in machine.home.glob("failures.*")):
            sys.exit(f"Hooks failed, so the figures are void:\n{path.read_text()}")


if __name__ == "__main__":
    main()
