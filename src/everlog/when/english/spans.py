"""English phrases for longer periods, sessions and ranges, and the goals that callers ask for."""

from everlog.when.grammar import Definitions, swapped
from everlog.when.times import clock, compose, dates, relations, relative, sessions
from everlog.when.times.compose import between, counted, within
from everlog.when.times.core import When
from everlog.when.times.dates import month_day
from everlog.when.times.relative import Unit, calendar_unit, exactly


def _the_last(unit: Unit) -> When | None:
    # "At the last minute" is an idiom.
    return None if unit in ("second", "minute") else relative.rolling(exactly(1, unit))


def _about(duration: relative.Duration, sign: int) -> When:
    return relative.away(relative.about(duration), sign)


def _days(month: int, first: int, last: int) -> When | None:
    return between(month_day(month, first), month_day(month, last)) if first < last else None


def _nth_session(nth: int) -> When:
    return sessions.numbered(nth) if nth >= 0 else sessions.back(-nth)


_PERIODS: Definitions = {
    "FEAST": ["HOLIDAY", "MONTH_DAY", ("WHICH HOLIDAY", counted), ("HOLIDAY OF_YEAR", within)],
    "TIME_OFF": [
        ("the? FEAST holiday|long? weekend", relations.long_weekend),
        ("the? HOLIDAY weekend OF_YEAR", lambda day, y: relations.long_weekend(within(day, y))),
        ("the weekend of FEAST", relations.long_weekend),
        ("the? FEAST week", lambda day: relative.enclosing("week", day)),
        ("the? FEAST _TIME_OFF", lambda day: relations.stretch(day, -5, 9)),
        ("_AFTER_DURING the holidays _END", lambda: relations.stretch(month_day(12, 25), -5, 9)),
        ("the? summer _TIME_OFF", lambda: dates.season(6)),
    ],
    "ANY_MONTH": [("MONTH", dates.months)],
    "SOME_MONTH": [("ANY_MONTH OF_YEAR", within), "ANY_MONTH", "NEAR_MONTH"],
    "ANY_SEASON": [("SEASON", dates.season)],
    "QUARTER": [("q _TOUCHING INTEGER", dates.quarter), ("the? ORDINAL quarter", dates.quarter)],
    "WEEKEND": [("weekend", dates.weekend)],
    # Where the words around make a time likely.
    "PERIOD": [
        "SURE_PERIOD",
        "ANY_MONTH _END",
        ("LIKELY_YEAR _END", dates.year),
        "QUARTER _END",
        "the ANY_SEASON _END",
        ("the CALENDAR_UNIT _NO_OF _END", lambda unit: calendar_unit(0, unit)),
    ],
    "SURE_PERIOD": [
        ("the|this last|past UNIT _NO_OF", _the_last),
        ("this previous UNIT", _the_last),
        ("past UNIT", _the_last),
        ("the|these|this? last|past|previous DURATION _NO_OF", relative.rolling),
        ("WHICH CALENDAR_UNIT _NO_OF", calendar_unit),
        ("the? CALENDAR_UNIT before last", lambda unit: calendar_unit(-2, unit)),
        ("the? WHICH WEEKEND", counted),
        ("NUMBER SEASONS ago", lambda count, month: counted(-count, dates.season(month))),
        ("the? ANY_SEASON before last", lambda season: counted(-2, season)),
        ("the? WEEKEND before last", lambda weekend: counted(-2, weekend)),
        ("NUMBER weekends ago", lambda count: counted(-count, dates.weekend())),
        ("WHICH _NO_VERB ANY_MONTH", counted),
        ("WHICH ANY_MONTH _STOP", counted),
        ("WHICH ANY_SEASON _END", counted),
        ("the? month? of? ANY_MONTH OF_YEAR", within),
        "the month of ANY_MONTH",
        ("the? ANY_SEASON OF_YEAR", within),
        ("QUARTER OF_YEAR", within),
        ("LIKELY_YEAR -? QUARTER", lambda year, part: within(part, dates.year(year))),
        ("the year YEAR", dates.year),
        ("the? week of PLAIN_DAY", lambda day: relative.enclosing("week", day)),
        ("the? NTH week of|in SOME_MONTH", dates.nth_week),
    ],
    "AGO_OR_AHEAD": [("ago", lambda: -1), ("back _END", lambda: -1), ("from now", lambda: 1)],
    "AGO": [("DURATION AGO_OR_AHEAD", relative.away)],
    "STRETCH": [
        "SURE_PERIOD",
        "AGO",
        "exactly AGO",
        ("about|around|roughly|almost|nearly DURATION AGO_OR_AHEAD", _about),
        ("DURATION or so AGO_OR_AHEAD", _about),
        ("DURATION AGO_OR_AHEAD or so", _about),
        ("SHARE PERIOD", compose.share),
        ("SHARE ANY_SEASON _END", compose.share),
        "TIME_OFF",
        "_AFTER_DURING the ANY_SEASON _END",
        "_AFTER_DURING _LOWER_CASE ANY_SEASON _END",
        "_AFTER_IN _ONCE ANY_MONTH _END",
        ("_AFTER_IN LIKELY_YEAR _END", dates.year),
        "_AFTER_IN the ANY_SEASON _END",
        "_AFTER_IN QUARTER _NO_OF _END",
        "_AFTER_ANY DIGIT_MONTH _END",
        "_AFTER_OVER the WEEKEND",
    ],
}

