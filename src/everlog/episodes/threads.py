"""Follow each problem of a session to its end, from the index alone. See docs/forensics.md."""

from dataclasses import dataclass, field
from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity import Does, Shows, calls
from everlog.index.activity.calls import Call
from everlog.index.scope import Scope

# Plain numbers: arithmetic on enums is slow, and this runs for every call of a session.
_ERROR, _FAILURE, _FAILED_TEST = Shows.ERROR.value, Shows.FAILURE.value, Shows.FAILED_TEST.value
_UNFINISHED = (Shows.REFUSED | Shows.PENDING | Shows.PASSING).value
_EDITS, _CHANGES = Does.EDITS.value, (Does.EDITS | Does.WRITES | Does.SWEEPS).value
_FAMILIES = ("test", "lint", "build")
# After so many prompts about other things, what is changed no longer belongs to a complaint.
_PATIENCE = 2
_LATER_SESSIONS = 5


class Prompt(NamedTuple):
    n: int
    done: int
    shows: int
    errors: str | None


class Try(NamedTuple):
    changes: list[int]
    outcome: int | None = None  # a result or a prompt
    command: int | None = None  # the call that had this result
    dead_end: bool = False


@dataclass
class Thread:
    """An episode, as row numbers."""

    problem: int
    ts: int
    session: int
    failure: Call | None = None  # the first; None where the user complained
    latest: Call | None = None  # failure
    attempts: list[Try] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)  # changes that nothing has checked yet
    fix: Try | None = None
    errors: str | None = None  # fingerprints of those that the user pasted
    prompts: int = 0  # since the problem last showed

    def tries(self) -> list[Try]:
        """All but the fix."""
        return [*self.attempts, *([Try(self.pending)] if self.pending else [])]

    def rows(self) -> set[int]:
        rows = {self.problem, self.failure and self.failure.n}
        for one in filter(None, (*self.tries(), self.fix)):
            rows.update(one.changes, (one.outcome, one.command))
        return {n for n in rows if n}

    def settle(self, outcome: int | None, command: int | None = None) -> None:
        self.fix, self.pending = Try(self.pending, outcome, command), []

    def fail(self, outcome: int | None, command: int | None, same: bool) -> None:
        if self.pending:
            self.attempts.append(Try(self.pending, outcome, command, dead_end=same))
        self.pending, self.prompts = [], 0


def follow(index: Index, session: int, until: int = calls.END) -> list[Thread]:
    """The session's episodes as they stood at `until`, oldest first."""
    threads = _within(index, session, until)
    for thread in threads:
        if not thread.fix and thread.latest:
            _look_ahead(index, thread, thread.latest, until)
    return threads


def _within(index: Index, session: int, until: int) -> list[Thread]:
    scope = Scope().among("session", [session]).where("does AND done <= ?", until)
    prompts = index.rows(
        """SELECT n, ts, coalesce(shows, 0), errors FROM turns LEFT JOIN signs USING (n)
        WHERE session = ? AND role = 'user' AND ts <= ?""",
        session,
        until,
    )
    events: list[Call | Prompt] = [*calls.select(index, scope, ""), *map(Prompt._make, prompts)]
    follower = _Follower(session)
    for event in sorted(events, key=lambda event: (event.done, event.n)):
        if isinstance(event, Prompt):
            follower.hear(event)
        elif not event.shows & _UNFINISHED:
            follower.see(event)
    return follower.threads


def _look_ahead(index: Index, thread: Thread, failure: Call, until: int) -> None:
    """A later session in the same folder may have made the same check pass."""
    sessions = index.column(
        f"""SELECT session FROM (
            SELECT session, (SELECT min(ts) FROM records WHERE session = p.session AND ts > ?) AS ts
            FROM places p WHERE session != ?
                AND cwd = (SELECT cwd FROM places WHERE n = ? AND cwd != ''))
        WHERE ts <= ? ORDER BY ts LIMIT {_LATER_SESSIONS}""",
        *(failure.done, thread.session, failure.place, until),
    )
    if not sessions:
        return
    scope = Scope().among("session", sessions)
    scope = scope.where(
        "ts > ? AND done <= ? AND checks != '' AND result AND NOT shows & ?",
        *(failure.done, until, _ERROR | _FAILURE | _UNFINISHED),
    )
    for run in list(calls.select(index, scope)):
        if _repeats(run, failure):
            fixes = (other.fix for other in _within(index, run.session, run.done))
            fix = next((fix for fix in fixes if fix and fix.outcome == run.result), None)
            if fix:
                thread.attempts, thread.pending, thread.fix = thread.tries(), [], fix
            elif _culprit(failure) in _checks(run):
                thread.settle(run.result, run.n)
            if thread.fix:
                return


