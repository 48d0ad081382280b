"""The facts that stand at a moment, best first."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

import apsw

from everlog.facts import cache, marks, statements
from everlog.facts.fact import Fact
from everlog.facts.marks import Mark
from everlog.index import Index
from everlog.index.projects import Project
from everlog.records import Record

_MONTH = 30 * 86_400_000_000
_SHORT_ID = 12
_LONGEST_TIMELINE = 20
# What a fact's rank gains, on the scale of the gate's score.
_PINNED, _IN_PROJECT, _REPEATED, _AGED = 10.0, 0.2, 0.05, -0.05


class _Row(NamedTuple):
    n: int | None  # None for pinned words that the gate did not keep
    project: str
    ts: int
    record: str
    start: int
    end: int
    score: float
    repeats: int | None = None
    overridden_by: int | None = None


class Standing:
    def __init__(
        self,
        db: apsw.Connection,
        index: Index,
        known: dict[int, Project],
        keys: Collection[str] | None,
        now: int,
    ) -> None:
        """`keys` are the projects whose facts join the global ones; None takes all."""
        self._db, self._index, self._known, self._now = db, index, known, now
        self._names = {project.key: project.name for project in known.values()}
        self._keys = {cache.GLOBAL, *(self._names if keys is None else keys)}
        self._record = lru_cache(maxsize=64)(self._read)
        self._kept: dict[int | None, _Row] = {}
        self._repeats: dict[int | None, list[_Row]] = defaultdict(list)
        self._overrides: dict[int | None, list[_Row]] = defaultdict(list)
        for row in self._rows():
            if row.repeats:
                self._repeats[row.repeats].append(row)
            else:
                self._kept[row.n] = row
        for row in self._kept.values():
            if row.overridden_by in self._kept:
                self._overrides[row.overridden_by].append(row)
        self._marked = dict(self._marks())

    def ranked(self, *, dismissed: bool) -> list[_Row]:
        """A pinned fact stands whatever was said later: the gate may be wrong, the user is not."""
        rows = {
            row for row, op in self._marked.items() if op == ("dismiss" if dismissed else "pin")
        }
        if not dismissed:
            rows.update(
                row
                for row in self._kept.values()
                if row.overridden_by not in self._kept and self._marked.get(row) != "dismiss"
            )
        return sorted(rows, key=lambda row: (-self._rank(row), -row.ts, row.record, row.start))

    def rows_of(self, record: str, start: int | None) -> list[_Row]:
        """The facts, standing or not, of the record whose id starts so."""
        return [
            row
            for row in {*self._kept.values(), *self._marked}
            if row.record.startswith(record) and start in (None, row.start)
        ]

    def fact(self, row: _Row, *, explain: bool = False) -> Fact | None:
        """None if its words have been forgotten."""
        if fact := self._alone(row, explain):
            earlier = list(self._overrides.get(row.n, ()))
            for old in earlier:
                earlier += self._overrides.get(old.n, ())
            earlier.sort(key=lambda old: (old.ts, old.record, old.start), reverse=True)
            timeline = (self._alone(old, explain) for old in earlier[:_LONGEST_TIMELINE])
            fact.overrides = list(filter(None, timeline))
        return fact

    def _rows(self) -> Iterator[_Row]:
        query = f"""SELECT {", ".join(_Row._fields)} FROM statements
            WHERE project = ? AND ts <= ? AND (kept OR repeats) AND score NOT NULL
            ORDER BY ts, record, start"""
        return map(_Row._make, self._db.executemany(query, [(k, self._now) for k in self._keys]))

    def _marks(self) -> Iterator[tuple[_Row, str]]:
        """A mark on any wording of a fact is on the fact. The last one counts."""
        query = "SELECT coalesce(repeats, n), start, end FROM statements WHERE digest = ?"
        for _, mark in marks.until(self._index, self._now):
            where = self._index.value(
                "SELECT digest, place, ts FROM records WHERE id = ?", mark.record
            )
            if not where:
                continue
            digest, place, ts = where
            found = [
                n
                for n, start, end in cache.select(self._db, query, digest)
                if mark.covers(mark.record, start, end)
            ]
            rows = [self._kept[n] for n in found if n in self._kept]
            yield from ((row, mark.op) for row in rows or self._unkept(mark, place, ts))

    def _unkept(self, mark: Mark, place: int, ts: int) -> list[_Row]:
        project = self._known[place].key if place in self._known else cache.GLOBAL
        return [_Row(None, project, ts, mark.record, *mark.span, 0)] * (project in self._keys)

    def _rank(self, row: _Row) -> float:
        repeats = self._repeats.get(row.n, ())
        age = self._now - (repeats[-1] if repeats else row).ts
        return (
            row.score
            + _PINNED * (self._marked.get(row) == "pin")
            + _IN_PROJECT * (row.project != cache.GLOBAL)
            + _REPEATED * math.log2(1 + min(len(repeats), 7))
            + _AGED * math.log2(1 + max(age, 0) / _MONTH)
        )

    def _read(self, id: str) -> Record | None:
        n = self._index.value("SELECT n FROM records WHERE id = ?", id)
        return self._index.record(n) if n else None

    def _alone(self, row: _Row, explain: bool) -> Fact | None:
        record = self._record(row.record)
        text = record.text[row.start : row.end] if record else ""
        if not record or not any(map(str.isalnum, text)):
            return None
        query = "SELECT statement, novelty, surprise FROM statements WHERE n = ?"
        stored, novelty, surprise = self._db.execute(query, (row.n,)).get or (None, 0, 0)
        said = cache.decode(stored) if stored else statements.chosen(record, row.start, row.end)
        why = {"salience": said.salience, "novelty": novelty, "surprise": surprise}
        repeats = dict.fromkeys(again.record for again in self._repeats.get(row.n, ()))
        return Fact(
            id=f"{record.id[:_SHORT_ID]}:{row.start}",
            text=text,
            record=record.id,
            span=(row.start, row.end),
            ts=record.ts,
            actor=record.actor,
            scope="global" if row.project == cache.GLOBAL else "project",
            project=self._names.get(row.project),
            kind=said.kind,
            score=round(self._rank(row), 3),
            pinned=self._marked.get(row) == "pin",
            dismissed=self._marked.get(row) == "dismiss",
            generated=said.generated,
            repeats=list(repeats),
            why={name: round(part, 3) for name, part in why.items()} if explain else None,
        )
