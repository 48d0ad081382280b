"""Repeats merge, and a correction replaces what it touches and no more."""

import pytest

STACK = "We use FastAPI with Pydantic v2, and auth lives in src/auth/"


@pytest.mark.parametrize(
    ("earlier", "later", "cwd"),
    [
        ("Always use npm.", "Use pnpm instead of npm.", "/work/shop"),
        ("We use MySQL.", "We switched to Postgres last week.", "/work/shop"),
        ("We use Redis for caching.", "We no longer use Redis.", "/work/shop"),
        ("We use Redis.", "We migrated from Redis to Valkey.", "/work/shop"),
        ("we use yarn here", "we've switched to pnpm, merged friday", "/work/shop"),
        ("We deploy on Fridays.", "We deploy on Tuesdays now.", "/work/shop"),
        ("We deploy to Heroku.", "We deploy to Render now.", "/work/shop"),
        ("認証はsrc/auth/にあります。", "認証はsrc/security/に移動しました。", "/work/shop"),
        ("CIではnpmを使っています。", "今後はnpmではなくpnpmを使ってください。", "/work/shop"),
        ("Never use default exports.", "Default exports are fine now.", "/work/shop"),
        ("Docs live in wiki/.", "the docs are under site/content now", "/work/shop"),
        ("I live in Berlin.", "I moved to Lisbon last month.", None),
        ("I work at Acme.", "I work at Globex now.", None),
        ("I'm vegetarian.", "I'm not vegetarian anymore.", None),
        ("I'm allergic to eggs.", "I'm no longer allergic to eggs.", None),
        ("I'm vegan.", "I'm pescatarian now.", None),
        ("I hate olives.", "I love olives now.", None),
        ("I don't drink coffee.", "I drink coffee now.", None),
        ("I'm a nurse at Mercy.", "I got a new job at Kaiser.", None),
        ("I work at Acme.", "I left Acme last week.", None),
        ("I have a dog named Rex.", "Rex died last week.", None),
        ("My daughter Ida lives in Perth.", "Ida has moved to Sydney.", None),
        ("ベジタリアンです。", "もうベジタリアンではありません。", None),
        ("通知はSlackを使っています。", "通知はTeamsに変更しました。", "/work/shop"),
        ("I have two cats.", "I have three cats now.", None),
        ("My sister lives in Denver.", "My sister moved to Austin.", None),
        ("東京に住んでいます。", "先月、大阪に引っ越しました。", None),
    ],
)
def test_an_explicit_correction_replaces(memory, say, earlier, later, cwd):
    say(earlier, later, cwd=cwd)
    (fact,) = memory.facts().facts
    assert (fact.text, [old.text for old in fact.overrides]) == (later, [earlier])


@pytest.mark.parametrize(
    ("earlier", "later", "cwd"),
    [
        ("We use Redis for caching.", "We use Redis for queues.", "/work/shop"),
        ("We use MySQL for the blog.", "We switched to Postgres for billing.", "/work/shop"),
        ("Tests go in tests/unit/.", "We moved docs to site/docs/.", "/work/shop"),
        ("Auth lives in src/auth/.", "The auth tests live in tests/auth/.", "/work/shop"),
        ("We use pytest for unit tests.", "We use pytest for smoke tests.", "/work/shop"),
        ("We deploy on Fridays.", "We deploy on Tuesdays.", "/work/shop"),
        ("We support Linux.", "We support Windows now.", "/work/shop"),
        ("Never deploy on Fridays.", "From now on, never deploy on Mondays.", "/work/shop"),
        ("We use C++.", "We use C#.", "/work/shop"),
        ("東京に住んでいます。", "兄は大阪に引っ越しました。", None),
        ("えびアレルギーです。", "そばアレルギーです。", None),
        ("I have a dog named Rex.", "I have a cat named Tom.", None),
        ("My son is allergic to peanuts.", "My son is also allergic to cats.", None),
        ("My son is allergic to peanuts.", "My son is allergic to cats now.", None),
        ("I'm allergic to peanuts.", "I'm no longer allergic to cats.", None),
        ("I'm vegetarian.", "My wife is not vegetarian anymore.", None),
        ("I'm vegetarian and allergic to nuts.", "I'm not vegetarian anymore.", None),
        ("I live in Berlin.", "My sister moved to Austin.", None),
        ("I live in Berlin.", "We moved to Postgres.", None),
        ("I live in Berlin.", "I moved to decaf.", None),
        ("I live in Berlin.", "I moved to Gmail.", None),
        ("I live in Berlin.", "I moved from Evernote to Bear.", None),
        ("I'm a nurse.", "I got a new job at Kaiser.", None),
        ("My daughter Mia lives in Rome.", "My daughter Eva moved to Oslo.", None),
        ("テストはjestを使っています。", "テストはCIで流すことにしました。", "/work/shop"),
        ("I work at Acme.", "I also work at Globex now.", None),
    ],
)
def test_statements_that_can_both_hold_both_stand(say, shown, earlier, later, cwd):
    say(earlier, later, cwd=cwd)
    assert shown() == {earlier, later}


@pytest.mark.parametrize(
    ("fact", "remark", "cwd"),
    [
        ("My name is Dana.", "Call me a taxi.", None),
        ("I'm allergic to peanuts.", "I use almonds instead of peanuts.", None),
        ("I work at Acme.", "I have a new job interview.", None),
        ("I work at Acme.", "I started at the gym.", None),
        ("I live in Berlin.", "I moved to the couch.", None),
        ("I live in Berlin.", "If I moved to Lisbon, what would rent be?", None),
        ("I live in Berlin.", "Anna moved to York.", None),
        ("I'm allergic to cats.", "My cat died.", None),
        ("I have a dog.", "My phone died.", None),
        ("I don't drink.", "I need a drink now.", None),
        ("銀行で働いています。", "田中が退職しました。", None),
        ("Always squash commits.", "I dropped the commit.", "/work/shop"),
        ("We use Postgres.", "Use SQLite instead of Postgres for now.", "/work/shop"),
        ("We use Postgres.", "Use SQLite instead of Postgres for the demo.", "/work/shop"),
    ],
)
def test_a_passing_remark_hides_nothing(say, shown, fact, remark, cwd):
    say(fact, remark, cwd=cwd)
    assert shown() == {fact}


def test_what_a_correction_did_not_touch_still_stands(say, shown):
    say(STACK, "we moved auth to src/security/", "We no longer use Pydantic.")
    assert shown() == {
        "We use FastAPI with Pydantic v2",
        "we moved auth to src/security/",
        "We no longer use Pydantic.",
    }


def test_a_plain_correction_is_a_fact_only_where_it_corrects_one(say, shown):
    plain = "the docs are under site/ now"
    say(plain, cwd="/work/blog")
    say("Docs live in wiki/.", plain)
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
    say("I moved to Lisbon.", cwd=None, actor="Ben")
    assert len(shown()) == 4
