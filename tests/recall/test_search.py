import random

import pytest

from everlog import Memory
from everlog.errors import BadInput, NotFound

TEXTS = [
    "TypeError: Cannot read properties of undefined (reading 'map')",
    "see src/auth/token_store.py:42 and don't touch it",
    "call getUserById(7) first",
    "the runner is running",
    "東京でPythonを書いた",
    "我们使用缓存",
    "Straße und Café",
    "a <= b && c",
]


@pytest.fixture
def memory(remember):
    roles = ("user", "tool")
    return remember(*((f"2026-03-01T10:0{i}", roles[i % 2], t) for i, t in enumerate(TEXTS)))


@pytest.mark.parametrize(
    "query",
    [
        *("cannot READ properties", "(reading 'map')", "auth/token_store.py:42", "don't", "UserBy"),
        *("running", "runs", "京", "東京", "python", "でPy", "缓存", "café", "cafe", "<=", "&& c"),
    ],
)
def test_search_gives_exactly_the_records_that_hold_the_text(memory, query):
    holding = [text for text in TEXTS if query.casefold() in text.casefold()]
    assert [hit.text for hit in memory.search(query).hits] == holding


def test_any_slice_of_a_record_finds_it(memory):
    chance = random.Random(0)
    for text in TEXTS * 30:
        start = chance.randrange(len(text))
        piece = text[start : start + chance.randint(1, 20)]
        assert text in [hit.text for hit in memory.search(piece).hits], piece


def test_a_match_deep_in_long_output_is_in_the_excerpt(remember):
    memory = remember(("2026-03-01T10:00", "tool", "ok\n" * 200_000 + "EADDRINUSE\n" + "ok\n" * 99))
    (hit,) = memory.search("eaddrinuse").hits
    assert "EADDRINUSE" in hit.excerpt
    assert len(hit.excerpt) < 500


def test_a_regular_expression_scans_and_a_bad_one_is_named(memory):
    assert [hit.text for hit in memory.search(r"\.py:\d+", regex=True).hits] == [TEXTS[1]]
    with pytest.raises(BadInput, match="not a valid regular expression"):
        memory.search("(", regex=True)


def test_show_gives_a_record_between_its_neighbours(memory):
    id = memory.search("getUserById").hits[0].id
    shown = memory.show(id[:8], context=1)
    assert [r.text for r in (*shown.before, shown.record, *shown.after)] == TEXTS[1:4]
    with pytest.raises(NotFound):
        memory.show("no such id")


def test_browsing_counts_what_is_stored(memory):
    (session,) = memory.sessions()
    assert (session.records, session.turns, session.opening) == (8, 4, TEXTS[0])
    assert [hit.text for hit in memory.timeline().hits] == TEXTS[::2]
    assert [hit.text for hit in memory.timeline(everything=True).hits] == TEXTS
    assert memory.stats().types == {"text": 4, "result": 4}


def test_an_answer_is_stale_while_another_process_writes(remember):
    writer = remember(("2026-02-01T10:00", "user", "kafka"))
    writer._home.index.reset()
    with Memory(writer.home) as reader:
        with writer._home.archive.lock():
            assert reader.search("kafka").stale
        fresh = reader.search("kafka")
    assert (len(fresh.hits), fresh.stale) == (1, False)
