import json

from click.testing import CliRunner

from everlog.cli.app import everlog
from everlog.sources.client_syntax import PLAN_TRAILER

OPTIONS = "Two ways:\n\n1. Poll the queue.\n2. Use a webhook.\n\nWhich do you prefer?"
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)


def sentences(story, *query, **filters):
    return [one.sentence() for one in story.told().decisions(*query, **filters)]


def test_answers_refusals_and_accepted_options_are_logged_with_what_they_respond_to(story):
    answered = (
        'User has answered your questions: "Which store?"="Postgres". You can now continue with'
    )
    story.use("AskUserQuestion", {"questions": []}, answered, minutes=50)
    story.use(
        "Bash", {"command": "make e2e"}, f"{REFUSED}too slow, skip it", error=True, minutes=40
    )
    story.say(OPTIONS, "assistant", minutes=31)
    story.say("let's do 2", minutes=30)
    assert sentences(story) == [
        "The user said “let's do 2” to “2. Use a webhook.”",
        "The user stopped `make e2e`, saying “too slow, skip it”",
        "Asked “Which store?”, the user answered “Postgres”",
    ]
    latest = story.memory.decisions("WEBHOOK", project="shop")
    assert [story.memory.show(one.source).record.text for one in latest] == [OPTIONS]
    arguments = ["--home", str(story.memory.home), "decisions", "postgres", "--json"]
    assert [one["kind"] for one in json.loads(CliRunner().invoke(everlog, arguments).output)] == [
        "answer"
    ]


def test_wording_alone_a_question_and_a_reservation_decide_nothing(story):
    story.say("We decided that this is broken.", minutes=50)
    story.use("Bash", {"command": "rm x"}, f"{REFUSED}why remove it?", error=True, minutes=40)
    story.say(OPTIONS, "assistant", minutes=31)
    story.say("2, but not yet", minutes=30)
    story.say("Shall I keep it, or split it (e.g., by month)?", "assistant", minutes=21)
    story.say("yes", minutes=20)
    assert sentences(story) == []


def test_only_an_approved_plan_is_logged(story):
    refused = "The user doesn't want to proceed with this tool use."
    story.use("ExitPlanMode", {"plan": "# Drop the table"}, refused, error=True, minutes=9)
    story.say(
        "Implement the following plan:\n\n# Batch the export\n\nIn pages of 500."
        + f"\n\n{PLAN_TRAILER}",
        minutes=8,
    )
    assert sentences(story) == ["The user approved the plan “Batch the export: In pages of 500.”"]


def test_a_curated_decision_stands_in_for_its_turn_until_it_is_dismissed(story):
    story.say(OPTIONS, "assistant", minutes=31)
    story.say("let's do 2", minutes=30)
    memory = story.told()
    stored = memory.remember(
        "Orders arrive by webhook.", kind="decision", quote="Use a webhook.", cwd=story.shop
    )
    assert [(one.kind, one.text) for one in memory.decisions(project="shop")] == [
        ("curated", "Orders arrive by webhook.")
    ]
    memory.dismiss_fact(stored.fact.id)
    assert [one.kind for one in memory.decisions()] == ["acceptance"]


def test_a_credential_in_a_proposal_is_masked(story):
    key = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    story.say(f"Shall I deploy with {key}?", "assistant", minutes=9)
    story.say("yes", minutes=8)
    (logged,) = sentences(story)
    assert "deploy" in logged and key[4:14] not in logged


def test_a_yes_that_is_interrupted_at_once_decides_nothing(story):
    story.say("Shall I poll the queue?", "assistant", minutes=31)
    story.say("yes", minutes=30)
    story.say("[Request interrupted by user]", minutes=29.9)
    story.say("Shall I use a webhook?", "assistant", minutes=21)
    story.say("yes", minutes=20)
    story.say("[Request interrupted by user]", minutes=5)
    assert sentences(story) == ["The user said “yes” to “Shall I use a webhook?”"]
    assert story.memory.brief(now=story.now).text.count("“yes” (interrupted at once)") == 1
