"""Times given to flags."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from everlog.errors import BadInput
from everlog.when import period

NOW = datetime(2025, 5, 15, 14, 30, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2025-03-04", "2025-03-04", "2025-03-05"),
        ("20250304", "2025-03-04", "2025-03-05"),
        ("2025-03", "2025-03-01", "2025-04-01"),
        ("2024", "2024-01-01", "2025-01-01"),
        ("march", "2025-03-01", "2025-04-01"),
        ("3/4", "2025-03-04", "2025-03-05"),
        (" last week ", "2025-05-05", "2025-05-12"),
        ("on Monday", "2025-05-12", "2025-05-13"),
        ("mon", "2025-05-12", "2025-05-13"),
        ("3d", "2025-05-12", "2025-05-13"),
        ("昨日", "2025-05-14", "2025-05-15"),
        ("2025-03-04T10:00:00.25Z", "2025-03-04T11:00:00.25", None),
        ("2025-03-04 10:00", "2025-03-04T10:00", None),
        ("yesterday 3pm", "2025-05-14T15:00", None),
        ("13:05", "2025-05-15T13:05", None),
        ("2 hours ago", "2025-05-15T12:30", None),
        ("now", "2025-05-15T14:30", None),
    ],
)
def test_a_flag_is_read_exactly(text, start, end):
    edges = (
        datetime.fromisoformat(edge).replace(tzinfo=NOW.tzinfo) for edge in (start, end or start)
    )
    assert period(text, NOW) == tuple(edges)


@pytest.mark.parametrize(
    "text",
    ["", "soon", "yesterday's fix", "2025-02-30", "2025-03-04-15", "last session", "0001-01-01"],
)
def test_anything_else_is_bad_input(text):
    with pytest.raises(BadInput):
        period(text, NOW)
