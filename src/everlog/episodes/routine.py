"""Tell the slips and obstacles of the moment from the problems that are worth recalling."""

from everlog.episodes import causes, edits
from everlog.episodes.problem import AttemptRows, Problem
from everlog.index import Index
from everlog.index.activity import Does, Shows, calls, checks
from everlog.index.activity.calls import Call
from everlog.text.regex import Regex

_STUBBORN = 2  # attempts that failed, after which a slip is no longer one
_EXPECTED = Regex(r"(?i)\b(?:should|will|must|expect\w*(?: \w+){0,3} to) (?:\w+ )?fail\b")


def is_routine(index: Index, problem: Problem) -> bool:
    failure, fix = problem.failure, problem.fix
    if problem.report or not failure:
        return False
    family = checks.that_failed(failure)[0]
    if failure.shows & Shows.BLOCKED or (family == "git-merge" and (fix or problem.closed_by)):
        return True
    # An exit code alone may be that of any program in the command.
    if not failure.shows & Shows.FAILURE and (not fix or problem.turns or problem.after_edits):
        return True
    if fix and [change.n for change in fix.changes] == [fix.command]:
        return True  # the command was typed wrongly
    if family not in (*checks.FAMILIES, "git-merge"):
        # Such a command is often an experiment, unless files were edited to make it work.
        tried = [fix] if fix else [one for one in problem.attempts if one.same_error]
        if not any(change.does & Does.EDITS for one in tried for change in one.changes):
            return True
    if not fix:
        return not problem.attempts and not failure.shows & (Shows.DIAGNOSIS | Shows.FAILED_TEST)
    return _is_slip(index, problem, failure, fix) or _is_planned(index, problem, failure)


def _is_slip(index: Index, problem: Problem, failure: Call, fix: AttemptRows) -> bool:
    """Whether it is a linter's finding, or a fault in the work in hand that was soon mended."""
    family, tested = checks.that_failed(failure)[0], failure.shows & Shows.FAILED_TEST
    if family == "lint" and not tested:
        return True
    if problem.turns or problem.setbacks >= _STUBBORN:
        return False
    if not tested and (family == "build" or failure.shows & Shows.IN_SOURCE):
        return problem.after_edits
    only_tests = all(one.does & Does.ONLY_TESTS for one in fix.changes)
    mended = edits.files(index, fix.changes)
    if mended and mended <= edits.files(index, problem.fresh):
        at_once = not problem.setbacks and edits.rewrite(index, fix.changes, problem.fresh)
        return only_tests or at_once
    # A test that was adjusted at once to the work in hand.
    return family == "test" and only_tests and problem.after_edits and not problem.setbacks


def _is_planned(index: Index, problem: Problem, failure: Call) -> bool:
    """Whether a test was meant to fail, unless that was to show a bug whose cause is stated."""
    n = calls.reasoning_before(index, failure.n) if problem.fresh else None
    said = index.record(n) if n else None
    return bool(said and _EXPECTED.search(said.text)) and not causes.stated(index, problem)
