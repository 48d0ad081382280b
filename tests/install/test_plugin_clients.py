"""OpenCode and pi, which get a JavaScript plugin in place of hooks."""

import json

import pytest
from install.test_commands import faults
from install.test_wiring import parsed, snapshot, survives

from everlog import install

OPENCODE = ".config/opencode/opencode.json"
SERVERS = {
    "opencode": (f"{OPENCODE}c", "mcp", '// Mine\n{"mcp": {"other": {"type": "remote"},},}\n'),
    "pi": (".pi/agent/mcp.json", "mcpServers", '{"mcpServers": {"other": {"command": "a"}}}'),
}


@pytest.mark.parametrize("client", SERVERS)
def test_setup_doctor_and_uninstall_keep_the_users_settings(home, save, user_home, client):
    name, table, text = SERVERS[client]
    settings = save(name, text)
    before = snapshot(user_home)
    assert [wiring.refused for wiring in install.connect(home, write=True)] == [None]

    (plugin,) = user_home.rglob("everlog.js")
    assert json.dumps([str(home), "hook", client])[1:] in plugin.read_text("utf-8")
    assert survives(text.encode(), settings.read_bytes())
    assert faults(home) == {}

    wired, content = settings.read_bytes(), parsed(settings)
    content[table]["everlog"]["enabled"] = False
    settings.write_text(json.dumps(content))
    assert "MCP server" in faults(home)[client].detail
    settings.write_bytes(wired)
    plugin.unlink()
    assert faults(home)[client].state == "problem"

    install.connect(home, write=True)
    install.disconnect(home, write=True)
    assert snapshot(user_home) == before


def test_opencodes_entry_is_found_when_another_settings_file_appears(home, save):
    first = save(OPENCODE, "{}")
    install.connect(home, write=True)
    save(f"{OPENCODE}c", "{}")
    assert faults(home) == {}

    install.disconnect(home, write=True)
    assert first.read_text() == "{}"
