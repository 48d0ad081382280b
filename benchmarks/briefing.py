"""Draw briefings for a judge to read, or measure how their size and cost grow with the history.

    python benchmarks/briefing.py [TRANSCRIPTS] --draw FOLDER [--half tuning] [--count N] [--seed N]
    python benchmarks/briefing.py [TRANSCRIPTS]

A boundary is the end of a Claude Code or Codex session with at least three prompts and a tool call.
A hash of the session's id puts it into the tuning half or the sealed one. For each boundary drawn,
NN-briefing.md is what a session that starts then is told, and NN-truth.md is what had happened.
Without `--draw`, one project's history is repeated ten times, further back in time.
"""

import argparse
import json
import os
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import hooks
import measure

from everlog import Memory, Record, Session, quoting
from everlog.hooks.events import CAP
from everlog.hooks.turn import REMEMBER
from everlog.origin import about, is_dialogue, is_prompt
from everlog.records import command_of
from everlog.text.excerpts import clip, one_line

TRUTH = 14_000  # bytes, without the cited records
GIT = re.compile(r"\bgit (?:-C \S+ )?(?:commit|push|checkout|switch|merge|rebase|reset)|\bgh pr ")
CHECK = re.compile(r"\b(?:test|pytest|lint|build|vet|mypy|tsc|check)\b")
LOOKS = re.compile(r"\s*(?:grep|rg|cat|sed|ls|find|nl|head|tail)\b")


def half_of(session: Session) -> str:
    return "sealed" if zlib.crc32((session.id or "").encode()) % 2 else "tuning"


def is_in(session: Session, truths: list[str]) -> bool:
    """Whether one of an earlier draw's digests ends with this session's end."""
    until = f"# Until {session.end + timedelta(seconds=1):%F %H:%M} "
    return any(text.startswith(until) and f"## Session {session.id}," in text for text in truths)


def boundaries(memory: Memory, half: str) -> Iterator[Session]:
    for session in sorted(memory.sessions(limit=10_000), key=lambda one: one.id or ""):
        if session.id and session.project and session.tool_calls and not session.undated:
            ours = half in ("both", half_of(session))
            if ours and len(list(memory.records(session=session.id, origin="human"))) >= 3:
                yield session


def told(memory: Memory, cwd: str, moment: datetime) -> str:
    """What the session-start hook gives, had it run at this moment."""
    block = f"{quoting.fence(memory.now(cwd=cwd, now=moment).text)}\n{REMEMBER}"
    briefing = memory.brief(cwd=cwd, now=moment).text
    return f"{block}\n{quoting.fence_within(briefing, CAP - len(block.encode()) - 1)}\n"


def condensed(records: list[Record], scale: float) -> Iterator[str]:
    """A session's prompts, final replies, plans, to-do lists, git commands and checks."""

    def cut(text: str, length: float, end: float = 0.5) -> str:
        text, length = " ".join(text.split()), max(int(length * scale), 60)
        if len(text) <= length or not end:
            return clip(text, length)
        tail = text[-int(length * end) :]
        tail = tail[tail.find(" ", 0, 30) + 1 :]
        return f"{clip(text, length - len(tail) - 2).rstrip('… ')} … {tail}"

    records = [record for record in records if not record.abandoned]
    results = {record.call: record for record in records if record.type == "result"}
    turns = [record for record in records if is_dialogue(record)]
    following = zip(turns, [*turns[1:], None], strict=True)
    final = [turn.id for turn, after in following if not after or is_prompt(after)]
    for record in records:
        head = f"- {record.ts:%m-%d %H:%M} [{record.id[:8]}]"
        command, result = command_of(record), results.get(record.call)
        outcome = "no result"
        if result:
            outcome = f"{'FAILED' if result.error else 'ran'}: {cut(result.text, 200, 0.6)}"
        if is_prompt(record):
            asked = f" ({record.kind} to: {cut(about(record), 200)})" if about(record) else ""
            yield f"{head} USER{asked}: {cut(record.text, 900)}"
        elif record.id in final:
            length = 2500 / scale if record.id == final[-1] else 900
            yield f"{head} ASSISTANT: {cut(record.text, length)}"
        elif record.kind in ("plan", "interruption") and record.type == "meta":
            yield f"{head} CLIENT ({record.kind}): {cut(record.text, 900, 0)}"
        elif record.type == "action" and not LOOKS.match(command):
            if GIT.search(command) or CHECK.search(command):
                yield f"{head} $ {cut(command, 200, 0)} -> {outcome}"
            for step in record.steps or ():
                if step.op in ("plan", "todo"):
                    said = cut(record.value(step.text), 700, 0)
                    yield f"{head} {step.op.upper()}: {said} -> {outcome[:60]}"


