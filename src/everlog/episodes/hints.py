"""What to tell an assistant that meets an error which a session has solved.

A hint quotes only what the assistant itself wrote: commands, file names and a stated cause. It
quotes no output, and stands for the error's lines by numbers.
"""

import re
from collections.abc import Iterator

from everlog import display, secrets
from everlog.episodes import episodes, signatures, workarounds
from everlog.episodes.episodes import Attempt
from everlog.episodes.problem import Problem
from everlog.episodes.store import Hint
from everlog.episodes.workarounds import Run, Workaround
from everlog.index import Index
from everlog.index.activity import calls, outcomes, shell
from everlog.index.projects import Projects
from everlog.records import command_of

_COMMAND, _CAUSE, _CHANGE = 200, 240, 120  # characters
_MOST_LINES = 5


def of_session(
    index: Index, session: int, problems: list[Problem], projects: Projects, until: int = calls.END
) -> Iterator[Hint]:
    """The hints from a session's `problems` and from its workarounds."""
    listed = {row: problem for problem in problems for row in problem.rows()}
    covered = set()
    for found in workarounds.in_session(index, session, until):
        if found.failure.call.n not in covered:
            covered |= {found.failure.call.n, *(run.call.n for run in found.dead_ends)}
            yield from _of_workaround(index, found, listed.get(found.failure.call.n))
    for problem in problems:
        new = problem.failure and problem.failure.n not in covered
        if new and problem.fix and not problem.routine:
            yield from _of_episode(index, problem, projects)


def _of_workaround(index: Index, found: Workaround, problem: Problem | None) -> Iterator[Hint]:
    failure, success = found.failure, found.success
    record = index.record(problem.n if problem and problem.fix else success.call.n)
    if not record:
        return
    if found.first:
        steps = ", then ".join(_quoted(run.command) for run in found.first[-2:])
        fix = f"After {steps}, this worked: {_way(success)}"
    elif workarounds.same_way(success, failure):
        fix = "The command passed when it was simply run again."
    elif success.command == failure.command and success.unsandboxed:
        fix = "The command got past it when it was allowed to run outside the sandbox."
    else:
        fix = f"This worked: {_way(success)}"
    reader = "episodes" if problem and problem.fix else "show"
    yield Hint(
        keys=sorted(found.keys),
        test=None,
        program=secrets.mask(found.program),
        cwd=None if found.missing else record.cwd or "",
        ts=success.call.done,
        source=f"everlog {reader} {display.short_id(record.id)}",
        fix=fix,
        dead_ends="; ".join(map(_way, found.dead_ends[:2])),
    )


def _of_episode(index: Index, problem: Problem, projects: Projects) -> Iterator[Hint]:
    episode = episodes.load(index, problem, projects)
    if not (episode and episode.fix and episode.command and problem.fix):
        return
    text = episode.problem.text
    keys = [*filter(None, map(signatures.key, outcomes.diagnosis_lines(text)[:_MOST_LINES]))]
    tests = [*filter(None, map(signatures.key, outcomes.failed_test_lines(text)))]
    programs = [p.words[0] for p in shell.programs(command_of(episode.command)) if p.after != "|"]
    if not keys or not programs or not episode.fix.changes:
        return
    fix = f"The fix: {_changes(episode.fix)}."
    if cause := episode.cause:
        fix += f" The cause, as stated: {display.masked_line(cause.text, _CAUSE)}"
    elif said := episode.fix.reasoning:
        fix += f" Said before it: {display.masked_prose(said.text, _CAUSE)}"
    yield Hint(
        keys=keys,
        test=tests[0] if tests else None,
        program=secrets.mask(programs[-1]),
        cwd=episode.problem.cwd or "",
        ts=calls.ended(index, problem.fix.outcome or problem.fix.changes[-1].n),
        source=f"everlog episodes {display.short_id(episode.id)}",
        fix=fix,
        dead_ends="; ".join([_changes(one) for one in episode.attempts if one.dead_end][:2]),
    )


def _changes(attempt: Attempt) -> str:
    """The files that an attempt edited, with its last new line, and the last command it ran."""
    files = [display.masked_line(name, 60) for name in episodes.changed_files(attempt)]
    commands = [*filter(None, map(command_of, attempt.changes))]
    edited = f"edited {display.some(files, 3)}" if files else ""
    if files and len(attempt.changes) == 1:
        diff = secrets.mask(episodes.change_text(attempt.changes[0]))
        if added := re.findall(r"^\+(?!\+\+)\s*(\S.*)", diff, re.MULTILINE):
            edited += f" to have `{display.masked_line(' ⏎ '.join(added), _CHANGE)}`"
    return display.joined(" and ", edited, f"ran {_quoted(commands[-1])}" if commands else None)


def _way(run: Run) -> str:
    return _quoted(run.command) + (", allowed outside the sandbox" if run.unsandboxed else "")


def _quoted(command: str) -> str:
    return f"`{display.masked_line(command, _COMMAND)}`"
