"""Reads chat logs in CSV, whose header names the generic fields."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice, zip_longest

from everlog.sources import dates, generic, layouts
from everlog.sources.contract import Adapter, Json, Parsed, Problem, Source

CLIENT = "csv"  # of the streams; the records are generic ones
SUFFIXES = (".csv", ".tsv")
_FIRST_ROWS = 30  # among which the header stands
_CLOCK_ONLY = re.compile(r"\d\d?:\d\d")
# A spreadsheet's date in a cell that is not formatted as one: days, for the years 1982 to 2064.
_SERIAL = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_SERIAL_ZERO = "1899-12-30"


class State(generic.State):
    columns: list[str] = []


def header(cells: list[str]) -> list[str] | None:
    """The fields that a row names, if it is a header."""
    if any(cell.strip().lower() in generic.ROLES for cell in cells):
        return None
    names = [generic.field_name(cell[:100]) for cell in cells]
    return names if "role" in names and any(name in names for name in generic.TEXTS) else None


def find_layout(head: bytes, path: str) -> str | None:
    """The layout in which a file's first bytes have a header, and then a message."""
    for layout in layouts.TABLES:
        first = islice(_messages([head], layout), _FIRST_ROWS)
        if any(path.lower().endswith(SUFFIXES) or generic.recognises(row) for row in first):
            return layout if _is_spaced(head, layout) else layout.rstrip(" ")
    return None


def _is_spaced(head: bytes, layout: str) -> bool:
    """Whether the header has a space after each separator, as in a file typed by hand."""
    for data in layouts.cut([head], layout):
        if data and header(layouts.cells(data, layout) or []):
            separator = layouts.separator(layout).encode()
            return data.count(separator) == data.count(separator + b" ")
    return False


def stamps(chunks: Iterable[bytes], layout: str) -> Iterator[str]:
    """The time of each message, as it is written."""
    return (_time(row) for row in _messages(chunks, layout))


def _time(row: dict[str, str]) -> str:
    """A row's time, of which the day and the hour may have a column each."""
    stamp = next(filter(None, (row.get(name, "").strip() for name in dates.NAMES)), "")
    if _CLOCK_ONLY.match(stamp) and row.get("date"):
        return f"{row['date'].strip()} {stamp}"
    if _SERIAL.fullmatch(stamp):
        seconds = round(float(stamp.replace(",", ".")) * 86400)
        return str(datetime.fromisoformat(_SERIAL_ZERO) + timedelta(seconds=seconds))
    return stamp


def _messages(chunks: Iterable[bytes], layout: str) -> Iterator[Json]:
    columns: list[str] = []
    for number, data in enumerate(layouts.cut(chunks, layout)):
        cells = layouts.cells(data or b"", layout) or []
        if names := header(cells):
            columns = names
        elif columns:
            yield dict(zip(columns, cells, strict=False))
        elif number >= _FIRST_ROWS:
            return


def parse(entry: Json, state: State, source: Source) -> Parsed:
    cells: list[str] = entry["cells"]
    if names := header(cells):
        state.columns = names
    elif not "".join(cells).strip() or (not state.columns and cells[0].startswith("sep=")):
        return
    elif not state.columns:
        yield Problem("stands above the header")
    elif "".join(cells[_width(state.columns) :]).strip():
        yield Problem("more cells than the header has; put a text with separators in quotes")
    else:
        yield from _message(cells, state, source)


def _width(columns: list[str]) -> int:
    return max(number for number, name in enumerate(columns, 1) if name)


def _message(cells: list[str], state: State, source: Source) -> Parsed:
    fields: Json = {}
    for name, cell in zip_longest(state.columns, cells, fillvalue=""):
        if name and cell:
            text = cell.replace("\r\n", "\n")
            if fields.setdefault(name, text) != text and name in generic.FIELDS:
                yield Problem(f'two columns are called "{name}", and only the first is read')
    if not fields.keys() & generic.TEXTS:
        fields["content"] = ""
    known = {name: value for name, value in fields.items() if name in generic.FIELDS}
    yield from generic.parse({"role": None} | known | {"ts": _time(known)}, state, source)


ADAPTER = Adapter(
    CLIENT, version=generic.ADAPTER.version, recognises=lambda _: False, state=State, parse=parse
)