def truth(memory: Memory, cwd: str, moment: datetime, briefing: str) -> str:
    """The last three sessions, of which the last gets most room, and the other records cited."""
    project, room, parts = memory.brief(cwd=cwd, now=moment).project, TRUTH, []
    sessions = [
        one for one in memory.sessions(project=project, until=moment, limit=20) if one.turns
    ]
    for place, session in enumerate(sessions[:3]):
        records = list(memory.records(session=session.id, project=project, until=moment))
        share = room * (0.75, 0.6, 1)[place] - 300
        for scale in (2, 1, 0.6, 0.4):
            lines = list(condensed(records, scale))
            if len("\n".join(lines).encode()) <= share:
                break
        whole = len(lines)
        while len("\n".join(lines).encode()) > max(share, 0):
            # The earliest checks go first, since later ones repeat them.
            checks = [line for line in lines if "] $ " in line[:30] and not GIT.search(line)]
            lines.remove(checks[0] if len(checks) > 3 else lines[0])
        branch = next((record.branch for record in reversed(records) if record.branch), None)
        head = (
            f"## Session {session.id}, {session.client}, {session.start:%F %H:%M} to "
            f"{session.end:%F %H:%M}; branch last noted by the client: {branch}; "
            f"{whole - len(lines)} earlier lines left out"
        )
        parts.insert(0, "\n".join([head, *lines]))
        room -= len(parts[0].encode())
    text = "\n\n".join([f"# Until {moment:%F %H:%M} UTC, the latest session last", *parts])
    text += "\n\n## Other records that the briefing cites\n"
    for id in dict.fromkeys(re.findall(r"\[([0-9a-f]{8})\]", briefing)):
        if f"[{id}]" not in text:
            record = memory.show(id, context=0).record
            labels = " ".join(filter(None, (record.actor, record.type, record.kind)))
            labels += f" to “{one_line(about(record), 200)}”" if about(record) else ""
            text += f"- {record.ts:%F %H:%M} [{id}] {labels}: {one_line(record.text, 300)}\n"
    return text


def draw(memory: Memory, arguments: argparse.Namespace) -> None:
    earlier = arguments.without.glob("*-truth.md") if arguments.without else ()
    truths = [path.read_text() for path in earlier]
    found = [one for one in boundaries(memory, arguments.half) if not is_in(one, truths)]
    chosen = random.Random(arguments.seed).sample(found, min(arguments.count, len(found)))
    arguments.draw.mkdir(parents=True, exist_ok=True)
    for number, session in enumerate(chosen, 1):
        cwd = [record.cwd for record in memory.records(session=session.id) if record.cwd][-1]
        moment = session.end + timedelta(seconds=1)
        briefing = told(memory, cwd, moment)
        (arguments.draw / f"{number:02}-briefing.md").write_text(briefing)
        (arguments.draw / f"{number:02}-truth.md").write_text(truth(memory, cwd, moment, briefing))
    clients, halves = Counter(one.client for one in chosen), Counter(map(half_of, chosen))
    print(f"{len(chosen)} of {len(found)} boundaries: {dict(clients)}, {dict(halves)}")


def start(cwd: str) -> str:
    return json.dumps({"hook_event_name": "SessionStart", "session_id": "fresh", "cwd": cwd})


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
    parser.add_argument("--draw", type=Path, metavar="FOLDER")
    parser.add_argument("--half", choices=("tuning", "sealed", "both"), default="sealed")
    parser.add_argument("--without", type=Path, metavar="FOLDER", help="an earlier draw to avoid")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--home", type=Path, help="keep the draw's memory here, for the next draw")
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        os.environ["EVERLOG_MODELS"] = str(folder / "none")  # embedding would only lengthen waits
        source = measure.data("transcripts.tar.xz", folder, arguments.path)
        if not arguments.draw:
            print(measure.hardware())
            growth(source, folder)
            return
        with Memory(arguments.home or folder / "home", timezone="UTC") as memory:
            memory.ingest([source / "claude-code", source / "codex"])
            draw(memory, arguments)


if __name__ == "__main__":
    main()
