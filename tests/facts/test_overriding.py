"""Repeats merge, and a correction replaces what it touches and no more."""

import pytest

STACK = "We use FastAPI with Pydantic v2, and auth lives in src/auth/"


@pytest.mark.parametrize(
    ("earlier", "later", "cwd"),
    [
        ("Always use npm.", "Use pnpm instead of npm.", "/work/shop"),
        ("We use MySQL.", "We switched to Postgres last week.", "/work/shop"),
        ("We use Redis for caching.", "We no longer use Redis.", "/work/shop"),
        ("The API timeout is 30 seconds.", "The API timeout is 60 seconds.", "/work/shop"),
        ("We deploy on Fridays.", "We deploy on Tuesdays now.", "/work/shop"),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs.", "/work/shop"),
        ("認証はsrc/auth/にあります。", "認証はsrc/security/に移動しました。", "/work/shop"),
        ("CIではnpmを使っています。", "今後はnpmではなくpnpmを使ってください。", "/work/shop"),
        ("Never use default exports.", "Default exports are fine now.", "/work/shop"),
        ("Docs live in wiki/.", "the docs are under site/content now", "/work/shop"),
        ("My manager is Tomasz.", "My new manager is Ana.", None),
        ("I live in Berlin.", "I moved to Lisbon last month.", None),
        ("I'm vegetarian.", "I'm not vegetarian anymore.", None),
        ("I keep my passport in the desk.", "I keep my passport in the safe.", None),
        ("I see Dr. Lang every two weeks.", "I see Dr. Lang every week.", None),
        ("I have 80 subscribers.", "My subscriber count is 95.", None),
        ("I swim on Mondays and Fridays.", "I swim four times a week.", None),
        ("I have two cats.", "I have three cats now.", None),
        ("My favourite colour is blue.", "My favourite colour is green.", None),
        ("My sister lives in Denver.", "My sister moved to Austin.", None),
        ("東京に住んでいます。", "先月、大阪に引っ越しました。", None),
        ("コーヒーが好きです。", "コーヒーは苦手です。", None),
    ],
)
def test_the_later_statement_is_the_current_one(memory, say, earlier, later, cwd):
    say(earlier, later, cwd=cwd)
    (fact,) = memory.facts().facts
    assert (fact.text, [old.text for old in fact.overrides]) == (later, [earlier])


@pytest.mark.parametrize(
    ("earlier", "later", "cwd"),
    [
        ("We use Redis for caching.", "We use Redis for queues.", "/work/shop"),
        ("We use MySQL for the blog.", "We switched to Postgres for billing.", "/work/shop"),
        ("Tests go in tests/unit/.", "We moved the docs to site/docs/.", "/work/shop"),
        ("Auth lives in src/auth/.", "The auth tests live in tests/auth/.", "/work/shop"),
        ("We use pytest for unit tests.", "We use pytest for smoke tests.", "/work/shop"),
        ("The read timeout is 30 seconds.", "The write timeout is 60 seconds.", "/work/shop"),
        ("Staging runs on Postgres 15.", "Production runs on Postgres 14.", "/work/shop"),
        ("I did a 30-mile ride last weekend.", "I'm planning a 50-mile ride on Sunday.", None),
        ("東京に住んでいます。", "兄は大阪に住んでいます。", None),
        ("I have a dog named Rex.", "I have a cat named Tom.", None),
        ("I have 12 rare stamps.", "I have 5 rare books.", None),
        ("I ran 5 miles on March 3rd.", "I ran 8 miles on March 9th.", None),
    ],
)
def test_statements_that_can_both_hold_both_stand(say, shown, earlier, later, cwd):
    say(earlier, later, cwd=cwd)
    assert shown() == {earlier, later}


def test_what_a_correction_did_not_touch_still_stands(say, shown):
    say(STACK, "we moved auth to src/security/")
    assert shown() == {"We use FastAPI with Pydantic v2", "we moved auth to src/security/"}
    say("We upgraded to Pydantic v3.")
    assert shown() == {
        "We use FastAPI",
        "We upgraded to Pydantic v3.",
        "we moved auth to src/security/",
    }


def test_a_correction_passes_however_plainly_it_is_put(say, shown):
    plain = "the timeout is more like 60 seconds now"
    say(plain, cwd="/work/blog")
    say("The timeout is 30 seconds.", plain)
    assert shown(project="blog") == set()
    assert shown(project="shop") == {plain}


def test_repeats_are_merged(memory, say):
    first, *again = say("We deploy on Fridays.", "we deploy on fridays", "We deploy on Fridays!")
    (fact,) = memory.facts().facts
    assert (fact.record, fact.repeats) == (first.id, [record.id for record in again])


def test_going_back_is_no_repeat_and_the_timeline_has_every_step(memory, say):
    records = say("We use MySQL.", "We switched to Postgres.", "We went back to MySQL.")
    (fact,) = memory.facts().facts
    assert [step.record for step in (fact, *fact.overrides)] == [r.id for r in reversed(records)]


def test_facts_stand_as_of_a_moment(say, shown):
    say("We use MySQL.", "We switched to Postgres.")
    assert shown(now="2024-02-28") == set()
    assert shown(now="2024-03-01T12:00") == {"We use MySQL."}
    assert shown(now="2024-03-03") == {"We switched to Postgres."}


def test_a_correction_stays_within_its_project_and_speaker(say, shown):
    say("We use MySQL.")
    say("We switched to Postgres.", cwd="/work/blog")
    say("I live in Berlin.", cwd=None, actor="Ada")
    say("I live in Lisbon.", cwd=None, actor="Ben")
    assert len(shown()) == 4
