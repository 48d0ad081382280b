"""The flag for a weak match, in a small history and when a question is asked again."""

import pytest

ABSENT = "How did we configure the Jenkins pipeline for the invoices?"
ROWS = [
    ("2026-02-01T10:00", "user", "Should we go with Postgres or SQLite?"),
    ("2026-02-01T10:01", "assistant", "SQLite. The shop takes few orders, so one writer will do."),
    ("2026-02-01T10:02", "user", "Agreed. We deploy on Fridays, after the shop closes."),
    ("2026-02-02T10:00", "user", "The invoices are missing their dates."),
    ("2026-02-02T10:01", "assistant", "The template read the wrong field. It is mended."),
]


@pytest.fixture(params=["words", "hybrid"])
def is_weak(request, remember, ask, monkeypatch, model_cache):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))

    def judge(question, *more):
        memory = remember(*ROWS, *more)
        if request.param == "hybrid":
            memory.embed()
        return ask(memory, question, mode=request.param).weak

    return judge


def test_an_everyday_word_that_a_small_history_lacks_is_no_reason_for_doubt(is_weak):
    assert not is_weak("why did we pick SQLite")
    assert is_weak(ABSENT)


@pytest.mark.parametrize("reply", [None, "I have no record of a Jenkins pipeline for invoices."])
def test_asking_twice_does_not_clear_a_weak_match(is_weak, reply):
    asked = [("2026-02-03T10:00", "user", ABSENT)]
    assert is_weak(ABSENT, *asked, *([("2026-02-03T10:01", "assistant", reply)] if reply else []))


def test_a_question_that_was_answered_before_is_no_weak_match(is_weak):
    asked = ("2026-02-03T10:00", "user", ABSENT)
    assert not is_weak(ABSENT, asked, ("2026-02-03T10:01", "assistant", "It runs every night."))
