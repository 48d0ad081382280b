"""Link the scored statements: which repeat another, which override one, and which still stand."""

from collections import defaultdict
from itertools import groupby

from everlog.facts.cache import Row


class Rows:
    def __init__(self, rows: list[Row]) -> None:
        self._by_number = {row.n: row for row in rows if not row.repeats}
        self._join([row for row in rows if row.whole is not None])
        self.kept = list(dict.fromkeys(self._by_number.values()))
        self.repeats: dict[Row | None, list[Row]] = defaultdict(list)
        self.overrides: dict[Row | None, list[Row]] = defaultdict(list)
        for row in rows:
            if row.repeats:
                self.repeats[self.get(row.repeats)].append(row)
        for row in self.kept:
            if not self.stands(row):
                self.overrides[self.get(row.overridden_by)].append(row)

    def get(self, n: int | None) -> Row | None:
        return self._by_number.get(n)

    def stands(self, row: Row) -> bool:
        """Whether none of these rows overrides it."""
        return row.overridden_by not in self._by_number

    def _join(self, parts: list[Row]) -> None:
        """Neighbouring parts of a list are one fact for as long as they all stand."""

        def run(part: Row) -> tuple[object, ...]:
            told = self.get(part.repeats) or part
            return part.record, part.whole, self.stands(told) or told.overridden_by

        for _, neighbours in groupby(parts, run):
            together = list(neighbours)
            if new := [part for part in together if not part.repeats]:
                joined = new[0]._replace(start=together[0].start, end=together[-1].end)
                self._by_number.update((part.n, joined) for part in new)
