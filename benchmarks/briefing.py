"""Whether a fresh session is told the right branch, last commit and last request, and at what cost.

    python benchmarks/briefing.py [TRANSCRIPTS] [--cuts N] [--seed N] [--misses]

The Claude Code and Codex transcripts are cut where a session starts in a folder that has a history.
What came before is ingested, and the session-start hook is run. The answer key is read straight
from the clients' lines. Then one project's history is repeated ten times, further back in time.
"""

import argparse
import json
import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import hooks
import measure

from everlog import Memory

COMMITTED = re.compile(r"\[[^\]\n]+ ([0-9a-f]{7,40})\] [^\n]*\n(?: \w+: .*\n)* \d+ files? changed")
CALL = re.compile(rb"\b(?:toolu|call)_\w{16,}")
NOT_TYPED = ("<", "[Request interrupted", "This session is being continued", "Caveat:")
LINES = {"branch": "- Branch: ", "commit": "## Commits", "request": "- Last request"}


class Line(NamedTuple):
    data: bytes
    ts: datetime | None
    folder: str | None
    says: dict[str, str]


def read(path: Path) -> Iterator[Line]:
    folder, subagent, scratch = None, False, set()
    for data in path.read_bytes().splitlines(keepends=True):
        try:
            entry = json.loads(data)
            ts = datetime.fromisoformat(entry["timestamp"]).astimezone()
        except (ValueError, KeyError, TypeError):
            yield Line(data, None, folder, {})
            continue
        payload = entry.get("payload") if isinstance(entry.get("payload"), dict) else {}
        if not folder and (cwd := entry.get("cwd") or payload.get("cwd")):
            folder = re.sub(r"/(\.claude/|\.)worktrees/.*", "", cwd)
        says = dict(key(entry))
        # Codex writes a subagent's task in the user's name.
        if subagent := subagent or "subagent" in str(payload.get("source")):
            says.pop("request", None)
        # A commit in a throwaway repository is not the project's.
        calls = set(CALL.findall(data))
        scratch |= calls if b"cd /tmp" in data else set()
        if calls & scratch:
            says.pop("commit", None)
        yield Line(data, ts, folder, says)


def key(entry: Any) -> Iterator[tuple[str, str]]:
    match entry:
        case {"gitBranch": str(branch)} | {"payload": {"git": {"branch": str(branch)}}} if branch:
            yield "branch", branch
    match entry:
        case (
            {"toolUseResult": {"stdout": str(output)}}
            | {"message": {"content": [{"type": "tool_result", "content": str(output)}]}}
            | {"payload": {"output": str(output)}}
        ):
            yield from (("commit", hash) for hash in COMMITTED.findall(output))
        case {"type": "progress", "data": {"message": dict(inner)}}:  # a subagent's line
            yield from (item for item in key(inner) if item[0] == "commit")
        case {"isSidechain": True} | {"isMeta": True}:
            pass
        case (
            {"type": "user", "message": {"content": str(text) | [*_, {"text": str(text)}]}}
            | {"type": "queue-operation", "operation": "enqueue", "content": str(text)}
            | {"payload": {"type": "user_message", "message": str(text)}}
            | {"payload": {"item": {"type": "UserMessage", "content": [{"text": str(text)}, *_]}}}
        ):
            if text.strip() and not text.lstrip().startswith(NOT_TYPED):
                yield "request", " ".join(text.split())[:60]


def expected(files: dict[Path, list[Line]], folder: str, cut: datetime) -> dict[str, str]:
    before = [line for lines in files.values() for line in until(lines, cut)]
    ours = sorted((x for x in before if x.folder == folder and x.ts), key=lambda x: x.ts)
    return {name: value for line in ours for name, value in line.says.items()}


def until(lines: list[Line], cut: datetime) -> list[Line]:
    end = next((n for n, line in enumerate(lines) if line.ts and line.ts >= cut), len(lines))
    return lines[:end] if any(line.ts for line in lines[:end]) else []


def shown(context: str, name: str) -> str:
    """Only the line that claims to give this counts."""
    rest = context.partition(f"\n{LINES[name]}")[2].splitlines()
    return "".join(rest[1:2] if name == "commit" else rest[:1])


def start(cwd: str) -> str:
    return json.dumps({"hook_event_name": "SessionStart", "session_id": "fresh", "cwd": cwd})


