"""Everything that the record says about one file, in order, and the states that follow from it."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity import touches
from everlog.records import from_micros
from everlog.replay import events, partial
from everlog.replay.events import Event
from everlog.replay.stored import Stored
from everlog.sources.fingerprint import fingerprint

# Chaining through more events than this costs more than fetching a stored original.
_REACH = 24
_BREAK = 600_000_000  # microseconds


class Point(NamedTuple):
    """A time in a file's timeline."""

    ts: int
    last: int  # the last event that had happened; -1 before the first
    latest: bool = False  # no time was named, so this is when the file was last seen


class State(NamedTuple):
    """What is known of the file between two events."""

    text: str = partial.UNKNOWN
    exact: bool = False
    anchor: int | None = None  # the nearest event that showed the whole file
    broken: int | None = None  # the event at which the chain turned out to be wrong
    absent: bool = False

    @property
    def whole(self) -> bool:
        return partial.is_whole(self.text)


class Transition(NamedTuple):
    """The states on both sides of an event, worked out from the events before it."""

    before: State
    after: State
    surprise: bool  # the file was not as the earlier events had left it


class Timeline:
    def __init__(self, index: Index, path: str, stored: Stored, *, asks_git: bool) -> None:
        self.index, self.path = index, path
        self.stored, self.asks_git = stored, asks_git
        self.entries = touches.of_file(index, path)
        self._events: dict[int, Event] = {}
        self._applied: dict[int, Transition] = {}
        self._undone: dict[int, State] = {}
        self._fetched: dict[str, str | None] = {}

    def event(self, i: int) -> Event:
        if i not in self._events:
            entry = self.entries[i]
            record = self.index.record(entry.n, strict=True)
            assert record
            result = self.index.record(entry.result, strict=True) if entry.result else None
            self._events[i] = events.read(self.path, record, result)
        return self._events[i]

    def at(self, ts: int) -> Point:
        return Point(ts, bisect_right(self.entries, ts, key=lambda entry: entry.ts) - 1)

    def when(self, ts: int) -> str:
        """A time for a notice. It has seconds, since edits follow one another closely."""
        return f"{from_micros(ts).astimezone(self.index.zone):%Y-%m-%d %H:%M:%S}"

    def forward(self, i: int) -> Transition:
        """Work out the states around event `i` from the events before it."""
        if i < 0:
            return Transition(State(), State(), False)
        if i not in self._applied:
            start = self._start(i - 1)
            state = self._applied[start].after if start in self._applied else State()
            for j in range(start + 1 if start in self._applied else start, i):
                step = self.step(state, j, fetch=j == start or self._is_last_stored(j, i))
                state = step.after
            self._applied[i] = self.step(state, i)
        return self._applied[i]

    def in_reverse(self, last: int) -> Iterator[tuple[int, Transition]]:
        """The events up to `last`, the latest first.

        Each builds on the one before it, so they are worked out forward, a stretch at a time.
        """
        for i in range(last, -1, -1):
            if i not in self._applied:
                for j in range(self._start(i - 1), i):
                    self.forward(j)
            yield i, self.forward(i)

    def backward(self, i: int, hint: str = partial.UNKNOWN) -> State:
        """The file just before event `i`, from that event and later ones. `hint` may be it."""
        end = i
        while end < len(self.entries) and end not in self._undone and not self._ends(end):
            end += 1
        state = State()
        for j in range(min(end, len(self.entries) - 1), i - 1, -1):
            if j not in self._undone:
                self._undone[j] = self._undo(state, j, hint)
            state = self._undone[j]
        return state

    def step(self, state: State, i: int, *, fetch: bool = True) -> Transition:
        """Apply event `i` to a state, and check the state against what the event shows."""
        event = self.event(i)
        state = self._carried(state, i)
        seen = self._original(event, event.stored_before, state.text, fetch) or event.before
        known = partial.merge(state.text, seen)
        # The fingerprint is proof of a change even where the content itself is not to be had.
        differs = event.stored_before and state.whole and not partial.is_whole(seen)
        gone = state.absent and (event.edits or seen != partial.UNKNOWN) and not event.replaces
        surprise = bool(known is None or differs or gone or (event.created and state.whole))
        if partial.is_whole(seen):
            before = State(seen if known is None else known, True, i)
        elif surprise:
            before = State(seen, broken=i)
        else:
            before = state._replace(text=known or state.text, exact=False)
        if event.created:
            before = State(absent=True)
        after, misfit = self._change(before, i)
        if misfit and not before.exact:
            before, surprise = State(broken=i), True
            after, _ = self._change(before, i)
        return Transition(before, after, surprise)

    def _change(self, before: State, i: int) -> tuple[State, bool]:
        """The state after an event, and whether its change failed to fit."""
        event = self.event(i)
        if event.op == "read":
            return before._replace(absent=before.absent and before.text == partial.UNKNOWN), False
        if event.op == "delete":
            return State(anchor=i, absent=True), False
        if event.other:
            there, j = self.moved_from(i, event.other)
            before = State(there.forward(j).before.text, anchor=i)
        text: str | None = before.text
        # The client's line numbers serve as a check, and an exact state needs none.
        places = event.places if len(event.edits) == 1 and not before.exact else ()
        for edit in event.edits:
            text = None if text is None else edit.apply(text, places)
        seen = self._original(event, event.stored_after, text or "", True) or event.after
        if partial.is_whole(seen):
            return State(seen, event.confirmed, i), False
        if text is not None and not before.exact:
            text = partial.merge(text, seen)
        if text is None:
            return State(seen, broken=i), True
        done = before._replace(text=text, absent=False)
        return done._replace(exact=done.exact and done.whole and event.confirmed), False

    def _undo(self, state: State, i: int, hint: str) -> State:
        event = self.event(i)
        seen = self._original(event, event.stored_before, hint, True) or event.before
        if partial.is_whole(seen):
            return State(seen, True, i)
        if event.replaces:
            return State(absent=event.created)
        state = self._carried(state, i + 1)
        if partial.is_whole(event.after):
            state = State(event.after, anchor=i)
        elif event.edits:
            after = partial.merge(state.text, event.after)
            state = State(event.after) if after is None else state._replace(text=after)
        text: str | None = state.text
        places = event.places if len(event.edits) == 1 else ()
        for edit in reversed(event.edits):
            text = None if text is None else edit.undo(text, places)
        known = None if text is None else partial.merge(text, seen)
        return State(seen, broken=i) if known is None else State(known, anchor=state.anchor)

    def _carried(self, state: State, i: int) -> State:
        """What holds across the gap before event `i`. Fragments are too weak to outlast a session:
        they would fit another version of the file just as well.
        """
        if state.whole or state.absent or not self.is_break(i):
            return state
        return State()

    def is_break(self, i: int) -> bool:
        """Whether event `i` belongs to another session than the one before it, after a pause."""
        if not 0 < i < len(self.entries):
            return False
        earlier, later = self.entries[i - 1 : i + 1]
        return earlier.session != later.session and later.ts - earlier.ts > _BREAK

    def moved_from(self, i: int, source: str) -> tuple["Timeline", int]:
        """The timeline of the path that event `i` moved the file from, and the move's number."""
        there = Timeline(self.index, source, self.stored, asks_git=self.asks_git)
        return there, [entry.n for entry in there.entries].index(self.entries[i].n)

    def _original(self, event: Event, wanted: str | None, hint: str, fetch: bool) -> str | None:
        """A stored original. Where the chain has arrived at it, there is nothing to read."""
        if not wanted:
            return None
        if partial.is_whole(hint) and wanted in map(
            fingerprint, {hint, hint.replace("\r\n", "\n")}
        ):
            return hint
        if fetch and event.result and wanted not in self._fetched:
            self._fetched[wanted] = self.stored.find(event.result, wanted)
        return self._fetched.get(wanted)

    def _start(self, last: int) -> int:
        """Where to begin, to arrive at the state after `last`."""
        stored = None
        for j in range(last, -1, -1):
            event = self.event(j)
            if j in self._applied or event.replaces or partial.is_whole(event.after):
                return j
            if stored is None and (event.stored_before or partial.is_whole(event.before)):
                stored = j
            if stored is not None and last - j >= _REACH:
                break
        return stored or 0

    def _is_last_stored(self, j: int, end: int) -> bool:
        return not any(self.event(k).stored_before for k in range(j + 1, end))

    def _ends(self, i: int) -> bool:
        """Whether later events can add nothing to what is known before this one."""
        event = self.event(i)
        seen = any(map(partial.is_whole, (event.before, event.after)))
        return bool(seen or event.stored_before or event.replaces)
