"""Episodes: a problem, each attempt, the fix and the check that then passed."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from everlog.episodes import threads
from everlog.episodes.threads import Thread, Try
from everlog.index import Index, activity, numbers
from everlog.index.activity import TROUBLE, Shows, calls, signs
from everlog.index.scope import Scope
from everlog.records import Record, from_micros
from everlog.replay import diffs

_TO_EMBED = 600  # characters


class Attempt(msgspec.Struct):
    reasoning: Record | None  # what the assistant said or thought just before
    changes: list[Record]  # edits and commands
    command: Record | None  # the check that was run next
    outcome: Record | None  # its result, or the user's answer; None if nothing checked it
    dead_end: bool  # the same error came back


class Episode(msgspec.Struct):
    id: str  # that of `problem`
    ts: datetime
    status: str  # "open" or "resolved"
    error: str  # the lines of `problem` that say most
    command: Record | None  # that failed; None where the user complained
    problem: Record
    attempts: list[Attempt]  # that were not the fix, in order
    fix: Attempt | None  # its `outcome` is the check that passed


class Passage(NamedTuple):
    """A short text that stands for an episode's problem or fix in the search by meaning."""

    n: int
    text: str


def troubled_sessions(index: Index, scope: Scope) -> list[tuple[int, int]]:
    """The sessions with a possible problem in the scope, and the time of the last; latest first."""
    return index.rows(
        f"""SELECT session, max(ts) AS last FROM records r WHERE {scope.sql} AND n IN (
            SELECT n FROM results WHERE shows & {TROUBLE}
            UNION ALL SELECT n FROM signs WHERE shows & {Shows.COMPLAINT:d})
        GROUP BY session ORDER BY last DESC""",
        *scope.values,
    )


def latest(index: Index, scope: Scope, until: int = calls.END) -> Iterator[Thread]:
    """Those whose problem lies in the scope, the latest first. Reads no further than needed."""
    waiting: list[Thread] = []
    for session, last in troubled_sessions(index, scope.where("r.ts <= ?", until)):
        while waiting and waiting[-1].ts > last:
            yield waiting.pop()
        found = threads.follow(index, session, until)
        inside = found and scope.among("n", [thread.problem for thread in found]).select(index)
        waiting += [thread for thread in found if thread.problem in inside]
        waiting.sort(key=lambda thread: thread.ts)
    yield from reversed(waiting)


def find(
    index: Index, scope: Scope, query: str, status: str | None, until: int
) -> Iterator[Episode]:
    """Those that hold a record with this id, or else all these words; the latest first."""
    if rows := calls.with_id(index, query):
        yield from containing(index, rows[:1], until).values()
        return
    words = query.casefold().split()
    for thread in latest(index, scope, until):
        if status in (None, "resolved" if thread.fix else "open"):
            episode = load(index, thread)
            if episode and (not words or _mentions(episode, words)):
                yield episode


def containing(index: Index, rows: Iterable[int], until: int = calls.END) -> dict[int, Episode]:
    """The episode of each of these records that is part of one, by row number."""
    if not (wanted := set(rows)):
        return {}
    sessions = set(index.column(f"SELECT session FROM records WHERE n IN {numbers(wanted)}"))
    found: dict[int, Episode] = {}
    for session in sessions:
        # An edit may answer two problems. It goes to the later one.
        for thread in threads.follow(index, session, until):
            members = wanted & (thread.rows() | _reasons(index, thread))
            if members and (episode := load(index, thread)):
                found |= dict.fromkeys(members, episode)
    return found


def _reasons(index: Index, thread: Thread) -> set[int | None]:
    tries = filter(None, (*thread.tries(), thread.fix))
    return {calls.reasoning_before(index, one.changes[0]) for one in tries if one.changes}


def passages(index: Index, sessions: Iterable[int] | None = None) -> Iterator[Passage]:
    """What to embed for each episode: its problem and, once it has one, its fix.

    A complaint is left out, since it is embedded as dialogue.
    """
    if sessions is None:
        sessions = [session for session, _ in troubled_sessions(index, Scope())]
    for session in sessions:
        for thread in threads.follow(index, session):
            if not (episode := load(index, thread)):
                continue
            if episode.command:
                command = activity.command_of(episode.command)[:100]
                yield Passage(thread.problem, f"{episode.error}\n{command}"[:_TO_EMBED])
            if thread.fix and episode.fix and episode.fix.changes:
                reason = episode.fix.reasoning.text[:300] if episode.fix.reasoning else ""
                said = [f"Fixed {', '.join(changed_files(episode.fix))}", reason, episode.error]
                yield Passage(thread.fix.changes[0], "\n".join(filter(None, said))[:_TO_EMBED])


def changed_files(attempt: Attempt) -> list[str]:
    """Their names, without folders."""
    paths = (step.path for change in attempt.changes for step in change.steps or () if step.path)
    return list(dict.fromkeys(activity.full_path(p, None).rpartition("/")[2] for p in paths))


def change_text(change: Record) -> str:
    """One of an attempt's changes, as a diff or a command."""
    parts = []
    for step in change.steps or ():
        text = change.value(step.text)
        if step.op in ("edit", "write"):
            parts.append(diffs.of_fragments(change.value(step.old), text))
        elif step.op in ("patch", "command"):
            parts.append(f"{'$ ' * (step.op == 'command')}{text.rstrip()}\n")
        elif step.op in ("delete", "move"):
            parts.append(f"{step.op} {step.path} {text}\n")
    return "".join(parts)


def gist(outcome: Record, *, passed: bool) -> str:
    """The lines of a result that say how it ended."""
    lines = outcome.text.strip().splitlines()[-2:] if passed else signs.error_lines(outcome.text)
    return "\n".join(line[:300] for line in lines)


def load(index: Index, thread: Thread) -> Episode | None:
    """None if the problem's line in the log is damaged."""

    def record(n: int | None) -> Record | None:
        return None if n is None else index.record(n)

    def attempt(one: Try) -> Attempt:
        reasoning = record(calls.reasoning_before(index, one.changes[0]) if one.changes else None)
        changes = [change for _, change in index.records(one.changes)]
        return Attempt(reasoning, changes, record(one.command), record(one.outcome), one.dead_end)

    if not (problem := record(thread.problem)):
        return None
    return Episode(
        id=problem.id,
        ts=from_micros(thread.ts),
        status="resolved" if thread.fix else "open",
        error="\n".join(signs.error_lines(problem.text)),
        command=record(thread.failure.n if thread.failure else None),
        problem=problem,
        attempts=[attempt(one) for one in thread.tries()],
        fix=attempt(thread.fix) if thread.fix else None,
    )


def _mentions(episode: Episode, words: list[str]) -> bool:
    """Whether each word stands somewhere in the episode. `words` are case-folded."""
    records = [episode.command, episode.problem]
    for one in filter(None, (*episode.attempts, episode.fix)):
        records += [one.reasoning, *one.changes, None if one is episode.fix else one.outcome]
    text = "\n".join(record.text for record in records if record).casefold()
    return all(word in text for word in words)
