"""The user has the last word, and it is kept in the archive."""

import json
import shutil
import subprocess
import sys

import pytest

from everlog import Memory
from everlog.errors import BadInput, NotFound

RULE, HABIT = "Never commit directly to main.", "We deploy on Fridays."


def id_of(memory, text):
    return next(fact.id for fact in memory.facts().facts if fact.text == text)


def test_a_pinned_fact_comes_first_and_outlasts_a_correction(memory, say, shown):
    say(HABIT, RULE)
    pinned = memory.pin_fact(id_of(memory, HABIT))
    say("We deploy on Tuesdays now.")
    assert memory.facts().facts[0].text == HABIT
    memory.reset_fact(pinned.id)
    assert shown() == {RULE, "We deploy on Tuesdays now."}


def test_a_dismissed_fact_stays_away_when_it_is_repeated(memory, say, shown):
    say(HABIT)
    fact = memory.dismiss_fact(id_of(memory, HABIT))
    say(HABIT)
    assert (shown(), shown(dismissed=True)) == (set(), {HABIT})
    assert len(memory.search("Fridays").hits) == 2
    memory.reset_fact(fact.id)
    assert shown() == {HABIT}


def test_a_pinned_span_is_a_fact_though_no_rule_picks_it(memory, say, shown):
    (record,) = say("Well, the cron job is Kim's")
    data = {"op": "pin", "record": record.id, "span": [6, 27]}
    memory._home.add("fact", "", role="user", data=data)
    assert shown() == {"the cron job is Kim's"}


def test_a_dismissal_covers_another_cut_of_the_same_words(memory, say, shown):
    (record,) = say("We use FastAPI with Pydantic v2")
    data = {"op": "dismiss", "record": record.id, "span": [0, 14]}
    memory._home.add("fact", "", role="user", data=data)
    assert (shown(), shown(dismissed=True)) == (set(), {record.text})


def test_an_added_fact_needs_no_cue_and_can_correct(memory, say, shown):
    say(HABIT)
    memory.add_fact("We deploy on Mondays now.", cwd="/work/shop/src")
    memory.add_fact("Ask Kim about invoices")
    assert shown(project="shop") == {"We deploy on Mondays now.", "Ask Kim about invoices"}
    assert shown(cwd="/elsewhere") == {"Ask Kim about invoices"}


def test_a_correction_overrides_an_added_fact(memory, shown):
    memory.add_fact("auth lives in src/auth/", cwd="/work/shop")
    memory.add("we moved auth to src/security/", cwd="/work/shop")
    assert shown() == {"we moved auth to src/security/"}


def test_marks_hold_no_text_and_reach_another_machine(memory, say, tmp_path):
    say(HABIT, RULE)
    memory.pin_fact(id_of(memory, HABIT))
    memory.dismiss_fact(id_of(memory, RULE))
    assert "Fridays" not in repr(list(memory.records(type="fact")))
    memory.add_fact("Ask Kim about invoices", "shop")
    shutil.copytree(memory.home / "archive", tmp_path / "other" / "archive")
    with Memory(tmp_path / "other", "UTC") as other:
        facts = [(fact.text, fact.pinned) for fact in other.facts("shop").facts]
    assert facts == [(HABIT, True), ("Ask Kim about invoices", False)]


@pytest.mark.parametrize("id", ["", ":", "zz", "0:x", "a:" + "9" * 5000, "\ud800"], ids=range(6))
def test_an_unknown_id_is_refused(memory, say, id):
    say(HABIT)
    with pytest.raises(NotFound):
        memory.pin_fact(id)


@pytest.mark.parametrize("text", ["", " … ", "word " * 300], ids=["empty", "wordless", "long"])
def test_a_fact_has_a_few_words(memory, text):
    with pytest.raises(BadInput):
        memory.add_fact(text)


def test_the_command_lists_explains_and_changes_facts(memory, say, tmp_path):
    def facts(*arguments):
        command = [sys.executable, "-m", "everlog", "--home", memory.home, "facts", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    say(HABIT, "We deploy on Tuesdays now.", cwd=tmp_path)
    added = json.loads(facts("--add", "Ring \x1b[2J twice", "--global", "--json").stdout)
    listing = facts("--explain").stdout
    assert f"replaces 2024-03-01  {HABIT}" in listing
    assert "cue: practice" in listing
    assert "Ring \\x1b[2J twice" in listing
    assert facts("--dismiss", added["id"]).returncode == 0
    (left,) = json.loads(facts("--json").stdout)["facts"]
    assert left["overrides"][0]["text"] == HABIT
    assert facts("--pin", "a", "--dismiss", "b").returncode == 2
