"""Everything that the record says about one file, in order, and the states that follow from it."""

from collections.abc import Iterator
from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity import Shows
from everlog.replay import evidence, sheets
from everlog.replay.evidence import Event
from everlog.replay.stored import Stored
from everlog.sources.fingerprint import fingerprint

# Chaining through more events than this costs more than fetching a stored original.
_REACH = 24
_BREAK = 600_000_000  # microseconds


class Entry(NamedTuple):
    """An event, as far as the index knows it."""

    ts: int  # when it took effect: a call may wait long for the user's consent
    n: int
    asked: int
    result: int | None
    session: int
    changes: bool


class State(NamedTuple):
    sheet: str = sheets.BLANK
    exact: bool = False
    anchor: int | None = None  # the nearest event that showed the whole file
    broken: int | None = None  # the event at which the chain turned out to be wrong
    absent: bool = False

    @property
    def whole(self) -> bool:
        return sheets.is_whole(self.sheet)


class Passage(NamedTuple):
    """An event, met going forward."""

    before: State
    after: State
    surprise: bool  # the file was not as the earlier events had left it


class Timeline:
    def __init__(self, index: Index, path: str, stored: Stored) -> None:
        self.index, self.path = index, path
        self.stored = stored
        rows = index.rows(
            f"""SELECT coalesce((SELECT done FROM activity WHERE n = t.n), ts), t.n, ts,
                (SELECT iif(shows & {Shows.ERROR:d}, -1, result) FROM activity WHERE n = t.n),
                session, changes
            FROM touches t JOIN records USING (n)
            WHERE file = (SELECT n FROM files WHERE path = ?)""",
            path,
        )
        entries = (entry for entry in map(Entry._make, rows) if entry.result != -1)
        self.entries = sorted(entries, key=lambda entry: (entry.ts, entry.result or entry.n))
        self._events: dict[int, Event] = {}
        self._passed: dict[int, Passage] = {}
        self._undone: dict[int, State] = {}
        self._fetched: dict[str, str | None] = {}

    def event(self, i: int) -> Event:
        if i not in self._events:
            entry = self.entries[i]
            record = self.index.record(entry.n, strict=True)
            assert record
            result = self.index.record(entry.result, strict=True) if entry.result else None
            self._events[i] = evidence.read(self.path, record, result)
        return self._events[i]

    def forward(self, i: int) -> Passage:
        """Event `i`, from what came before it."""
        if i < 0:
            return Passage(State(), State(), False)
        if i not in self._passed:
            start = self._start(i - 1)
            state = self._passed[start].after if start in self._passed else State()
            for j in range(start + (start in self._passed), i):
                passage = self.step(state, j, fetch=j == start or self._is_last_stored(j, i))
                state = passage.after
            self._passed[i] = self.step(state, i)
        return self._passed[i]

    def in_reverse(self, last: int) -> Iterator[tuple[int, Passage]]:
        """The events up to `last`, the latest first.

        Each builds on the one before it, so they are worked out forward, a stretch at a time.
        """
        for i in range(last, -1, -1):
            if i not in self._passed:
                for j in range(self._start(i - 1), i):
                    self.forward(j)
            yield i, self.forward(i)

    def backward(self, i: int, hint: str = sheets.BLANK) -> State:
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

    def step(self, state: State, i: int, *, fetch: bool = True) -> Passage:
        event = self.event(i)
        state = self._carried(state, i)
        shown = self._content(event, event.stored_before, state.sheet, fetch) or event.before
        known = sheets.merge(state.sheet, shown)
        # The fingerprint is proof of a change even where the content itself is not to be had.
        differs = event.stored_before and state.whole and not sheets.is_whole(shown)
        gone = state.absent and (event.edits or shown != sheets.BLANK) and not event.replaces
        surprise = bool(known is None or differs or gone or (event.created and state.whole))
        if sheets.is_whole(shown):
            before = State(shown if known is None else known, True, i)
        elif surprise:
            before = State(shown, broken=i)
        else:
            before = state._replace(sheet=known or state.sheet, exact=False)
        if event.created:
            before = State(absent=True)
        after, misfit = self._change(before, i)
        if misfit and not before.exact:
            before, surprise = State(broken=i), True
            after, _ = self._change(before, i)
        return Passage(before, after, surprise)

    def _change(self, before: State, i: int) -> tuple[State, bool]:
        """The state after an event, and whether its change failed to fit."""
        event = self.event(i)
        if event.op == "read":
            return before._replace(absent=before.absent and before.sheet == sheets.BLANK), False
        if event.op == "delete":
            return State(anchor=i, absent=True), False
        if event.other:
            before = self._moved(i, event.other)
        sheet: str | None = before.sheet
        # The client's line numbers serve as a check, and an exact state needs none.
        places = event.places if len(event.edits) == 1 and not before.exact else ()
        for edit in event.edits:
            sheet = None if sheet is None else edit.do(sheet, places)
        shown = self._content(event, event.stored_after, sheet or "", True) or event.after
        if sheets.is_whole(shown):
            return State(shown, event.confirmed, i), False
        if sheet is not None and not before.exact:
            sheet = sheets.merge(sheet, shown)
        if sheet is None:
            return State(shown, broken=i), True
        done = before._replace(sheet=sheet, absent=False)
        return done._replace(exact=done.exact and done.whole and event.confirmed), False

    def _undo(self, state: State, i: int, hint: str) -> State:
        event = self.event(i)
        shown = self._content(event, event.stored_before, hint, True) or event.before
        if sheets.is_whole(shown):
            return State(shown, True, i)
        if event.replaces:
            return State(absent=event.created)
        state = self._carried(state, i + 1)
        if sheets.is_whole(event.after):
            state = State(event.after, anchor=i)
        elif event.edits:
            after = sheets.merge(state.sheet, event.after)
            state = State(event.after) if after is None else state._replace(sheet=after)
        sheet: str | None = state.sheet
        places = event.places if len(event.edits) == 1 else ()
        for edit in reversed(event.edits):
            sheet = None if sheet is None else edit.undo(sheet, places)
        known = None if sheet is None else sheets.merge(sheet, shown)
        return State(shown, broken=i) if known is None else State(known, anchor=state.anchor)

    def _carried(self, state: State, i: int) -> State:
        """What holds across the gap before event `i`. Fragments are too weak to outlast a session:
        they would fit another version of the file just as well.
        """
        if state.whole or state.absent or not self.is_break(i):
            return state
        return State()

    def is_break(self, i: int) -> bool:
        if not 0 < i < len(self.entries):
            return False
        earlier, later = self.entries[i - 1 : i + 1]
        return earlier.session != later.session and later.ts - earlier.ts > _BREAK

    def _moved(self, i: int, source: str) -> State:
        there = Timeline(self.index, source, self.stored)
        j = next(j for j, entry in enumerate(there.entries) if entry.n == self.entries[i].n)
        return State(there.forward(j).before.sheet, anchor=i)

    def _content(self, event: Event, wanted: str | None, hint: str, fetch: bool) -> str | None:
        """A stored original. Where the chain has arrived at it, there is nothing to read."""
        if not wanted:
            return None
        if sheets.is_whole(hint) and wanted in map(fingerprint, {hint, hint.replace("\r\n", "\n")}):
            return hint
        if fetch and event.result and wanted not in self._fetched:
            self._fetched[wanted] = self.stored.find(event.result, wanted)
        return self._fetched.get(wanted)

    def _start(self, last: int) -> int:
        """Where to begin, to arrive at the state after `last`."""
        stored = None
        for j in range(last, -1, -1):
            event = self.event(j)
            if j in self._passed or event.replaces or sheets.is_whole(event.after):
                return j
            if stored is None and (event.stored_before or sheets.is_whole(event.before)):
                stored = j
            if stored is not None and last - j >= _REACH:
                break
        return stored or 0

    def _is_last_stored(self, j: int, end: int) -> bool:
        return not any(self.event(k).stored_before for k in range(j + 1, end))

    def _ends(self, i: int) -> bool:
        """Whether later events can add nothing to what is known before this one."""
        event = self.event(i)
        shown = any(map(sheets.is_whole, (event.before, event.after)))
        return bool(shown or event.stored_before or event.replaces)
