"""What `setup` and `doctor` say of a client's own settings."""

import json

import pytest
import tomlkit

from everlog import install
from everlog.install import client_checks, clients
from everlog.install.launch import Launch

CLAUDE, CODEX, GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"


def switched_off(home, name):
    [client] = (client for client in clients.known() if client.name == name)
    faults = client_checks.faults(client, Launch.of(home))
    return [fault for fault in faults if fault.detail.endswith(" off.")]


def put(path, keys, value):
    form = tomlkit if path.suffix == ".toml" else json
    table = settings = form.loads(path.read_text()) if path.exists() else {}
    for key in keys[:-1]:
        table = table.setdefault(key, {})
    table[keys[-1]] = value
    path.write_text(form.dumps(settings))


@pytest.mark.parametrize(
    ("name", "file", "key", "on", "off"),
    [
        ("claude-code", CLAUDE, "disableAllHooks", False, True),
        ("claude-code", CLAUDE, "permissions.deny", ["Bash"], ["Bash", "mcp__everlog"]),
        ("claude-code", CLAUDE, "deniedMcpServers", [], [{"serverName": "everlog"}]),
        ("claude-code", ".claude.json", "projects./shop.disabledMcpServers", ["x"], ["everlog"]),
        ("codex", CODEX, "features.hooks", True, False),
        ("codex", CODEX, "mcp_servers.everlog.enabled", True, False),
        ("gemini-cli", GEMINI, "hooksConfig.enabled", True, False),
        ("gemini-cli", GEMINI, "hooksConfig.disabled", ["lint"], ["everlog"]),
        ("gemini-cli", GEMINI, "mcp.excluded", [], ["everlog"]),
        ("gemini-cli", GEMINI, "mcp.allowed", ["everlog"], ["other"]),
        ("gemini-cli", ".gemini/mcp-server-enablement.json", "everlog.enabled", True, False),
    ],
)
def test_doctor_names_the_setting_that_switches_us_off(home, user_home, name, file, key, on, off):
    install.connect(home, [name], write=True)
    put(user_home / file, key.split("."), on)
    assert switched_off(home, name) == []
    put(user_home / file, key.split("."), off)
    [fault] = switched_off(home, name)
    assert fault.detail.startswith(f"`{key}` in {user_home / file} ")
    assert fault.state == ("warning" if key.startswith("projects") else "problem")


@pytest.mark.parametrize(("settings", "period"), [({}, "30"), ({"cleanupPeriodDays": 90}, "90")])
def test_setup_says_once_when_claude_code_deletes_transcripts(home, save, settings, period):
    save(CLAUDE, json.dumps(settings))
    first, again = (install.connect(home, ["claude-code"], write=True)[0] for _ in range(2))
    assert first.notices == [
        f"Claude Code deletes its transcripts after {period} days. Everlog now keeps them."
    ]
    assert again.notices == []
