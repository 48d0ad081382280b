"""Lasting statements in the user's own words are facts. Nothing else is."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog.facts import statements
from everlog.facts.known import Known
from everlog.records import Record

RULE = "Never commit directly to main."


def picked(text, cwd="/work/shop"):
    now = datetime(2024, 3, 1, tzinfo=UTC)
    labels = {"actor": "user", "role": "user", "type": "text", "model": None, "session": None}
    record = Record(ts=now, text=text, id="a", client="generic", cwd=cwd, **labels)
    known = Known()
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
        "From now on, write the changelog in German.",
        "Always store prices as integer cents, never as floats.",
        "dont ever push on fridays",
        "Stack: Django 5, htmx and jinja",
        "We use Next.js.",
        "No new dependencies without asking me first.",
        "When writing tests, use table-driven style.",
        "I'm allergic to peanuts.",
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
        "we do another PR for the double fetch",
        "we use a mutex here",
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
        ("can you plan a dinner, I'm lactose intolerant", "I'm lactose intolerant"),
        ("skip the satay because my son is allergic to nuts", "my son is allergic to nuts"),
        ("long day, I have asthma so keep the run short", "I have asthma"),
        ("高血圧なので塩分控えめで", "高血圧"),
        ("im vegetarian, any dinner ideas?", "im vegetarian"),
        (f"\ufeff{RULE}", RULE),
        (f"<command-args>{RULE}</command-args>", RULE),
    ],
)
def test_a_fact_is_cut_from_what_surrounds_it(text, fact):
    assert picked(text) == [fact]


@pytest.mark.parametrize(
    "text",
    [
        "My name is Dana.",
        "Call me Ted.",
        "I teach chemistry.",
        "I'm a nurse.",
        "I don't drink alcohol.",
        "My daughter Mia has a severe nut allergy.",
        "We live in Leeds.",
        "From now on, give temperatures in Celsius.",
        "I'm a retired surveyor.",
        "Marg, my wife, is coeliac.",
        "My husband works as a pilot.",
        "We have a beagle called Biscuit.",
        "I've been vegetarian for ten years.",
        "I was diagnosed with ADHD last year.",
        "I hate coriander.",
        "I'd like you to always answer in French.",
        "看護師をしています。",
        "妻と娘の三人暮らしです。",
        "私の名前は佐藤です。",
        "卵アレルギーがあります。",
        "福岡に住んでいます。",
        "銀行で働いています。",
        "私はベジタリアンです。",
        "これからは敬語を使わないでください。",
    ],
)
def test_a_plain_lasting_statement_is_a_fact_in_a_chat(text):
    assert picked(text, cwd=None) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "my laptop is at 5%",
        "I finally replaced my router last Tuesday.",
        "I'll make my own croutons from now on.",
        "My friend is allergic to shellfish.",
        "I'm a beginner.",
        "I love this recipe.",
        "I have a question about diabetes.",
        "In the story, I'm a doctor.",
        "she said, I'm a doctor",
        "What if I moved to Lisbon, I'm a nurse",
        "主人公は東京に住んでいます。",
        "Suppose I live in Oslo, and I work at a bank.",
        "Translate into French. I live in Paris. I am a doctor.",
        "英語にして。私は大阪に住んでいます。",
        "友達が京都に住んでいます。",
        "もし沖縄に住んでいたら、犬を飼っています。",
    ],
)
def test_what_passes_or_is_not_the_user_s_own_is_no_fact_in_a_chat(text):
    assert picked(text, cwd=None) == []


def test_a_role_play_goes_on_in_the_next_messages_of_its_session(memory, shown):
    memory.add("Let's play a game: you are a detective.", ts="2024-03-01T09:00Z", session="a")
    assert shown() == set()
    memory.add("My name is Arsène.", ts="2024-03-01T09:05Z", session="a")
    memory.add("My name is Dana.", ts="2024-03-01T09:10Z", session="b")
    memory.add("I live in Leeds.", ts="2024-03-02T09:00Z", session="a")
    assert shown() == {"My name is Dana.", "I live in Leeds."}


@pytest.mark.parametrize(
    ("text", "cwd", "personal"),
    [
        ("I'm vegetarian.", None, True),
        ("I'm vegetarian.", "/work/shop", True),
        ("I prefer aisle seats.", None, True),
        ("辛い料理が苦手です。", None, True),
        ("I prefer tabs.", None, False),
        ("Always answer in German.", None, False),
        (RULE, "/work/shop", False),
    ],
)
def test_a_fact_is_personal_or_about_work(memory, say, text, cwd, personal):
    say(text, cwd=cwd)
    assert [fact.personal for fact in memory.facts().facts] == [personal]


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
