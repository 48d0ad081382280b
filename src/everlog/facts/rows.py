"""Link the judged statements: which repeat another, which override one, and which still stand."""

from collections import defaultdict

from everlog.facts.cache import Row


class Rows:
    def __init__(self, rows: list[Row]) -> None:
        self._by_number = {row.n: row for row in rows if not row.repeats}
        self.kept = list(self._by_number.values())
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
