"""Search by regular expression means what Python's `re` means, and always ends."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from everlog import Memory
from everlog.errors import BadInput
from everlog.recall import patterns

TEXTS = ["GET /users/{d}", "GET /users/7", "a:]", "İstanbul", "cafe\u0301", "one\ntwo", "x\x1cy"]


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        for second, text in enumerate([*TEXTS, "a" * 60 + "!"]):
            opened.add(text, ts=1e9 + second)
        yield opened


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)+$", r"(\w*)*\1b"])
def test_a_pattern_that_would_never_end_is_stopped_in_any_thread(memory, monkeypatch, pattern):
    monkeypatch.setattr(patterns, "SECONDS", 0.2)
    with ThreadPoolExecutor() as pool, pytest.raises(BadInput, match=r"time limit of 0\.2 seconds"):
        pool.submit(memory.search, pattern, regex=True).result()
    assert len(memory.search("a+!", regex=True).hits) == 1


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize(
    "pattern", ["/users/{d}", "^[[:alpha:]]", "^ist", r"cafe\b", "^two$", r"x\sy"]
)
def test_a_pattern_means_what_it_means_in_python(memory, pattern):
    expected = [text for text in TEXTS if re.search(pattern, text, re.IGNORECASE | re.MULTILINE)]
    assert [hit.text for hit in memory.search(pattern, regex=True).hits] == expected


def test_matches_come_in_pages_across_batches(memory, monkeypatch):
    monkeypatch.setattr(patterns, "_BATCH_CHARACTERS", 20)
    first = memory.search("users|two", regex=True, limit=2)
    rest = memory.search("users|two", regex=True, offset=first.next_offset)
    assert [hit.text for hit in rest.hits + first.hits] == [*TEXTS[:2], "one\ntwo"]
    assert rest.next_offset is None
