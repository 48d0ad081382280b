"""The sessions and compactions so far, which phrases such as "last session" refer to."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from everlog.index import Index
from everlog.index.scope import Scope
from everlog.records import from_micros
from everlog.when import SessionSpan

# Where sessions have no names, a pause this long starts a new one.
_PAUSE = timedelta(minutes=30)


class PastSessions:
    def __init__(self, index: Index, scope: Scope, now: datetime) -> None:
        self._index, self._now = index, now
        self._scope = scope.until(now).without_labels()

    def sessions(self) -> Sequence[SessionSpan]:
        return self._sessions

    def current(self) -> str | None:
        latest = max(self._sessions, key=lambda session: session.end, default=None)
        return latest.id if latest and self._now - latest.end < _PAUSE else None

    def compactions(self) -> Sequence[tuple[str, datetime]]:
        rows = self._index.db.execute(
            f"""SELECT name, ts FROM compactions JOIN records r USING (n)
            JOIN sessions ON sessions.n = session WHERE {self._scope.sql} ORDER BY ts""",
            self._scope.values,
        )
        return [(name, from_micros(ts)) for name, ts in rows]

    @cached_property
    def _sessions(self) -> list[SessionSpan]:
        edge = f"SELECT ts FROM records r WHERE session = s.n AND {self._scope.sql} ORDER BY ts"
        rows = self._index.rows(
            f"""SELECT n, name, ({edge} LIMIT 1), ({edge} DESC LIMIT 1) FROM sessions s
            WHERE EXISTS (SELECT 1 FROM turns WHERE session = s.n)""",
            *self._scope.values * 2,
        )
        rows = [row for row in rows if row[2] is not None]
        spans = []
        for n, name, start, end in rows:
            # An app may name no sessions, or always the same one.
            if not name or len(rows) == 1:
                spans += self._split_at_pauses(n)
            else:
                spans.append(SessionSpan(name, from_micros(start), from_micros(end)))
        return sorted(spans, key=lambda span: span.start)

    def _split_at_pauses(self, session: int) -> list[SessionSpan]:
        spans: list[SessionSpan] = []
        times = self._scope.among("session", [session]).select(self._index, "ts", "ORDER BY ts")
        for moment in map(from_micros, times):
            if spans and moment - spans[-1].end < _PAUSE:
                spans[-1] = spans[-1]._replace(end=moment)
            else:
                spans.append(SessionSpan(f"sitting at {moment}", moment, moment))
        return spans
