"""What reaches the model after `everlog setup`, in each real client."""

import re
import shutil
import sys

from driver import each_client
from drivers.claude_code import ClaudeCode
from drivers.codex import Codex
from rig import quoted
from scripted_model import Step

from everlog.llm.agents import TOOLLESS_COMMAND

TOPIC = "Webhook signatures are rejected in production"
ANSWER = "The verifier signed re-serialised JSON, so it must sign the raw body"
KEY = "ghp_" + "aB3dE5gH7jK9" * 3
FIRST = f"{TOPIC}. Find the cause."


def where_we_are(text):
    return [block for block in quoted(text) if block.startswith("\nNow ") and TOPIC in block]


def recalled(requests):
    """The reply of the tool that was called between two requests."""
    before, after = requests
    return "\n".join(block for block in quoted(after) if block not in quoted(before))


def assert_sound(rig):
    assert rig.leftovers() == []
    checks = {check["name"]: check for check in rig.everlog("doctor")["checks"]}
    assert [checks[name] for name in ("parsing", "hooks", "model") if checks[name]["mend"]] == []
    assert rig.run("git", "status", "--porcelain", "--ignored") == ""


@each_client
def test_a_client_keeps_the_thread_across_sessions_and_compaction(rig, driver):
    client = driver(rig)
    rig.everlog("setup", "--yes")
    client.ask(FIRST, Step(f"{ANSWER}. I checked with {KEY} as the token."))
    assert rig.leftovers() == []
    # Nobody has run `sync`: the hooks alone have captured and embedded the session.
    stats = rig.everlog("stats")
    assert stats["embedded"] == stats["turns"] == 2

    second = "Why were our webhook signatures wrong?"
    requests = client.ask(second, client.call("recall", query=second), Step("Because of JSON."))
    assert where_we_are(requests[0])
    if client.passes_instructions:
        assert "past conversations" in requests[0]
    assert ANSWER in recalled(requests)
    assert second not in recalled(requests)
    assert "Answered from words only" not in recalled(requests)
    assert KEY not in "".join(requests)

    if client.ask_after_compaction:
        *_, request = client.ask_after_compaction("What is left to do?")
        assert where_we_are(client.since_compaction(request))

    assert_sound(rig)
    hits = rig.everlog("recall", "webhook signatures raw body", "--limit", "100")["hits"]
    assert [hit["text"] for hit in hits if quoted(hit["text"])] == []
    assert [hit["text"] for hit in hits].count(FIRST) == 1

    rig.everlog("uninstall", "--yes")
    [request] = client.ask("Hello again.")
    assert "everlog:" not in request
    assert "past conversations" not in request


@each_client
def test_a_fact_is_remembered_unasked_and_reaches_the_next_session(rig, driver):
    client, rule = driver(rig), "Migrations must not touch the staging database"
    said = "staging is off limits for migrations"
    rig.everlog("setup", "--yes")
    # The quotation is in the very prompt that the model is answering.
    call = client.call("remember", statement=rule, kind="rule", quote=said)
    requests = client.ask(f"Add the column. By the way, {said}.", call, Step("Added."))
    if client.passes_instructions:
        assert "call Everlog's `remember` tool" in requests[0]
    assert f"worded by assistant | rule | {rig.project.name}" in recalled(requests)
    assert rig.leftovers() == []

    [request] = client.ask("What next?", Step("Tests."))
    assert any(rule in block for block in quoted(request))
    assert_sound(rig)

    [fact] = rig.everlog("facts")["facts"]
    rig.everlog("forget", fact["quotation"]["record"], "--yes")
    assert rig.everlog("search", rule)["hits"] == []


def test_claude_code_refuses_the_tools_that_setup_has_not_allowed(rig):
    client, said = ClaudeCode(rig), "Staging is off limits for migrations."
    rig.everlog("setup", "--yes", "--no-allow-tools")
    client.ask(said, client.call("remember", statement=said, kind="rule", quote=said), Step("Oh."))
    assert rig.leftovers() == []
    assert not any(fact["quotation"] for fact in rig.everlog("facts")["facts"])


def test_work_started_in_claude_code_goes_on_in_codex(rig):
    claude, codex = ClaudeCode(rig), Codex(rig)
    rig.everlog("setup", "--yes")
    note = "The signature is mended; the replay window is still to do."
    draft = {"file_path": str(rig.project / "verify.py"), "content": "payload = raw_body\n"}
    steps = [Step(tool="Write", args=draft), claude.call("note", text=note), Step(f"{ANSWER}.")]
    claude.ask(FIRST, *steps)
    (rig.project / "verify.py").unlink()
    assert rig.leftovers() == []

    steps = [codex.call("recall", query="why were signatures rejected")]
    steps += [codex.call("replay", path="verify.py")]
    requests = codex.ask("Carry on with the verifier.", *steps, Step("Adding the window."))
    assert where_we_are(requests[0])
    assert any(note in block for block in quoted(requests[0]))
    assert ANSWER in recalled(requests[:2])
    assert "payload = raw_body" in recalled(requests[1:])
    assert_sound(rig)
    assert {session["client"] for session in rig.everlog("sessions")} >= {"claude-code", "codex"}


@each_client
def test_a_client_works_on_when_our_environment_is_deleted(rig, driver):
    client, environment = driver(rig), rig.environment()
    rig.everlog("setup", "--yes", python=environment / "bin/python")
    [request] = client.ask(FIRST, Step(ANSWER))
    assert quoted(request)
    assert rig.leftovers() == []
    assert rig.everlog("stats")["turns"] == 2

    shutil.rmtree(environment)
    [request] = client.ask("Is anybody there?", Step("Yes."))
    assert "Is anybody there?" in request
    assert quoted(request) == []
    # Neither the model, the terminal nor the transcript hears of a hook that failed.
    transcripts = [path.read_text() for path in rig.user.glob(".*/**/*.jsonl")]
    for text in (request, rig.stderr, *transcripts):
        assert not re.search(
            r"python: (not found|No such)|hook_\w*error|Hook\(s\) \S+ failed", text
        )


def test_claude_code_as_the_language_model_has_no_tools(rig):
    ClaudeCode(rig)
    rig.everlog("setup", "--yes")
    assert rig.leftovers() == []
    (rig.home / "config.toml").write_text(f"[llm]\ncommand = '{TOOLLESS_COMMAND}'\n")
    ask = "import sys, everlog.home as h; print(h.Home(sys.argv[1]).language_model.ask('Hello?'))"
    # The scripted model gives this reply only to a request that offers no tools.
    assert rig.run(sys.executable, "-P", "-c", ask, rig.home).strip() == "A title"
    assert rig.model.requests == []
    assert list(rig.user.glob(".claude/projects/*/*.jsonl")) == []
