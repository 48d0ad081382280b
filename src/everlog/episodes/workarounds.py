"""Find the commands that failed and then worked, with no file edited in between.

The cure was to run them in another way, to run something else first, or just to try again. As
episodes these are routine or none at all, but they are the failures that come back most often.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from everlog.episodes import signatures
from everlog.index import Index
from everlog.index.activity import Does, Shows, calls, checks, commands, outcomes, shell, summaries
from everlog.index.activity.calls import Call, Prompt
from everlog.records import command_of
from everlog.sources import quirks

_WITHIN = 8  # commands after the failure
_MOST_LINES = 3
_PREPARES = Does.WRITES | Does.SWEEPS
_OBJECTS = re.compile(
    r"(?i)\b(?:error|failed|unable|cannot|can't|could not|denied|invalid|unknown|no such|ignored"
    r"|not (?:found|\w+ed))\b"
)
_MISSING = re.compile(r"command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$", re.M)
_SETTING = re.compile(r"\b[A-Z][A-Z\d_]+=\S*|\bcd [^\s;&]+")


class Run(NamedTuple):
    call: Call
    command: str
    unsandboxed: bool
    output: str


class Workaround(NamedTuple):
    failure: Run
    keys: set[int]  # of the lines in its output that say what was wrong
    program: str  # that failed
    missing: bool  # the program was not found, which holds for the whole machine
    dead_ends: list[Run]  # other ways to run it, which gave the same error
    first: list[Run]  # the commands that changed something before it worked
    success: Run


def in_session(index: Index, session: int, until: int) -> Iterator[Workaround]:
    events = calls.in_session(index, session, until)
    for at, event in enumerate(events):
        if isinstance(event, Call) and event.does & Does.RUNS and _failed(event):
            later = takewhile(_changes_nothing_else, events[at + 1 : at + 1 + _WITHIN])
            if found := _follow(index, event, [call for call in later if isinstance(call, Call)]):
                yield found


def _failed(call: Call) -> bool:
    return checks.failed(call) and not call.shows & (Shows.REFUSED | Shows.PENDING)


def _changes_nothing_else(event: Call | Prompt) -> bool:
    """After an edit, or once the user has had a turn, anything may have been the cure."""
    return isinstance(event, Call) and not event.does & Does.EDITS


def _follow(index: Index, call: Call, later: list[Call]) -> Workaround | None:
    failure = _run(index, call)
    # A conflict is settled by judgement, not by the command that carries on after it.
    if not failure or ("git-merge" in checks.families(call) and "CONFLICT" in failure.output):
        return None
    missing = _MISSING.search(failure.output)
    keys = {key for line in _errors(failure) for key in signatures.loose_keys(line)}
    words = _failed_program(failure, missing and (missing[1] or missing[2]))
    if not keys or not words:
        return None
    dead_ends: list[Run] = []
    first: list[Run] = []
    # A call that was sent along with the failing one did not answer its error.
    for run in filter(None, (_run(index, other) for other in later if other.ts >= call.done)):
        again = _runs(run, words)
        if again and keys & signatures.keys(run.output):
            if not any(same_way(run, other) for other in (failure, *dead_ends)):
                dead_ends.append(run)
            first = []
        elif again:
            if _gets_past(run, failure) and _does_the_same(run, failure, words):
                return Workaround(failure, keys, words[0], bool(missing), dead_ends, first, run)
        elif run.call.does & _PREPARES and not checks.failed(run.call):
            if failure.call.shows & Shows.TRANSIENT:
                return None  # it would have passed by itself, and removing a lock is no advice
            if any(map(commands.is_inline, shell.programs(run.command))) or "sed " in run.command:
                return None  # an edit by other means
            first.append(run)
    return None


def _run(index: Index, call: Call) -> Run | None:
    action, result = index.record(call.n), index.record(call.result or 0)
    if not action or not result:
        return None
    if call.shows & Shows.ERROR and not call.does & Does.WORKS:  # the index skips such output
        call = call._replace(shows=outcomes.of_result(result, read_output=True)[0])
    return Run(call, command_of(action), bool(quirks.UNSANDBOXED.search(action.text)), result.text)


def _errors(failure: Run) -> list[str]:
    """The lines that name the obstacle. Without a diagnosis, the first line that objects."""
    lines = [
        line
        for line in signatures.lines(failure.output)
        if line and not quirks.HEADING.match(line) and summaries.verdict(line) is None
    ]
    if named := [line for line in lines if outcomes.is_blocked(line) or _MISSING.search(line)]:
        return named[:_MOST_LINES]
    diagnoses = outcomes.diagnosis_lines(failure.output)
    if diagnoses or failure.call.shows & Shows.TRANSIENT:
        return diagnoses[:_MOST_LINES]
    ends = [line for line in (*lines[:_MOST_LINES], *lines[-_MOST_LINES:]) if line[0] != "-"]
    return [*filter(_OBJECTS.search, ends)][:1]


def _failed_program(failure: Run, missing: str | None) -> list[str]:
    """The words of the program that failed. Empty if several in the command may have."""
    programs = [p for p in shell.programs(failure.command) if p.after != "|"]
    if missing:
        return next((p.words for p in programs if p.words[0] == missing), [])
    if any(map(commands.is_inline, programs)):
        return []
    acting = [p for p in programs if p.words[0] in ("git", "gh") or not commands.only_looks(p)]
    if failure.call.checks and len(acting) > 1:
        family = checks.that_failed(failure.call)[0]
        acting = [p for p in acting if commands.purpose(" ".join(p.words))[1].startswith(family)]
    return acting[0].words if len(acting) == 1 else []


def _runs(run: Run, words: list[str]) -> bool:
    """Whether a command runs this program with its subcommand, perhaps through a launcher."""

    def subcommand(words: list[str]) -> list[str]:
        return [word for word in words if not word.startswith("-")][:2]

    return any(
        subcommand(program.words[program.words.index(words[0]) :]) == subcommand(words)
        for program in shell.programs(run.command)
        if words[0] in program.words
    )


def _gets_past(run: Run, failure: Run) -> bool:
    """Whether a run passed or, where the sandbox had stopped it, at least got to its own result."""
    shows = run.call.shows
    if shows & (calls.UNFINISHED | Shows.BLOCKED):
        return False
    if failure.call.shows & Shows.BLOCKED and run.unsandboxed > failure.unsandboxed:
        return run.command == failure.command or checks.passed(run.call)
    if failure.call.shows & Shows.FAILED_TEST:
        return checks.passed(run.call) and bool(shows & Shows.SUCCESS)
    return checks.passed(run.call)


def _does_the_same(run: Run, failure: Run, words: list[str]) -> bool:
    """Whether a run was changed to cure the error, and not merely to leave out what failed."""
    shows = failure.call.shows
    if shows & Shows.FAILED_TEST and not shows & Shows.BLOCKED:
        return checks.that_failed(failure.call) in checks.of(run.call)
    if any(set(words) <= set(program.words) for program in shell.programs(run.command)):
        return True
    if shows & Shows.IN_SOURCE:
        return False
    added = set(_SETTING.findall(run.command)) - set(_SETTING.findall(failure.command))
    launched = all(program.words[0] != words[0] for program in shell.programs(run.command))
    return bool(added) or launched or run.unsandboxed > failure.unsandboxed


def same_way(run: Run, other: Run) -> bool:
    return (run.command, run.unsandboxed) == (other.command, other.unsandboxed)
