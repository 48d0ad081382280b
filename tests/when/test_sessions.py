"""Phrases that count the conversation's own units."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from everlog.when import SessionSpan, read


def may(day, hour):
    return datetime(2025, 5, day, hour, tzinfo=UTC)


NOW = may(15, 14)
SESSIONS = {
    "a": SessionSpan("a", may(1, 9), may(1, 10)),
    "b": SessionSpan("b", may(14, 9), may(14, 18)),
    "c": SessionSpan("c", may(14, 11), may(14, 12)),
    "d": SessionSpan("d", may(15, 9), may(15, 10)),
    "e": SessionSpan("e", may(15, 12), may(15, 14)),
}


@dataclass
class Past:
    ongoing: str | None = "e"
    compacted: tuple = (("e", may(15, 13)),)

    def sessions(self):
        return list(SESSIONS.values())

    def current(self):
        return self.ongoing

    def compactions(self):
        return self.compacted


PHRASES = {
    "a": ["in our first chat", "in session 1", "in the 1st conversation", "最初の会話で"],
    "b": [
        "three conversations ago",
        "in our first chat yesterday",
        "2回目の会話で",
        "昨日の最初の会話で",
    ],
    "c": [
        *("in the session before last", "in the second to last chat", "2 sessions back"),
        *("in the chat before our last chat", "in the last session yesterday", "前々回"),
        "2つ前のセッションで",
    ],
    "d": [
        "last session",
        "last time",
        "in our previous conversation",
        "when we last spoke",
        "前回",
    ],
    "e": ["in this session", "この会話で"],
    "ab": ["in our first two chats"],
    "cd": ["in the last two sessions", "直近2回の会話で"],
    "bcd": [
        *("in sessions 2 through 4", "from the second to the fourth session"),
        *("between session 2 and session 4", "セッション2から4まで"),
    ],
}


@pytest.mark.parametrize(
    ("phrase", "ids"), [(phrase, ids) for ids, phrases in PHRASES.items() for phrase in phrases]
)
def test_the_window_covers_the_named_sessions(phrase, ids):
    reading = read(f"what broke {phrase}?", NOW, Past())
    assert (reading.rest, reading.sessions) == ("what broke?", tuple(ids))
    assert reading.window.start == SESSIONS[ids[0]].start
    assert reading.window.end == max(SESSIONS[key].end for key in ids) + timedelta(seconds=1)


def test_with_no_session_going_on_the_last_is_the_latest():
    assert read("last session", NOW, Past(ongoing=None)).sessions == ("e",)
    reading = read("in this session", NOW, Past(ongoing=None))
    assert (reading.sessions, len(reading.notes)) == (("e",), 1)


def test_an_open_span_from_a_session_is_not_tied_to_it():
    reading = read("since our last chat", NOW, Past())
    assert (reading.window, reading.sessions) == ((may(15, 9), may(16, 0)), ())


@pytest.mark.parametrize(
    "phrase", ["before the compaction", "before you compacted", "コンパクション前"]
)
def test_before_the_compaction_is_the_start_of_its_session(phrase):
    reading = read(phrase, NOW, Past())
    assert (reading.window, reading.sessions) == ((may(15, 12), may(15, 13)), ("e",))


def test_the_current_sessions_compaction_beats_a_later_one_elsewhere():
    past = Past(ongoing="b", compacted=(("b", may(14, 10)), ("c", may(14, 11))))
    reading = read("since the last compaction", NOW, past)
    assert (reading.window.start, reading.sessions) == (may(14, 10), ("b",))


@pytest.mark.parametrize(
    ("question", "history", "note"),
    [
        ("our tenth session", Past(), "The history has 5 sessions."),
        ("9 chats ago", Past(), "The history has 4 earlier sessions."),
        ("before the compaction", Past(compacted=()), "No compaction is recorded."),
        ("last session", None, "No sessions are known here."),
    ],
)
def test_a_unit_that_does_not_exist_has_a_reason_and_no_window(question, history, note):
    assert read(question, NOW, history) == ("", question, None, (), (note,))


def test_a_topic_after_a_numbered_session_does_not_unseat_it():
    assert read("what did we say in session 2 about retries", NOW, Past()).sessions == ("b",)


def test_history_is_not_consulted_for_other_phrases():
    assert read("the session cookie bug from yesterday", NOW, object()).phrase == "yesterday"
