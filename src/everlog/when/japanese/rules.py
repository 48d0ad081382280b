"""Japanese phrases. They run from the largest unit to the smallest, with or without の."""

from functools import partial

from everlog.when import digits
from everlog.when.digits import LIKELY_YEARS, only
from everlog.when.grammar import Definitions, swapped
from everlog.when.japanese import words
from everlog.when.times import clock, compose, dates, relations, relative, sessions
from everlog.when.times.compose import between, counted, within
from everlog.when.times.core import When
from everlog.when.times.relative import Duration, calendar_unit, exactly, roughly, shifted, together


def _dated(day: When, weekday: int | None) -> When:
    return day if weekday is None else dates.date_with_weekday(weekday, day)


def _days_away(duration: Duration, sign: int) -> When | None:
    return relative.away(duration, sign) if duration[-1].unit == "day" else None


def _unlike_an_amount(number: int) -> When | None:
    """Read a number as a date unless it is small or round, as amounts of days are."""
    return dates.day_of_month(number) if number > 10 and number % 10 and number % 7 else None


_AMOUNTS: Definitions = {
    "AMOUNT": [
        ("INTEGER UNIT", exactly),
        ("DECIMAL UNIT", exactly),
        ("INTEGER UNIT 半", lambda count, unit: exactly(count + 0.5, unit)),
        ("半年", lambda: exactly(6, "month")),
        ("半月", lambda: exactly(2, "week")),
        ("ひと月|一月", lambda: exactly(1, "month")),
        ("数 UNIT", lambda unit: roughly((2, 6), unit)),
        ("何 UNIT か", lambda unit: roughly((2, 6), unit)),
        ("INTEGER 、|,|~ INTEGER UNIT", lambda a, b, unit: roughly((min(a, b), max(a, b)), unit)),
    ],
    "FURTHER_AMOUNT": ["と? AMOUNT"],
    "AMOUNTS": [("AMOUNT FURTHER_AMOUNT? FURTHER_AMOUNT?", together)],
    "DURATION": [
        "AMOUNTS",
        ("約 AMOUNTS _ABOUT?", relative.about),
        ("AMOUNTS _ABOUT", relative.about),
    ],
}

_PERIODS: Definitions = {
    "YEAR_NUMBER": [
        ("西暦? INTEGER 年", partial(only, range(1000, 2200))),
        ("ERA INTEGER 年", lambda era, year: era + year if 0 < year < 100 else None),
        ("ERA 元年", lambda era: era + 1),
    ],
    "YEAR": [("YEAR_NUMBER", dates.year), ("NEAR_YEAR", lambda n: calendar_unit(n, "year"))],
    # 16年 alone is an amount; before a month it is a year.
    "ANY_YEAR": [
        "YEAR",
        ("'? TWO_DIGITS 年", dates.year),
        ("INTEGER 年前", lambda count: calendar_unit(-count, "year")),
    ],
    "MONTH_NUMBER": [("INTEGER 月", partial(only, range(1, 13)))],
    "NAMED_MONTH": [("MONTH_NUMBER", dates.months)],
    "FIXED_MONTH": [
        ("ANY_YEAR の|、? NAMED_MONTH", swapped(within)),
        ("NEAR_MONTH", lambda n: calendar_unit(n, "month")),
    ],
    "MONTH": ["FIXED_MONTH", "NAMED_MONTH"],
    "WEEK": [
        ("NEAR_WEEK", lambda n: calendar_unit(n, "week")),
        ("MONTH の? NTH 週|週目", swapped(dates.nth_week)),
        ("MONTH の? INTEGER 週目", swapped(dates.nth_week)),
    ],
    "NTH": [
        "第 INTEGER",
        "INTEGER 番目|回目|つ目|度目 の?",
        ("最初の|初めての|一番最初の", lambda: 1),
        ("最後の|最終", lambda: -1),
    ],
    "YEAR_PART": [
        ("SEASON", dates.season),
        ("第 INTEGER 四半期", dates.quarter),
        ("q _TOUCHING INTEGER", dates.quarter),
    ],
    "WHOLE_PERIOD": [
        "WEEK",
        "MONTH",
        "YEAR",
        ("YEAR の? YEAR_PART _END", swapped(within)),
        ("_START SEASON", dates.season),
    ],
    "PERIOD": [
        ("YEAR の? TIME_OFF", lambda year, off: relations.stretch(within(off[0], year), 0, off[1])),
        ("TIME_OFF _AS_A_TIME", lambda off: relations.stretch(off[0], 0, off[1])),
        ("HOLIDAY の 連休|三連休|週末", relations.long_weekend),
        ("_START SEASON _AS_A_TIME", dates.season),
        ("_START 今 SEASON _END", dates.season),
        ("SEASON_SHARE SEASON _END", lambda part, month: compose.share(part, dates.season(month))),
        ("SEASON 先|口 _END", lambda month: compose.share(compose.EARLY, dates.season(month))),
        ("NEAR_WEEK 末|の週末", lambda n: within(dates.weekend(), calendar_unit(n, "week"))),
        ("WHICH 週末|土日", lambda which: counted(which, dates.weekend())),
        ("_START 週末|土日 _NO_WEEKLY", dates.weekend),
        "WEEK",
        "FIXED_MONTH",
        "NAMED_MONTH _END",
        ("NEAR_YEAR", lambda n: calendar_unit(n, "year")),
        ("YEAR_NUMBER _END", lambda year: dates.year(year) if year in LIKELY_YEARS else None),
        ("YEAR_NUMBER 度", lambda year: dates.year(year, first_month=4)),
        ("YEAR の? YEAR_PART _END", swapped(within)),
        ("NEAR_YEAR 度", lambda n: counted(n, dates.months(4, 12))),
        ("WHICH YEAR_PART _END", counted),
        ("第 INTEGER 四半期", dates.quarter),
        ("昨 SEASON", lambda month: counted(-1, dates.season(month))),
        ("年末 _END", lambda: compose.share(compose.LATE, dates.months(12))),
        ("年始|年明け|年初 _END", lambda: compose.share(compose.EARLY, dates.months(1))),
        ("WHOLE_PERIOD の? SHARE", swapped(compose.share)),
        ("PLAIN_DAY の週", lambda day: relative.enclosing("week", day)),
        ("過去|ここ|この|直近|最近 の? DURATION", relative.rolling),
        ("_FROM_NOW 今から? DURATION DIRECTION", relative.away),
    ],
}

