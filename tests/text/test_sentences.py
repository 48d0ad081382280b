import pytest

from everlog.briefing import headline
from everlog.facts import prose
from everlog.text import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Ask Dr. Lee about it.", "She knows."],
        ["Use a queue, e.g. Redis.", "Keep it small."],
        ["We are on version 2.", "Upgrade config.py first."],
        ['It prints "Failed. Try again" twice.', "Why?!"],
        ["Steps: 1. build it 2. ship it"],
        ["本当ですか！？", "確認します。"],
    ],
)
def test_every_reader_splits_sentences_alike(expected):
    text = " ".join(expected)
    assert sentences.split(text) == expected
    assert headline.sentences(text) == expected
    assert [text[at : at + len(found)] for at, found in prose.sentences(text)] == expected


def test_a_line_ends_a_sentence_and_its_bullet_is_left_out():
    assert sentences.split("# Plan\r\n- one\n  2. two\n\n・三") == ["Plan", "one", "two", "三"]


def test_a_pause_splits_only_on_request():
    text = "move it to the docs..either file will do"
    assert sentences.split(text) == [text]
    assert len(list(sentences.spans(text, at_pauses=True))) == 2
