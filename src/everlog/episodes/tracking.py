"""Follow each problem of a session to its end, from the index alone. See docs/forensics.md."""

from dataclasses import dataclass, field
from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity import Does, Shows, calls
from everlog.index.activity.calls import Call, Prompt

# Plain numbers: arithmetic on enums is slow, and this runs for every call of a session.
_ERROR, _FAILURE, _FAILED_TEST = Shows.ERROR.value, Shows.FAILURE.value, Shows.FAILED_TEST.value
_EDITS, _CHANGES = Does.EDITS.value, (Does.EDITS | Does.WRITES | Does.SWEEPS).value
_FAMILIES = ("test", "lint", "build")
# After so many prompts about other things, what is changed no longer belongs to a complaint.
_MOST_PROMPTS = 2
_LATER_SESSIONS = 5


class AttemptRows(NamedTuple):
    """An attempt, as row numbers."""

    changes: list[int]
    outcome: int | None = None  # a result or a prompt
    command: int | None = None  # the call that had this result
    dead_end: bool = False


@dataclass
class Problem:
    """A problem and what was done about it: an episode, as row numbers."""

    n: int  # the failed result, or the complaint
    ts: int
    failure: Call | None = None  # the first; None where the user complained
    latest: Call | None = None  # failure
    attempts: list[AttemptRows] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)  # changes that nothing has checked yet
    fix: AttemptRows | None = None
    errors: str | None = None  # fingerprints of those that the user pasted
    prompts: int = 0  # since the problem last showed

    def tries(self) -> list[AttemptRows]:
        """Every attempt but the fix, including changes that nothing has checked."""
        return [*self.attempts, AttemptRows(self.pending)] if self.pending else list(self.attempts)

    def rows(self) -> set[int]:
        rows = {self.n, self.failure and self.failure.n}
        for one in filter(None, (*self.tries(), self.fix)):
            rows.update(one.changes, (one.outcome, one.command))
        return {n for n in rows if n}

    def resolve(self, outcome: int | None, command: int | None = None) -> None:
        self.fix, self.pending = AttemptRows(self.pending, outcome, command), []

    def fail(self, outcome: int | None, command: int | None, same: bool) -> None:
        if self.pending:
            self.attempts.append(AttemptRows(self.pending, outcome, command, dead_end=same))
        self.pending, self.prompts = [], 0


def follow(index: Index, session: int, until: int = calls.END) -> list[Problem]:
    """The session's episodes as they stood at `until`, oldest first."""
    problems = _within(index, session, until)
    for problem in problems:
        if not problem.fix and problem.latest:
            _look_ahead(index, problem, problem.latest, until)
    return problems


def _within(index: Index, session: int, until: int) -> list[Problem]:
    tracker = _Tracker()
    for event in calls.in_session(index, session, until):
        if isinstance(event, Prompt):
            tracker.on_prompt(event)
        elif not event.shows & calls.UNFINISHED:
            tracker.on_call(event)
    return tracker.problems


def _look_ahead(index: Index, problem: Problem, failure: Call, until: int) -> None:
    """A later session in the same folder may have made the same check pass."""
    for run in calls.passed_later(index, failure, until, _LATER_SESSIONS):
        if _repeats(run, failure):
            fixes = (other.fix for other in _within(index, run.session, run.done))
            fix = next((fix for fix in fixes if fix and fix.outcome == run.result), None)
            if fix:
                problem.attempts, problem.pending, problem.fix = problem.tries(), [], fix
            elif _failed_check(failure) in _checks(run):
                problem.resolve(run.result, run.n)
            if problem.fix:
                return


