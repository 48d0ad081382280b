"""Dates and times written in digits, which all languages share."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from everlog.when.grammar import Definitions
from everlog.when.times import clock, compose, dates
from everlog.when.times.clock import Clock
from everlog.when.times.core import When
from everlog.when.times.dates import YearMonthDay
from everlog.when.tokens import Token

# A number that stands alone is a year only in this range: 1024 and 2048 are sizes.
LIKELY_YEARS = range(1970, 2040)


def only(allowed: range, number: int) -> int | None:
    return number if number in allowed else None


def _digits(token: Token, *widths: int) -> int | None:
    return token.number if len(token.text) in widths and token.text.isascii() else None


def _padded(*tokens: Token) -> bool:
    return any(token.text.startswith("0") for token in tokens)


def _date(typed: str, readings: Iterable[YearMonthDay]) -> When | None:
    possible = [each for each in readings if 1 <= each[1] <= 12 and 1 <= each[2] <= 31]
    return dates.ambiguous_date(typed, possible) if possible else None


def triple(first: Token, mark: str, second: Token, other: str, third: Token) -> When | None:
    """Read a date in digits that has a four-digit year at either end."""
    typed = f"{first.text}{mark}{second.text}{other}{third.text}"
    a, b, c = _digits(first, 1, 2), _digits(second, 1, 2), _digits(third, 1, 2)
    if mark != other or b is None:
        return None
    if c and (year := _digits(first, 4)) and 1900 <= year < 2200:
        # Year, day, month is nobody's habit: it is tried only where it alone is possible.
        return _date(typed, [(year, b, c) if b <= 12 else (year, c, b)])
    if a and (year := _digits(third, 4)) and 1900 <= year < 2200:
        return _date(typed, _orders(year, a, b, mark))
    return None


def short_triple(
    first: Token, mark: str, second: Token, other: str, third: Token, *, year_first: bool = False
) -> When | None:
    """Read a date with a two-digit year. With dots, it must be padded, or it is a version."""
    a, b, c = _digits(first, 1, 2), _digits(second, 1, 2), _digits(third, 1, 2)
    if mark != other or a is None or b is None or c is None:
        return None
    if mark == "." and not _padded(first, second):
        return None
    leading: list[YearMonthDay] = [(a, b, c)] if len(first.text) == 2 else []
    trailing = _orders(c, a, b, mark) if len(third.text) == 2 else []
    typed = mark.join((first.text, second.text, third.text))
    return _date(typed, leading + trailing if year_first else trailing + leading)


def pair(first: Token, mark: str, second: Token) -> When | None:
    a, b = _digits(first, 1, 2), _digits(second, 1, 2)
    if a is None or b is None:
        return None
    return _date(f"{first.text}{mark}{second.text}", _orders(None, a, b, mark))


def _unlike_a_fraction(first: Token, second: Token) -> When | None:
    a, b = first.number or 0, second.number or 0
    idiom = (a, b) in ((24, 7), (16, 9), (16, 10), (21, 9))
    fraction = max(a, b) <= 12 or b in (16, 20, 25, 30)
    return pair(first, "/", second) if _padded(first, second) or not (idiom or fraction) else None


def _orders(year: int | None, a: int, b: int, mark: str) -> list[YearMonthDay]:
    """List both orders of day and month. With dots, the day usually comes first."""
    return [(year, b, a), (year, a, b)] if mark == "." else [(year, a, b), (year, b, a)]


def _compact(token: Token) -> When | None:
    number = _digits(token, 8) or 0
    if number // 10_000 not in LIKELY_YEARS:
        return None
    return _date(token.text, [(number // 10_000, number // 100 % 100, number % 100)])


def _year_month(year: int, month: int) -> When | None:
    if year not in LIKELY_YEARS or not 1 <= month <= 12:
        return None
    return compose.within(dates.months(month), dates.year(year))


def _time(hour: Token, minute: int, second: float | None) -> Clock | None:
    number = _digits(hour, 1, 2)
    time = None if number is None else clock.on_dial(number, minute)
    if number is None or time is None or (second or 0) > 60:
        return None
    if _padded(hour) or second is not None:  # Only the 24-hour clock is written so.
        return Clock((number,), minute, second or 0)
    return time


def _stamp(day: When, time: Clock, offset: timedelta | None) -> When:
    return clock.at(time._replace(hours=(min(time.hours),), offset=offset), day)


def _offset(sign: int, hours: int, minutes: int) -> timedelta | None:
    return sign * timedelta(hours=hours, minutes=minutes) if hours < 15 and minutes < 60 else None


def _touching(tokens: Sequence[Token], position: int) -> bool:
    return 0 < position < len(tokens) and tokens[position - 1].end == tokens[position].start


RULES: Definitions = {
    "_TOUCHING": _touching,
    "INTEGER": [("NUMERAL", lambda token: token.number)],
    "DECIMAL": [
        (
            "NUMERAL _TOUCHING . _TOUCHING NUMERAL",
            lambda whole, part: whole.number + part.number / 10 ** len(part.text),
        )
    ],
    "TWO_DIGITS": [("NUMERAL", lambda token: _digits(token, 2))],
    "FOUR_DIGITS": [("NUMERAL", lambda token: _digits(token, 4))],
    "MARK": {"/": "/", "-": "-", ".": ".", "\\": "\\"},
    "DIGIT_DATE": [("NUMERAL MARK NUMERAL MARK NUMERAL", triple)],
    "SHORT_DIGIT_DATE": [("NUMERAL MARK _TOUCHING NUMERAL MARK _TOUCHING NUMERAL", short_triple)],
    "COMPACT_DATE": [("NUMERAL", _compact)],
    "DIGIT_PAIR": [("NUMERAL MARK NUMERAL", pair)],
    "SLASHED_PAIR": [("NUMERAL / NUMERAL", lambda a, b: pair(a, "/", b))],
    "PLAIN_PAIR": [("NUMERAL / NUMERAL", _unlike_a_fraction)],
    "DIGIT_MONTH": [
        ("FOUR_DIGITS _TOUCHING -|/ TWO_DIGITS", _year_month),
        ("INTEGER _TOUCHING / FOUR_DIGITS", lambda month, year: _year_month(year, month)),
    ],
    "SECONDS": [": DECIMAL", ": TWO_DIGITS"],
    "DIGIT_TIME": [("NUMERAL : _TOUCHING TWO_DIGITS SECONDS?", _time)],
    "SIGN": {"+": 1, "-": -1},
    "OFFSET": [
        ("z", timedelta),
        ("_TOUCHING SIGN TWO_DIGITS : TWO_DIGITS", _offset),
        ("_TOUCHING SIGN FOUR_DIGITS", lambda sign, n: _offset(sign, *divmod(n, 100))),
    ],
    "TIMESTAMP": [("DIGIT_DATE t DIGIT_TIME OFFSET?", _stamp)],
}
