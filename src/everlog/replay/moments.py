"""The file at one moment: what earlier events say, weighed against what later ones do."""

from typing import NamedTuple

from everlog.index.activity import calls
from everlog.records import from_micros
from everlog.replay import outside, sheets
from everlog.replay.timeline import State, Timeline


class Moment(NamedTuple):
    ts: int
    last: int  # the last event that had happened; -1 before the first
    latest: bool = False  # no time was named, so this is when the file was last seen


class Finding(NamedTuple):
    state: State
    event: int | None  # the one nearest in time that it rests on
    notices: list[str]
    removal: outside.Suspect | None = None  # the command that had taken the file away


def find(timeline: Timeline, moment: Moment) -> Finding:
    weighing = _Weighing(timeline, moment)
    finding = weighing.finding()
    if moment.latest and (since := weighing.suspects(moment.ts, calls.END)):
        did = "removed or moved" if since[-1].removes else "may have changed"
        finding.notices.append(
            f"A later command {did} the file outside the record: see {_ids(since)}."
        )
    if finding.event == moment.last >= 0 and not finding.state.absent:
        meanwhile = weighing.suspects(timeline.entries[moment.last].ts, moment.ts)
        if meanwhile and meanwhile[-1].removes:
            return Finding(State(absent=True), None, [], meanwhile[-1])
    if not finding.state.whole and not finding.state.absent:
        return _from_git(timeline, moment, finding) or finding
    return finding


def when(timeline: Timeline, ts: int) -> str:
    return f"{from_micros(ts).astimezone(timeline.index.zone):%Y-%m-%d %H:%M:%S}"


class _Weighing:
    def __init__(self, timeline: Timeline, moment: Moment) -> None:
        self.timeline, self.entries = timeline, timeline.entries
        self.ts, self.last = moment.ts, moment.last
        self.notices: list[str] = []
        near = self.entries[max(self.last, 0) : self.last + 2]
        self.sessions = {entry.session for entry in near}
        self.fresh = self.last >= 0 and self.entries[self.last].ts == self.ts

    def finding(self) -> Finding:
        passage = self.timeline.forward(self.last)
        left = passage.after
        changed = self.last if passage.surprise else left.broken
        if changed:
            self._say_changed(self.entries[changed - 1].ts, self.entries[changed].ts)
        if self.last >= 0 and not self.timeline.event(self.last).confirmed:
            self.notices.append("The record does not say whether the last call succeeded.")
        if left.absent or (left.exact and self.fresh):
            return Finding(left, self.last, self.notices)

        right = self._right(left)
        if right.absent and self.last < 0:
            return Finding(right, None, self.notices)
        if not left.whole and self.timeline.is_break(self.last + 1) and self._nearer_next():
            left = State()
        sheet = sheets.merge(left.sheet, right.sheet)
        if sheet is None:
            return self._conflict(left, right)
        since, until = self._time(left.anchor), self._time(right.anchor)
        before = self.suspects(since, self.ts) if left.whole else []
        after = self.suspects(self.ts, until) if right.whole else []
        from_left = left.exact and (right.whole or not before)
        from_right = right.exact and not after and (left.whole or self._nearer_next())
        if left.whole != right.whole and (doubts := before or after):
            self.notices.append(
                f"A command may have changed the file outside the record: see {_ids(doubts)}."
            )
        event = self.last if left.whole or right.sheet == sheets.BLANK else self.last + 1
        return Finding(State(sheet, from_left or from_right), event, self.notices)

    def _right(self, left: State) -> State:
        """What later events say. Before the first, they speak only for their own session."""
        if self.last < 0 and self.entries:
            query = "SELECT min(ts) FROM records WHERE session = ?"
            if self.ts < self.timeline.index.value(query, self.entries[0].session):
                return State()
        right = self.timeline.backward(self.last + 1, left.sheet)
        stale = self.timeline.is_break(self.last + 1) and not self._nearer_next()
        return State() if stale and not right.whole else right

    def _conflict(self, left: State, right: State) -> Finding:
        """The file changed outside the record. Did that happen before the moment, or after?"""
        first = self.last if left.anchor is None else left.anchor
        revealed = self._first_surprise(left)
        if revealed is None:  # what was undone backwards went astray
            return Finding(
                left._replace(exact=left.exact and not right.whole), self.last, self.notices
            )
        start, end = self._time(first), self._time(revealed)
        self._say_changed(start, end)
        times = [suspect.ts for suspect in self.suspects(start, end)]
        times += [
            (self._time(i - 1) + self._time(i)) // 2
            for i in range(first + 1, revealed + 1)
            if self.timeline.is_break(i)
        ]
        times = times or outside.chances(self.timeline.index, self.sessions, start, end)
        earlier, later = (any((ts <= self.ts) == side for ts in times) for side in (True, False))
        if earlier and later:
            if left.whole and right.whole and not (left.exact or right.exact):
                return Finding(State(sheets.agreed(left.sheet, right.sheet)), None, self.notices)
            left, right = left._replace(exact=False), right._replace(exact=False)
        if earlier if earlier != later else revealed == self.last + 1 and self._nearer_next():
            state = State(right.sheet, right.exact and not self.fresh)
            return Finding(state, self.last + 1, self.notices)
        return Finding(left, self.last, self.notices)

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

    def suspects(self, start: int, end: int) -> list[outside.Suspect]:
        return outside.suspects(self.timeline.index, self.timeline.path, self.sessions, start, end)

    def _say_changed(self, start: int, end: int) -> None:
        found = self.suspects(start, end)
        first, last = when(self.timeline, start), when(self.timeline, end)
        time = f"at {last}" if first == last else f"between {first} and {last}"
        cause = f", perhaps by {_ids(found)}" if found else ""
        self.notices.append(f"The file changed outside the record {time}{cause}.")


def _ids(suspects: list[outside.Suspect]) -> str:
    more = " and others" if suspects[3:] else ""
    return ", ".join(suspect.id[:12] for suspect in suspects[-3:]) + more


def _from_git(timeline: Timeline, moment: Moment, known: Finding) -> Finding | None:
    """Start from the last commit, if all that the record says since then fits it."""
    from everlog.replay import git

    entries = timeline.entries[: moment.last + 1]
    branch = timeline.event(moment.last).record.branch if entries else None
    if not (commit := git.committed(timeline.path, moment.ts, branch)):
        return None
    since_commit = sum(entry.ts < commit.ts for entry in entries)
    # Earlier sessions may have left changes that were never committed.
    own = next((i for i, e in enumerate(entries) if e.session == entries[-1].session), 0)
    for start in dict.fromkeys((since_commit, max(since_commit, own))):
        state, fits = State(commit.text), True
        for i in range(start, len(entries)):
            _, state, surprise = timeline.step(state, i)
            fits &= not surprise
        if fits and state.whole and sheets.merge(state.sheet, known.state.sheet) is not None:
            notice = (
                f"This starts from git commit {commit.hash[:12]} of {when(timeline, commit.ts)}; "
                "uncommitted changes made outside the record are missing."
            )
            return Finding(State(state.sheet), known.event, [*known.notices, notice])
    return None
