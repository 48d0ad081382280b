"""Infer a file's content at one time, by weighing earlier events against later ones."""

from collections.abc import Sequence
from typing import NamedTuple

from everlog import display
from everlog.index.activity import calls
from everlog.index.activity.touches import Touch
from everlog.index.scope import Scope
from everlog.replay import forgotten, git, partial, shell_changes
from everlog.replay.timeline import Point, State, Timeline


class Finding(NamedTuple):
    state: State
    event: int | None  # the one nearest in time that it rests on
    notices: list[str]
    removal: shell_changes.Suspect | None = None  # the command that had taken the file away


class Version(NamedTuple):
    """One copy of a file at one time."""

    timeline: Timeline
    point: Point
    finding: Finding


def find(timeline: Timeline, point: Point, copies: Sequence[Timeline] = ()) -> Finding:
    """`copies` are the file's timelines in other checkouts. They never make a state exact."""
    inference = _Inference(timeline, point)
    finding = inference.finding()
    if point.latest and (since := inference.suspects(point.ts, calls.END)):
        did = "removed or moved" if since[-1].removes else "may have changed"
        finding.notices.append(
            f"A later command {did} the file outside the record: see {_ids(since)}."
        )
    if finding.event == point.last >= 0 and not finding.state.absent:
        meanwhile = inference.suspects(timeline.entries[point.last].ts, point.ts)
        if meanwhile and meanwhile[-1].removes:
            return Finding(State(absent=True), None, [], meanwhile[-1])
    if not finding.state.whole and not finding.state.absent:
        guess = _from_git(timeline, point, finding) or _from_copy(timeline, point, finding, copies)
        return guess or finding
    return finding


class _Inference:
    def __init__(self, timeline: Timeline, point: Point) -> None:
        self.timeline, self.entries = timeline, timeline.entries
        self.ts, self.last = point.ts, point.last
        self.notices: list[str] = []
        near = self.entries[max(self.last, 0) : self.last + 2]
        self.sessions = {entry.session for entry in near}
        self.fresh = self.last >= 0 and self.entries[self.last].ts == self.ts

    def finding(self) -> Finding:
        step = self.timeline.forward(self.last)
        past = step.after
        changed = self.last if step.surprise else past.broken
        if changed:
            self._say_changed(self.entries[changed - 1].ts, self.entries[changed].ts)
        if self.last >= 0 and not self.timeline.event(self.last).confirmed:
            self.notices.append("The record does not say whether the last call succeeded.")
        if past.absent or (past.exact and self.fresh):
            return Finding(past, self.last, self.notices)

        future = self._from_future(past)
        if future.absent and self.last < 0:
            return Finding(future, None, self.notices)
        if not past.whole and self.timeline.is_break(self.last + 1) and self._nearer_next():
            past = State()
        text = partial.merge(past.text, future.text)
        if text is None:
            return self._conflict(past, future)
        since, until = self._time(past.anchor), self._time(future.anchor)
        before = self.suspects(since, self.ts) if past.whole else []
        after = self.suspects(self.ts, until) if future.whole else []
        by_past = past.exact and (future.whole or not before)
        by_future = future.exact and not after and (past.whole or self._nearer_next())
        if past.whole != future.whole and (commands := before or after):
            self.notices.append(
                f"A command may have changed the file outside the record: see {_ids(commands)}."
            )
        event = self.last if past.whole or future.text == partial.UNKNOWN else self.last + 1
        return Finding(State(text, by_past or by_future), event, self.notices)

    def _from_future(self, past: State) -> State:
        """What later events say. Before the first, they speak only for their own session."""
        if self.last < 0 and self.entries:
            session = Scope().among("session", [self.entries[0].session])
            if self.ts < session.select(self.timeline.index, "min(ts)")[0]:
                return State()
        future = self.timeline.backward(self.last + 1, past.text)
        stale = self.timeline.is_break(self.last + 1) and not self._nearer_next()
        return State() if stale and not future.whole else future

    def _conflict(self, past: State, future: State) -> Finding:
        """The file changed outside the record. Did that happen before this time, or after?"""
        first = self.last if past.anchor is None else past.anchor
        revealed = self._first_surprise(past)
        if revealed is None:  # what was undone backwards went astray
            return Finding(
                past._replace(exact=past.exact and not future.whole), self.last, self.notices
            )
        start, end = self._time(first), self._time(revealed)
        self._say_changed(start, end)
        times = [suspect.ts for suspect in self.suspects(start, end)]
        times += [
            (self._time(i - 1) + self._time(i)) // 2
            for i in range(first + 1, revealed + 1)
            if self.timeline.is_break(i)
        ]
        times = times or calls.busy_times(self.timeline.index, self.sessions, start, end)
        earlier, later = (any((ts <= self.ts) == side for ts in times) for side in (True, False))
        if earlier and later:
            if past.whole and future.whole and not (past.exact or future.exact):
                return Finding(State(partial.agreed(past.text, future.text)), None, self.notices)
            past, future = past._replace(exact=False), future._replace(exact=False)
        if earlier if earlier != later else revealed == self.last + 1 and self._nearer_next():
            state = State(future.text, future.exact and not self.fresh)
            return Finding(state, self.last + 1, self.notices)
        return Finding(past, self.last, self.notices)

    def _first_surprise(self, state: State) -> int | None:
        """The next event that shows the file not to be as the chain has it."""
        for i in range(self.last + 1, len(self.entries)):
            _, state, surprise = self.timeline.step(state, i)
            if surprise:
                return i
            if state.anchor == i:
                break
        return None

    def _nearer_next(self) -> bool:
        if self.last < 0 or self.last + 1 == len(self.entries):
            return self.last < 0
        now, following = self.entries[self.last : self.last + 2]
        return not self.fresh and following.asked - self.ts < self.ts - now.ts

    def _time(self, event: int | None) -> int:
        return self.ts if event is None else self.entries[event].ts

    def suspects(self, start: int, end: int) -> list[shell_changes.Suspect]:
        return shell_changes.suspects(
            self.timeline.index, self.timeline.path, self.sessions, start, end
        )

    def _say_changed(self, start: int, end: int) -> None:
        found = self.suspects(start, end)
        first, last = self.timeline.when(start), self.timeline.when(end)
        time = f"at {last}" if first == last else f"between {first} and {last}"
        cause = f", perhaps by {_ids(found)}" if found else ""
        self.notices.append(f"The file changed outside the record {time}{cause}.")


