"""English phrases and their look-alikes, asked on Thursday 15 May 2025 at 14:30 in New York."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from everlog.when import read

NOW = datetime(2025, 5, 15, 14, 30, tzinfo=ZoneInfo("America/New_York"))

DAYS = {
    "2025-05-15": ["today", "May 15", "this Thursday"],
    "2025-05-14": ["yesterday", "a day ago", "the previous day", "1 business day ago"],
    "2025-05-13": [
        *("the day before yesterday", "two days ago", "2d ago", "on Tuesday", "on Tue"),
        *("last Tuesday", "this past Tues", "Tuesday this week", "Tuesday the 13th"),
    ],
    "2025-05-09": ["Friday", "this Friday", "4 working days ago", "Friday last week"],
    "2025-05-08": [
        *("on Thursday", "last Thursday", "a week ago today", "May 8", "may 8th", "8 May"),
        *("May eighth", "the eighth of May", "May the 8th", "on 8 may", "on the 8th", "on 5/8"),
        *("2025-05-08", "2025/5/8", "2025.05.08", "5/8/2025", "8.5.2025", "05/08/25", "8May2025"),
        *("8-May-25", "2025-May-08", "Thu, May 8, 2025", "May 8 '25", "on 20250508", "Thu 8/5"),
        *("the 8th of this month", "the second Thursday of May", "six days before yesterday"),
        *("May eighth two thousand and twenty-five", "May 8 (Thu)", "ＭＡＹ　８"),
    ],
    "2025-05-06": ["Tuesday of last week", "last week on Tuesday", "two Tuesdays ago"],
    "2025-04-30": ["the last day of April", "30/4/2025", "the 30th", "April thirtieth"],
    "2025-04-20": ["on Easter", "last Easter"],
    "2025-04-12": ["a month and three days ago"],
    "2025-03-21": ["Friday the 21st", "March twenty-first", "Mar. 21"],
    "2024-12-23": ["two days before Christmas", "Dec 23", "December 23 last year"],
    "2024-11-28": ["Thanksgiving", "Thanksgiving 2024", "the day before Black Friday"],
    "2024-05-27": ["Memorial Day", "the last Monday in May 2024"],
    "2024-12-20": ["the Friday before Christmas"],
    "2024-05-16": ["May 16"],
    "2024-05-15": ["a year ago today", "this day last year"],
    "2024-02-29": ["February 29"],
    "1999-07-02": ["July second, nineteen ninety-nine", "7/2/99"],
}

PERIODS = {
    "2025-05-12 2025-05-19": ["this week", "the week of May 13"],
    "2025-05-05 2025-05-12": ["last week", "the previous week", "a week ago"],
    "2025-04-28 2025-05-05": ["the week before last", "two weeks ago"],
    "2025-05-10 2025-05-12": ["last weekend", "over the weekend", "the weekend before May 13"],
    "2025-05-08 2025-05-16": ["over the last week", "in the past 7 days", "since May 8"],
    "2025-05-09 2025-05-14": ["a few days ago"],
    "2025-05-09 2025-05-16": ["after May 8", "from Friday to now"],
    "2025-05-01 2025-06-01": ["this month", "in May", "May 2025", "in 2025-05"],
    "2025-04-01 2025-05-01": ["last month", "a month ago", "in april", "last April"],
    "2024-05-01 2024-06-01": ["last May", "May last year"],
    "2025-04-01 2025-04-11": ["early April", "at the start of last month"],
    "2025-04-24 2025-05-01": ["the last week of April"],
    "2025-01-01 2025-04-01": ["last quarter", "in Q1", "the first quarter of 2025"],
    "2024-06-01 2024-09-01": ["last summer", "summer 2024", "in the summer"],
    "2024-12-01 2025-03-01": ["last winter"],
    "2024-01-01 2025-01-01": ["last year", "in 2024", "a year ago"],
    "2025-05-02 2025-05-07": [
        *("between May 2 and May 6", "from 2 to 6 May", "May 2-6", "May 2nd through May 6th"),
        *("from the 2nd to the 6th", "2025-05-02 to 2025-05-06"),
    ],
    "2025-05-10 2025-05-21": ["between May 10 and May 20"],
    "2024-12-20 2025-01-04": ["from December 20 to January 3"],
    "2023-05-08 2023-06-10": ["from May 8 to June 9, 2023", "from May 8, 2023 to June 9"],
    "2025-02-01 2025-04-01": ["from February to March", "between Feb and March"],
    "2025-05-12 2025-05-14": ["Monday or Tuesday", "on Tuesday and Monday"],
    "1969-12-31T19:00 2025-05-08": ["before May 8", "prior to May 8", "until May 7"],
    "2025-05-14T18:00 2025-05-15T06:00": ["last night", "yesterday night"],
    "2025-05-13T18:00 2025-05-14T06:00": ["last Tuesday night", "the night before last"],
    "2025-05-14T12:00 2025-05-14T18:00": ["yesterday afternoon", "the afternoon of May 14"],
    "2025-05-15 2025-05-15T12:00": ["this morning", "earlier this morning"],
    "2025-05-15 2025-05-15T14:30": ["earlier today"],
    "2025-05-13T15:02 2025-05-13T15:32": [
        *("3:17pm last Tuesday", "Tuesday at 15:17", "at 3:17 on Tuesday", "2025-05-13 15:17"),
        *("2025-05-13T19:17:00Z", "2025-05-13T21:17+02:00", "Tue May 13 15:17:00 2025"),
    ],
    "2025-05-14T13:30 2025-05-14T16:30": ["around 3pm yesterday", "yesterday around three"],
    "2025-05-14T14:00 2025-05-14T16:00": ["at 3pm", "yesterday at 3", "at 3 in the afternoon"],
    "2025-05-15T01:00 2025-05-15T03:00": ["last night at 2", "at 2am"],
    "2025-05-14T22:00 2025-05-15T00:00": ["last night at 11"],
    "2025-05-14T15:15 2025-05-14T15:45": ["yesterday at half past three"],
    "2025-05-15T11:30 2025-05-15T13:30": ["two hours ago"],
    "2025-05-15T13:45 2025-05-15T14:15": ["half an hour ago"],
    "2025-05-14T15:00 2025-05-14T17:00": [
        *("yesterday from 3 to 5pm", "between 3pm and 5pm yesterday", "yesterday 3-5pm"),
    ],
    "2025-05-14T15:00 2025-05-15": ["yesterday after 3pm"],
    "2025-05-15T09:00 2025-05-16": ["since 9am"],
}

NOT_TIMES = [
    "May I see the retry logic?",
    "this may be the cause, and step 3 may fail",
    "why may 2 workers share a lock",
    "march on with the refactor",
    "what did April say about the schema",
    "does it work on 3.11?",
    "upgrade from 1.2.3 to v2.1 on Python 3.11",
    "pinned at 3.10.12 or 20.10.17",
    "what changed in version 2024.3.1",
    "it broke on 22.04",
    "why port 2020, issue 2019 and line 12",
    "the bug in #2021",
    "done in 2000 ms",
    "raise the timeout from 2000 to 3000",
    "3/4 of the tests fail",
    "it fails on 1/2 of the hosts",
    "why did only 12/15 tests pass",
    "is it up 24/7?",
    "scaled at 1:10 ratio",
    "open notes-2025-03-01.md and 2025-03-01.log",
    "look in logs/2025/03/01/app and C:\\2025-03-01",
    "https://example.com/2025-03-01?day=yesterday",
    "who calls date.today(), last_week or get_yesterday",
    "what does --today do",
    "why is `2 days ago` rejected",
    "```\nlast Tuesday\n```",
    "the session cookie and the last session id",
    "how do we restore the last session?",
    "why the second session is dropped",
    "when was the last time we deployed",
    "our last chat about caching",
    "it was a last minute fix, made at the last minute",
    "the job that runs every Friday at 3am",
    "format today's date",
    "beans in Spring and this spring boot app",
    "we sat on the second option",
    "the easter egg",
    "it keeps the most recent session",
    "files from the current session",
    "ping 10.1.20.25",
    "",
]


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=NOW.tzinfo)


def cases(table):
    return [(phrase, expected) for expected, phrases in table.items() for phrase in phrases]


@pytest.mark.parametrize(("phrase", "day"), cases(DAYS))
def test_a_day_is_exactly_that_day(phrase, day):
    reading = read(f"what broke {phrase}?", NOW)
    assert reading.rest == "what broke?"
    assert reading.window.start == local(day)
    assert (reading.window.end - reading.window.start).total_seconds() == 86400


@pytest.mark.parametrize(("phrase", "edges"), cases(PERIODS))
def test_a_period_has_these_edges(phrase, edges):
    reading = read(f"what broke {phrase}?", NOW)
    assert reading.rest == "what broke?"
    assert reading.window == tuple(map(local, edges.split()))


@pytest.mark.parametrize("question", NOT_TIMES)
def test_look_alikes_are_left_alone(question):
    assert read(question, NOW) == (question, None, None, (), ())


@pytest.mark.parametrize(
    ("question", "rest", "phrase"),
    [
        ("that webhook fix from last Tuesday night", "that webhook fix", "last Tuesday night"),
        ("On May 8th, what did Ana say?", "what did Ana say?", "May 8th"),
        ("yesterday's outage", "outage", "yesterday"),
        ("the bug 3 days ago in v2.1", "the bug in v2.1", "3 days ago"),
        ("May I see the fix from May 2?", "May I see the fix?", "May 2"),
        ("notes-2025-03-01.md as of Monday", "notes-2025-03-01.md as", "Monday"),
        ("İİ broke YESTERDAY", "İİ broke", "YESTERDAY"),
        ("the May 8 build", "the build", "May 8"),
        ("the March release", "the release", "March"),
        ("last week", "", "last week"),
    ],
)
def test_the_phrase_leaves_with_its_preposition(question, rest, phrase):
    assert read(question, NOW)[:2] == (rest, phrase)


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("on 03/04", "03/04 was read as March 4, 2025."),
        ("yesterday at 9", "The time was read as 09:00."),
        ("on Thursday", "Thursday was read as a week ago, not as today."),
        ("last Tuesday", "Last Tuesday was read as the one in this week."),
        ("Monday, May 8", "2025-05-08 is a Thursday; the date was used, not the weekday."),
        (
            "her plan for next week, as told on May 2",
            'The question names several times; "May 2" was used.',
        ),
    ],
)
def test_a_guess_is_declared(question, note):
    assert read(question, NOW).notes == (note,)


@pytest.mark.parametrize(
    "phrase",
    ["February 30", "2025-02-29", "the fifth Monday of April", "99999 years ago", "since tomorrow"],
)
def test_a_time_that_does_not_exist_has_a_reason_and_no_window(phrase):
    reading = read(f"what broke {phrase}", NOW)
    assert (reading.phrase, reading.window, len(reading.notes)) == (phrase, None, 1)
