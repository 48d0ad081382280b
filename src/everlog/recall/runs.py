"""A shell command as it was run once, with its outcome."""

from everlog import display
from everlog.index import Index
from everlog.index.activity import Shows, calls, checks, outcomes
from everlog.index.activity.calls import Call
from everlog.recall.answer import Outcome, Run
from everlog.records import command_of


def outcome(call: Call) -> Outcome:
    if call.shows & Shows.REFUSED:
        return "stopped"
    if call.result is None or call.shows & Shows.PENDING:
        return "unknown"
    if checks.failed(call):
        return "failed"
    return "succeeded" if checks.passed(call) else "unknown"


def of(index: Index, call: Call) -> Run | None:
    action = index.record(call.n)
    if action is None or not (command := command_of(action)):
        return None
    result, ended = index.record(call.result or 0), outcome(call)
    output = display.without_colours(result.text) if result else ""
    lines = outcomes.error_lines(output) if ended == "failed" else outcomes.last_lines(output)
    return Run(action.id, action.ts, action.session, command, ended, lines, result)


def behind(index: Index, n: int) -> Run | None:
    """The run of the command in this row, or of the one that printed this row."""
    call = calls.command_at(index, n)
    return of(index, call) if call else None
