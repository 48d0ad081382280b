from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from everlog.errors import BadInput, NotFound

WEEK = [
    ("2026-03-02T10:00", "user", "The webhook times out under load."),
    ("2026-03-10T09:00", "user", "Rename the billing module."),
    ("2026-03-10T23:30", "user", "Fix the webhook signature check."),
    ("2026-03-11T00:40", "assistant", "The webhook fix is in.", {"session": "2026-03-10"}),
    ("2026-03-12T15:00", "user", "Why is the invoice total wrong?"),
    ("2026-03-12T15:01", "tool", "total 12 invoice.py"),
    ("2026-03-12T15:02", "assistant", "It rounds each line."),
]


def texts(answer):
    return [hit.text for hit in answer.hits]


def test_a_night_runs_past_midnight_and_hits_come_in_time_order(remember, ask):
    answer = ask(remember(*WEEK), "that webhook fix from last Tuesday night")
    assert texts(answer) == [WEEK[2][2], WEEK[3][2]]
    assert answer.window.start.date().isoformat() == "2026-03-10"
    assert answer.window.end.date().isoformat() == "2026-03-11"
    assert not any(hit.outside for hit in answer.hits)


def test_a_day_is_the_users_own(remember, ask):
    rows = [("2026-03-11T16:00Z", "user", "in Tokyo"), ("2026-03-12T16:00Z", "user", "in London")]
    answer = ask(remember(*rows, timezone="Asia/Tokyo"), "yesterday")
    assert texts(answer) == ["in Tokyo"]
    assert answer.window.start == datetime(2026, 3, 12, tzinfo=ZoneInfo("Asia/Tokyo"))


@pytest.mark.parametrize("question", ["what did we talk about yesterday?", "昨日何を話したっけ"])
def test_a_time_alone_gives_that_conversation_and_nothing_else(remember, ask, question):
    assert texts(ask(remember(*WEEK), question)) == [WEEK[4][2], WEEK[6][2]]


def test_a_period_is_paged_without_loss(remember, ask):
    memory = remember(*((f"2026-03-12T10:{i:02}", "user", f"line {i}") for i in range(25)))
    seen, offset = [], 0
    while offset is not None:
        answer = ask(memory, "yesterday", offset=offset)
        seen, offset = seen + texts(answer), answer.next_offset
    assert seen == [f"line {i}" for i in range(25)]


def test_an_empty_period_is_not_widened(remember, ask):
    answer = ask(remember(*WEEK), "what did we do on 5 March")
    assert (answer.hits, answer.notices) == ([], ["Nothing found."])
    assert not answer.widened


def test_widening_is_said_marked_and_stops_at_the_first_step_that_helps(remember, ask):
    answer = ask(remember(*WEEK), "the invoice total on Wednesday", order="rank")
    assert answer.hits[0].text == WEEK[4][2]
    assert answer.hits[0].outside
    assert answer.widened
    assert "widened by a day" in answer.notices[0]
    assert answer.window.start == datetime(2026, 3, 11, tzinfo=UTC)


def test_the_window_applies_before_the_best_are_picked(remember, ask):
    crowd = [(f"2026-02-01T10:{i // 60:02}:{i % 60:02}", "user", f"kafka {i}") for i in range(600)]
    wanted = ("2026-03-12T10:00", "user", "After a long detour we came back to kafka at last.")
    memory = remember(*crowd, wanted)
    assert texts(ask(memory, "kafka yesterday", limit=1)) == [wanted[2]]
    assert texts(ask(memory, "kafka", since="2026-03-01", limit=1)) == [wanted[2]]


def test_a_hard_filter_is_never_widened(remember, ask):
    answer = ask(remember(*WEEK), "invoice total on Monday", until="2026-03-11")
    assert answer.hits == []


def test_filters_choose_by_session_actor_and_type(remember, ask):
    memory = remember(*WEEK)
    assert texts(ask(memory, "webhook", session="2026-03-02")) == [WEEK[0][2]]
    assert texts(ask(memory, "webhook", actor="Assistant")) == [WEEK[3][2]]
    assert texts(ask(memory, "invoice", type="result")) == [WEEK[5][2]]
    with pytest.raises(NotFound, match="No session"):
        ask(memory, "webhook", session="none")
    with pytest.raises(BadInput, match="not a time"):
        ask(memory, "webhook", since="whenever")


def test_a_record_belongs_to_the_day_that_it_refers_to(remember, ask):
    memory = remember(("2026-03-09T10:00", "user", "I passed my driving test yesterday!"))
    (hit,) = ask(memory, "driving test on 8 March").hits
    assert not hit.outside
    assert hit.text == "I passed my driving test yesterday!"
    assert [(r.phrase, r.window.start.day) for r in hit.refers] == [("yesterday", 8)]
    assert ask(memory, "what did we say on 8 March").hits == []


def test_sessions_are_units_of_time(remember, ask):
    memory = remember(*WEEK)
    assert texts(ask(memory, "what did we discuss in our first chat")) == [WEEK[0][2]]
    assert texts(ask(memory, "last session")) == [WEEK[4][2], WEEK[6][2]]


def test_a_date_inside_a_pasted_error_is_no_window(remember, ask):
    error = "error: certificate expired on 3 March 2026"
    answer = ask(remember(*WEEK, ("2026-03-12T16:00", "tool", error)), error, order="rank")
    assert (answer.window, answer.hits[0].text) == (None, error)
