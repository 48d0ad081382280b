import pytest
from scripted_sessions import Gemini

from everlog import Memory, quoting
from everlog.hooks import worker

OUTPUT = "ValueError: signature mismatch for payload checksum"


@pytest.mark.parametrize(
    ("client", "event", "fields"),
    [
        ("claude-code", "PostToolUseFailure", {"error": f"Exit code 1\n{OUTPUT}"}),
        ("codex", "PostToolUse", {"tool_response": OUTPUT}),
        ("gemini-cli", "AfterTool", {"tool_response": {"llmContent": f"Output: {OUTPUT}"}}),
    ],
)
def test_a_failed_command_gets_its_hint_and_starts_no_worker(used, client, event, fields):
    said = used.hook(event, client, tool_input={"command": "pytest -x"}, **fields)
    assert "The fix: edited webhook.py" in said and "OUTPUT-ONLY" not in said
    assert not worker.wanted(used.home).exists() and not used.failures()


def test_after_a_compaction_a_session_is_told_its_own_working_commands(used):
    assert "Commands that worked in this session:\n- `pytest`" in used.hook(
        "SessionStart", session="old", source="compact"
    )
    assert "in this session" not in used.hook("SessionStart", source="startup")


def test_a_hint_that_gemini_cli_adds_to_a_result_is_not_part_of_it(tmp_path):
    session = Gemini()
    hint = quoting.fence("This worked: `mise exec -- pytest`")
    output = f"{OUTPUT}\nExit Code: 1\n\n<hook_context>{hint}</hook_context>"
    session.call("run_shell_command", {"command": "pytest"}, output)
    with Memory(tmp_path / "home") as memory:
        memory.ingest(session.save(tmp_path))
        assert memory.search(OUTPUT).hits and not memory.search("mise exec").hits