_DAYS: Definitions = {
    "DAY_NUMBER": [("INTEGER 日", partial(only, range(1, 32)))],
    "WEEKDAY": ["DAY_NAME 曜日|曜"],
    "ITS_WEEKDAY": ["の|、|,? WEEKDAY", "( DAY_NAME 曜日|曜? )"],
    "YEARLY_DAY": [("MONTH_NUMBER の? DAY_NUMBER", dates.month_day), "HOLIDAY"],
    "DATE": [
        ("ANY_YEAR の|、? YEARLY_DAY", swapped(within)),
        ("YEAR の? SLASHED_PAIR", swapped(within)),
        ("YEARLY_DAY 、|,? YEAR_NUMBER", lambda day, year: within(day, dates.year(year))),
        ("MONTH_NUMBER の|/|-|.|、? DAY_NUMBER", dates.month_day),
        (
            "MONTH_NUMBER INTEGER _PARTICLE",
            lambda month, day: dates.month_day(month, day) if 1 <= day <= 31 else None,
        ),
        ("FIXED_MONTH の? DAY_NUMBER", swapped(dates.nth_day)),
        "HOLIDAY _END",
        "DIGIT_DATE",
        (
            "NUMERAL MARK NUMERAL MARK NUMERAL _END",
            partial(digits.short_triple, year_first=True),
        ),
        "PLAIN_PAIR _END",
    ],
    "PLAIN_DAY": [
        ("NEAR_DAY _NO_NAME", relative.day),
        ("DATE ITS_WEEKDAY?", _dated),
        ("DIGIT_PAIR ITS_WEEKDAY", _dated),
        ("WEEKDAY の|、|,? DATE", dates.date_with_weekday),
        ("DAY_NUMBER ITS_WEEKDAY", dates.day_of_month),
        ("WEEKDAY の|、? DAY_NUMBER _END", swapped(dates.day_of_month)),
        ("WEEK の|、? WEEKDAY", lambda week, name: within(dates.weekday(name), week)),
        (
            "INTEGER 週間前の|週前の WEEKDAY",
            lambda n, name: within(dates.weekday(name), calendar_unit(-n, "week")),
        ),
        ("MONTH の? NTH WEEKDAY", lambda month, nth, name: dates.nth_weekday(nth, name, month)),
        ("WHOLE_PERIOD の? 末日|最終日|最後の日", lambda period: dates.nth_day(-1, period)),
        ("WHOLE_PERIOD の? 初日|最初の日", lambda period: dates.nth_day(1, period)),
        ("WHICH WEEKDAY", dates.counted_weekday),
        ("WEEKDAY", dates.bare_weekday),
    ],
    # Too often something else in a message, where a miss costs less than in a question.
    "DOUBTFUL_DAY": [
        ("_START DAY_NUMBER _PARTICLE", dates.day_of_month),
        ("_START DAY_NUMBER _NO_AMOUNT", _unlike_an_amount),
        "SLASHED_PAIR _BEFORE_NI",
        ("NUMERAL - NUMERAL _BEFORE_NI", lambda month, day: digits.pair(month, "-", day)),
        ("NTH WEEKDAY", dates.nth_weekday),
        ("_FROM_NOW 前日|前の日 _END", lambda: relative.day(-1)),
    ],
    "DAY": [
        "PLAIN_DAY",
        ("PLAIN_DAY の|から|より? DURATION DIRECTION", lambda day, n, sign: shifted(n, sign, day)),
        ("PLAIN_DAY の 前日|前の日", lambda day: shifted(exactly(1, "day"), -1, day)),
        ("PLAIN_DAY の 翌日|次の日", lambda day: shifted(exactly(1, "day"), 1, day)),
        (
            "DURATION DIRECTION の NEAR_DAY",
            lambda n, sign, day: shifted(n, sign, relative.day(day)),
        ),
        ("NEAR_YEAR の今日", lambda n: shifted(exactly(n, "year"), 1, relative.day(0))),
        ("NEAR_MONTH の今日", lambda n: shifted(exactly(n, "month"), 1, relative.day(0))),
        ("NEAR_WEEK の今日", lambda n: shifted(exactly(n, "week"), 1, relative.day(0))),
        ("_FROM_NOW DURATION DIRECTION", _days_away),
    ],
}

