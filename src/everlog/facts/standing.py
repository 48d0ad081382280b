"""The facts that stand at a moment, best first."""

import math
from collections.abc import Collection, Iterator
from functools import lru_cache

import apsw

from everlog import display
from everlog.facts import cache, marks, statements
from everlog.facts.cache import Row
from everlog.facts.fact import Fact, Facts
from everlog.facts.rows import Rows
from everlog.index import Index
from everlog.index.projects import Project
from everlog.index.scope import Scope

_MONTH = 30 * 86_400_000_000
_LONGEST_TIMELINE = 20
# What a fact's rank gains, on the scale of a statement's score: once, or for each doubling.
_PINNED, _IN_PROJECT, _REPEATED, _AGED = 10.0, 0.3, 0.05, -0.05
# What the user asks of an assistant matters in more sessions than what they did last weekend.
_KINDS = {"added": 0.5, "constraint": 0.2, "preference": 0.15, "decision": 0.1}
_LASTING = 0.3  # for what holds of the person in every project


class Standing:
    def __init__(
        self,
        db: apsw.Connection,
        index: Index,
        known: dict[int, Project],
        chosen: Collection[Project],
        now: int,
    ) -> None:
        """The facts of the `chosen` projects join the global ones. `known` is by place."""
        self._db, self._index, self._known, self._now = db, index, known, now
        self._names = {project.key: project.name for project in known.values()}
        self._keys = {cache.GLOBAL, *(project.key for project in chosen)}
        self._record = lru_cache(maxsize=64)(index.by_id)
        self._rows = Rows(cache.scored(db, self._keys, now))
        self._marked = dict(self._marks())

    def ranked(self, *, dismissed: bool) -> list[Row]:
        """The standing or dismissed rows, best first. A pinned one stands whatever follows."""
        wanted = "dismiss" if dismissed else "pin"
        rows = {row for row, op in self._marked.items() if op == wanted}
        if not dismissed:
            standing = filter(self._rows.stands, self._rows.kept)
            rows.update(row for row in standing if self._marked.get(row) != "dismiss")
        return sorted(rows, key=lambda row: (-self._rank(row), -row.ts, row.record, row.start))

    def page(self, part: slice, *, dismissed: bool = False, explain: bool = False) -> Facts:
        rows = self.ranked(dismissed=dismissed)
        found = [fact for row in rows[part] if (fact := self.fact(row, explain=explain))]
        return Facts(found, len(rows), self._index.take_notices())

    def rows_of(self, record: str, start: int | None) -> list[Row]:
        """The facts, standing or not, of the record whose id starts so."""
        return [
            row
            for row in {*self._rows.kept, *self._marked}
            if row.record.startswith(record) and start in (None, row.start)
        ]

    def fact(self, row: Row, *, explain: bool = False) -> Fact | None:
        """None if its words have been forgotten."""
        if fact := self._alone(row, explain):
            earlier = list(self._rows.overrides.get(row, ()))
            for old in earlier:
                earlier += self._rows.overrides.get(old, ())
            earlier.sort(key=lambda old: (old.ts, old.record, old.start), reverse=True)
            timeline = (self._alone(old, explain) for old in earlier[:_LONGEST_TIMELINE])
            fact.overrides = list(filter(None, timeline))
        return fact

    def _marks(self) -> Iterator[tuple[Row, str]]:
        """A mark on any wording of a fact is on the fact. The last one counts."""
        for mark in marks.until(self._index, self._now):
            marked = Scope().with_ids([mark.record])
            for digest, place, ts in marked.rows(self._index, "digest, place, ts"):
                # An overlap will do, since another version may cut the sentence elsewhere.
                numbers = cache.overlapping(self._db, digest, *mark.span)
                rows = [row for n in numbers if (row := self._rows.get(n))]
                project = self._known[place].key if place in self._known else cache.GLOBAL
                if not rows and project in self._keys and ts <= self._now:
                    rows = [Row(None, project, ts, mark.record, *mark.span, 0)]
                yield from ((row, mark.op) for row in rows)

    def _rank(self, row: Row) -> float:
        repeats = self._rows.repeats.get(row, ())
        age = self._now - (repeats[-1] if repeats else row).ts
        return (
            row.score
            + _PINNED * (self._marked.get(row) == "pin")
            + _IN_PROJECT * (row.project != cache.GLOBAL)
            + _KINDS.get(row.kind, 0)
            + _LASTING * row.everywhere
            + _REPEATED * math.log2(1 + min(len(repeats), 7))
            + _AGED * math.log2(1 + age / _MONTH)
        )

    def _alone(self, row: Row, explain: bool) -> Fact | None:
        record = self._record(row.record)
        text = record.text[row.start : row.end] if record else ""
        if not record or not any(map(str.isalnum, text)):
            return None
        said = cache.statement(self._db, row.n) or statements.chosen(record, row.start, row.end)
        # Programs read these three names. A fact is always new, since a repeat is merged.
        surprise = float(row in self._rows.overrides)
        why = {"salience": said.salience, "novelty": 1.0, "surprise": surprise} | said.cues
        repeats = dict.fromkeys(again.record for again in self._rows.repeats.get(row, ()))
        return Fact(
            id=f"{display.short_id(record.id)}:{row.start}",
            text=text,
            record=record.id,
            span=(row.start, row.end),
            ts=record.ts,
            actor=record.actor,
            scope="global" if row.project == cache.GLOBAL else "project",
            project=self._names.get(row.project),
            kind=said.kind,
            personal=said.personal,
            score=round(self._rank(row), 3),
            pinned=self._marked.get(row) == "pin",
            dismissed=self._marked.get(row) == "dismiss",
            repeats=[id for id in repeats if id != record.id],
            why={name: round(part, 3) for name, part in why.items()} if explain else None,
        )
