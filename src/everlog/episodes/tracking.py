"""Follow each problem of a session to its end. See docs/forensics.md."""

import re

from everlog.episodes import closures
from everlog.episodes.problem import Problem
from everlog.index import Index
from everlog.index.activity import Does, Shows, calls, checks, commands, outcomes
from everlog.index.activity.calls import Call, Prompt

# Plain numbers: arithmetic on enums is slow, and this runs for every call of a session.
_EDITS, _CHANGES = Does.EDITS.value, (Does.EDITS | Does.WRITES | Does.SWEEPS).value
_LATER_SESSIONS = 5
_NAMES = {
    "lint": r"lint|format|fmt|ruff|clippy|\bci\b",
    "build": r"build|compil|type.?check|\bci\b",
}


def follow(index: Index, session: int, until: int = calls.END) -> list[Problem]:
    """The session's episodes as they stood at `until`, oldest first."""
    problems = _within(index, session, until)
    for problem in problems:
        if problem.status == "open" and problem.latest:
            _look_ahead(index, problem, problem.latest, until)
    closures.apply(index, problems, until)
    return problems


def _within(index: Index, session: int, until: int) -> list[Problem]:
    tracker = _Tracker(index)
    for event in calls.in_session(index, session, until):
        if isinstance(event, Prompt):
            tracker.on_prompt(event)
        elif not event.shows & calls.UNFINISHED:
            tracker.on_call(event)
    return tracker.problems


def _look_ahead(index: Index, problem: Problem, failure: Call, until: int) -> None:
    """A later session in the same folder may have made the same check pass."""
    for run in calls.passed_later(index, failure, until, _LATER_SESSIONS):
        if not (checks.passed(run) and checks.repeats(run, failure)):
            continue
        for other in _within(index, run.session, run.done):
            same = other.failure and checks.shares_error(other.failure.errors, failure.errors)
            if same and other.fix:
                problem.attempts = [*problem.tries(), *other.attempts]
                problem.pending, problem.fix = [], other.fix
                problem.turns += 1
                return
        earlier = calls.in_session(index, run.session, run.done)
        if any(isinstance(call, Call) and call.does & _CHANGES for call in earlier):
            problem.closed_by = run.result  # any of that session's changes may have done it
        else:
            problem.resolve(run.result, run.n)
        return


def _got_further(run: Call, earlier: Call) -> bool:
    """Whether tests that did not even start have now run, which makes their failure a new one."""
    started = run.shows & ~earlier.shows & Shows.FAILED_TEST
    return bool(started) and not checks.shares_error(run.errors, earlier.errors)