_HOURS: Definitions = {
    "ANY_DAY": ["DAY", ("DAY_NUMBER", dates.day_of_month), "SLASHED_PAIR"],
    "DAY_OR_PART": [
        "DAY",
        ("昨夜|昨晩|ゆうべ|昨夕", clock.last_night),
        ("一昨夜|一昨晩", lambda: clock.part_of(clock.NIGHT, relative.day(-2))),
        ("今朝", lambda: clock.this_part(clock.MORNING)),
        ("_NO_STEM けさ _NO_CAUSATIVE", lambda: clock.this_part(clock.MORNING)),
        ("今夜|今晩", lambda: clock.this_part(clock.NIGHT)),
        ("ANY_DAY の|、? PART _ABOUT?", swapped(clock.part_of)),
    ],
    "MINUTE": ["INTEGER 分", ("半", lambda: 30)],
    "DIAL": [("INTEGER 時 _NO_AMOUNT MINUTE?", clock.on_dial), "DIGIT_TIME"],
    "EXACT_CLOCK": [
        ("PART の? DIAL", swapped(clock.in_part)),
        "DIAL",
        ("正午", lambda: clock.Clock((12,))),
    ],
    "CLOCK": ["EXACT_CLOCK", ("EXACT_CLOCK _ABOUT", clock.rough)],
    "MOMENT": [
        "TIMESTAMP",
        ("DAY_OR_PART の|、? CLOCK", swapped(clock.at)),
        ("ANY_DAY の? CLOCK", swapped(clock.at)),
    ],
    "HOURS": [
        ("DAY_OR_PART の|、? CLOCK _TO CLOCK まで?", lambda day, a, b: clock.between(a, b, day)),
        ("CLOCK _TO CLOCK まで?", clock.between),
    ],
    "BARE_CLOCK": [
        ("_START CLOCK _PARTICLE", clock.at),
        ("_START EXACT_CLOCK _ABOUT", lambda time: clock.at(clock.rough(time))),
        ("_START 午前中", lambda: clock.this_part(clock.FORENOON)),
    ],
}

