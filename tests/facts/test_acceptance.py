import pytest

from everlog.facts.acceptance import accepted

PROPOSAL = "I suggest keeping the sessions in Redis. Shall I go ahead?"
CHOICE = """There are three options:

1. Keep the sessions in Redis.
2. Keep the sessions in Postgres.
   It is there already.
3. Keep them in signed cookies.

Which do you prefer?"""


def taken(proposal, reply):
    span = accepted(proposal, reply)
    return span and proposal[slice(*span)].strip()


@pytest.mark.parametrize(
    "reply",
    [
        "ok, go with that",
        "Yes",
        "ok",
        "yes please",
        "Sounds good, thanks!",
        "LGTM",
        "great, let's do it",
        "yes and add a test for it",
        "Go ahead.",
        "yeah set it up",
        "はい、それでお願いします",
        "それでいきましょう",
        "その方針で進めてください。",
        "ＯＫです",
    ],
)
def test_consent_accepts_the_whole_proposal(reply):
    assert taken(PROPOSAL, reply) == PROPOSAL


@pytest.mark.parametrize(
    "reply",
    [
        "no",
        "No, go with Postgres",
        "ok?",
        "Why Redis?",
        "yes but keep it in memory",
        "ok, use Postgres instead",
        "don't do it",
        "ok, now fix the failing test",
        "thanks",
        "use Postgres",
        "yesterday it worked",
        "let me think",
        "いいえ",
        "はい、でもPostgresにしてください",
        "それでいいですか",
        "やめておきましょう",
        "",
    ],
)
def test_a_refusal_a_question_or_another_subject_accepts_nothing(reply):
    assert accepted(PROPOSAL, reply) is None


@pytest.mark.parametrize(
    "reply",
    ["let's do 2", "2", "option 2 please", "ok, the second one", "2でお願いします", "２番で"],
)
def test_a_choice_accepts_that_option_only(reply):
    assert taken(CHOICE, reply) == "2. Keep the sessions in Postgres.\n   It is there already."


def test_the_last_option_ends_with_its_list():
    assert taken(CHOICE, "3") == "3. Keep them in signed cookies."
    assert taken("**1. Redis**\nFast.\n**2. Files**\nSlow.\n\nWhich?", "2") == "**2. Files**\nSlow."


@pytest.mark.parametrize("reply", ["yes", "let's do 4", "1. yes\n2. the blue one", "1 and 2"])
def test_an_unclear_choice_accepts_nothing(reply):
    assert accepted(CHOICE, reply) is None


def test_named_options_outrank_the_steps_inside_them():
    proposal = "## Option A\n\n1. Add Redis\n2. Move\n\n## Option B\n\nUse cookies.\n\nWhich one?"
    assert taken(proposal, "B") == "## Option B\n\nUse cookies."


def test_a_yes_to_alternatives_accepts_the_recommended_one():
    assert taken(f"{CHOICE} I recommend option 1.", "ok") == "1. Keep the sessions in Redis."
    assert accepted("Shall I use Redis or Postgres?", "yes") is None


def test_acknowledging_a_report_accepts_nothing():
    assert accepted("The README says to always deploy on Fridays.", "ok") is None
