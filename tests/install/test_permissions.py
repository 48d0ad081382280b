import json
import tomllib

import pytest

from everlog import install

NAMES = ("claude-code", "codex", "gemini-cli")


def allowed(user_home):
    claude = json.loads((user_home / ".claude/settings.json").read_text())
    codex = tomllib.loads((user_home / ".codex/config.toml").read_text())
    gemini = json.loads((user_home / ".gemini/settings.json").read_text())
    return [
        "mcp__everlog" in claude.get("permissions", {}).get("allow", ()),
        codex["mcp_servers"]["everlog"].get("default_tools_approval_mode") == "approve",
        gemini["mcpServers"]["everlog"].get("trust", False),
    ]


@pytest.mark.parametrize(
    ("flags", "typed", "wanted"),
    [
        (["--yes"], "", True),
        (["--yes", "--no-allow-tools"], "", False),
        ([], "y\ny\n", True),
        ([], "y\n", False),
    ],
)
def test_setup_allows_the_tools_only_with_consent(everlog, user_home, flags, typed, wanted):
    done = everlog("setup", *flags, *(f"--client={name}" for name in NAMES), stdin=typed)
    assert done.returncode == 0, done.stderr
    assert allowed(user_home) == [wanted] * 3


@pytest.mark.parametrize("allow_at_first", [True, False])
def test_uninstall_leaves_no_file_that_setup_made(home, user_home, allow_at_first):
    install.connect(home, NAMES, write=True, allow_tools=allow_at_first)
    install.connect(home, NAMES, write=True, allow_tools=True)
    assert not any(c.changes for c in install.connect(home, NAMES, write=False, allow_tools=True))
    install.disconnect(home, write=True)
    assert [path for path in user_home.rglob("*") if path.is_file()] == []


def test_copilot_cli_and_qwen_code_are_connected_and_left_as_they_were(home, user_home, save):
    mine = {
        save(".copilot/mcp-config.json", '{"mcpServers": {"mine": {"command": "x"}}}'),
        save(".copilot/hooks/mine.json", "{}"),
        save(".qwen/settings.json", '// Mine\n{"permissions": {"allow": ["edit"]}}'),
    }
    before = {path: path.read_bytes() for path in mine}
    for allow in (False, True):
        done = install.connect(home, ("copilot-cli", "qwen-code"), write=True, allow_tools=allow)
        assert all(one.changes and not one.refused for one in done)
        assert (user_home / ".copilot/hooks/everlog-tools.json").exists() == allow
        assert ("mcp__everlog" in (user_home / ".qwen/settings.json").read_text()) == allow

    install.disconnect(home, write=True)
    assert {path: path.read_bytes() for path in user_home.rglob("*") if path.is_file()} == before


def test_uninstall_takes_out_only_our_permission(home, save):
    path = save(".claude/settings.json", '{"permissions": {"allow": ["Read"]}}')
    install.connect(home, NAMES, write=True, allow_tools=True)
    path.write_text(path.read_text().replace('"Read"', '"Read", "Edit"'))
    install.disconnect(home, write=True)
    assert json.loads(path.read_text()) == {"permissions": {"allow": ["Read", "Edit"]}}


def test_the_users_own_choice_for_the_server_stays(home, user_home):
    install.connect(home, NAMES, write=True, allow_tools=True)
    path = user_home / ".gemini/settings.json"
    path.write_text(path.read_text().replace('"trust": true', '"trust": false'))
    install.connect(home, NAMES, write=True, allow_tools=True)
    assert allowed(user_home) == [True, True, False]
