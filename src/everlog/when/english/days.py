"""English phrases for one day, and for times within it."""

from datetime import timedelta

from everlog.when import digits
from everlog.when.grammar import Definitions, swapped
from everlog.when.times import clock, compose, dates, relative
from everlog.when.times.clock import Clock
from everlog.when.times.compose import counted, within
from everlog.when.times.core import When
from everlog.when.times.dates import full_date, month_day
from everlog.when.times.relative import exactly, shifted


def _day_of_month(number: int) -> When | None:
    return dates.day_of_month(number) if 1 <= number <= 31 else None


def _dial(hour: int, minute: int | None = None) -> Clock | None:
    return clock.on_dial(hour, minute) if hour <= 24 else None


def _minutes_off(minutes: int, sign: int, time: Clock) -> Clock | None:
    """Move a whole hour by some minutes: "twenty past three", "a quarter to four"."""
    return time._replace(minute=sign * minutes) if minutes < 60 and time.minute is None else None


def _as_date_prints(month: int, day: int, time: Clock, year: int) -> When:
    return clock.at(time, full_date(year, month, day))


_DATES: Definitions = {
    "SURE_MONTH": ["_NO_VERB MONTH"],
    "MONTH_DAY": [
        ("SURE_MONTH -|/? DIGIT_DAY _NO_UNIT", month_day),
        ("MONTH -|/? ORDINAL_DAY", month_day),
        ("MONTH -|/? the? DAY_NUMBER _END", month_day),
        ("SURE_MONTH .|, DAY_NUMBER _STOP", month_day),
        ("the? DAY_NUMBER day? of MONTH", swapped(month_day)),
        ("the? DAY_NUMBER -|/|.? SURE_MONTH", swapped(month_day)),
        ("the? DAY_NUMBER -|/? MONTH _STOP", swapped(month_day)),
        ("_AFTER_ON the? DAY_NUMBER MONTH _END", swapped(month_day)),
    ],
    "SOME_YEAR": [
        ("YEAR", dates.year),
        ("the year YEAR", dates.year),
        ("WHICH year", lambda which: relative.calendar_unit(which, "year")),
    ],
    "OF_YEAR": [",|-|/|.? of|in? SOME_YEAR"],
    "DATE": [
        "MONTH_DAY",
        ("MONTH_DAY OF_YEAR", within),
        ("SOME_YEAR ,|-|/|.? on? MONTH_DAY", swapped(within)),
        ("DIGIT_DAY -|/|.? MONTH -|/|.? TWO_DIGITS _STOP", lambda d, m, y: full_date(y, m, d)),
        ("MONTH -|/ DIGIT_DAY -|/ TWO_DIGITS", lambda m, d, y: full_date(y, m, d)),
        ("MONTH -|/ YEAR -|/ DIGIT_DAY", lambda m, y, d: full_date(y, m, d)),
        ("MONTH ORDINAL_DAY ,? TWO_DIGITS _END", lambda m, d, y: full_date(y, m, d)),
        ("YEAR -|/ DIGIT_DAY -|/ MONTH", lambda y, d, m: full_date(y, m, d)),
        "DIGIT_DATE",
        "SHORT_DIGIT_DATE _END",
        "_AFTER_ON SHORT_DIGIT_DATE",
        ("SLASHED_PAIR ,? LIKELY_YEAR", lambda day, year: within(day, dates.year(year))),
        ("NUMERAL NUMERAL NUMERAL _END", lambda a, b, c: digits.triple(a, " ", b, " ", c)),
        "_AFTER_ON SLASHED_PAIR _NO_OF _END",
        "_AFTER_ANY PLAIN_PAIR _NO_OF _END",
        "_AFTER_ON COMPACT_DATE _END",
    ],
    "WEEKDAY": ["FULL_WEEKDAY", "SHORT_WEEKDAY .?"],
    "SURE_WEEKDAY": ["FULL_WEEKDAY", "SHORT_WEEKDAY _END"],
    "SOME_WEEK": [
        ("WHICH week", lambda which: relative.calendar_unit(which, "week")),
        ("the? week before last", lambda: relative.calendar_unit(-2, "week")),
        ("COUNT week|weeks ago", lambda count: relative.calendar_unit(-int(count), "week")),
    ],
    "NEAR_MONTH": [("the? WHICH month", lambda which: relative.calendar_unit(which, "month"))],
    "_ANY_WHICH": ["WHICH"],
    "PLAIN_DAY": [
        ("NEAR_DAY _NO_CODE", relative.day),
        ("_NO_ARTICLE 2 _TOUCHING day _END", lambda: relative.day(0)),
        "DATE",
        ("_ANY_WHICH? WEEKDAY ,|-? DATE", dates.date_with_weekday),
        ("_ANY_WHICH? WEEKDAY ,? DIGIT_PAIR _END", dates.date_with_weekday),
        ("DATE ,? FULL_WEEKDAY", swapped(dates.date_with_weekday)),
        ("DATE ( WEEKDAY )", swapped(dates.date_with_weekday)),
        ("WEEKDAY ,? the? DAY_NUMBER _END", swapped(dates.day_of_month)),
        ("the? NTH WEEKDAY of|in SOME_MONTH", dates.nth_weekday),
        ("_ONCE the NTH WEEKDAY of the month", dates.nth_weekday),
        ("the? NTH day of|in PERIOD", dates.nth_day),
        ("the? DAY_NUMBER of? NEAR_MONTH", lambda n, month: within(dates.day_of_month(n), month)),
        ("NEAR_MONTH ,? on? the? ORDINAL_DAY _END", swapped(dates.nth_day)),
        ("WEEKDAY ,|of|in|from? SOME_WEEK", lambda name, week: within(dates.weekday(name), week)),
        ("SOME_WEEK ,|on|'s? SURE_WEEKDAY", lambda week, name: within(dates.weekday(name), week)),
        ("WHICH SURE_WEEKDAY", dates.counted_weekday),
        ("the? WEEKDAY before last", lambda name: counted(-2, dates.weekday(name))),
        ("NUMBER WEEKDAYS ago|back", lambda n, name: counted(-n, dates.weekday(name))),
        ("_NO_NAME FULL_WEEKDAY", dates.bare_weekday),
        ("_AFTER_ON SHORT_WEEKDAY _END", dates.bare_weekday),
        "HOLIDAY _NO_TITLE",
        "_AFTER_ON HOLIDAY _END",
        ("HOLIDAY OF_YEAR", within),
        ("SOME_YEAR 's? HOLIDAY", swapped(within)),
        ("WHICH HOLIDAY", counted),
    ],
    # Too often something else in a message, where a miss costs less than in a question.
    "DOUBTFUL_DAY": [
        "PLAIN_PAIR _STOP",
        "the PLAIN_PAIR _NO_OF",
        ("NUMBER days earlier _STOP", lambda count: relative.ago(exactly(count, "day"))),
        ("_AFTER_ON NUMERAL - NUMERAL _STOP", lambda a, b: digits.pair(a, "-", b)),
        ("_AFTER_ON the? DIGIT_ORDINAL _NO_OF _END", _day_of_month),
        ("_AFTER_ANY the LATER_DAY _STOP", dates.day_of_month),
        ("the LATER_ORDINAL_DAY _STOP", dates.day_of_month),
        ("the? ORDINAL FULL_WEEKDAY _NO_OF", dates.nth_weekday),
        ("the? previous|prior day _NO_OF", lambda: relative.day(-1)),
        ("the day before _STOP", lambda: relative.day(-1)),
        ("_NO_ARTICLE last day _STOP", lambda: relative.day(-1)),
    ],
    # "The second" and "the third" are mostly things.
    "LATER_DAY": [("DAY_NUMBER", lambda day: day if day > 3 else None)],
    "LATER_ORDINAL_DAY": [("ORDINAL_DAY", lambda day: day if day > 10 else None)],
    "RECURRING_DAY": [("FULL_WEEKDAY", dates.weekday), ("weekend", dates.weekend)],
    "BEFORE_OR_AFTER": {"before": -1, "after|following": 1},
    "_SAME_DAY": {"today|this day|this time|the same day": True},
    "DAY": [
        "PLAIN_DAY",
        ("DURATION DIRECTION PLAIN_DAY", shifted),
        ("the RECURRING_DAY BEFORE_OR_AFTER PLAIN_DAY", compose.adjacent),
        ("the day DIRECTION PLAIN_DAY", lambda sign, day: shifted(exactly(1, "day"), sign, day)),
        ("DURATION ago NEAR_DAY", lambda span, day: shifted(span, -1, relative.day(day))),
        (
            "_SAME_DAY last CALENDAR_UNIT",
            lambda unit: shifted(exactly(1, unit), -1, relative.day(0)),
        ),
        ("NUMBER day|days ago", lambda count: relative.ago(exactly(count, "day"))),
    ],
}