_SESSIONS: Definitions = {
    "_OUR": {"our|the|my|our very|the very": True},
    "SESSION": [
        ("_OUR NTH _SESSION _END", _nth_session),
        ("_AFTER_IN NTH _SESSION _END", _nth_session),
        ("_OUR _LATEST _SESSION _END", lambda: sessions.back(1)),
        ("last|previous _SESSION _END", lambda: sessions.back(1)),
        ("_OUR earliest|oldest _SESSION _END", lambda: sessions.numbered(1)),
        ("_OUR? _SESSION before the? last one? _END", lambda: sessions.back(2)),
        ("_OUR _SESSION before this one? _END", lambda: sessions.back(1)),
        ("COUNT _SESSION ago|back", lambda count: sessions.back(int(count))),
        ("NUMBER _SESSIONS ago|back", sessions.back),
        ("VAGUE _SESSIONS ago|back", lambda counts: compose.vague(sessions.back(*counts))),
        ("_AFTER_IN _SESSION number|#? NUMBER _END", sessions.numbered),
        ("_AFTER_IN _THIS _SESSION _END", sessions.ongoing),
        ("earlier in? this _SESSION _END", sessions.ongoing),
        ("this _SESSION _STOP", sessions.ongoing),
        ("_NO_ARTICLE last time _NO_SUBJECT _END", lambda: sessions.back(1)),
        ("the? last time we talked|spoke|chatted", lambda: sessions.back(1)),
        ("when? we last talked|spoke|chatted", lambda: sessions.back(1)),
        ("the time before last", lambda: sessions.back(2)),
    ],
    "SOME_SESSION": [
        "SESSION",
        ("the _SESSION DIRECTION SESSION", sessions.neighbour),
        ("not SESSION ,? but the one DIRECTION that|it?", swapped(sessions.neighbour)),
    ],
    "_THIS": {"this|our current": True},
    "SESSIONS": [
        ("_OUR? NTH _SESSION of|on|in|from? POINT", sessions.during),
        ("_OUR? _LATEST NUMBER _SESSIONS _END", lambda count: sessions.back(1, count)),
        (
            "_OUR? _LATEST VAGUE _SESSIONS _END",
            lambda counts: compose.vague(sessions.back(1, counts[1])),
        ),
        ("_OUR? first NUMBER _SESSIONS _END", lambda count: sessions.numbered(1, count)),
        (
            "_OUR? first VAGUE _SESSIONS _END",
            lambda counts: compose.vague(sessions.numbered(1, counts[1])),
        ),
        ("between? _SESSIONS NUMBER _TO_OR_AND NUMBER _END", sessions.numbered),
        ("between? _SESSION NUMBER _TO_OR_AND _SESSION? NUMBER _END", sessions.numbered),
        (
            "between? _OUR? ORDINAL _SESSION? _TO_OR_AND _OUR? ORDINAL _ANY_SESSION",
            sessions.numbered,
        ),
        ("before|pre- _COMPACTION", sessions.before_compaction),
        ("after|since|post- _COMPACTION", sessions.after_compaction),
    ],
    "_TO_OR_AND": ["_TO", "and"],
    "_ANY_SESSION": ["_SESSION _END", "_SESSIONS _END"],
    "_COMPACTION": [
        "the|our|that? _LATEST? context? compaction _END",
        "you|we|it compacted _END",
        "the context was|got compacted",
        "compacting _END",
    ],
}

