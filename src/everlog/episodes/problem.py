"""An episode as row numbers."""

from typing import NamedTuple

import msgspec

from everlog.episodes import edits
from everlog.index import Index
from everlog.index.activity.calls import Call


class AttemptRows(NamedTuple):
    """An attempt, as row numbers."""

    changes: list[Call]
    outcome: int | None = None  # a result or a prompt
    command: int | None = None  # the call that had this result
    same_error: bool = False  # it came back after these changes
    dead_end: bool = False  # … and they were then undone or replaced


class Problem(msgspec.Struct):
    """A problem and what was done about it."""

    n: int  # the failed result, or the complaint
    ts: int
    failure: Call | None = None  # the first; None where only the user saw it
    latest: Call | None = None  # failure
    report: int | None = None  # the prompt in which the user complained
    last_seen: int = 0  # when it last showed
    attempts: list[AttemptRows] = []
    pending: list[Call] = []  # changes that nothing has checked yet
    fix: AttemptRows | None = None
    closed_by: int | None = None  # the record that ended it, if no fix is known
    errors: str | None = None  # fingerprints of those that the user pasted
    prompts: int = 0  # since the problem last showed
    turns: int = 0  # prompts since it first showed
    after_edits: bool = False  # the assistant had changed files in this session before it showed
    fresh: list[Call] = []  # its edits of the moments before that
    setbacks: int = 0  # attempts after which it showed again
    gone_after: int | None = None  # so many of the pending changes, its check showed other errors
    interrupted: int | None = None  # when something else first failed after it last showed
    # How many changes were pending each time that other tests passed since then.
    other_tests_at: set[int] = set()
    routine: bool = False

    @property
    def status(self) -> str:
        if self.fix:
            return "resolved"
        return "closed" if self.closed_by else "open"

    @property
    def recent(self) -> bool:
        """Whether what is changed now may still belong to it. A complaint is often discussed."""
        return self.prompts <= (1 if self.latest or self.attempts else 2)

    def tries(self) -> list[AttemptRows]:
        """Every attempt but the fix, including changes that nothing has checked."""
        # Changes that stand between two runs of other tests belong to those.
        set_aside = 0 in self.other_tests_at and len(self.other_tests_at) > 1
        unchecked = [] if set_aside else self.pending[: self.gone_after]
        return [*self.attempts, AttemptRows(unchecked)] if unchecked else list(self.attempts)

    def decisive(self, attempt: AttemptRows) -> Call:
        """The change that an attempt's reasoning leads to: in a fix, the first of its last try."""
        since = self.last_seen if attempt is self.fix else 0
        return next((call for call in attempt.changes if call.done > since), attempt.changes[0])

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
            self.attempts.append(AttemptRows(self.pending, outcome, command, same_error=same))
            self.setbacks += 1
        self.pending, self.prompts, self.closed_by = [], 0, None
        self.gone_after, self.interrupted, self.other_tests_at = None, None, set()

    def sort_changes(self, index: Index) -> None:
        """Find the dead ends. The other changes that were kept are all part of the fix."""
        fix, made = self.fix, edits.Changes(index)
        later = list(fix.changes if fix else self.pending)
        kept = list(later)
        # What came after the error had gone is another problem's, unless it redid this one's.
        if cut := self.gone_after:
            kept = later[cut:] if made.undone(later[:cut], later[cut:]) else later[:cut]
        attempts: list[AttemptRows] = []
        for one in reversed(self.attempts):
            if made.undone(one.changes, later):
                attempts.append(one._replace(dead_end=one.same_error))
                # Taking a dead end back mends nothing.
                kept = [c for c in kept if not made.reverts(c, one.changes)] or kept
            elif fix:
                kept = [c for c in one.changes if not made.undone([c], later)] + kept
            else:
                attempts.append(one)
            later = one.changes + later
        self.attempts = attempts[::-1]
        self.fix = fix and fix._replace(changes=kept)