_HOURS: Definitions = {
    "WHOLE_PART": [
        ("last night|evening", clock.last_night),
        ("tonight", lambda: clock.this_part(clock.NIGHT)),
        ("this PART", clock.this_part),
        ("this HALF_DAY _END", clock.this_part),
        ("DAY HALF_DAY _END", swapped(clock.part_of)),
        ("the? night before last", lambda: clock.part_of(clock.NIGHT, relative.day(-2))),
        ("NUMBER night|nights ago", lambda n: clock.part_of(clock.NIGHT, relative.day(-n))),
        ("DAY ,? _IN_THE? PART", swapped(clock.part_of)),
        (
            "DAY ,? SHARE the? PART",
            lambda day, share, part: compose.share(share, clock.part_of(part, day)),
        ),
        ("the? PART of|on? DAY", clock.part_of),
    ],
    "_IN_THE": {"in the|during the|at|around|'s": True},
    "DAY_OR_PART": ["DAY", "WHOLE_PART", ("SHARE on? WHOLE_PART", compose.share)],
    "HOUR": [("INTEGER", _dial), ("SPELLED", _dial)],
    "MINUTES": ["NUMBER minutes?", ("a? quarter", lambda: 15), ("half", lambda: 30)],
    "ANY_DIAL": [
        "DIGIT_TIME",
        "HOUR o'clock|oclock",
        "HOUR",
        ("SPELLED -? TWO_PLACES", _dial),
        ("INTEGER . _TOUCHING TWO_DIGITS", _dial),
        ("MINUTES past HOUR", lambda minutes, time: _minutes_off(minutes, 1, time)),
        ("a? quarter to HOUR", lambda time: _minutes_off(15, -1, time)),
    ],
    # With am, pm or the like it is a time wherever it stands.
    "SURE_CLOCK": [
        ("ANY_DIAL HALF_DAY", clock.in_part),
        ("ANY_DIAL _IN_THE PART", clock.in_part),
        "HOUR o'clock|oclock",
        "NAMED_TIME",
    ],
    "EXACT_CLOCK": ["SURE_CLOCK", "DIGIT_TIME"],
    "_ABOUT": {"around|about|roughly|approximately|circa|~": True},
    "CLOCK": [
        "EXACT_CLOCK",
        ("_ABOUT EXACT_CLOCK", clock.rough),
        ("EXACT_CLOCK -? ish", clock.rough),
        ("EXACT_CLOCK utc|gmt", lambda time: time._replace(offset=timedelta())),
    ],
    "ANY_CLOCK": ["CLOCK", "ANY_DIAL", ("_ABOUT ANY_DIAL", clock.rough)],
    "CLOCKS": [
        ("from? ANY_CLOCK _TO CLOCK", lambda *ends: ends),
        ("between ANY_CLOCK and CLOCK", lambda *ends: ends),
    ],
    "ANY_CLOCKS": [
        "CLOCKS",
        ("from|between ANY_CLOCK to|and|until|till|- ANY_CLOCK", lambda *ends: ends),
    ],
    "_ANY_WEEKDAY": ["WEEKDAY"],
    "MOMENT": [
        "TIMESTAMP",
        ("_ANY_WEEKDAY? MONTH DIGIT_DAY CLOCK YEAR", _as_date_prints),
        ("CLOCK ,? on? DAY_OR_PART", clock.at),
        ("_AFTER_AT ANY_CLOCK on? DAY_OR_PART", clock.at),
        ("around ANY_DIAL on? DAY_OR_PART", lambda time, day: clock.at(clock.rough(time), day)),
        ("DAY_OR_PART ,? at|@? CLOCK", swapped(clock.at)),
        ("DAY_OR_PART ,? at ANY_CLOCK _END", swapped(clock.at)),
        ("DAY_OR_PART ,? around ANY_DIAL _END", lambda day, time: clock.at(clock.rough(time), day)),
    ],
    "HOURS": [
        ("ANY_CLOCKS ,? on? DAY_OR_PART", lambda ends, day: clock.between(ends[0], ends[1], day)),
        ("DAY_OR_PART ,? ANY_CLOCKS _END", lambda day, ends: clock.between(ends[0], ends[1], day)),
        ("DAY_OR_PART before|until|till CLOCK", lambda day, time: clock.up_to(time, day)),
        ("DAY_OR_PART after|since CLOCK", lambda day, time: clock.onward(time, day)),
        ("_ONCE CLOCKS _END", lambda ends: clock.between(*ends)),
    ],
    "BARE_CLOCK": [
        ("_ONCE SURE_CLOCK _END", clock.at),
        ("_ONCE _AFTER_AT CLOCK _END", clock.at),
        ("_ONCE around CLOCK _END", lambda time: clock.at(clock.rough(time))),
    ],
}

RULES: Definitions = {**_DATES, **_HOURS}
