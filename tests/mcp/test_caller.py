from datetime import UTC, datetime, timedelta

import pytest
from mcp import types


def ago(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat()


@pytest.fixture(autouse=True)
def started_by_s1(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")


@pytest.mark.parametrize("idle", [None, 60, 7200])
def test_after_clear_the_new_session_is_the_caller(connect, claude, memory, idle):
    if idle:
        claude.say("user", "Add refunds.", ts=ago(idle))
    with connect("claude-code") as call:
        claude.say("user", "Did we ever breed llamas?", ts=ago(0), session="s2")
        assert "Did we ever" not in call("recall", query="breed llamas")
        call("note", text="No llamas.")
    assert [note.session for note in memory.records(type="note")] == ["s2"]


def test_a_session_in_another_window_is_not_the_caller(connect, claude, memory):
    claude.say("user", "Fix the login.", ts=ago(90), session="s2")
    claude.say("user", "Add refunds.", ts=ago(60))
    claude.say("assistant", "The login works.", ts=ago(1), session="s2")
    with connect("claude-code") as call:
        call("note", text="Refunds are half done.")
    assert [note.session for note in memory.records(type="note")] == ["s1"]


def test_the_session_that_logged_the_call_is_the_caller(connect, claude, memory):
    use = {"type": "tool_use", "id": "toolu_9", "name": "mcp__everlog__note", "input": {}}
    claude.say("assistant", [use], ts=ago(5), session="s2")
    claude.say("user", "Add refunds.", ts=ago(1))
    with connect("claude-code") as call:
        call("note", text="Done.", meta={"claudecode/toolUseId": "toolu_9"})
    assert [note.session for note in memory.records(type="note")] == ["s2"]


def test_the_project_is_the_root_that_the_client_lists(connect, claude, project, user_home):
    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    claude.say("user", "Add refunds.")
    with connect("cursor-vscode", user_home, list_roots_callback=roots, mode="legacy") as call:
        assert "for shop." in call("note", text="Refunds are half done.")
        assert "Add refunds." in call("status")


def test_a_note_takes_the_exact_name_of_a_project(connect, claude, user_home):
    claude.say("user", "Add refunds.")
    with connect("cursor-vscode", user_home) as call:
        assert "for every project." in call("note", text="One.")
        assert "for shop." in call("note", text="Two.", project="shop")
        assert "No project is called" in call("note", text="Three.", project="sho", fails=True)
        assert "it was read as shop" in call("sessions", project="sho")