def _ids(suspects: list[shell_changes.Suspect]) -> str:
    more = " and others" if suspects[3:] else ""
    return ", ".join(display.short_id(suspect.id) for suspect in suspects[-3:]) + more


def _from_git(timeline: Timeline, point: Point, known: Finding) -> Finding | None:
    """Start from the last commit, if all that the record says since then fits it."""
    entries = timeline.entries[: point.last + 1]
    branch = timeline.event(point.last).record.branch if entries else None
    if not (timeline.asks_git and (commit := git.committed(timeline.path, point.ts, branch))):
        return None
    since_commit = sum(entry.ts < commit.ts for entry in entries)
    # Earlier sessions may have left changes that were never committed.
    for start in dict.fromkeys((since_commit, max(since_commit, _session_start(entries)))):
        if (text := _continued(timeline, point, known, commit.text, start)) is not None:
            notice = (
                f"This starts from git commit {commit.hash[:12]} of {timeline.when(commit.ts)}; "
                "uncommitted changes made outside the record are missing."
            )
            return Finding(State(text), known.event, [*known.notices, notice])
    return None


def _from_copy(
    timeline: Timeline, point: Point, known: Finding, copies: Sequence[Timeline]
) -> Finding | None:
    """Start from the copy that was seen last before this session, if the session's events fit."""
    if point.last < 0:
        return None
    start = _session_start(timeline.entries[: point.last + 1])
    ts = timeline.entries[start].ts
    seen = [(copy, copy.at(ts)) for copy in copies if copy is not timeline]
    seen = [(copy, then) for copy, then in seen if then.last >= 0]
    if not seen:
        return None
    copy, then = max(seen, key=lambda pair: pair[0].entries[pair[1].last].ts)
    state = copy.forward(then.last).after
    if not state.whole or state.absent or forgotten.lines(copy, then.last, state.text):
        return None
    if (text := _continued(timeline, point, known, state.text, start)) is None:
        return None
    notice = f"This starts from the copy at {copy.path}, which may differ where no edit shows it."
    return Finding(State(text), known.event, [*known.notices, notice])


def _session_start(entries: Sequence[Touch]) -> int:
    """The first event of the session that the last event belongs to."""
    return next((i for i, entry in enumerate(entries) if entry.session == entries[-1].session), 0)


def _continued(
    timeline: Timeline, point: Point, known: Finding, text: str, start: int
) -> str | None:
    """A whole text after the events from `start` on. None unless all that is known fits it."""
    state, fits = State(text), True
    for i in range(start, point.last + 1):
        _, state, surprise = timeline.step(state, i)
        fits &= not surprise
    fits = fits and state.whole and partial.merge(state.text, known.state.text) is not None
    return state.text if fits else None
