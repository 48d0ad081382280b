"""`everlog resume`, in each real client."""

import shutil

import pytest
from driver import each_client
from drivers.claude_code import ClaudeCode
from drivers.codex import Codex
from rig import quoted
from scripted_model import Step

from everlog.sources import registry

FIRST = "Webhook signatures are rejected in production. Find the cause."
ANSWER = "The verifier signed re-serialised JSON, so it must sign the raw body."
NEXT = "Now add the replay window."
ASIDE = "Between us, I am taking a job in Lisbon."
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
    client.ask(ASIDE, Step("I see."), resume=True)
    rig.everlog("sync")
    client.delete()
    [aside] = rig.everlog("search", ASIDE, "--origin", "human")["hits"]
    rig.everlog("forget", aside["id"], "--yes")
    rig.everlog("forget", "--text", KEY, "--yes")

    [request] = client.ask_through(rig.everlog("resume")["command"], NEXT, Step("Added."))
    assert ANSWER in request
    assert [text for text in (KEY, "Lisbon") if text in request] == []
    assert turns(rig)[2:] == ["I see.", NEXT, "Added."]


@each_client
def test_a_session_is_resumed_where_its_folder_has_moved(rig, driver):
    client = driver(rig)
    client.ask(FIRST, Step(ANSWER))
    rig.everlog("sync")
    client.delete()
    rig.project = rig.project.rename(rig.project.with_name("store"))
    client.configure()

    found = rig.everlog("resume", client.session)
    assert found["folder"] == str(rig.project)
    if registry.client(client.name).resume.needs_its_folder:
        assert "Create that folder and resume again" in found["notices"][-1]
        rig.project = rig.project.rename(rig.project.with_name("shop"))
        found = rig.everlog("resume", client.session)
    steps = [client.shell("printf 'in-%s' $PWD"), Step("Added.")]
    *_, request = client.ask_through(found["command"], NEXT, *steps)
    assert [text for text in (FIRST, ANSWER, f"in-{rig.project}") if text not in request] == []
    assert turns(rig) == [FIRST, ANSWER, NEXT, "Added."]


@pytest.mark.parametrize("driver", [ClaudeCode, Codex], ids=lambda driver: driver.name)
def test_a_fork_is_resumed_with_what_it_needs_of_its_parent(rig, driver):
    client = driver(rig)
    client.ask(FIRST, client.shell("seq 100000"), Step(ANSWER))
    fork = {
        "claude-code": ["claude", "--resume", client.session, "--fork-session"],
        "codex": ["codex", "fork", client.session],
    }
    client.ask_through(fork[client.name], "Try it another way.", Step("Tried."))
    rig.everlog("sync")
    [folder] = rig.user.glob("/".join(client.transcript.split("/")[:2]))
    held = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    shutil.rmtree(folder)

    found = rig.everlog("resume")
    assert found["session"]["id"] != client.session
    assert [path for path in held if not path.exists() or path.read_bytes() != held[path]] == []
    [request] = client.ask_through(found["command"], NEXT, Step("Added."))
    assert [text for text in (FIRST, ANSWER, "Tried.") if text not in request] == []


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
