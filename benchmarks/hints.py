"""How often the failure hook speaks, when transcripts are replayed with only the past known.

    python benchmarks/hints.py [TRANSCRIPTS] [--home HOME] [--projects NAME ...] [--draw N]

Each failed command is looked up as the hook does it, in a store of what had happened by then.
`--draw` prints a random sample of the hints, each with its failure and with what the session did
next, to be judged: would this hint have helped with this failure?
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC
from functools import partial
from pathlib import Path

import measure

from everlog import Memory, display
from everlog.episodes import signatures, store
from everlog.home import Home
from everlog.index import Index, stamps
from everlog.index.activity import Shows, calls, checks, outcomes
from everlog.index.activity.calls import Call
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import command_of
from everlog.views import error_view, files, solved


def replay(index: Index, folder: Path) -> Iterator[tuple[Call, solved.Match | None]]:
    """Each command in time order, with the hint that it would have got."""
    names = stamps.session_names(index)
    runs = calls.among(index, calls.of_shell(Scope()).select(index))
    projects = Projects(index)
    files.write(folder / files.CATALOGUE, {"folders": projects.roots_by_folder()})
    compactions = Scope().where("r.n IN compactions").rows(index, "session, ts")
    told: dict[int, set[int]] = defaultdict(set)
    unread: dict[int, int] = {}  # for each session, the time of its first run that is not stored
    for call in sorted(runs, key=lambda call: (call.done, call.n)):
        action, result = index.record(call.n), index.record(call.result or 0)
        if not action or not result or call.shows & Shows.REFUSED:
            continue
        found = None
        # Claude Code reports a failure by its exit code. The others' hooks see every command.
        if action.client != "claude-code" or call.shows & Shows.ERROR:
            own = [ts for session, ts in compactions if session == call.session and ts < call.ts]
            emptied = max(own, default=0)
            with store.writing(folder) as kept:
                for session, first in list(unread.items()):
                    if session != call.session or first < emptied:
                        error_view.learn(
                            index, kept, projects, session, names[session], call.ts - 1
                        )
                        del unread[session]
            failure = solved.Failure(command_of(action), result.text, action.cwd, action.session)
            found = solved.match(folder, failure, partial(float, emptied / 1e6))
            if found and found.keys & told[call.session]:
                found = None
            told[call.session] |= found.keys if found else set()
        yield call, found
        unread.setdefault(call.session, call.done)


def card(index: Index, call: Call, found: solved.Match) -> str:
    action, result = index.record(call.n), index.record(call.result)
    lines = [line for line in result.text.splitlines() if signatures.keys(line) & found.keys]
    others = outcomes.error_lines(result.text)
    later = Scope().among("session", [call.session]).of_type("action").after(call.done)
    return "\n".join(
        [
            f"$ {display.masked_line(command_of(action), 200)}",
            *(f"  ! {display.masked_line(x, 200)}" for x in dict.fromkeys(lines[:1] + others)),
            solved.text(found.hint, UTC),
            *(f"  next: {display.masked_line(one.text, 170)}" for one in later.first(index, 3)),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--home", type=Path, help="a home that already holds the transcripts")
    parser.add_argument("--projects", nargs="*", help="report only on these")
    parser.add_argument("--draw", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with measure.scratch() as folder:
        if not arguments.home:
            with Memory(folder / "home") as memory:
                memory.ingest(measure.data("transcripts.tar.xz", folder, arguments.path))
        with Home(arguments.home or folder / "home") as home, home.reading() as index:
            projects, failures, spoken = Projects(index).by_place, Counter(), []
            for call, found in replay(index, folder / "replayed"):
                name = projects[call.place].name if call.place in projects else "(none)"
                if not arguments.projects or name in arguments.projects:
                    failures[name] += checks.failed(call)
                    spoken += [(name, call, found)] if found else []
            hinted = Counter(name for name, _, _ in spoken)
            rows = [(name, count, hinted[name]) for name, count in failures.most_common() if count]
            rows.append(("all", failures.total(), len(spoken)))
            measure.table(("Project", "Failed commands", "Hints"), rows)
            drawn = random.Random(arguments.seed).sample(spoken, min(arguments.draw, len(spoken)))
            for number, (name, call, found) in enumerate(drawn, 1):
                print(f"## {number}, {name}, {display.short_id(call.id)}")
                print(card(index, call, found), end="\n\n")


if __name__ == "__main__":
    main()
