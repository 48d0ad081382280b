"""Parses the timestamps of generic files, in the formats that people and programs write."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from everlog.sources.fields import moment

ORDERS = ("dmy", "mdy")
# The names of a time, in lower case and without `_`, `-` or spaces.
NAMES = ("ts", "timestamp", "time", "createdat", "createtime", "created", "datetime", "date")

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_DATES = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?{pattern}")
    for pattern in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        rf"{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_CLOCK = re.compile(
    r"""(?:[t,\s]*(?:at\ )?(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?P<half>[ap]m)?)?
    \s*\(?(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?\)?""",
    re.VERBOSE,
)
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)[-/](\d\d?)[-/]\d{2,4}")
_NUMERIC = re.compile(
    rb'"\s*(?:%s)\s*"\s*:\s*"\s*(\d\d?[-/]\d\d?[-/]\d{2,4})'
    % b"|".join(rb"[_ -]?".join(bytes([c]) for c in name.encode()) for name in NAMES),
    re.IGNORECASE,
)


def read(value: object, zone: tzinfo, order: str | None = None) -> datetime | None:
    """Parse a time into UTC, assuming `zone` if it has none. An ambiguous date gives None."""
    if found := moment(value, zone):
        return found
    text = " ".join(str(value)[:100].lower().split())
    date = next(filter(None, (pattern.match(text) for pattern in _DATES)), None)
    clock = date and _CLOCK.fullmatch(text, date.end())
    if not date or not clock:
        return None
    parts = date.groupdict()
    day, month = parts.get("day"), parts.get("month")
    if name := parts.get("name"):
        month = _MONTHS.index(name) + 1
    elif day is None:
        day, month = int(date["first"]), int(date["second"])
        order = order or _order(day, month)
        if order is None and day != month:
            return None
        day, month = (month, day) if order == "mdy" else (day, month)
    hour = int(clock["hour"] or 0)
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    offset = "Z" if clock["utc"] else ""
    if clock["sign"]:
        offset = f"{clock['sign']}{clock['hours']:0>2}:{clock['minutes'] or '00'}"
    year = date["year"] if len(date["year"]) == 4 else f"20{date['year']}"
    return moment(f"{year}-{month}-{day}T{hour:02}{clock['rest'] or ':00'}{offset}", zone)


def in_json(chunks: Iterable[bytes]) -> Iterator[str]:
    """The dates in raw JSON that have the day and the month as numbers."""
    return (date.decode() for data in chunks for date in _NUMERIC.findall(data))


def survey(stamps: Iterable[str]) -> tuple[str | None, str | None]:
    """Return the day and month order that a file's dates prove, and one ambiguous date."""
    orders, ambiguous = set(), None
    for found in filter(None, map(_DAY_AND_MONTH.search, stamps)):
        first, second = int(found[1]), int(found[2])
        if order := _order(first, second):
            orders.add(order)
        elif first != second:
            ambiguous = ambiguous or found[0]
    return orders.pop() if len(orders) == 1 else None, ambiguous


def _order(first: int, second: int) -> str | None:
    return "dmy" if first > 12 else "mdy" if second > 12 else None