def accuracy(source: Path, folder: Path, arguments: argparse.Namespace) -> None:
    paths = [*source.glob("claude-code/**/*.jsonl"), *source.glob("codex/**/*.jsonl")]
    files = {path: list(read(path)) for path in sorted(paths)}
    starts = set()
    for path, lines in files.items():
        dated = [line for line in lines if line.ts]
        if "subagents" not in path.parts and any("request" in line.says for line in dated):
            starts.add((dated[0].ts, dated[-1].folder))
    keys = {(cut, cwd): expected(files, cwd, cut) for cut, cwd in starts if cwd}
    usable = sorted(cut for cut, answers in keys.items() if "request" in answers)
    chosen = random.Random(arguments.seed).sample(usable, min(arguments.cuts, len(usable)))

    home, asked, right, written = folder / "cut", Counter(), Counter(), {}
    for cut, cwd in sorted(chosen):
        grown = []
        for path, lines in files.items():
            if (kept := until(lines, cut)) and written.get(path) != len(kept):
                written[path] = len(kept)
                grown.append(folder / "before" / path.relative_to(source))
                grown[-1].parent.mkdir(parents=True, exist_ok=True)
                grown[-1].write_bytes(b"".join(line.data for line in kept))
        with Memory(home) as memory:
            memory.ingest(grown)
        output = measure.run(measure.everlog(home, "hook", "claude-code"), input=start(cwd)).output
        hooks.settle(home)
        context = json.loads(output)["hookSpecificOutput"]["additionalContext"]
        for name, value in keys[cut, cwd].items():
            line = shown(context, name)
            found = value in line.split() if name == "branch" else value in line
            asked[name] += 1
            right[name] += found
            if arguments.misses and not found:
                print(f"{cut:%F %T} {cwd}\n  {name}: {value}\n  shown: {line[:160]}")
    print(f"{len(chosen)} of {len(usable)} session boundaries; the target is 0.95.\n")
    rows = [(name, right[name], asked[name], right[name] / max(asked[name], 1)) for name in LINES]
    measure.table(("Names the last", "Right", "Of", "Share"), rows)


def growth(source: Path, folder: Path) -> None:
    with Memory(folder / "all") as memory:
        memory.ingest(source / "claude-code")
        root = next(iter(memory.stats().projects))
        exported = "".join(memory.export("jsonl", project=root)).split("\n")
    records = [json.loads(line) for line in exported if line]
    first, last = (datetime.fromisoformat(records[n]["ts"]) for n in (0, -1))
    today = datetime.now(last.tzinfo) - last - timedelta(hours=1)
    cases, sizes = {}, []
    for times in (1, 10):
        home, path = folder / f"times-{times}", folder / f"times-{times}.jsonl"
        with path.open("w") as file:
            for copy in range(times):
                for record in records:
                    ts = datetime.fromisoformat(record["ts"]) + today - copy * (last - first)
                    own = {name: f"{copy}{record[name]}"[:20] for name in ("id", "session")}
                    print(json.dumps(record | own | {"ts": ts.isoformat()}), file=file)
        with Memory(home) as memory:
            memory.ingest(path)
            briefing = memory.brief(project=root)
            sizes.append((f"{times} times", memory.stats().records, len(briefing.text.encode())))
        command = measure.everlog(home, "hook", "claude-code")
        cases[f"session start, {times} times the history"] = (home, command, start(root))
    measure.table(("History", "Records", "Briefing bytes"), sizes)

    kept, below = Counter(), Counter()
    for period in briefing.past:
        kept[period.tier] += period.size
        below[period.tier] += period.source
    rows = [(tier, below[tier], kept[tier], 1 - kept[tier] / below[tier]) for tier in kept]
    measure.table(("Tier", "Characters below", "Kept", "Compression"), rows)
    hooks.compare(cases, runs=9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--cuts", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    parser.add_argument("--only", choices=("accuracy", "growth"))
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        os.environ["EVERLOG_MODELS"] = str(folder / "none")  # embedding would only lengthen waits
        source = measure.data("transcripts.tar.xz", folder, arguments.path)
        print(measure.hardware())
        if arguments.only != "growth":
            accuracy(source, folder, arguments)
        if arguments.only != "accuracy":
            growth(source, folder)


if __name__ == "__main__":
    main()
