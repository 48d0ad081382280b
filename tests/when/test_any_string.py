"""No text can make the parser raise or give a window that runs backwards."""

import contextlib
import json
from datetime import UTC, date, datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everlog.errors import BadInput
from everlog.text import past
from everlog.when import SessionSpan, english, japanese, mentions, period, read

NUMBERS = ["0", "1", "2", "07", "12", "24", "31", "59", "2024", "9999", "999999999", "1" * 12, "十"]
LIKELY_NUMBERS = ["1", "2", "3", "07", "12", "15", "24", "31", "2024", "20240314"]
ZONES = [ZoneInfo(name) for name in ("UTC", "America/Santiago", "Australia/Lord_Howe")]
moments = st.datetimes(
    datetime.fromisoformat("1990-01-01"),
    datetime.fromisoformat("2060-01-01"),
    timezones=st.sampled_from(ZONES),
)


class OneSession:
    def sessions(self):
        start = datetime(1989, 1, 1, tzinfo=UTC)
        return [SessionSpan("only", start, start)]

    def current(self):
        return None

    def compactions(self):
        return [("only", datetime(1989, 1, 1, tzinfo=UTC))]


def generate(rules, symbol, random, numbers=NUMBERS):
    """The words of a phrase that the rules allow, by default with awkward numbers in it."""
    if symbol.endswith("?"):
        return generate(rules, symbol[:-1], random, numbers) if random.random() < 0.5 else []
    if symbol == "NUMERAL":
        return [random.choice(numbers)]
    body = rules.get(symbol, {symbol: True})
    if callable(body):
        return []
    choice = random.choice(list(body))
    if isinstance(body, dict):
        return [random.choice(choice.split("|"))]
    pattern = choice if isinstance(choice, str) else choice[0]
    return [word for part in pattern.split() for word in generate(rules, part, random, numbers)]


def check(text, now):
    reading = read(text, now, OneSession())
    assert reading.rest == text if reading.phrase is None else reading.phrase in text
    assert reading.window or reading.notes or reading.phrase is None
    windows = [reading.window, *(mention.window for mention in mentions(text, now))]
    with contextlib.suppress(BadInput):
        windows.append(period(text, now, OneSession()))
    for start, end in filter(None, windows):
        assert start.astimezone(UTC) <= end.astimezone(UTC)


@given(st.text(st.characters(exclude_categories=())), moments)
def test_any_string_is_safe(text, now):
    check(text, now)


@pytest.mark.parametrize("language", [english, japanese])
@settings(max_examples=300)
@given(random=st.randoms(use_true_random=True), now=moments)
def test_any_phrase_of_the_grammar_is_safe(language, random, now):
    words = generate(language.RULES, "FLAG", random)
    check(" ".join(words), now)
    check("".join(words), now)


@pytest.mark.parametrize("piece", ["1", "1 ", "十", "`", "May 1 to ", "昨日の", "\ud800", "1.1"])
def test_long_repetitions_are_safe(piece):
    check(piece * 50_000, datetime(2025, 5, 15, tzinfo=UTC))


@pytest.mark.parametrize("language", [english, japanese])
def test_every_name_in_a_rule_is_defined(language):
    rules = [rule for body in language.RULES.values() if isinstance(body, list) for rule in body]
    patterns = [rule if isinstance(rule, str) else rule[0] for rule in rules]
    symbols = {word.removesuffix("?") for pattern in patterns for word in pattern.split()}
    assert {word for word in symbols if word.isupper()} <= {*language.RULES, "NUMERAL"}


def test_the_window_holds_the_day_in_sentences_written_by_others(shared):
    lines = (shared / "past-dates.jsonl").read_text(encoding="utf-8").splitlines()
    held = 0
    for row in map(json.loads, lines):
        window = read(row["text"], datetime.fromisoformat(row["now"])).window
        day = date.fromisoformat(row["day"])
        held += bool(window and window.start.date() <= day < window.end.date())
    assert held / len(lines) >= 0.85


@pytest.mark.parametrize("language", [english, japanese])
def test_the_hook_s_cheap_test_lets_through_every_time_that_recall_reads(language):
    draw, rules = Random(0), language.RULES
    gap = " " if language is english else ""
    missed, passed = set(), 0
    for symbol in list(rules) * 20:
        phrase = gap.join(generate(rules, symbol, draw, LIKELY_NUMBERS))
        for text in (phrase, f"on {phrase}", f"in {phrase}.", f"at {phrase}", f"{phrase}に話した"):
            if past.may_name_a_time(text):
                passed += 1
            elif read(text, datetime(2026, 3, 20, tzinfo=UTC)).phrase:
                missed.add(text)
    assert not missed
    assert passed > 1000
