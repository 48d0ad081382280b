"""Everlog's plugin, installed into the real Claude Code from this clone."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from drivers.claude_code import ClaudeCode
from rig import quoted
from scripted_model import Step
from test_clients import ANSWER, FIRST, assert_sound, recalled, where_we_are

ROOT = Path(__file__).parents[1]
RECALL = "mcp__plugin_everlog_everlog__recall"
QUESTION = "Why were our webhook signatures wrong?"


@pytest.fixture
def claude(rig):
    client = ClaudeCode(rig)
    rig.env["EVERLOG_HOME"] = str(rig.home)
    rig.run("claude", "plugin", "marketplace", "add", ROOT)
    rig.run("claude", "plugin", "install", "everlog@everlog")
    return client


def put_on_path(rig):
    """Everlog, and no other client, since `doctor` would find that unconnected."""
    claude = shutil.which("claude", path=rig.env["PATH"])
    (folder := rig.user / "bin").mkdir()
    (folder / "claude").symlink_to(claude)
    (folder / "everlog").symlink_to(Path(sys.executable).with_name("everlog"))
    rig.env["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def tools(rig):
    return [tool["name"] for tool in rig.model.requests[0]["tools"] if "everlog" in tool["name"]]


def test_the_plugin_works_alone_and_doubles_nothing_after_setup(rig, claude):
    for folder in (ROOT, ROOT / "plugins/claude-code"):
        assert "Validation passed" in rig.run("claude", "plugin", "validate", folder)
    put_on_path(rig)
    claude.ask(FIRST, Step(ANSWER))
    assert rig.leftovers() == []
    assert rig.everlog("stats")["turns"] == 2

    allow = ["--allowedTools", "mcp__plugin_everlog_everlog"]
    call = Step(tool=RECALL, args={"query": QUESTION})
    requests = claude.ask_through(["claude", *allow], QUESTION, call, Step("Because of JSON."))
    assert len(where_we_are(requests[0])) == 1
    assert ANSWER in recalled(requests)
    offered = tools(rig)
    assert_sound(rig)
    hits = rig.everlog("recall", "webhook signatures raw body", "--limit", "100")["hits"]
    assert [hit["text"] for hit in hits if quoted(hit["text"])] == []

    rig.everlog("setup", "--yes", "--client", "claude-code")
    [request] = claude.ask("What next?", Step("Tests."))
    assert len(where_we_are(request)) == 1
    assert request.count("call Everlog's `remember` tool") == 1
    assert tools(rig) == [name.replace("plugin_everlog_", "") for name in offered]
    assert_sound(rig)

    [left] = rig.everlog("uninstall", "--yes", "--client", "claude-code")["clients"]
    assert "plugin is still on" in left["notices"][0]
    [request] = claude.ask("And then?", Step("A release."))
    assert quoted(request)
    assert tools(rig) == offered


def test_the_plugin_says_when_the_command_is_missing(rig, claude):
    [request] = claude.ask("Is anybody there?", Step("Yes."))
    assert quoted(request) == []
    [transcript] = claude.transcripts()
    assert "cannot run the everlog command" in transcript.read_text()