_RANGES: Definitions = {
    "POINT": ["MOMENT", "DAY_OR_PART", "STRETCH"],
    "ANY_POINT": [
        "POINT",
        "DOUBTFUL_DAY",
        "BARE_CLOCK",
        "_AFTER_IN SOME_SESSION _NO_TOPIC",
        "_NO_OBJECT SOME_SESSION _NO_TOPIC _NO_PREDICATE",
        ("_ONCE ONLY_MONTH", dates.months),
        ("_AFTER_THE SURE_MONTH", dates.months),
    ],
    # Two of these together are a time, though either alone might not be.
    "EDGE": [
        "ANY_POINT",
        "ANY_MONTH",
        ("LIKELY_YEAR _NO_UNIT", dates.year),
        "PLAIN_PAIR",
        ("SHORT_WEEKDAY", dates.bare_weekday),
        ("the ORDINAL_DAY _STOP", dates.day_of_month),
    ],
    "LAST_EDGE": ["EDGE _END", "POINT", ("now", lambda: relative.day(0))],
    "DAYS": [
        ("SURE_MONTH DAY_NUMBER _TO_OR_AND the? DAY_NUMBER _END", _days),
        (
            "the? DAY_NUMBER _TO_OR_AND the? DAY_NUMBER of? SURE_MONTH",
            lambda a, b, m: _days(m, a, b),
        ),
    ],
    "RANGE": [
        ("between? DAYS OF_YEAR", within),
        "between? DAYS",
        ("between EDGE and LAST_EDGE", between),
        ("from EDGE _TO LAST_EDGE", between),
        ("POINT _TO LAST_EDGE", between),
        ("from|between SLASHED_PAIR _TO_OR_AND PLAIN_PAIR", between),
        (
            "from|between the? DIGIT_DAY st|nd|rd|th _TO_OR_AND the? ORDINAL_DAY _END",
            lambda first, last: between(dates.day_of_month(first), dates.day_of_month(last)),
        ),
        ("POINT and|or on|in? POINT", compose.both),
    ],
    "OPEN_RANGE": [
        ("since ANY_POINT", compose.since),
        ("from? POINT onward|onwards", compose.since),
        ("on or after ANY_POINT", compose.since),
        ("after ANY_POINT", compose.after),
        ("before ANY_POINT", compose.before),
        ("prior to EDGE _END", compose.before),
        ("earlier|older than POINT", compose.before),
        ("more than AGO", compose.before),
        ("less than AGO", compose.since),
        ("up? until|till ANY_POINT", compose.until),
        ("up to POINT", compose.until),
        ("on or before ANY_POINT", compose.until),
    ],
    "SO_FAR": [
        ("earlier in|on? POINT", compose.so_far),
        ("earlier in the PART", lambda part: compose.so_far(clock.this_part(part))),
        ("earlier in the day", lambda: compose.so_far(relative.day(0))),
        ("so far POINT", compose.so_far),
        ("just now", lambda: relative.rolling(relative.roughly((0, 1), "hour"))),
    ],
}

# Each stands for a function of a day, which follows as a date or as the name of an event.
_RELATIONS: Definitions = {
    "SIDE": {"before|prior to|leading up to": -1, "after|following": 1},
    "RELATION": [
        ("the UNIT SIDE", relations.next_unit),
        ("DURATION SIDE", relations.offset),
        ("the PART SIDE", relations.part),
        ("the FULL_WEEKDAY SIDE", relations.weekday),
        ("the weekend SIDE", lambda sign: relations.weekday(dates.SATURDAY, sign, 2)),
        ("the same? day of|as", relations.same_day),
        ("on the day _BEFORE_SUBJECT", relations.same_day),
        ("the PART of", relations.part),
        ("the week of", lambda: lambda day: relative.enclosing("week", day)),
        ("around the time of?", lambda: relations.around),
    ],
    "_BEFORE_SUBJECT": lambda tokens, at: at < len(tokens) and tokens[at].text in ("i", "we"),
    "LOOSE_RELATION": [
        ("just|right|shortly SIDE", lambda sign: relations.days(min(sign, 0), max(sign, 0))),
        ("before", lambda: compose.until),
        ("after|since", lambda: compose.since),
    ],
    "NEARBY": [
        ("RELATION PLAIN_DAY", lambda relate, day: relate(day)),
        ("sometime? around|circa ANY_POINT", relations.around),
        ("on or about|around POINT", relations.around),
        ("POINT or so|thereabouts", relations.around),
        ("_ONCE around lunch|lunchtime", lambda: relations.around(clock.this_part(clock.MIDDAY))),
    ],
}

_GOALS: Definitions = {
    "TIME": ["SESSIONS", "HOURS", "ANY_POINT", "RANGE", "OPEN_RANGE", "SO_FAR", "NEARBY"],
    "QUESTION": ["_NO_LABEL _NO_HABIT TIME"],
    "MENTION": ["_NO_LABEL _NO_HABIT POINT", "_NO_LABEL DAYS"],
    "FLAG": [
        "on|in|at? TIME",
        "EDGE",
        "PERIOD",
        "DIGIT_MONTH",
        "SLASHED_PAIR",
        ("CLOCK", clock.at),
        ("DURATION", relative.ago),
        ("now", lambda: relative.ago(exactly(0, "second"))),
        ("NTH _SESSION", _nth_session),
        ("_SESSION NUMBER", sessions.numbered),
    ],
}

RULES: Definitions = {**_PERIODS, **_SESSIONS, **_RANGES, **_RELATIONS, **_GOALS}
