"""Which bytes of a CSV row to overwrite, so that it keeps its length, its cells and its quotes."""

from collections.abc import Iterator

from everlog.blanking import blanks
from everlog.blanking.blanks import Blank, Removal
from everlog.sources import dates, generic, layouts, tables


class Rows:
    """Follows a table row by row, since the header says what each cell is."""

    def __init__(self, layout: str) -> None:
        self._layout = layout
        self._columns: list[str] = []

    def follow(self, data: bytes) -> None:
        self._columns = tables.header(layouts.cells(data, self._layout) or []) or self._columns

    def blanks(self, data: bytes, removal: Removal) -> list[Blank]:
        text = data.decode("utf-8", "surrogateescape")
        cells = layouts.cells(data, self._layout, "surrogateescape") or []
        is_header = bool(tables.header(cells))
        if not (is_header or removal.said.strip("\0")):
            # A row with no record may have a text that runs across its cells.
            spans = [(0, len(text))] if removal.erase else removal.terms.spans(text)
            return blanks.in_text(text, spans, self._layout)
        found: list[Blank] = []
        names = [*self._columns, *[""] * len(cells)]
        for name, cell, (start, quoted) in zip(names, cells, _starts(text, cells), strict=False):
            if not is_header:
                spans = [blank[:2] for blank in blanks.in_value(cell, _key(name), removal)]
            else:  # which the rows that stay still need
                spans = [] if name in generic.FIELDS else removal.terms.spans(cell)
            for span in spans:
                a, b = (start + at + (cell.count('"', 0, at) if quoted else 0) for at in span)
                found.append(Blank(a, b))
        return blanks.in_bytes(text, found)


def _key(column: str) -> str:
    """The key under which JSON would hold a column's values."""
    if column in generic.SESSIONS:
        return "session"
    return "ts" if column in dates.NAMES else column


def _starts(row: str, cells: list[str]) -> Iterator[tuple[int, bool]]:
    """Where each cell's value starts in the row, and whether it stands in quotes."""
    at = 1 if row.startswith("\ufeff") else 0
    for cell in cells:
        while row.startswith(" ", at) and not row.startswith(cell or "\0", at):
            at += 1
        quoted = row.startswith('"', at)
        yield at + quoted, quoted
        at += len(cell) + (cell.count('"') + 2 if quoted else 0) + 1
