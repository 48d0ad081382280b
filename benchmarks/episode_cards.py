"""Draw listed episodes at random, and write each as a card that a reader can judge.

python benchmarks/episode_cards.py OUT.md [--home HOME] [--seed N] [--all-sessions]

The sessions are split in two by a hash of their id. The cards come from one half, so that rules can
be tuned on the other, unless all sessions are asked for.
"""

import argparse
import hashlib
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import measure

from everlog import Episode, Memory, Record, display
from everlog.cli import findings
from everlog.episodes.episodes import change_text
from everlog.index.scope import Scope
from everlog.records import command_of

CLIENTS = ("claude-code", "codex")
EACH = 30
BYTES = 290_000
BEFORE, AFTER, AFTER_OPEN = 3, 8, 60  # records around an episode
INTRODUCTION = """# Episodes to judge

Each card shows an episode as Everlog lists it, and then the records behind it, in order. `*` marks
those that the episode cites. "[…]" is a cut, and a run of omitted records is counted.

An episode is **right** if it is a real problem and all that it says is true: its status, dead ends,
fix and cause. It is **noise** if it is true but not worth listing, and otherwise **wrong**.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--home", type=Path, help="one that holds the transcripts already")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all-sessions", action="store_true", help="draw from both halves")
    arguments = parser.parse_args()
    with measure.scratch() as folder, Memory(arguments.home or folder / "home") as memory:
        if not arguments.home:
            source = measure.data("transcripts.tar.xz", folder, None)
            memory.ingest([source / client for client in CLIENTS])
        drawn, rows = [], []
        for client in CLIENTS:
            every = memory.episodes(client=client, everything=True, limit=10**6)
            listed = memory.episodes(client=client, limit=10**6)
            unseen = [episode for episode in listed if held_out(episode)]
            pool = listed if arguments.all_sessions else unseen
            chosen = random.Random(arguments.seed).sample(pool, min(EACH, len(pool)))
            drawn += chosen
            tally = Counter(episode.status for episode in listed)
            counts = [tally["resolved"], tally["open"], len(unseen), len(chosen)]
            rows.append([client, len(every), len(listed), *counts])
        room = BYTES // max(len(drawn), 1)
        cards = [card(memory, episode, n, room) for n, episode in enumerate(drawn, 1)]
        arguments.out.write_text("\n".join([INTRODUCTION, *cards]), encoding="utf-8")
    measure.table(["client", "all", "listed", "resolved", "open", "held out", "drawn"], rows)


def held_out(episode: Episode) -> bool:
    return hashlib.sha256((episode.problem.session or "").encode()).digest()[0] % 2 == 1


def card(memory: Memory, episode: Episode, number: int, room: int) -> str:
    """In at most `room` bytes, if the episode's own records fit at all."""
    # One of a list, and so without its diffs, which are among the records.
    listed = "\n".join(findings.episodes([episode] * 2, memory.zone, full=False))
    shown = click.unstyle(listed).partition("\n\n")[0]
    head = f"## {number}. {episode.problem.client}\n\n````\n{shown}\n````\n\n````\n"
    cited = cited_ids(episode)
    records = surroundings(memory, episode)
    for end, least in (
        (300, 0),
        (200, 0),
        (200, 1),
        (140, 1),
        (140, 2),
        (100, 2),
        (60, 2),
        (40, 3),
    ):
        text = head + "\n".join(lines(records, cited, end, least)) + "\n````\n"
        if len(text.encode()) <= room:
            break
    return text


def cited_ids(episode: Episode) -> set[str]:
    cited = [episode.command, episode.problem, episode.cause]
    for attempt in filter(None, (*episode.attempts, episode.fix)):
        cited += [*attempt.changes, attempt.command, attempt.outcome]
    return {one.id for one in cited if one}


def surroundings(memory: Memory, episode: Episode) -> list[Record]:
    """From the prompt before the problem until a little past its end, or its session's."""
    last = episode.fix or next(reversed(episode.attempts), None)
    start, end = (episode.command or episode.problem).ts, last.ts if last else episode.ts
    ending = last.outcome if last and last.outcome else episode.problem
    with memory._home.reading() as index:
        said = Scope().where("r.type IN ('text', 'action', 'result')")
        first, final = said.in_session_of(episode.id), said.in_session_of(ending.id)
        records = first.before(start).prompts().latest(index)
        records += first.before(start).latest(index, BEFORE)
        records += first.since(start).until(end).first(index)
        records += final.since(start).until(end).first(index)
        records += final.after(end).first(index, AFTER if episode.fix else AFTER_OPEN)
        records += final.after(end).dialogue().first(index, 3)
        records += final.after(end).prompts().first(index, 1)
        records += [] if episode.fix else final.dialogue().latest(index, 2)
    return sorted({record.id: record for record in records}.values(), key=lambda r: r.ts)


def lines(records: list[Record], cited: set[str], end: int, least: int) -> Iterator[str]:
    """Each record cut to `end` characters at both ends, without those that matter under `least`."""
    commands = {record.call for record in records if command_of(record)}
    omitted = 0
    for record in records:
        if record.id in cited or (record.type == "text" and record.role == "user"):
            weight = 3
        else:
            weight = 2 if record.type == "text" else int(record.call in commands)
        if weight < least:
            omitted += 1
            continue
        if omitted:
            yield f"  ({display.count(omitted, 'record')} omitted)"
        omitted = 0
        edit = record.type == "action" and not command_of(record) and change_text(record)
        text = (
            f"{Path(record.path or '').name} {edit}" if edit else command_of(record) or record.text
        )
        text = " ".join(display.without_colours(text).split())
        size = end if weight > 1 else end // 2
        cut = text if len(text) <= 2 * size + 5 else f"{text[:size]} […] {text[-size:]}"
        who = record.role if record.type == "text" else record.type
        mark = "*" if record.id in cited else " "
        yield f"{mark} {record.ts:%m-%d %H:%M} {who}{' (error)' if record.error else ''}: {cut}"
    if omitted:
        yield f"  ({display.count(omitted, 'record')} omitted)"


if __name__ == "__main__":
    main()
