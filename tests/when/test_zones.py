"""Clock changes, and questions asked in the small hours."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from everlog.when import read


def window(question, now, zone):
    now = datetime.fromisoformat(now).replace(tzinfo=ZoneInfo(zone))
    found = read(question, now).window
    assert found.start.tzinfo is found.end.tzinfo is now.tzinfo
    return found


@pytest.mark.parametrize(
    ("question", "now", "zone", "start", "hours"),
    [
        ("yesterday", "2025-03-10T12:00", "America/New_York", "03-09 05:00", 23),
        ("yesterday", "2025-11-03T12:00", "America/New_York", "11-02 04:00", 25),
        ("last night", "2025-03-09T12:00", "America/New_York", "03-08 23:00", 11),
        ("last week", "2025-04-02T12:00", "Europe/Berlin", "03-23 23:00", 167),
        # Hours are elapsed time: three hours before 04:00 is midnight on this day.
        ("3 hours ago", "2025-03-09T04:00", "America/New_York", "03-09 04:00", 2),
        # 01:30 comes twice, and the window holds both.
        ("today at 1:30am", "2025-11-02T12:00", "America/New_York", "11-02 05:15", 1.5),
        # This day has no midnight.
        ("yesterday", "2025-09-08T12:00", "America/Santiago", "09-07 04:00", 23),
    ],
)
def test_windows_follow_clock_changes(question, now, zone, start, hours):
    first, last = (edge.astimezone(UTC) for edge in window(question, now, zone))
    assert f"{first:%m-%d %H:%M}" == start
    assert (last - first).total_seconds() == hours * 3600


@pytest.mark.parametrize(
    ("question", "edges"),
    [
        ("last night", "14 18:00, 15 06:00"),
        ("tonight", "14 18:00, 15 06:00"),
        ("今夜", "14 18:00, 15 06:00"),
        ("this evening", "14 17:00, 15 00:00"),
        ("yesterday", "14 00:00, 15 00:00"),
        ("at 11pm", "14 22:00, 15 00:00"),
    ],
)
def test_at_one_in_the_morning_the_night_is_still_going_on(question, edges):
    start, end = window(question, "2025-05-15T01:00", "Asia/Tokyo")
    assert f"{start:%d %H:%M}, {end:%d %H:%M}" == edges
