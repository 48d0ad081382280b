"""Copilot CLI's events, hooks and settings."""

import json

import pytest
from sources.copilot_lines import asks, called, event, start
from sources.test_speakers import kinds, read, tokens, turns
from sources.writers import SESSION, SHOP, grow, lines, prompts, stored_bytes, uid, write

from everlog.hooks import events
from everlog.origin import origin_of

FILE = f"{SHOP}/kiln.py"


def test_only_the_human_speaks_for_the_human(memory, tmp_path):
    data = lines(
        start(),
        event(1, "hook.end", output={"additionalContext": "Where we are"}),
        asks(2, "Cool it.", attachments=[{"type": "blob", "displayName": "a.png", "data": "AAAA"}]),
        asks(3, "Keep going.", isAutopilotContinuation=True),
        asks(4, "How to read a PDF", source="skill-pdf"),
        asks(5, "Look around.", "child", source=f"agent-{SESSION}"),
        event(6, "assistant.message", "child", content="It is small."),
        event(7, "system.notification", content="The shell has ended."),
        event(8, "session.compaction_complete", success=True, summaryContent="We cooled it."),
    )
    records = read(memory, tmp_path, data)

    assert turns(records) == ["Cool it."]
    assert kinds(records) == [
        *("injected", "attachment", "notification", "notification", "task", "notification"),
        *("compaction", "summary"),
    ]
    assert [origin_of(r) for r in records if r.agent] == ["agent", "agent"]
    assert {(r.session, r.branch, r.remote) for r in records} == {
        (SESSION, "main", "example.com/a/b")
    }
    assert not any("AAAA" in r.text for r in records)


def test_answers_and_refusals_are_the_users_turns(memory, tmp_path):
    refusal = {"message": "The user rejected this tool call. User feedback: Keep the logs."}
    data = lines(
        start(),
        *called(1, "ask_user", {"question": "Which cone?"}, "User selected: Cone 6"),
        *called(3, "bash", {"command": "rm log"}, None, success=False, error=refusal),
        *called(5, "bash", {"command": "cat notes"}, "User responded: not the user"),
    )

    assert turns(read(memory, tmp_path, data)) == [
        ("answer", "Cone 6", "Which cone?"),
        ("refusal", "Keep the logs.", "bash\ncommand: rm log"),
    ]


def test_a_result_is_without_what_hooks_added_and_everlogs_is_an_echo(memory, tmp_path):
    output = "boom\n<shellId: 0 completed with exit code 2>"
    added = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nA hint'
    data = lines(
        start(),
        *called(1, "bash", {"command": "make"}, output + added),
        *called(3, "everlog-recall", {"query": "kiln"}, "Old words"),
    )
    results = [r for r in read(memory, tmp_path, data) if r.type == "result"]

    assert [(r.text, r.error, r.echo) for r in results] == [
        (output, True, False),
        ("Old words", False, True),
    ]


def test_tokens_are_counted_once_in_old_and_new_versions(memory, tmp_path):
    usage = {"inputTokens": 100, "outputTokens": 7, "cacheReadTokens": 60}
    data = lines(
        start(),
        event(1, "assistant.message", content="Old.", outputTokens=3),
        event(2, "session.usage_record", usage=usage),
        event(3, "assistant.message", content="New.", reasoningText="Hm.", outputTokens=7),
    )

    assert tokens(read(memory, tmp_path, data)) == (100, 10, 60)


@pytest.mark.parametrize("as_object", [False, True])
def test_a_viewed_file_replays_through_an_edit_and_a_patch(memory, tmp_path, as_object):
    viewed = {"content": "1\ta\nb\n", "detailedContent": "@@ -1,3 +1,3 @@\n 1\ta\n b\n \n"}
    part = {"content": "1\ta", "detailedContent": "@@ -1,1 +1,1 @@\n 1\ta\n"}
    patch = "*** Begin Patch\n*** Update File: kiln.py\n@@\n-c\n+d\n*** End Patch"
    data = lines(
        start(),
        *called(1, "view", {"path": FILE}, "", result=viewed),
        *called(3, "edit", {"path": FILE, "old_str": "b", "new_str": "c"}, "Updated."),
        *called(5, "apply_patch", {"input": patch} if as_object else patch, "Modified."),
        *called(7, "view", {"path": FILE, "view_range": [1, 1]}, "", result=part),
    )
    read(memory, tmp_path, data)

    assert memory.replay(FILE).content == "1\ta\nd\n"


def test_a_fork_adds_only_what_is_new(memory, tmp_path):
    read(memory, tmp_path, lines(start(5, uid("fork")), asks(1, "One."), asks(6, "Two.")))
    records = read(memory, tmp_path, lines(start(), asks(1, "One.")), "b.jsonl")

    assert [(r.text, r.session) for r in records] == [("One.", SESSION), ("Two.", uid("fork"))]


def test_a_forgotten_prompt_stays_out_of_a_session_that_goes_on(memory, user_home):
    said = "The heron nests behind the kiln."
    folder = user_home / ".copilot/session-state" / SESSION
    write(folder / "workspace.yaml", f"name: {said}\n".encode())
    entries = [
        start(),
        event(1, "hook.start", input={"prompt": said}),
        asks(2, said, delivery="idle"),
    ]
    path = write(folder / "events.jsonl", lines(*entries, asks(3, "Fine.")))
    memory.sync()
    memory.forget(next(r.id for r in memory.records() if r.text == said))
    grow(path, lines(asks(4, "More.")))
    memory.sync()
    memory.reparse()

    assert prompts(memory) == ["Fine.", "More."]
    assert {(r.branch, r.remote) for r in memory.records(type="text")} == {
        ("main", "example.com/a/b")
    }
    assert b"heron" not in stored_bytes(memory)
    assert b'"delivery": "idle"' in stored_bytes(memory)  # or the client would not resume it


def heard(name, **payload):
    return events.parse("copilot-cli", json.dumps({"sessionId": SESSION} | payload).encode(), name)


def test_hooks_hear_the_user_and_failed_commands_only(user_home):
    prompt = heard("userPromptSubmitted", prompt="Hello", cwd=SHOP)
    assert (prompt.kind, prompt.session, prompt.prompt) == ("prompt", SESSION, "Hello")
    assert prompt.transcript == str(user_home / ".copilot/session-state" / SESSION / "events.jsonl")
    assert json.loads(events.reply(prompt, ["Hi"])) == {"additionalContext": "Hi"}
    assert heard("userPromptSubmitted", prompt="Go", agentId="a", parentAgentId="b").kind == "other"

    for code, kind in ((0, "request"), (1, "failure")):
        result = {"textResultForLlm": f"boom\n<shellId: 0 completed with exit code {code}>"}
        assert heard("postToolUse", toolArgs={"command": "make"}, toolResult=result).kind == kind
