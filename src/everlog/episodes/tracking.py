"""Follow each problem of a session to its end. See docs/forensics.md."""

import re

from everlog.episodes import closures, routine
from everlog.episodes.problem import Problem
from everlog.index import Index
from everlog.index.activity import Does, Shows, calls, checks, commands, outcomes
from everlog.index.activity.calls import Call, Prompt
from everlog.index.activity.outcomes import Errors
from everlog.records import command_of
from everlog.text import cues

# Plain numbers: arithmetic on enums is slow, and this runs for every call of a session.
_EDITS, _CHANGES = Does.EDITS.value, (Does.EDITS | Does.WRITES | Does.SWEEPS).value
LATER_SESSIONS = 5  # in the same folder, which may end an open problem
_MOMENTS = 600_000_000  # microseconds for which an edit is fresh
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
    for problem in problems:
        problem.sort_changes(index)
        problem.routine = routine.is_routine(index, problem)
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
    for run in calls.passed_later(index, failure, until, LATER_SESSIONS):
        if not (checks.passed(run) and checks.repeats(run, failure)):
            continue
        for other in _within(index, run.session, run.done):
            same = other.failure and checks.shares_error(other.failure.errors, failure.errors)
            if same and other.fix:
                problem.attempts = [*problem.tries(), *other.attempts]
                problem.pending, problem.fix = [], other.fix
                problem.gone_after, problem.interrupted = other.gone_after, other.interrupted
                problem.last_seen = other.last_seen
                problem.turns += 1
                return
        earlier = calls.in_session(index, run.session, run.done)
        if any(isinstance(call, Call) and call.does & _CHANGES for call in earlier):
            problem.closed_by = run.result  # any of that session's changes may have done it
        else:
            problem.resolve(run.result, run.n)
        return


def _of_another_kind(run: Call, earlier: Call) -> bool:
    """Whether only one of two runs got to its tests, or only the later names an error."""
    if run.shows & ~earlier.shows & Shows.FAILED_TEST:
        return True
    if not run.shows & Shows.DIAGNOSIS:
        return False  # its output may have been cut
    if earlier.shows & ~run.shows & Shows.FAILED_TEST:
        return True
    return not earlier.shows & Shows.DIAGNOSIS and not earlier.does & Does.HIDES_EXIT


