"""An episode as row numbers, and the rule for which ones are routine."""

from dataclasses import dataclass, field
from typing import NamedTuple

from everlog.index.activity import Does, Shows, checks
from everlog.index.activity.calls import Call

_STUBBORN = 2  # dead ends, after which not even a linter's finding is routine


class AttemptRows(NamedTuple):
    """An attempt, as row numbers."""

    changes: list[Call]
    outcome: int | None = None  # a result or a prompt
    command: int | None = None  # the call that had this result
    dead_end: bool = False


@dataclass
class Problem:
    """A problem and what was done about it."""

    n: int  # the failed result, or the complaint
    ts: int
    failure: Call | None = None  # the first; None where only the user saw it
    latest: Call | None = None  # failure
    report: int | None = None  # the prompt in which the user complained
    attempts: list[AttemptRows] = field(default_factory=list)
    pending: list[Call] = field(default_factory=list)  # changes that nothing has checked yet
    fix: AttemptRows | None = None
    closed_by: int | None = None  # the record that ended it, if no fix is known
    errors: str | None = None  # fingerprints of those that the user pasted
    prompts: int = 0  # since the problem last showed
    turns: int = 0  # prompts since it first showed
    after_edits: bool = False  # the assistant had changed files in this session before it showed

    @property
    def status(self) -> str:
        if self.fix:
            return "resolved"
        return "closed" if self.closed_by else "open"

    @property
    def routine(self) -> bool:
        """Whether it is a slip or an obstacle of the moment, which nobody would want to recall."""
        failure = self.failure
        if self.report or not failure:
            return False
        if failure.shows & Shows.BLOCKED:
            return True
        # An exit code alone may be that of any program in the command.
        if not failure.shows & Shows.FAILURE and (not self.fix or self.turns or self.after_edits):
            return True
        family, fix = checks.that_failed(failure)[0], self.fix
        if fix and [change.n for change in fix.changes] == [fix.command]:
            return True  # the command was typed wrongly
        if family not in (*checks.FAMILIES, "git-merge"):
            # Such a command is often an experiment, unless files were edited to make it work.
            tried = [fix] if fix else [one for one in self.attempts if one.dead_end]
            return not any(change.does & Does.EDITS for one in tried for change in one.changes)
        if not fix and not self.attempts:
            return not failure.shows & (Shows.DIAGNOSIS | Shows.FAILED_TEST)
        if not fix or self.turns or sum(one.dead_end for one in self.attempts) >= _STUBBORN:
            return False
        compiling = family == "build" or failure.shows & Shows.IN_SOURCE
        if not failure.shows & Shows.FAILED_TEST and (family == "lint" or compiling):
            return family == "lint" or self.after_edits
        # A test that was adjusted at once to the work in hand.
        adjusted = family == "test" and all(one.does & Does.ONLY_TESTS for one in fix.changes)
        return self.after_edits and adjusted and not self.attempts

    @property
    def recent(self) -> bool:
        """Whether what is changed now may still belong to it. A complaint is often discussed."""
        return self.prompts <= (1 if self.latest or self.attempts else 2)

    def tries(self) -> list[AttemptRows]:
        """Every attempt but the fix, including changes that nothing has checked."""
        return [*self.attempts, AttemptRows(self.pending)] if self.pending else list(self.attempts)

    def rows(self) -> set[int]:
        rows = {self.n, self.report, self.failure and self.failure.n}
        for one in filter(None, (*self.tries(), self.fix)):
            rows.update((change.n for change in one.changes), (one.outcome, one.command))
        return {n for n in rows if n}

    def resolve(self, outcome: int | None, command: int | None = None) -> None:
        """Take the unchecked changes for the fix. With none, the problem has merely gone."""
        if self.pending:
            self.fix, self.pending = AttemptRows(self.pending, outcome, command), []
        self.closed_by = None if self.fix else outcome

    def fail(self, outcome: int | None, command: int | None, same: bool) -> None:
        if self.pending:
            self.attempts.append(AttemptRows(self.pending, outcome, command, dead_end=same))
        self.pending, self.prompts, self.closed_by = [], 0, None
