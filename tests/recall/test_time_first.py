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
    assert [(hit.text, hit.outside) for hit in answer.hits[:2]] == [
        (WEEK[3][2], False),
        (WEEK[4][2], True),
    ]
    assert answer.widened
    assert "widened by a day" in answer.notices[1]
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


@pytest.mark.parametrize(
    "question",
    [
        "Catch me up on yesterday",
        "What came up yesterday?",
        "Walk us through yesterday",
        "What did we tackle yesterday?",
        "yesterday's highlights",
        "昨日の振り返り",
    ],
)
def test_a_period_is_given_however_it_is_asked_for(remember, ask, question):
    answer = ask(remember(*WEEK), question)
    assert texts(answer) == [WEEK[4][2], WEEK[6][2]]
    assert "Nothing found." not in answer.notices


@pytest.mark.parametrize("order", ["time", "rank"])
def test_a_days_dialogue_comes_before_a_match_from_outside(remember, ask, order):
    bread, pie = "I baked rye bread.", "The pumpkin pie is out of the oven."
    memory = remember(("2025-10-03T10:00", "user", bread), ("2025-11-25T10:00", "user", pie))
    answer = ask(memory, "What did I bake on Nov 25", order=order)
    assert [(hit.text, hit.outside) for hit in answer.hits] == [(pie, False), (bread, True)]
    assert "its conversation is given" in answer.notices[0]


def test_a_busy_day_does_not_hide_a_subject_from_the_day_before(remember, ask):
    day = [(f"2026-03-12T10:{i:02}", "user", f"line {i}") for i in range(25)]
    memory = remember(("2026-03-11T10:00", "user", "Kafka came up again."), *day)
    assert texts(ask(memory, "kafka yesterday"))[-2:] == ["line 8", "Kafka came up again."]
    assert texts(ask(memory, "what came up yesterday")) == [row[2] for row in day[:10]]


def test_matches_and_the_dialogue_after_them_are_paged_without_loss(remember, ask):
    lines = [f"{'fixed' if i % 3 else 'saw'} case {i}" for i in range(120)]
    times = (f"2026-03-12T1{i // 60}:{i % 60:02}" for i in range(120))
    memory = remember(*((ts, "user", line) for ts, line in zip(times, lines, strict=True)))
    seen, offset = [], 0
    while offset is not None:
        answer = ask(memory, "what did we fix yesterday", offset=offset, limit=20)
        seen, offset = seen + texts(answer), answer.next_offset
    assert sorted(seen) == sorted(lines)


def test_an_unknown_subject_in_a_window_is_a_weak_match(remember, ask):
    assert ask(remember(*WEEK), "what did I say about kubernetes yesterday").weak


@pytest.mark.parametrize("marks", ['""', "“”", "「」"])
def test_quoted_text_is_required_literally(remember, ask, marks):
    memory = remember(*WEEK, ("2026-03-04T10:00", "user", "OK, see you on Monday, as it is."))

    def quoting(text):
        return ask(memory, f"who said {marks[0]}{text}{marks[1]}?")

    assert texts(quoting("webhook fix")) == [WEEK[3][2]]
    assert len(quoting("as it is").hits) == 1
    assert (len(quoting("see you on Monday").hits), quoting("on Monday").window) == (1, None)
    absent = quoting("signature webhook")
    assert absent.weak
    assert "no record holds the quoted text" in absent.notices[0]


def test_the_quotation_marks_of_a_pasted_error_require_nothing(remember, ask):
    memory = remember(("2026-03-04T10:00", "tool", 'ERROR: relation "users" does not exist'))
    assert ask(memory, 'ERROR: relation "orders" does not exist').hits


EVENTS = [
    ("2026-02-02T10:00", "user", "The release will be next month."),
    ("2026-02-20T10:00", "user", "段ボールを買った。"),
    ("2026-02-22T10:00", "user", "昨日、引っ越しが終わった。"),
    ("2026-03-04T10:00", "user", "Bump the version."),
    ("2026-03-05T10:00", "user", "We released 2.0 this morning."),
    ("2026-03-09T10:00", "user", "Write a post about the release."),
]


@pytest.mark.parametrize(
    ("question", "wanted", "event"),
    [
        ("what did we do the day before the release?", 3, 4),
        ("引っ越しの前の日に何を話した？", 1, 2),
    ],
)
def test_a_time_counts_from_the_record_that_reports_an_event(
    remember, ask, question, wanted, event
):
    memory = remember(*EVENTS)
    answer = ask(memory, question)
    assert texts(answer) == [EVENTS[wanted][2]]
    assert memory.search(EVENTS[event][2]).hits[0].id[:8] in answer.notices[0]


@pytest.mark.parametrize(
    ("question", "notice"),
    [
        ("the version the day after the audit", 'No record tells when "the audit" was'),
        ("the version two sprints ago", '"two sprints ago" was not understood as a time'),
        ("the version a few sprints ago", '"a few sprints ago" was not understood as a time'),
    ],
)
def test_a_time_that_cannot_be_placed_gets_a_notice(remember, ask, question, notice):
    answer = ask(remember(*EVENTS), question)
    assert answer.window is None
    assert notice in answer.notices[0]


def test_a_fact_about_a_speaker_may_have_been_told_after_its_time(remember, ask):
    memory = remember(
        ("2026-03-03T10:00", "user", "Good morning.", {"actor": "Ana"}),
        ("2026-03-09T10:00", "user", "I was in Lisbon last week.", {"actor": "Ana"}),
    )
    assert "I was in Lisbon last week." in texts(
        ask(memory, "Where was Ana the week before 9 March?")
    )


def test_a_longer_page_does_not_push_down_a_subject_from_another_day(remember, ask):
    day = [(f"2026-03-12T10:{i:02}", "user", f"line {i}") for i in range(25)]
    memory = remember(("2026-03-11T10:00", "user", "Kafka came up again."), *day)
    short, long = (ask(memory, "kafka yesterday", order="rank", limit=n) for n in (10, 50))
    assert texts(long)[:10] == texts(short)
    assert len(long.hits) == 26


def test_our_previous_chat_may_be_an_earlier_one_than_the_last(remember, ask):
    venues = "The best indie venues in Portland are the Doug Fir and Holocene."
    last = [(f"2026-03-12T10:{i:02}", "user", f"line {i}") for i in range(12)]
    memory = remember(("2026-03-09T10:00", "assistant", venues), *last)
    answer = ask(
        memory, "Which indie venues in Portland came up in our previous chat?", order="rank"
    )
    assert texts(answer)[0] == venues
    assert answer.widened


def test_an_events_words_count_when_its_day_has_no_answer(remember, ask):
    event, bed = "I had the dentist appointment today.", "I got to bed at two."
    memory = remember(("2026-03-02T10:00", "user", event), ("2026-03-04T10:00", "user", bed))
    answer = ask(memory, "When did I get to bed the day before the dentist appointment?")
    assert texts(answer) == [event, bed]
