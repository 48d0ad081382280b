"""Maintain the table of turns: each one's position, its traits, and counts of its words."""

import re
from collections import Counter, deque
from datetime import tzinfo
from typing import NamedTuple

from everlog import when
from everlog.index import Index, fts
from everlog.records import Record, micros
from everlog.text import sentences

# A turn's traits, as bits: it asks, it ends by asking, or it holds a date, a name or a number.
ASKS, ENDS_ASKING, DATE, NAME, NUMBER = 1, 2, 4, 8, 16
_NAME, _NUMBER = re.compile(r" (?<=[a-z] )[A-Z][a-z]"), re.compile(r"\d")
_LONGEST = 1 << 20  # bytes. Ranking counts no words beyond this; the full-text table has them.
_RECENT = 4  # a word is new unless one of so many turns before has it


class Turn(NamedTuple):
    words: int
    stems: str
    traits: int
    mentions: list[tuple[int, int]]


def describe(record: Record, folded: bytes, zone: tzinfo) -> Turn:
    said = folded[:_LONGEST].decode(errors="ignore").split()
    dates = when.mentions(record.text, record.ts.astimezone(zone))
    mentions = [(micros(start), micros(end)) for start, end in (date.window for date in dates)]
    return Turn(len(said), fts.stems(said), _traits(record.text, dated=bool(dates)), mentions)


class Turns:
    """Adds and removes turns within one transaction, which must end with `finish`."""

    def __init__(self, index: Index) -> None:
        self._index, self._db = index, index.db
        self._changed: dict[int, int] = {}  # the earliest changed turn's time, by session
        self._stems = Counter[str]()

    def add(
        self, n: int, record: Record, session: int, place: int, turn: Turn, block: int | None
    ) -> None:
        ts, actor = micros(record.ts), record.actor.casefold()
        length, stems, traits, mentions = turn
        self._db.execute(
            "INSERT INTO turns VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, NULL, ?, ?)",
            (n, session, ts, place, actor, record.role, length, traits, block, stems),
        )
        for window in mentions:
            self._db.execute("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", (n, *window))
        self._stems.update(set(stems.split()))
        self._count(session, ts, actor, 1, length)

    def remove(self, n: int) -> bool:
        """Remove a record's turn. Returns False if it has none."""
        turn = self._index.value(
            "DELETE FROM turns WHERE n = ? RETURNING session, ts, actor, words, stems", n
        )
        if turn:
            session, ts, actor, length, stems = turn
            self._stems.subtract(set(stems.split()))
            self._count(session, ts, actor, -1, -length)
            self._db.execute("DELETE FROM mentions WHERE n = ?", (n,))
        return bool(turn)

    def finish(self) -> None:
        self._db.executemany(
            "INSERT INTO stems VALUES (?1, ?2) ON CONFLICT DO UPDATE SET turns = turns + ?2",
            sorted(self._stems.items()),
        )
        for session, since in self._changed.items():
            self._renumber(session, since)

    def _count(self, session: int, ts: int, actor: str, turns: int, length: int) -> None:
        self._changed[session] = min(ts, self._changed.get(session, ts))
        self._db.execute(
            """INSERT INTO speakers VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET turns = turns + ?2, words = words + ?3""",
            (actor, turns, length),
        )

    def _renumber(self, session: int, since: int) -> None:
        """Number the turns from `since` on, and note the share of each one's words that is new."""
        before = self._index.rows(
            f"""SELECT position, stems FROM turns WHERE session = ? AND ts < ?
            ORDER BY ts DESC, n DESC LIMIT {_RECENT}""",
            *(session, since),
        )
        recent = deque((set(stems.split()) for _, stems in reversed(before)), _RECENT)
        later = "SELECT n, stems FROM turns WHERE session = ? AND ts >= ? ORDER BY ts, n"
        placed = []
        first = before[0][0] + 1 if before else 1
        for position, (n, stems) in enumerate(self._db.execute(later, (session, since)), first):
            said = set(stems.split())
            placed.append((position, len(said.difference(*recent)) / (len(said) + 2), n))
            recent.append(said)
        self._db.executemany("UPDATE turns SET position = ?, novelty = ? WHERE n = ?", placed)


def _traits(text: str, *, dated: bool) -> int:
    holds = {
        ASKS: any(mark in text[-200:] for mark in "?？"),
        ENDS_ASKING: sentences.is_question(text),
        DATE: dated,
        NAME: _NAME.search(text),
        NUMBER: _NUMBER.search(text),
    }
    return sum(trait for trait, found in holds.items() if found)
