"""`everlog resume`, in each real client."""

import pytest
from driver import each_client
from drivers.claude_code import ClaudeCode
from rig import quoted
from scripted_model import Step

from everlog.sources import registry

FIRST = "Webhook signatures are rejected in production. Find the cause."
ANSWER = "The verifier signed re-serialised JSON, so it must sign the raw body."
NEXT = "Now add the replay window."
KEY = "ghp_" + "aB3dE5gH7jK9" * 3


def turns(rig):
    rig.everlog("sync")
    return [hit["text"] for hit in rig.everlog("timeline", "--limit", "100")["hits"]]


@each_client
def test_a_deleted_session_is_resumed_with_its_old_turns(rig, driver):
    """Without `setup`, so that the old turns can only have come from the restored session."""
    client = driver(rig)
    client.ask(FIRST, client.shell("printf digest-%s 42"), Step(ANSWER))
    assert turns(rig) == [FIRST, ANSWER]
    client.delete()

    found = rig.everlog("resume")
    assert (found["client"], found["folder"]) == (client.name, str(rig.project))
    assert found["restored"]
    assert rig.everlog("resume")["restored"] == []
    [request] = client.ask_through(found["command"], NEXT, Step("Added."))
    assert [text for text in (FIRST, "digest-42", ANSWER, NEXT) if text not in request] == []

    assert turns(rig) == [FIRST, ANSWER, NEXT, "Added."]
    assert [one["turns"] for one in rig.everlog("sessions") if one["id"] == client.session] == [4]


@each_client
def test_a_resumed_session_lacks_what_was_forgotten(rig, driver):
    client = driver(rig)
    client.ask(FIRST, Step(f"{ANSWER} I checked with {KEY} as the token."))
    rig.everlog("sync")
    client.delete()
    rig.everlog("forget", "--text", KEY, "--yes")

    [request] = client.ask_through(rig.everlog("resume")["command"], NEXT, Step("Added."))
    assert ANSWER in request
    assert KEY not in request
    assert len(turns(rig)) == 4


@each_client
def test_a_session_of_claude_code_is_continued_elsewhere(rig, driver):
    if not registry.client(driver.name).resume.start:
        pytest.skip("This client cannot be started with a prompt.")
    claude, client = ClaudeCode(rig), driver(rig)
    draft = {"file_path": str(rig.project / "verify.py"), "content": "payload = raw_body\n"}
    steps = [Step(tool="Write", args=draft), claude.shell("sh -n /dev/null")]
    claude.ask(FIRST, *steps, Step(f"{ANSWER} I checked with {KEY} as the token."))
    rig.everlog("sync")

    found = rig.everlog("resume", "--in", client.name)
    assert found["handoff"] in found["command"]
    [request] = client.ask(found["handoff"], Step("I have read it."))
    [handoff] = quoted(request)
    assert [text for text in (FIRST, ANSWER, "verify.py") if text not in handoff] == []
    assert KEY not in request

    # The handoff is not the user's words, and a second one still knows the first request.
    said = turns(rig)
    assert (len(said), said[0], said[-1]) == (3, FIRST, "I have read it.")
    again = rig.everlog("resume", "--in", "any", "--print")["handoff"]
    assert FIRST in again
    assert "I have read it." in again