class _Follower:
    def __init__(self, session: int) -> None:
        self.session = session
        self.threads: list[Thread] = []
        self.failing: list[Thread] = []
        self.complaint: Thread | None = None

    def hear(self, prompt: Prompt) -> None:
        for other in self.failing:
            other.prompts += 1
        thread = self.complaint
        if thread and (prompt.shows & Shows.AGAIN or _recur(prompt.errors, thread.errors)):
            # The user's word outranks a check that passed.
            if thread.fix:
                thread.pending, thread.fix = thread.fix.changes, None
            thread.fail(prompt.n, None, same=True)
        elif prompt.shows & Shows.COMPLAINT:
            self.complaint = Thread(prompt.n, prompt.done, self.session, errors=prompt.errors)
            self.threads.append(self.complaint)
        elif thread:
            if prompt.shows & Shows.CONFIRMS and not thread.fix:
                thread.settle(prompt.n)
            thread.prompts += 1
            if thread.fix or thread.pending or thread.prompts > _PATIENCE:
                self.complaint = None

    def see(self, call: Call) -> None:
        failed = _failed(call)
        if call.checks and call.result:
            (self._fail if failed else self._pass)(call)
        if failed or not call.does & _CHANGES:
            return
        # A redirection along with a check is not an attempt, nor is formatting, but for a linter.
        if call.does & _EDITS or not call.checks.startswith(_FAMILIES):
            for thread in (*self.failing, self.complaint):
                if thread and not thread.fix and thread.prompts <= _PATIENCE:
                    linted = thread.latest and _culprit(thread.latest)[0] == "lint"
                    if not call.does & Does.FORMATS or (linted and not thread.pending):
                        thread.pending.append(call.n)

    def _fail(self, run: Call) -> None:
        assert run.result
        for thread in self.failing:
            assert thread.latest
            if thread.prompts <= _PATIENCE and _repeats(run, thread.latest, failed=True):
                thread.fail(run.result, run.n, _recur(run.errors, thread.latest.errors))
                thread.latest = run
                return
        self.failing.append(Thread(run.result, run.done, self.session, run, run))
        self.threads.append(self.failing[-1])

    def _pass(self, run: Call) -> None:
        complaint = self.complaint
        if complaint and complaint.pending and not run.does & Does.WRITES:
            earlier = complaint.fix.changes if complaint.fix else []
            complaint.pending = earlier + complaint.pending
            complaint.settle(run.result, run.n)
        for thread in [thread for thread in self.failing if _passes(run, thread)]:
            assert thread.latest
            self.failing.remove(thread)
            if not thread.pending and run.does & _CHANGES & ~thread.latest.does:
                thread.pending = [run.n]
            if thread.pending or thread.attempts:
                thread.settle(run.result, run.n)
            elif run.wording != thread.latest.wording and not thread.prompts:
                # Nothing changed but the way in which the command was run.
                thread.pending = [run.n]
                thread.settle(run.result, run.n)
            else:
                self.threads.remove(thread)  # it passed by itself


def _recur(errors: str | None, earlier: str | None) -> bool:
    return bool(errors and earlier and set(errors.split()) & set(earlier.split()))


def _passes(run: Call, thread: Thread) -> bool:
    """With nothing changed, only the very same check can show that a problem has gone."""
    assert thread.latest
    if thread.pending or run.does & Does.GIT:
        return _repeats(run, thread.latest)
    return _culprit(thread.latest) in _checks(run)


def _failed(call: Call) -> bool:
    """Output alone counts only for a known kind of check: other programs print errors as data."""
    if call.shows & _ERROR:
        return True
    return bool(call.shows & _FAILURE) and any(c[0] in _FAMILIES for c in _checks(call))


def _checks(call: Call) -> list[list[str]]:
    return [line.split() for line in call.checks.splitlines() if line.strip()]


def _culprit(failure: Call) -> list[str]:
    """The check that failed, of those that one command chains."""
    checks = _checks(failure)
    tested = bool(failure.shows & _FAILED_TEST)
    known = [check for check in checks if check[0] in _FAMILIES]
    fitting = [check for check in known if (check[0] == "test") == tested]
    return (fitting or known or checks[::-1])[0]


def _repeats(run: Call, failure: Call, *, failed: bool = False) -> bool:
    """Whether `run` makes the check that failed once more."""
    family, *words = _culprit(failure)
    for other, *others in [_culprit(run)] if failed else _checks(run):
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