class _Tracker:
    """Reads a session in order, and assigns each change and check to the open problems."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.problems: list[Problem] = []
        self.failing: list[Problem] = []
        self.complaint: Problem | None = None  # the latest problem that the user reported
        self.edited = False

    def on_prompt(self, prompt: Prompt) -> None:
        for other in self.problems:
            other.prompts += 1
            other.turns += not other.fix
            if other.status == "open" and other.pending and not other.recent:
                other.closed_by = prompt.n  # it was worked on, and nobody has seen it since
        problem = self.complaint
        if problem and (
            prompt.shows & Shows.AGAIN or checks.shares_error(prompt.errors, problem.errors)
        ):
            self._reopen(problem, prompt)
            return
        if problem and not problem.fix:
            if prompt.shows & Shows.CONFIRMS:
                problem.resolve(prompt.n)
                self._settle(problem)
            elif not problem.latest and (problem.pending or not problem.recent):
                problem.closed_by = problem.closed_by or prompt.n  # the user has moved on
        if prompt.shows & Shows.COMPLAINT:
            self.complaint = Problem(prompt.n, prompt.done, report=prompt.n, errors=prompt.errors)
            self.problems.append(self.complaint)
        elif problem and (problem.status != "open" or not problem.recent):
            self.complaint = None

    def on_call(self, call: Call) -> None:
        failed = checks.failed(call)
        if call.checks and call.result:
            if failed:
                self._fail(call)
            elif checks.passed(call):
                self._pass(call)
            else:
                self._move_on(call)
        if failed or not call.does & _CHANGES:
            return
        self.edited = self.edited or bool(call.does & _EDITS)
        # A redirection along with a check is not an attempt.
        if call.does & _EDITS or not call.checks.startswith(checks.FAMILIES):
            reported = [self.complaint] if self.complaint and not self.complaint.latest else []
            for problem in (*self.failing, *reported):
                if problem.recent and self._may_mend(call, problem):
                    problem.pending.append(call)

    def _may_mend(self, change: Call, problem: Problem) -> bool:
        if problem.fix:
            return False
        # Formatting and documents mend only what a linter found, and git only what git did.
        if change.does & (Does.FORMATS | Does.ONLY_NOTES):
            return "lint" in self._families(problem) and not problem.pending
        merging = problem.latest and checks.that_failed(problem.latest)[0] == "git-merge"
        return not change.does & Does.GIT or bool(merging) or not change.checks

    def _reopen(self, problem: Problem, prompt: Prompt) -> None:
        """The user's word outranks a check that passed."""
        if problem.fix:
            problem.pending, problem.fix = problem.fix.changes, None
        changed = prompt.errors and problem.errors
        same = not changed or checks.same_errors(prompt.errors, problem.errors)
        problem.fail(prompt.n, None, same)
        problem.errors, problem.latest = prompt.errors or problem.errors, None
        self._settle(problem)

    def _settle(self, problem: Problem) -> None:
        self.failing = [other for other in self.failing if other is not problem]

    def _fail(self, run: Call) -> None:
        assert run.result
        for problem in self.failing:
            assert problem.latest
            again = checks.fails_again(run, problem.latest)
            # A run that could not start says nothing about the problem.
            if again and run.shows & Shows.BLOCKED and not problem.latest.shows & Shows.BLOCKED:
                return
            if again and problem.pending and _got_further(run, problem.latest):
                problem.fail(run.result, run.n, same=False)
                problem.closed_by = run.result
                self._settle(problem)
                break
            if again and self._continues(run, problem):
                explains = run.shows & ~problem.latest.shows & Shows.DIAGNOSIS
                if explains and not (problem.pending or problem.attempts):
                    problem.n, problem.ts, problem.failure = run.result, run.done, run
                problem.fail(
                    run.result, run.n, checks.same_errors(run.errors, problem.latest.errors)
                )
                problem.latest = run
                return
        problem = Problem(run.result, run.done, run, run, after_edits=self.edited)
        if (complaint := self.complaint) and self._reproduces(run, complaint):
            problem.report, problem.errors = complaint.report, complaint.errors
            self.problems.remove(complaint)
            self.complaint = problem
        self.failing.append(problem)
        self.problems.append(problem)

    def _continues(self, run: Call, problem: Problem) -> bool:
        """Whether a check that fails again does so for the same problem."""
        assert problem.latest
        if checks.shares_error(run.errors, problem.latest.errors):
            return True
        if problem.latest.shows & Shows.BLOCKED and not run.shows & Shows.BLOCKED:
            return False
        return not problem.prompts and bool(problem.pending or not problem.closed_by)

    def _reproduces(self, run: Call, complaint: Problem) -> bool:
        """Whether a failure is the one that the user reported, seen before any attempt."""
        if complaint.failure or complaint.attempts or complaint.status != "open":
            return False
        if self.problems[-1] is not complaint:
            return False  # something else has failed since, so this may be an experiment
        if run.shows & Shows.BLOCKED or not run.shows & Shows.FAILURE:
            return False
        if complaint.pending:
            written = all(change.does & Does.ONLY_TESTS for change in complaint.pending)
            return written and bool(run.shows & Shows.FAILED_TEST)
        return checks.that_failed(run)[0] in self._families(complaint)

    def _pass(self, run: Call) -> None:
        complaint = self.complaint
        if complaint and complaint.pending and not complaint.latest:
            if self._verifies(run, complaint):
                complaint.resolve(run.result, run.n)
            elif not checks.families(run).isdisjoint((*checks.FAMILIES, "git-commit")):
                complaint.closed_by = run.result
        for problem in [problem for problem in self.failing if self._passes(run, problem)]:
            assert problem.latest
            self._settle(problem)
            # The fix may be in the command itself: it changes files, or it is run in another way.
            reworded = run.wording != problem.latest.wording and not (
                problem.attempts or problem.prompts or run.shows & Shows.SUCCESS
            )
            if not problem.pending and (reworded or run.does & _CHANGES & ~problem.latest.does):
                problem.pending = [run]
            if problem.pending and not problem.recent:
                problem.closed_by = run.result  # later work may have done it
            elif problem.pending or problem.attempts or problem.report:
                problem.resolve(run.result, run.n)
            else:
                self.problems.remove(problem)  # it passed by itself
        self._move_on(run)

    def _move_on(self, run: Call) -> None:
        """After a change and a commit, a failure is no longer known to stand."""
        if run.shows & Shows.COMMIT:
            for problem in self.failing:
                if problem.pending:
                    problem.closed_by = run.result

    def _passes(self, run: Call, problem: Problem) -> bool:
        assert problem.latest
        if checks.that_failed(problem.latest) in checks.of(run):
            return True
        text = self._text(problem.latest.result)
        errors = [*outcomes.error_lines(text, 20, guess=False), *outcomes.verdict_lines(text)]
        return checks.repeats(run, problem.latest, "\n".join(errors))

    def _verifies(self, run: Call, complaint: Problem) -> bool:
        """Whether a check that passed bears on what the user reported."""
        wanted = set(commands.switches(self._text(complaint.report)))
        fitting = (check for check in checks.of(run) if check[0] in self._families(complaint))
        return any(wanted <= set(check) for check in fitting)

    def _families(self, problem: Problem) -> set[str]:
        """The kinds of check that can show a problem: tests, and any that the user named."""
        if problem.latest:
            return {checks.that_failed(problem.latest)[0]}
        text = self._text(problem.report)
        said = (outcomes.complaint_in(text) or text[:300]).lower()
        named = {family for family, names in _NAMES.items() if re.search(names, said)}
        return named if named == {"lint"} else {"test", *named}

    def _text(self, n: int | None) -> str:
        record = self.index.record(n) if n else None
        return record.text if record else ""
