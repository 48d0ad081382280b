"""Recall by meaning in project sessions: commands, plans, and the place before the line."""

from datetime import timedelta

import pytest
from scripted_sessions import START, Claude

from everlog import Memory
from everlog.models.embedder import Embedder
from everlog.models.reranker import Reranker

SHRINK = "convert cover.png -resize 50% thumb.png"
PLAN = "# Plan\n\nMove the invoices to a queue, so that a slow mail server cannot stall checkout."


@pytest.fixture
def memory(tmp_path, monkeypatch, model_cache):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))
    covers = Claude("covers")
    covers.user("The catalogue page loads slowly.")
    covers.run("cat templates/catalogue.html", "<img src=cover.png>")
    covers.call("Bash", {"command": SHRINK, "description": "Shrink the image"})
    covers.run("pytest -q", "12 passed")
    covers.say("The page now loads in half a second.")
    backups = Claude("backups", START + timedelta(1))
    backups.user("Take a backup of the orders.")
    backups.run("pg_dump --table orders shop", "")
    backups.run("pg_dump --table orders shopp", "FATAL: database does not exist", code=1)
    backups.run("pytest -q", "12 passed")
    backups.say("The backup is on the second disk.")
    mail = Claude("mail", START + timedelta(2))
    mail.line("user", f"Implement the following plan:\n\n{PLAN}", planContent=PLAN)
    mail.say("Done.")
    mail.user("Never push to main without asking me.")
    mail.say("Understood.")
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        opened.ingest([session.save(tmp_path) for session in (covers, backups, mail)])
        yield opened


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the embedder is given."""
    texts, real = [], Embedder.passages

    def passages(self, given):
        texts.extend(given)
        return real(self, given)

    monkeypatch.setattr(Embedder, "passages", passages)
    return texts


def best(memory, question, **choices):
    return memory.recall(question, order="rank", **choices).hits


@pytest.mark.parametrize("mode", ["hybrid", "auto"])
def test_a_command_is_found_by_what_it_does(memory, mode):
    memory.embed(reranker=True)
    hit = best(memory, "How did we make the picture smaller?", mode=mode, explain=True)[0]
    assert SHRINK in hit.text
    assert sum(hit.why.values()) == pytest.approx(hit.score, abs=0.03)
    assert ("reranker" in hit.why) == (mode != "hybrid")


def test_a_command_that_worked_comes_before_one_that_failed(memory):
    memory.embed()
    hits = best(memory, "what command did we run to dump the orders table")
    assert hits[0].text.endswith("orders shop")


def test_a_resubmitted_plan_is_found_by_meaning(memory):
    memory.embed()
    assert (
        best(memory, "the design for sending bills through a background worker")[0].kind == "plan"
    )


def test_the_users_rule_answers_a_question_about_what_they_said(memory):
    memory.embed()
    assert best(memory, "what did I tell you about publishing commits")[0].text.startswith("Never")


def test_output_notes_and_chats_are_found_beside_project_sessions(memory):
    memory.add("My sister keeps bees in Devon.", session="chat")
    memory.note("The staging password lives in the vault.", project="/work/shop")
    memory.embed()
    assert "bees" in best(memory, "where does my sister keep bees")[0].text
    assert "vault" in best(memory, "where is the staging password")[0].text
    assert "FATAL" in best(memory, "which error said that a database does not exist")[0].text


def test_a_short_line_that_plainly_matches_is_found_before_it_is_embedded(memory, tmp_path):
    memory.embed()
    later = Claude("later", START + timedelta(3))
    later.say("Redis listens on port 6380.")
    later.say("The catalogue and the backup are both in good order, so that is all for today.")
    memory.ingest(later.save(tmp_path))
    assert "6380" in best(memory, "which port does Redis listen on")[0].text


def test_filters_hold_for_project_records(memory):
    memory.embed()
    hits = best(memory, "How did we make the picture smaller?", session="backups")
    assert {hit.session for hit in hits} == {"backups"}


def test_each_distinct_command_is_embedded_once_and_a_look_at_a_file_never(
    memory, embedded, tmp_path
):
    memory.embed()
    memory.rebuild()
    later = Claude("later", START + timedelta(3))
    later.run("pytest -q", "13 passed")
    memory.ingest(later.save(tmp_path))
    memory.embed()
    assert embedded.count("pytest -q") == 1
    assert not any("catalogue.html" in text for text in embedded)
    assert best(memory, "run the unit tests", session="later")[0].type == "action"


def test_a_project_turn_is_embedded_in_part_and_a_chat_whole(memory, embedded, tmp_path):
    def long(name):
        return "\n\n".join(f"{name} {n}." + " Some more words." * 40 for n in (1, 2, 3))

    memory.add(long("Reply"), "assistant", "work", cwd=tmp_path)
    memory.add(long("Prompt"), "user", "work", cwd=tmp_path)
    memory.add(long("Chat"), "assistant", "chat")
    memory.add("Let me think about **that**.", "assistant", "chat")
    memory.embed()
    lengths = {text.partition(".")[0]: len(text) for text in embedded}
    assert lengths.keys() >= {"Prompt 2", "Chat 3", "Let me think about **that**"}
    assert lengths.keys().isdisjoint({"Reply 2", "Prompt 3"})
    assert lengths["Reply 1"] <= 320 < lengths["Prompt 1"]


def test_an_announcement_has_no_vector_waits_for_none_and_is_found_by_words(
    memory, embedded, tmp_path
):
    memory.embed()
    embedded.clear()
    memory.add("Let me look at the zeppelin cache.", "assistant", "work", cwd=tmp_path)
    assert memory.embed().waiting == 0
    memory.rebuild()
    assert memory.embed().embedded == 0
    assert embedded == []
    assert "zeppelin" in best(memory, "where did we look at the zeppelin cache")[0].text


def test_the_reranker_reads_words_that_match_beyond_the_embedded_part(
    memory, monkeypatch, tmp_path
):
    ending = "The zeppelin cache expires at midnight."
    memory.add("Some more words. " * 200 + ending, "assistant", "work", cwd=tmp_path)
    memory.embed(reranker=True)
    read, real = [], Reranker.scores

    def scores(self, question, texts):
        read.extend(texts)
        return real(self, question, texts)

    monkeypatch.setattr(Reranker, "scores", scores)
    memory.recall("zeppelin cache", mode="deep")
    assert any(ending in text for text in read)


def test_forgetting_drops_the_vector_of_that_command_only(memory, embedded):
    memory.embed()
    memory.forget(text="thumb.png")
    embedded.clear()
    memory.embed()
    assert any("cover.png" in text for text in embedded)
    assert not any("thumb.png" in text or text == "pytest -q" for text in embedded)


def test_auto_without_the_reranker_is_hybrid_and_needs_no_notice(memory, monkeypatch):
    memory.embed()
    monkeypatch.setattr("everlog.models.is_ready", lambda *_: False)
    assert memory.recall("the backup", mode="auto") == memory.recall("the backup", mode="hybrid")


def test_commands_guesses_by_meaning_only_where_no_words_match(memory):
    question = "make the catalogue picture smaller"
    assert memory.commands(question) == []
    memory.embed()
    guess = memory.commands(question)[0]
    assert (guess.last.command, guess.guessed) == (SHRINK, True)
    assert "guess" in guess.tally
    assert [(one.name, one.guessed) for one in memory.commands("shrink image")] == [
        ("convert", False)
    ]
    assert memory.commands("rotate the Kubernetes certificates") == []
