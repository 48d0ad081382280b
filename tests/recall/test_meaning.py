from contextlib import closing

import numpy as np
import pytest

from everlog import Memory, stores
from everlog.index import Index, vectors

PET = "We adopted a golden retriever puppy from the shelter."
OTHERS = [
    "The quarterly tax return is due soon.",
    "My bicycle needs a new chain.",
    "The compiler rejects the generic signature.",
    "We planted tomatoes along the fence.",
    "The flight to Oslo leaves at noon.",
    "I finally repainted the kitchen ceiling.",
]
ROWS = [(f"2026-02-{day:02}T10:00", "user", text) for day, text in enumerate([PET, *OTHERS], 1)]


@pytest.fixture
def models(monkeypatch, model_cache):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))


@pytest.fixture
def memory(models, remember):
    return remember(*ROWS)


def first(memory, question, **choices):
    return memory.recall(question, order="rank", **choices).hits[0]


def test_meaning_finds_what_words_cannot(memory):
    assert memory.embed().embedded == len(ROWS)
    assert memory.recall("what breed is our dog", mode="words").hits == []
    assert first(memory, "what breed is our dog").text == PET


def test_vectors_survive_a_rebuild_that_finds_a_stale_draft(memory):
    memory.embed()
    index = memory._home.index
    with closing(Index(memory.home / stores.NEXT_INDEX.path, index.log, index.zone)) as draft:
        draft.db.execute("INSERT INTO logs VALUES (1, 'a day file that has gone', 10, 1, 0)")

    assert memory.rebuild().embedded == len(ROWS)
    assert first(memory, "what breed is our dog").text == PET


def test_deep_adds_the_reranker(memory):
    memory.embed(reranker=True)
    hit = first(memory, "what breed is our dog", mode="deep", explain=True)
    assert hit.text == PET
    assert any(name.startswith("reranker") for name in hit.why)


def test_embedding_is_newest_first_and_resumes(memory):
    assert memory.embed(limit=3).waiting == len(ROWS) - 3
    answer = memory.recall("what breed is our dog")
    assert {hit.text for hit in answer.hits} == set(OTHERS[-3:])
    assert any("4 turns are not embedded" in notice for notice in answer.notices)
    assert (memory.embed().embedded, memory.embed().embedded) == (len(ROWS) - 3, 0)


def test_the_end_of_a_long_message_is_found_and_shown(models, remember):
    text = "The committee reviewed the minutes and adjourned. " * 120 + "\n\n" + PET
    memory = remember(*ROWS[1:], ("2026-03-01T10:00", "user", text))
    memory.embed()
    hit = first(memory, "what breed is our dog")
    assert hit.text == text
    assert hit.excerpt.startswith("…")


def test_an_open_memory_sees_vectors_that_another_has_added(memory):
    memory.embed()
    memory.recall("anything")
    with Memory(memory.home) as other:
        other.add("Grandmother taught me to play the cello.")
        other.embed()
    assert "cello" in first(memory, "which musical instrument").text


def test_filters_apply_before_the_nearest_are_picked(memory):
    memory.embed()
    hits = memory.recall("what breed is our dog", session="2026-02-05").hits
    assert [hit.text for hit in hits] == [OTHERS[3]]


def test_the_shortlist_of_a_large_history_holds_the_nearest(memory, monkeypatch):
    memory.embed()
    monkeypatch.setattr(vectors, "_EXACT", 2)
    monkeypatch.setattr(vectors, "_SHORTLIST", 2)
    answer = memory.recall("what breed is our dog", order="rank")
    assert answer.hits[0].text == PET
    assert len(answer.hits) < len(ROWS)


def test_int8_keeps_the_cosine():
    rows = np.random.default_rng(0).standard_normal((50, 384), np.float32)
    stored = vectors.quantise(rows).astype(np.float32)
    norms = np.linalg.norm(rows, axis=1) * np.linalg.norm(stored, axis=1)
    assert ((rows * stored).sum(axis=1) / norms).min() > 0.999


@pytest.mark.parametrize("mode", ["hybrid", "deep"])
def test_without_a_model_words_answer_and_say_so(remember, mode):
    answer = remember(*ROWS).recall("puppy", mode=mode)
    assert [hit.text for hit in answer.hits] == [PET]
    assert any("words only" in notice for notice in answer.notices)


def test_a_model_that_has_gone_drops_out_with_a_notice(memory, monkeypatch, tmp_path):
    memory.embed()
    monkeypatch.setenv("EVERLOG_MODELS", str(tmp_path / "empty"))
    with Memory(memory.home) as later:
        answer = later.recall("puppy")
    assert [hit.text for hit in answer.hits] == [PET]
    assert any("words only" in notice for notice in answer.notices)


def test_a_history_that_is_not_english_is_pointed_to_the_multilingual_model(models, remember):
    said = [
        "Wir haben gestern einen kleinen Hund aus dem Tierheim geholt.",
        "今日は天気が良いので散歩しました",
    ]
    memory = remember(*((f"2026-02-0{day}T10:00", "user", t) for day, t in enumerate(said, 1)))
    assert "--model multilingual" in memory.embed().notices[0]


def test_forgetting_a_text_drops_the_vectors_of_its_turn_and_no_others(memory):
    memory.add("The gate code is zq7hunter2xk.")
    memory.embed()
    memory.forget(text="zq7hunter2xk")
    assert memory.embed().embedded == 1
