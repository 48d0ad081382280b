"""English numbers, and the amounts of time made of them."""

from functools import partial
from operator import add

from everlog.when.digits import LIKELY_YEARS, only
from everlog.when.grammar import Definitions
from everlog.when.times.relative import exactly, roughly, together

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FIRSTS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENTHS = """tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth
    eighteenth nineteenth"""
_TENTHS = "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
_day_of_month = partial(only, range(1, 32))


def _counting(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + n * step for n, word in enumerate(words.split())}


RULES: Definitions = {
    "ONES": _counting(_ONES, 1),
    "TEENS": _counting(_TEENS, 10),
    "TENS": _counting(_TENS, 20, 10),
    "FIRSTS": _counting(_FIRSTS, 1),
    "TENTHS": _counting(_TEENTHS, 10) | _counting(_TENTHS, 20, 10),
    "TWO_PLACES": ["TEENS", "TENS", ("TENS -? ONES", add)],
    "SPELLED": ["ONES", "TWO_PLACES"],
    "HUNDREDS": [("a? hundred", lambda: 100), ("ONES hundred", lambda n: 100 * n)],
    "NUMBER": ["INTEGER", "SPELLED", "HUNDREDS", ("HUNDREDS and? SPELLED", add)],
    "DIGIT_ORDINAL": ["INTEGER st|nd|rd|th"],
    "SPELLED_ORDINAL": ["FIRSTS", "TENTHS", ("TENS -? FIRSTS", add)],
    "ORDINAL": ["DIGIT_ORDINAL", "SPELLED_ORDINAL", ("HUNDREDS and? SPELLED_ORDINAL", add)],
    "NTH": [
        "ORDINAL",
        ("last|final", lambda: -1),
        ("penultimate|next-to-last", lambda: -2),
        ("ORDINAL -? to? -? last", lambda nth: -nth),
    ],
    "DIGIT_DAY": [("INTEGER", _day_of_month)],
    "ORDINAL_DAY": [("ORDINAL", _day_of_month)],
    "DAY_NUMBER": ["DIGIT_DAY", "ORDINAL_DAY", ("SPELLED", _day_of_month)],
    "CENTURY": {"nineteen": 1900, "twenty": 2000},
    "YEAR": [
        ("FOUR_DIGITS _NO_UNIT", partial(only, range(1900, 2100))),
        ("FOUR_DIGITS _STOP", partial(only, range(1000, 2200))),
        "' _TOUCHING TWO_DIGITS",
        ("two thousand and? SPELLED?", lambda rest: 2000 + (rest or 0)),
        ("CENTURY -? TWO_PLACES", add),
        ("CENTURY oh|o|zero ONES", add),
        ("CENTURY hundred and? SPELLED?", lambda century, rest: century + (rest or 0)),
    ],
    "LIKELY_YEAR": [("YEAR", partial(only, LIKELY_YEARS))],
    "COUNT": ["DECIMAL", "NUMBER", ("a|an", lambda: 1), ("NUMBER and a half", lambda n: n + 0.5)],
    "AMOUNT": [
        ("COUNT UNIT", exactly),
        ("COUNT UNIT and a half", lambda count, unit: exactly(count + 0.5, unit)),
        ("half a|an UNIT", lambda unit: exactly(0.5, unit)),
        ("VAGUE UNIT", roughly),
        ("NUMBER or|to|- NUMBER UNIT", lambda a, b, unit: roughly((min(a, b), max(a, b)), unit)),
    ],
    "FURTHER_AMOUNT": [",? and? AMOUNT"],
    "DURATION": [("AMOUNT FURTHER_AMOUNT? FURTHER_AMOUNT?", together)],
}
