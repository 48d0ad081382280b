"""The curated facts and the rule-picked ones as one list, under the user's pins and dismissals."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from everlog.facts import curated, marks
from everlog.facts.cache import Row
from everlog.facts.curated import Entry, Place
from everlog.facts.fact import Fact, Facts
from everlog.facts.standing import Standing
from everlog.index import Index
from everlog.index.projects import Project

_LONGEST_TIMELINE = 20
_PINNED = 10.0  # what a pin adds to the score

Item = Row | Entry


class Combined:
    """Pinned facts come first, then the curated ones, then the other rule-picked ones."""

    def __init__(
        self,
        picked: Standing,
        index: Index,
        known: dict[int, Project],
        chosen: Collection[Project],
        now: int,
    ) -> None:
        self._picked, self._index, self._chosen = picked, index, chosen
        self._entries = {entry.record.id: entry for entry in curated.until(index, known, now)}
        self._marks = marks.until(index, now) if self._entries else []
        self._retired: dict[str, list[Place]] = defaultdict(list)  # by record
        self._quoted: dict[str, list[Place]] = defaultdict(list)
        for entry in self._entries.values():
            for place in (*entry.data.replaces, *entry.data.closes):
                if self._mark(entry) != "dismiss":
                    self._retired[place.record].append(place)
            self._quoted[entry.data.quote.record].append(entry.data.quote)

    def ranked(self, *, dismissed: bool) -> list[Item]:
        """The standing or dismissed facts, best first."""
        entries = sorted(self._visible(), key=_rank)
        rows = self._rows(self._picked.ranked(dismissed=dismissed))
        if dismissed:
            return [*(entry for entry in entries if self._mark(entry) == "dismiss"), *rows]
        pinned: list[Item] = [entry for entry in entries if self._mark(entry) == "pin"]
        while rows and (first := self._picked.fact(rows[0])) and first.pinned:
            pinned.append(rows.pop(0))
        return [
            *pinned,
            *(e for e in entries if not self._mark(e) and e.record.id not in self._retired),
            *(row for row in rows if not self._is_superseded(row)),
        ]

    def curated(self) -> list[Fact]:
        """The curated facts that stand, best first."""
        entries = (item for item in self.ranked(dismissed=False) if isinstance(item, Entry))
        return [fact for entry in entries if (fact := self.fact(entry))]

    def page(self, part: slice, *, dismissed: bool = False, explain: bool = False) -> Facts:
        items = self.ranked(dismissed=dismissed)
        found = [fact for item in items[part] if (fact := self.fact(item, explain=explain))]
        return Facts(found, len(items), self._index.take_notices())

    def rows_of(self, record: str, start: int | None) -> list[Item]:
        """The facts, standing or not, of the record whose id starts so."""
        entries = [e for id, e in self._entries.items() if id.startswith(record) and not start]
        return [*entries, *self._rows(self._picked.rows_of(record, start))]

    def fact(self, item: Item, *, explain: bool = False) -> Fact | None:
        """None if its words have been forgotten."""
        if not isinstance(item, Entry):
            return self._picked.fact(item, explain=explain)
        fact = item.fact()
        fact.pinned, fact.dismissed = self._mark(item) == "pin", self._mark(item) == "dismiss"
        fact.score += _PINNED if fact.pinned else 0
        fact.overrides = sorted(self._replaced(item), key=lambda old: old.ts, reverse=True)
        return fact

    def _visible(self) -> Iterator[Entry]:
        for entry in self._entries.values():
            if not entry.data.only_closes and entry.project in (None, *self._chosen):
                yield entry

    def _rows(self, rows: list[Row]) -> list[Row]:
        """Without the rows that a mark on a curated fact gives, even one whose proof is gone."""
        return [row for row in rows if row.n is not None or not self._is_curated(row.record)]

    def _is_curated(self, id: str) -> bool:
        return bool((record := self._index.by_id(id)) and curated.data_of(record))

    def _mark(self, entry: Entry) -> str | None:
        """The user's last mark on a curated fact. Dismissing the quoted words dismisses it too."""
        last = None
        for mark in self._marks:
            if mark.record == entry.record.id:
                last = mark.op
            elif entry.data.quote.overlap(mark.record, mark.span) and last != "pin":
                last = "dismiss" if mark.op == "dismiss" else None
        return None if last == "reset" else last

    def _is_superseded(self, row: Row) -> bool:
        """Whether a curated fact has replaced a rule-picked one, or quotes most of it."""
        span = (row.start, row.end)
        retired, quoted = self._retired.get(row.record, ()), self._quoted.get(row.record, ())
        return any(place.overlap(row.record, span) for place in retired) or any(
            2 * place.overlap(row.record, span) > row.end - row.start for place in quoted
        )

    def _replaced(self, entry: Entry) -> Iterator[Fact]:
        places = [*entry.data.replaces, *entry.data.closes]
        for count, place in enumerate(places):
            if count == _LONGEST_TIMELINE:
                return
            if old := self._entries.get(place.record):
                places += [earlier for earlier in old.data.replaces if earlier not in places]
                if self._mark(old) != "pin":
                    yield old.fact()
                continue
            for row in self._rows(self._picked.rows_of(place.record, None)):
                overlaps = place.overlap(row.record, (row.start, row.end))
                if overlaps and (fact := self._picked.fact(row)) and not fact.pinned:
                    yield fact


def _rank(entry: Entry) -> tuple[bool, float]:
    """Rules first, since breaking one costs most. Otherwise the newest first."""
    return entry.data.kind != "rule", -entry.record.ts.timestamp()
