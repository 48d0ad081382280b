"""Episodes: a problem, each attempt, the fix and the check that then passed."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from everlog import display
from everlog.episodes import causes, tracking
from everlog.episodes.causes import Cause
from everlog.episodes.problem import AttemptRows, Problem
from everlog.folders import full_path
from everlog.index import Index
from everlog.index.activity import calls, outcomes
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import Record, command_of, from_micros

STATUSES = ("open", "resolved", "closed")
_TO_EMBED = 600  # characters
_TITLE = 120


class Attempt(msgspec.Struct):
    reasoning: Record | None  # what the assistant said or thought just before
    changes: list[Record]  # edits and commands
    command: Record | None  # the check that was run next
    outcome: Record | None  # its result, or the user's answer; None if nothing checked it
    dead_end: bool  # the same error came back, and the changes were undone or replaced

    @property
    def ts(self) -> datetime:
        """When it was checked or, failing that, when its last change was made."""
        return (self.outcome or self.changes[-1]).ts


class Episode(msgspec.Struct):
    id: str  # that of `problem`
    ts: datetime
    status: str  # "open", "resolved", or "closed" if it ended with no known fix
    error: str  # the lines of `problem` that say most
    command: Record | None  # that failed; None where the user complained
    problem: Record
    attempts: list[Attempt]  # that are not part of the fix, in order
    fix: Attempt | None  # its `outcome` is the check that passed
    title: str = ""  # the complaint, the error or else the command, masked and on one short line
    cause: Cause | None = None  # as the assistant stated it, once there is a fix
    routine: bool = False  # a slip that was mended at once, or an obstacle of the moment
    closed_by: Record | None = None  # the result, prompt or command after which it is "closed"
    project: str | None = None  # its name


def latest(index: Index, scope: Scope, until: int = calls.END) -> Iterator[Problem]:
    """The problems that arose in the scope, the latest first. Reads no further than needed."""
    waiting: list[Problem] = []
    for session, last in calls.troubled_sessions(index, scope.until(until)):
        while waiting and waiting[-1].ts > last:
            yield waiting.pop()
        found = tracking.follow(index, session, until)
        inside = found and scope.among("n", [problem.n for problem in found]).select(index)
        waiting += [problem for problem in found if problem.n in inside]
        waiting.sort(key=lambda problem: problem.ts)
    yield from reversed(waiting)


def find(
    index: Index, scope: Scope, query: str, status: str | None, until: int, everything: bool = False
) -> Iterator[Episode]:
    """The episodes that hold a record with this id, or else all these words; the latest first.

    Routine ones need `everything`. So do closed ones, unless that is the `status` asked for.
    """
    if n := calls.with_id(index, query):
        yield from containing(index, [n], until).values()
        return
    words = query.casefold().split()
    for problem in latest(index, scope, until):
        fits = problem.status == status if status else everything or problem.status != "closed"
        if fits and (everything or not problem.routine):
            episode = load(index, problem)
            if episode and (not words or _mentions(episode, words)):
                yield episode


def containing(index: Index, rows: Iterable[int], until: int = calls.END) -> dict[int, Episode]:
    """The episode of each of these records that is part of one, by row number."""
    wanted = set(rows)
    sessions = set(Scope().among("n", wanted).select(index, "session"))
    found: dict[int, Episode] = {}
    for session in sessions:
        # An edit may answer two problems. It goes to the later one, unless that is routine.
        for problem in sorted(tracking.follow(index, session, until), key=lambda p: not p.routine):
            if (own := wanted & members(index, problem)) and (episode := load(index, problem)):
                found |= dict.fromkeys(own, episode)
    return found


def members(index: Index, problem: Problem) -> set[int]:
    """The rows of a problem's records, with the reasoning before each attempt."""
    tries = filter(None, (*problem.tries(), problem.fix))
    reasons = (calls.reasoning_before(index, problem.decisive(one).n) for one in tries)
    return problem.rows().union(filter(None, reasons))


