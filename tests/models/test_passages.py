"""Messages are cut into passages that lose nothing and end where a reader would pause."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everlog.models import passages

PIECES = [
    "word ",
    "Stop. ",
    "\n",
    "\n\n",
    "\r\n",
    "日本語",
    "。",
    "🙂",
    "\ud800",
    " ",
    "\u3000",
    "x",
]
RUNS = st.tuples(st.sampled_from(PIECES) | st.text(max_size=5), st.integers(1, 300))
MESSAGES = st.lists(RUNS, max_size=20).map(lambda runs: "".join(piece * n for piece, n in runs))


def cut(text):
    return [text[start:end] for start, end in passages(text)]


def size(text):
    return len(text.encode("utf-8", "surrogatepass"))


@settings(max_examples=300)
@given(MESSAGES)
def test_passages_are_short_ordered_and_hold_everything_visible(text):
    spans = passages(text)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert all(0 < size(piece) <= 800 and piece == piece.strip() for piece in cut(text))
    assert "".join("".join(cut(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", ["word ", "A short sentence. ", "今日は晴れ。", "x", "🙂"])
def test_there_is_no_tiny_tail(unit):
    for count in range(810 // size(unit) + 1, 2500 // size(unit)):
        assert min(map(size, cut(unit * count))) > 180


@pytest.mark.parametrize("text", ["", " ", "\n\t\u3000" * 1000])
def test_blank_text_has_no_passages(text):
    assert passages(text) == []


def test_a_short_message_is_one_passage():
    assert cut("  One.\n\nTwo.\n") == ["One.\n\nTwo."]


def test_a_paragraph_end_beats_a_later_sentence_end():
    paragraph = ("This is a sentence. " * 25).strip()
    assert cut("\n\n".join([paragraph] * 3)) == [paragraph] * 3


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ("Version 3.11 is out, at last. ", "last."),
        ("彼は「雨が降る、たぶん。」", "。」"),
        ("unpunctuated ", "unpunctuated"),
    ],
)
def test_cuts_fall_at_sentence_ends_or_else_between_words(unit, ending):
    pieces = cut(unit * 200)
    assert len(pieces) > 2
    assert all(piece.endswith(ending) for piece in pieces)
