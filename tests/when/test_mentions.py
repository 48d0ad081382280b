"""Dates inside a message said on Thursday 8 May 2025."""

from datetime import UTC, datetime

import pytest

from everlog.when import mentions

SAID = datetime(2025, 5, 8, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "phrase", "start", "days"),
    [
        ("Yesterday we moved the queue.", "Yesterday", "2025-05-07", 1),
        ("It broke (two days ago) again", "two days ago", "2025-05-06", 1),
        ("I rotated the keys last Fri.", "last Fri", "2025-05-02", 1),
        ("we paired last week", "last week", "2025-04-28", 7),
        ("the audit is next month", "next month", "2025-06-01", 30),
        ("we froze it on 7 May", "7 May", "2025-05-07", 1),
        ("The launch is on June 3.", "June 3", "2025-06-03", 1),
        ("We launched on June 3.", "June 3", "2024-06-03", 1),
        ("I'll ship it on Monday", "Monday", "2025-05-12", 1),
        ("I shipped it on Monday", "Monday", "2025-05-05", 1),
        ("signed 2024-11-05, in ink", "2024-11-05", "2024-11-05", 1),
        ("she joined in 2021.", "2021", "2021-01-01", 365),
        ("a hike this weekend", "this weekend", "2025-05-10", 2),
        ("café… and yesterday’s deploy", "yesterday", "2025-05-07", 1),
        ("昨日デプロイしました", "昨日", "2025-05-07", 1),
        ("来週の月曜に出します", "来週の月曜", "2025-05-12", 1),
        ("移行は５月１日でした", "５月１日", "2025-05-01", 1),
    ],
)
def test_a_date_is_resolved_from_when_it_was_said(text, phrase, start, days):
    [(found, window)] = mentions(text, SAID)
    assert (found, f"{window.start:%Y-%m-%d}") == (phrase, start)
    assert (window.end - window.start).days == days


@pytest.mark.parametrize(
    "text",
    [
        "as in our last session, at 3pm",
        "Monday or never",
        "it may 500 under load",
        "see `yesterday` in backup-2025-05-01.tar",
        "every Friday we did a review",
        "on February 30",
        "",
    ],
)
def test_what_is_doubtful_is_left_out(text):
    assert mentions(text, SAID) == []


def test_each_date_of_a_long_message_comes_once_and_in_order():
    filler = " and so on" * 500
    text = f"yesterday{filler} next week{filler} yesterday"
    assert [mention.phrase for mention in mentions(text, SAID)] == ["yesterday", "next week"]