def passages(index: Index, sessions: Iterable[int]) -> Iterator[tuple[int, str]]:
    """The rows and texts to embed for each episode: its problem and, if it has one, its fix.

    A complaint is left out, since it is embedded as dialogue.
    """
    for session in sessions:
        for problem in tracking.follow(index, session):
            if problem.routine or not (episode := load(index, problem)):
                continue
            if episode.command:
                command = command_of(episode.command)[:100]
                yield problem.n, f"{episode.error}\n{command}"[:_TO_EMBED]
            if problem.fix and episode.fix and episode.fix.changes:
                why = episode.cause or episode.fix.reasoning
                reason = why.text[:300] if why else ""
                said = [f"Fixed {', '.join(changed_files(episode.fix))}", reason, episode.error]
                yield problem.decisive(problem.fix).n, "\n".join(filter(None, said))[:_TO_EMBED]


def changed_files(attempt: Attempt) -> list[str]:
    """The names of the files that an attempt changed, without their folders."""
    paths = (step.path for change in attempt.changes for step in change.steps or () if step.path)
    return list(dict.fromkeys(full_path(p, None).rpartition("/")[2] for p in paths))


def change_text(change: Record) -> str:
    """One of an attempt's changes, as a diff or a command."""
    from everlog.replay import diffs

    parts = []
    for step in change.steps or ():
        text = change.value(step.text)
        if step.op in ("edit", "write"):
            parts.append(diffs.of_fragments(change.value(step.old), text))
        elif step.op in ("patch", "command"):
            parts.append(f"$ {text.rstrip()}\n" if step.op == "command" else f"{text.rstrip()}\n")
        elif step.op in ("delete", "move"):
            parts.append(f"{step.op} {step.path} {text}\n")
    return "".join(parts)


def gist(outcome: Record, *, passed: bool) -> str:
    """The lines of a result that say how it ended."""
    lines = outcomes.last_lines(outcome.text) if passed else outcomes.error_lines(outcome.text)
    return "\n".join(line[:300] for line in lines)


def load(index: Index, problem: Problem, projects: Projects | None = None) -> Episode | None:
    """Read an episode's records. None if the problem's line in the log is damaged."""

    def record(n: int | None) -> Record | None:
        return None if n is None else index.record(n)

    def attempt(one: AttemptRows) -> Attempt:
        reasoning = record(calls.reasoning_before(index, problem.decisive(one).n))
        changes = [change for _, change in index.records([call.n for call in one.changes])]
        return Attempt(reasoning, changes, record(one.command), record(one.outcome), one.dead_end)

    if not (first := record(problem.n)):
        return None
    command = record(problem.failure.n if problem.failure else None)
    return Episode(
        id=first.id,
        ts=from_micros(problem.ts),
        status=problem.status,
        error="\n".join(outcomes.error_lines(first.text)),
        command=command,
        problem=first,
        attempts=[attempt(one) for one in problem.tries()],
        fix=attempt(problem.fix) if problem.fix else None,
        title=_title(first, command),
        cause=causes.stated(index, problem),
        routine=problem.routine,
        closed_by=record(problem.closed_by),
        project=(projects or Projects(index)).name_of(first.id),
    )


def _title(problem: Record, command: Record | None) -> str:
    errors = outcomes.error_lines(problem.text, guess=not command)
    if command and not errors:
        return f"`{display.masked_line(command_of(command), _TITLE - 10)}` failed"
    complaint = None if command else outcomes.complaint_in(problem.text)
    return display.masked_line(complaint or "".join(errors[:1]), _TITLE, within=problem.text)


def _mentions(episode: Episode, words: list[str]) -> bool:
    """Whether each word stands somewhere in the episode. `words` are case-folded."""
    records = [episode.command, episode.problem]
    for one in filter(None, (*episode.attempts, episode.fix)):
        records += [one.reasoning, *one.changes, None if one is episode.fix else one.outcome]
    text = "\n".join(record.text for record in records if record).casefold()
    text += f"\n{episode.cause.text.casefold()}" if episode.cause else ""
    return all(word in text for word in words)