class _Tracker:
    """Reads a session in order, and assigns each change and check to the open problems."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.failing: list[Problem] = []
        self.complaint: Problem | None = None

    def on_prompt(self, prompt: Prompt) -> None:
        for other in self.failing:
            other.prompts += 1
        problem = self.complaint
        if problem and (prompt.shows & Shows.AGAIN or _recur(prompt.errors, problem.errors)):
            # The user's word outranks a check that passed.
            if problem.fix:
                problem.pending, problem.fix = problem.fix.changes, None
            problem.fail(prompt.n, None, same=True)
        elif prompt.shows & Shows.COMPLAINT:
            self.complaint = Problem(prompt.n, prompt.done, errors=prompt.errors)
            self.problems.append(self.complaint)
        elif problem:
            if prompt.shows & Shows.CONFIRMS and not problem.fix:
                problem.resolve(prompt.n)
            problem.prompts += 1
            if problem.fix or problem.pending or problem.prompts > _MOST_PROMPTS:
                self.complaint = None

    def on_call(self, call: Call) -> None:
        failed = _failed(call)
        if call.checks and call.result:
            (self._fail if failed else self._pass)(call)
        if failed or not call.does & _CHANGES:
            return
        # A redirection along with a check is not an attempt, nor is formatting, but for a linter.
        if call.does & _EDITS or not call.checks.startswith(_FAMILIES):
            for problem in (*self.failing, self.complaint):
                if problem and not problem.fix and problem.prompts <= _MOST_PROMPTS:
                    linted = problem.latest and _failed_check(problem.latest)[0] == "lint"
                    if not call.does & Does.FORMATS or (linted and not problem.pending):
                        problem.pending.append(call.n)

    def _fail(self, run: Call) -> None:
        assert run.result
        for problem in self.failing:
            assert problem.latest
            if problem.prompts <= _MOST_PROMPTS and _repeats(run, problem.latest, failed=True):
                problem.fail(run.result, run.n, _recur(run.errors, problem.latest.errors))
                problem.latest = run
                return
        self.failing.append(Problem(run.result, run.done, run, run))
        self.problems.append(self.failing[-1])

    def _pass(self, run: Call) -> None:
        complaint = self.complaint
        if complaint and complaint.pending and not run.does & Does.WRITES:
            earlier = complaint.fix.changes if complaint.fix else []
            complaint.pending = earlier + complaint.pending
            complaint.resolve(run.result, run.n)
        for problem in [problem for problem in self.failing if _passes(run, problem)]:
            assert problem.latest
            self.failing.remove(problem)
            # The fix may be in the command itself: it changes files, or it is run in another way.
            reworded = run.wording != problem.latest.wording and not (
                problem.attempts or problem.prompts
            )
            if not problem.pending and (reworded or run.does & _CHANGES & ~problem.latest.does):
                problem.pending = [run.n]
            if problem.pending or problem.attempts:
                problem.resolve(run.result, run.n)
            else:
                self.problems.remove(problem)  # it passed by itself


def _recur(errors: str | None, earlier: str | None) -> bool:
    return bool(errors and earlier and set(errors.split()) & set(earlier.split()))


def _passes(run: Call, problem: Problem) -> bool:
    """With nothing changed, only the very same check can show that a problem has gone."""
    assert problem.latest
    if problem.pending or run.does & Does.GIT:
        return _repeats(run, problem.latest)
    return _failed_check(problem.latest) in _checks(run)


def _failed(call: Call) -> bool:
    """Output alone counts only for a known kind of check: other programs print errors as data."""
    if call.shows & _ERROR:
        return True
    return bool(call.shows & _FAILURE) and any(c[0] in _FAMILIES for c in _checks(call))


def _checks(call: Call) -> list[list[str]]:
    return [line.split() for line in call.checks.splitlines() if line.strip()]


def _failed_check(failure: Call) -> list[str]:
    """The check that failed, of those that one command chains."""
    checks = _checks(failure)
    tested = bool(failure.shows & _FAILED_TEST)
    known = [check for check in checks if check[0] in _FAMILIES]
    fitting = [check for check in known if (check[0] == "test") == tested]
    return (fitting or known or checks[::-1])[0]


def _repeats(run: Call, failure: Call, *, failed: bool = False) -> bool:
    """Whether `run` makes the check that failed once more."""
    family, *words = _failed_check(failure)
    for other, *others in [_failed_check(run)] if failed else _checks(run):
        if other == family:
            # Another program's arguments are not selections: with fewer, it does something else.
            narrower = family != "test" and len(others) < len(words)
            if family in ("lint", "build") or (_covers(others, words) and not narrower):
                return True
        elif family == "build" and other == "test" and not failed:
            return True
        elif (family, other) == ("git-merge", "git-commit"):
            return not failed
    return False


def _covers(words: list[str], wanted: list[str]) -> bool:
    """One selection of tests or files lies within the other."""

    def within(some: list[str], others: list[str]) -> bool:
        return all(any(a.startswith(b) or b.startswith(a) for b in others) for a in some)

    return within(words, wanted) or within(wanted, words)
