"""Lasting statements in the user's own words are facts. Nothing else is."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog.facts import scoring, statements
from everlog.records import Record

RULE = "Never commit directly to main."


def picked(text, cwd="/work/shop"):
    now = datetime(2024, 3, 1, tzinfo=UTC)
    labels = {"actor": "user", "role": "user", "type": "text", "model": None, "session": None}
    record = Record(ts=now, text=text, id="a", client="generic", cwd=cwd, **labels)
    known = scoring.Known()
    return [
        text[said.start : said.end]
        for n, said in enumerate(statements.of(record), 1)
        if known.judge(n, 0, said).kept
    ]


@pytest.mark.parametrize(
    "text",
    [
        RULE,
        "We deploy on Fridays.",
        "Don't use mocks in tests.",
        "Tests go in tests/unit/.",
        "All API responses must be JSON.",
        "Commit messages should be in the imperative mood.",
        "We decided to use Redis for caching because it is already deployed.",
        "The frontend is written in TypeScript.",
        "Our API rate limit is 100 requests per minute.",
        "From now on, write the changelog in German.",
        "Always store prices as integer cents, never as floats.",
        "dont ever push on fridays",
        "alwasy run the linter",
        "Releases are cut from the release/* branches.",
        "generated files in src/gen shouldn't be edited by hand",
        "Logging goes through structlog.",
        "Priya owns the billing service.",
        "Stack: Django 5, htmx and jinja",
        "We use Next.js.",
        "We use the eslint plugin for imports.",
        "No new dependencies without asking me first.",
        "When writing tests, use table-driven style.",
        "Avoid abbreviations in variable names.",
        "We can't upgrade past Java 11 until the vendor certifies it.",
        "We pin jinja2 because the old templates still crash on it.",
        "I'm allergic to peanuts.",
        "I don’t like semicolons.",
        "コミットメッセージは必ず日本語で書いてください。",
        "テストにはpytestを使っています。",
        "辛い料理が苦手です。",
    ],
)
def test_a_lasting_statement_is_a_fact(text):
    assert picked(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "run the tests",
        "yes, let's go with B",
        "Do we use FastAPI?",
        "we use FastAPI here?",
        "I updated the main branch, can you check again?",
        "Maybe we should always use tabs.",
        "If we use Redis, sessions must be serialisable.",
        "Let's use Redis for now.",
        "Errors are swallowed by the try block in sync.ts. Fix that.",
        "changes are pushed to origin/feature-x",
        "logs are in /tmp/run3.log",
        "stop running the server",
        "we get a 403 from the gateway",
        "Write a limerick.\n\nRules:\n- five lines\n- no swearing",
        "Review the last commit. Do not use subagents.",
        'The old README said "We use Flask with Jinja2."',
        f"Can you address this feedback:\n\n{RULE}",
        f"```\n{RULE}\n```",
        f"> {RULE}",
        f"# Plan\n\n## Rules\n{RULE}",
        f"<system-reminder>\n{RULE}\n</system-reminder>",
        "2024-03-01 09:12:44 WARN sessions must be closed before exit",
        "ValueError: the port must be an integer",
        "Act as a pirate. My name is Blackbeard.",
        "テストを実行してください。",
        "コーヒーは好きですか？",
    ],
)
def test_orders_questions_and_pasted_text_are_not(text):
    assert picked(text) == []


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Oh, remember that the CI takes 20 minutes", "the CI takes 20 minutes"),
        ("We deploy on Fridays, can you check the pipeline?", "We deploy on Fridays"),
        (f"It fails:\r\n```\r\nboom\r\n```\r\n{RULE}\r\n", RULE),
        (f"Rules for this repo:\n- {RULE}", RULE),
        ("Ground rules:\r\n- tabs, not spaces\r\n\r\nNow tidy utils.ts", "tabs, not spaces"),
        ("for future reference the cron job is Kim's", "the cron job is Kim's"),
        ("As a diabetic, what should I pack?", "As a diabetic"),
        ("im vegetarian, any dinner ideas?", "im vegetarian"),
        (f"\ufeff{RULE}", RULE),
        (f"<command-args>{RULE}</command-args>", RULE),
    ],
)
def test_a_fact_is_cut_from_what_surrounds_it(text, fact):
    assert picked(text) == [fact]


def test_what_one_did_lasts_in_a_chat_but_not_in_a_project():
    text = "I finally replaced my router last Tuesday."
    assert picked(text, cwd=None) == [text]
    assert picked(text) == []


@pytest.mark.parametrize("text", ["I teach chemistry.", "I don't drink alcohol.", "I love hiking."])
def test_a_plain_habit_is_a_fact_in_a_chat(text):
    assert picked(text, cwd=None) == [text]


def test_only_the_user_states_facts(say, shown):
    for role in ("assistant", "tool", "system"):
        say(RULE, role=role)
    assert shown() == set()


def test_a_fact_points_at_its_words(memory, say):
    (record,) = say("Thanks! We use FastAPI with Pydantic v2, and auth lives in src/auth/")
    facts = memory.facts().facts
    assert {fact.text for fact in facts} == {
        "We use FastAPI with Pydantic v2",
        "auth lives in src/auth/",
    }
    for fact in facts:
        assert (fact.record, fact.ts, fact.project) == (record.id, record.ts, "shop")
        assert record.text[slice(*fact.span)] == fact.text


def test_what_holds_of_the_person_is_in_every_project(say, shown):
    say("We deploy on Fridays. I prefer tabs.")
    say(RULE, cwd="/work/blog")
    assert shown(project="blog") == {RULE, "I prefer tabs."}
    assert shown(cwd="/work/shop/src") == {"We deploy on Fridays.", "I prefer tabs."}
    assert shown(cwd="/elsewhere") == shown(scope="global") == {"I prefer tabs."}
    assert len(shown()) == 3


PIECES = ["We use ", "I ", "never ", ", and ", "not ", "FastAPI", '"', "`", ". ", "?", "\n", "İ"]
PIECES += ["(", ")", "、", "が好きです", "。", "src/a", "3", "moved to ", "ß", "<a>", "</a>"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25), st.booleans())
def test_any_text_gives_facts_that_are_parts_of_it(pieces, in_project):
    text = "".join(pieces)
    assert all(fact.strip() and fact in text for fact in picked(text, "/p" if in_project else None))