_SESSIONS: Definitions = {
    "SESSION": [
        (
            "前回の|前の|この前の|直前の|最後の|先ほどの|さっきの _SESSION _END",
            lambda: sessions.back(1),
        ),
        ("前々回の _SESSION _END", lambda: sessions.back(2)),
        ("前々回|前前回 _NO_ARTIFACT", lambda: sessions.back(2)),
        ("前回 _NO_ARTIFACT", lambda: sessions.back(1)),
        ("INTEGER つ|回|個 前の _SESSION _END", sessions.back),
        ("INTEGER _SESSION 前", sessions.back),
        ("NTH 回? の? _SESSION _END", lambda nth: sessions.numbered(nth) if nth > 0 else None),
        ("初回の _SESSION _END", lambda: sessions.numbered(1)),
        ("この|今回の|今の|現在の _SESSION _END", sessions.ongoing),
    ],
    "_COMPACTION": {
        "コンパクション|コンパクト|コンテキスト圧縮|コンテキストの圧縮|会話の圧縮": True
    },
    "SESSIONS": [
        ("POINT の NTH _SESSION _END", swapped(sessions.during)),
        (
            "過去|直近|最近|ここ の? INTEGER 回|つ|件 の _SESSION _END",
            lambda n: sessions.back(1, n),
        ),
        ("最初の INTEGER 回|つ|件 の _SESSION _END", lambda count: sessions.numbered(1, count)),
        ("_SESSION INTEGER _TO _SESSION? INTEGER まで? _END", sessions.numbered),
        ("INTEGER 回目|番目? _TO INTEGER 回目|番目 まで? の _SESSION _END", sessions.numbered),
        ("_COMPACTION の|する|より? 前|以前", sessions.before_compaction),
        ("_COMPACTION の|した? 後|以降", sessions.after_compaction),
    ],
}

# Each stands for a function of a day, which comes before it as a date or as the name of an event.
_RELATIONS: Definitions = {
    "SIDE": {"前|前の": -1, "翌|次の|あくる": 1},
    "RELATION": [
        ("の? SIDE 日 _NO_RATIO", lambda sign: relations.next_unit("day", sign)),
        ("の? SIDE 週", lambda sign: relations.next_unit("week", sign)),
        ("の SIDE 月", lambda sign: relations.next_unit("month", sign)),
        ("の? SIDE 週末", lambda sign: relations.weekday(dates.SATURDAY, sign, 2)),
        ("の? SIDE PART", swapped(relations.part)),
        ("の? SIDE 日の PART", swapped(relations.part)),
        ("の DURATION DIRECTION", relations.offset),
        ("の? 当日", relations.same_day),
    ],
    "LOOSE_RELATION": [
        ("の 直前", lambda: relations.days(-1, 0)),
        ("の 直後", lambda: relations.days(0, 1)),
        ("の 頃|ころ|前後", lambda: relations.around),
        ("の日 _END", relations.same_day),
    ],
}

_GOALS: Definitions = {
    "POINT": ["MOMENT", "DAY_OR_PART", "PERIOD"],
    "ANY_POINT": ["POINT", "DOUBTFUL_DAY", "BARE_CLOCK", "SESSION"],
    "EDGE": ["ANY_POINT", "ANY_DAY", "MONTH", "YEAR"],
    "TIME": [
        "SESSIONS",
        "HOURS",
        "ANY_POINT",
        ("EDGE _TO EDGE まで|にかけて|の間?", between),
        ("EDGE と EDGE の間", between),
        ("POINT と|か POINT", compose.both),
        ("EDGE 以降|以来|以後", compose.since),
        ("ANY_POINT から 今まで?", compose.since),
        ("EDGE より後|よりあと", compose.after),
        ("EDGE より前|よりも前|以前", compose.before),
        ("ANY_POINT まで", compose.until),
        ("PLAIN_DAY RELATION", lambda day, relate: relate(day)),
        ("HOLIDAY の? 頃|ごろ|ころ|あたり|前後", relations.around),
        ("POINT の? 頃|ごろ|ころ|あたり|前後", relations.around),
        ("さっき|先ほど|先程", lambda: relative.rolling(roughly((0, 3), "hour"))),
    ],
    "QUESTION": ["_NO_HABIT TIME _NO_RATIO"],
    "MENTION": ["_NO_HABIT POINT _NO_RATIO"],
    "FLAG": ["TIME", "EDGE", ("CLOCK", clock.at)],
}

_PHRASES = {**_AMOUNTS, **_PERIODS, **_DAYS, **_HOURS, **_SESSIONS, **_RELATIONS, **_GOALS}
RULES: Definitions = {**digits.RULES, **words.RULES, **_PHRASES}