class _Tracker:
    """Reads a session in order, and assigns each change and check to the open problems."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.problems: list[Problem] = []
        self.failing: list[Problem] = []
        self.complaint: Problem | None = None  # the latest problem that the user reported
        self.edited = False
        self.fresh: list[Call] = []  # the edits since the last prompt
        self.errors: dict[int | None, Errors] = {}  # by row

    def on_prompt(self, prompt: Prompt) -> None:
        self.fresh = []
        for other in self.problems:
            other.prompts += 1
            other.turns += not other.fix
            if other.status == "open" and other.pending and not other.recent:
                other.closed_by = prompt.n  # it was worked on, and nobody has seen it since
        if again := self._reported_again(prompt):
            self.complaint = again
            self._reopen(again, prompt)
            return
        problem = self.complaint
        if problem and not problem.fix:
            if prompt.shows & Shows.CONFIRMS:
                problem.resolve(prompt.n)
                self._settle(problem)
            elif not problem.latest and (problem.pending or not problem.recent):
                problem.closed_by = problem.closed_by or prompt.n  # the user has moved on
        if self._complains(prompt):
            self.complaint = Problem(prompt.n, prompt.done, report=prompt.n, errors=prompt.errors)
            self.problems.append(self.complaint)
        elif problem and (problem.status != "open" or not problem.recent):
            self.complaint = None

    def _reported_again(self, prompt: Prompt) -> Problem | None:
        if prompt.errors:
            for problem in reversed(self.problems):
                pasted = problem.report and problem.errors and self._errors(problem.report)
                if pasted and checks.same_failure(self._errors(prompt.n), pasted):
                    return problem
        return self.complaint if self._complains(prompt) and prompt.shows & Shows.AGAIN else None

    def _complains(self, prompt: Prompt) -> bool:
        """With no problem in hand, "still" needs a complaint around it: not "still not sure"."""
        if not prompt.shows & Shows.AGAIN or prompt.errors or self.complaint:
            return bool(prompt.shows & Shows.COMPLAINT)
        said = (outcomes.complaint_in(self._text(prompt.n)) or "").lower()
        return any(re.search(cues.COMPLAINT, said.replace("still ", verb)) for verb in ("", "is "))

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
        if call.does & _EDITS:
            self.edited = True
            self.fresh.append(call)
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
        pasted = prompt.errors and problem.errors
        same = not pasted or checks.same_errors(
            self._errors(prompt.n), self._errors(problem.report)
        )
        problem.last_seen = prompt.done
        problem.fail(prompt.n, None, same)
        problem.errors, problem.latest = prompt.errors or problem.errors, None
        self._settle(problem)

    def _settle(self, problem: Problem) -> None:
        self.failing = [other for other in self.failing if other is not problem]

    def _fail(self, run: Call) -> None:
        assert run.result
        again = [p for p in self.failing if p.latest and checks.fails_again(run, p.latest)]
        # A run that could not start says nothing about a problem.
        if run.shows & Shows.BLOCKED and any(not self._blocked(p) for p in again):
            return
        same = next((problem for problem in again if self._continues(run, problem)), None)
        for other in self.problems:
            if other is not same and not other.fix:
                other.interrupted = other.interrupted or run.done
        for other in again:
            if other is not same and other.gone_after is None and self._is_gone(run, other):
                other.gone_after, other.closed_by = len(other.pending), run.result
        if same and same.latest:
            explains = run.shows & ~same.latest.shows & Shows.DIAGNOSIS
            if explains and not (same.pending or same.attempts):
                same.n, same.ts, same.failure = run.result, run.done, run
            errors, earlier = self._errors(run.result), self._errors(same.latest.result)
            same.fail(run.result, run.n, checks.same_errors(errors, earlier))
            same.latest, same.last_seen = run, run.done
            return
        fresh = [edit for edit in self.fresh if edit.done > run.ts - _MOMENTS]
        problem = Problem(run.result, run.done, run, run, after_edits=self.edited, fresh=fresh)
        if (complaint := self.complaint) and self._reproduces(run, complaint):
            problem.report, problem.errors = complaint.report, complaint.errors
            self.problems.remove(complaint)
            self.complaint = problem
        self.failing.append(problem)
        self.problems.append(problem)

    def _continues(self, run: Call, problem: Problem) -> bool:
        """Whether a check that fails again does so for the same problem."""
        assert problem.latest
        errors, first = self._errors(run.result), self._errors(problem.n)
        # Only a first attempt that changes a test's message at once is taken to have got further.
        at_once = problem.pending and not (problem.setbacks or problem.turns)
        if errors.tests & first.tests and not at_once:
            return True
        same = checks.same_failure(errors, first)
        if same is not None:
            return same
        if checks.shares_error(run.errors, problem.latest.errors):
            return True
        if self._blocked(problem) and not run.shows & Shows.BLOCKED:
            return False
        if problem.pending and _of_another_kind(run, problem.latest):
            return False
        return not problem.prompts and bool(problem.pending or not problem.closed_by)

    def _is_gone(self, run: Call, problem: Problem) -> bool:
        """Whether a run that failed for another reason got past the problem."""
        assert problem.latest
        if problem.latest.shows & ~run.shows & Shows.FAILED_TEST:
            return False  # the tests did not even start
        return bool(problem.pending) and (
            run.wording == problem.latest.wording or self._passes(run, problem)
        )

    def _blocked(self, problem: Problem) -> bool:
        return bool(problem.latest and problem.latest.shows & Shows.BLOCKED)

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
        if "test" in checks.families(run):
            for problem in self.failing:
                problem.other_tests_at.add(len(problem.pending))
        self._move_on(run)

    def _move_on(self, run: Call) -> None:
        """After a change and a commit, a failure is no longer known to stand."""
        if run.shows & Shows.COMMIT:
            for problem in self.failing:
                if problem.pending:
                    problem.closed_by = run.result

    def _passes(self, run: Call, problem: Problem) -> bool:
        assert problem.latest
        check = checks.that_failed(problem.latest)
        if check[0] not in (*checks.FAMILIES, "git-merge") and problem.pending:
            # With other arguments, a program of unknown kind may do something else altogether.
            return self._last_program(problem.latest) <= set(self._command(run).split())
        if check in checks.of(run):
            return True
        text = self._text(problem.latest.result)
        errors = [*outcomes.error_lines(text, 20, guess=False), *outcomes.verdict_lines(text)]
        return checks.repeats(run, problem.latest, "\n".join(errors))

    def _verifies(self, run: Call, complaint: Problem) -> bool:
        """Whether a check that passed bears on what the user reported."""
        pasted = self._errors(complaint.report)
        if pasted.messages and not pasted.tests and self._families(complaint) == {"test"}:
            return False  # tests that pass say nothing of an error that the user met elsewhere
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

    def _errors(self, n: int | None) -> Errors:
        if n not in self.errors:
            self.errors[n] = outcomes.errors_in(self._text(n))
        return self.errors[n]

    def _last_program(self, call: Call) -> set[str]:
        """The words of the last program that a command chains, without what cuts its output."""
        last = self._command(call).rpartition("&&")[2]
        return set(last.partition("|")[0].split()) - {"2>&1", "\\"}

    def _command(self, call: Call) -> str:
        record = self.index.record(call.n)
        return command_of(record) if record else ""

    def _text(self, n: int | None) -> str:
        record = self.index.record(n) if n else None
        return record.text if record else ""
