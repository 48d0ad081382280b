"""Phrases as people type them."""

from datetime import UTC, datetime

import pytest

from everlog.errors import BadInput
from everlog.text import past
from everlog.when import earliest_end, latest_start, read

NOW = datetime(2025, 5, 15, 14, 30, tzinfo=UTC)  # a Thursday


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("last nite", "last night"),
        ("last wknd", "last weekend"),
        ("yestreday", "yesterday"),
        ("on Wendsday", "on Wednesday"),
        ("last mnoth", "last month"),
        ("lastnight", "last night"),
        ("over the winter", "last winter"),
        ("Easter weekend", "April 18-21"),
        ("around May 8", "May 5-11"),
        ("the week before May 8", "May 1-7"),
        ("けさ", "今朝"),
        ("週末何した", "先週末"),
        ("5月8日ごろ", "May 5-11"),
    ],
)
def test_an_informal_phrase_means_what_the_plain_one_does(typed, meant):
    assert read(typed, NOW).window == read(meant, NOW).window is not None
    assert past.may_name_a_time(typed)


def test_a_corrected_word_is_declared():
    assert read("yestreday", NOW).notes == ('"yestreday" was read as "yesterday".',)


@pytest.mark.parametrize(
    "question",
    [
        "What should I cook on Friday?",
        "what will we do on Friday",
        "金曜日は何を作ればいい？",
        "the last winner",
        "in the string",
        "this warning",
        "rename lastWeek",
        "続けさせて",
        "引っ越しの前の日",
    ],
)
def test_these_name_no_past_time(question):
    assert read(question, NOW).window is None


@pytest.mark.parametrize(
    "question", ["What should I do about the bug from Friday?", "should we undo what broke Friday"]
)
def test_advice_about_the_past_keeps_its_window(question):
    assert read(question, NOW).window.start.day == 9


@pytest.mark.parametrize(
    "phrase", ["around May 8", "Easter weekend", "Christmas break", "5月8日ごろ", "去年の夏休み"]
)
def test_a_vague_bound_takes_in_none_of_its_window(phrase):
    assert (earliest_end(phrase, NOW), latest_start(phrase, NOW)) == read(phrase, NOW).window


@pytest.mark.parametrize("phrase", ["the day before the release", "引っ越しの前の日", "yestreday"])
def test_a_bound_that_would_be_a_guess_is_refused(phrase):
    with pytest.raises(BadInput):
        latest_start(phrase, NOW)
