"""The Claude Code plugin and the MCP Registry file, as they lie in the clone."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from everlog import install
from everlog.hooks import worker
from everlog.install import doctor
from everlog.sources import registry
from everlog.sources.fields import is_everlog

ROOT = Path(__file__).parents[2]
[LISTED] = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
PLUGIN = json.loads((ROOT / LISTED["source"] / ".claude-plugin/plugin.json").read_bytes())
HOOKS = json.loads((ROOT / LISTED["source"] / "hooks/hooks.json").read_bytes())["hooks"]
REGISTERED = json.loads((ROOT / "server.json").read_bytes())
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {}}


@pytest.fixture
def installed(home, monkeypatch):
    """`everlog` is on PATH, and a hook starts no worker."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("EVERLOG_HOME", str(home))
    home.mkdir()
    with worker.lock(home).open("a") as file:
        assert worker.try_lock(file.fileno())
        yield


def hook(event):
    [[declared]] = (group["hooks"] for group in HOOKS[event])
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "prompt": "Hello."})
    return subprocess.check_output(declared["command"], shell=True, input=payload, text=True)


def tools(command):
    asked = [
        {"id": 1, "method": "initialize", "params": GREETING},
        {"id": 2, "method": "tools/list"},
    ]
    said = subprocess.check_output(command, input="\n".join(map(json.dumps, asked)), text=True)
    return [tool["name"] for tool in json.loads(said.splitlines()[-1])["result"]["tools"]]


def test_the_files_agree_with_the_package_and_with_setup():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert {one["version"] for one in (PLUGIN, REGISTERED, *REGISTERED["packages"])} == {version}
    assert len(REGISTERED["description"]) <= 100  # the registry's limit
    wired = registry.client("claude-code").wiring().hooks
    matchers = {event: group.get("matcher") for event, [group] in HOOKS.items()}
    assert matchers == {event: wired.matchers.get(event) for event in wired.events}
    assert is_everlog(f"mcp__plugin_{PLUGIN['name']}_{next(iter(PLUGIN['mcpServers']))}__recall")


def test_the_plugin_answers_until_setup_does(installed, home):
    server = PLUGIN["mcpServers"]["everlog"]
    assert "additionalContext" in hook("UserPromptSubmit")
    assert "recall" in tools([server["command"], *server["args"]])

    install.connect(home, ["claude-code"], write=True)
    assert hook("UserPromptSubmit") == hook("Stop") == ""
    assert not worker.wanted(home).exists()
    assert tools([server["command"], *server["args"]]) == []


def test_the_registered_command_serves_the_tools(installed):
    [package] = REGISTERED["packages"]
    arguments = [argument["value"] for argument in package["packageArguments"]]
    assert "recall" in tools([package["identifier"], *arguments])


def test_a_missing_command_is_named(home, save):
    save(".claude/settings.json", json.dumps({"enabledPlugins": {"everlog@everlog": True}}))
    [check] = (check for check in doctor.examine(home).checks if check.name == "claude-code")
    assert "not on PATH" in check.detail
    assert "pipx install" in json.loads(hook("SessionStart"))["systemMessage"]


def test_doctor_and_uninstall_know_of_the_plugin(installed, home, save):
    save(".claude/settings.json", json.dumps({"enabledPlugins": {"everlog@everlog": True}}))
    assert [c.state for c in doctor.examine(home).checks if c.name == "claude-code"] == ["ok"]
    [left] = install.disconnect(home, write=True)
    assert (left.changes, left.notices) == (
        [],
        ["Everlog's plugin is still on. Remove it in Claude Code."],
    )
