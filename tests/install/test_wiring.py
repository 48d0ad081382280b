import json
import os
import subprocess
import tomllib

import pytest

from everlog import install
from everlog.install import clients, jsonc

ALL = ["claude-code", "codex", "gemini-cli", "cursor"]
THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send 'everlog hook done'"}]}
THEIR_SERVER = {"command": "other"}
SAVED = {
    ".claude/settings.json": json.dumps(
        {"model": "opus", "hooks": {"Stop": [THEIR_HOOK]}}, indent=4
    ),
    ".claude.json": json.dumps({"projects": {"/é": {}}, "mcpServers": {"other": THEIR_SERVER}}),
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}, indent="\t") + "\n",
    ".codex/config.toml": '# Mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"  # too\n',
    ".gemini/settings.json": '// Mine\n{\n  "ui": {"theme": "a//b"} /* too */\n}\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "a"},],\n},}',
    ".cursor/mcp.json": '{\n  "mcpServers": {\n    // none yet\n  }\n}\n',
}
FORMS = {
    "as typed": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "empty": lambda text: "",
}


def known():
    return [client for client in clients.known() if client.name in ALL]


def parsed(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.loads(text)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def hooks(client, event):
    listed = parsed(client.wiring.hooks.file)["hooks"][event]
    return [
        h["command"]
        for h in (listed if client.wiring.hooks.flat else (g["hooks"][0] for g in listed))
    ]


def survives(old, new):
    """Whether `new` is `old` with bytes only inserted."""
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_setup_only_adds_and_uninstall_gives_back_every_byte(home, save, user_home, form):
    paths = [save(name, form(text)) for name, text in SAVED.items()]
    before = snapshot(user_home)
    assert all(wiring.changes for wiring in install.connect(home, write=False))
    assert snapshot(user_home) == before

    assert [w.refused for w in install.connect(home, write=True)] == [None] * 4
    for path in paths:
        assert survives(before[path], path.read_bytes())
        assert path.with_name(f"{path.name}.before-everlog").read_bytes() == before[path]
        if b"\r\n" in before[path]:
            assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    for client in known():
        assert all(
            hooks(client, e)[-1].endswith(f" hook {client.name}")
            for e in client.wiring.hooks.events
        )
        server = parsed(client.wiring.server.file)[client.wiring.server.table]["everlog"]
        assert server["args"][-3:] == ["--home", home.as_posix(), "mcp"]

    wired = snapshot(user_home)
    assert not any(wiring.changes for wiring in install.connect(home, write=True))
    assert snapshot(user_home) == wired
    install.disconnect(home, write=True)
    assert snapshot(user_home) == before


def test_uninstall_keeps_what_was_added_since(home, save):
    paths = {save(name, text): text for name, text in SAVED.items()}
    install.connect(home, write=True)
    for path in paths:
        path.write_text(path.read_text() + "\n\n")
    install.disconnect(home, write=True)
    assert {path: path.read_text() for path in paths} == {p: f"{t}\n\n" for p, t in paths.items()}


def test_files_that_setup_made_are_removed_again(home, user_home):
    assert install.connect(home, write=True) == []
    install.connect(home, ALL, write=True)
    assert len(snapshot(user_home)) == len(SAVED)
    assert parsed(user_home / ".cursor/hooks.json")["version"] == 1
    install.disconnect(home, write=True)
    assert snapshot(user_home) == {}


def test_another_home_updates_our_entries_in_place(home, tmp_path):
    install.connect(tmp_path / "old", ALL, write=True)
    codex = known()[1]
    settings = parsed(codex.wiring.hooks.file)
    settings["hooks"]["Stop"] += [THEIR_HOOK, settings["hooks"]["Stop"][0]]
    codex.wiring.hooks.file.write_text(json.dumps(settings))
    codex.wiring.server.file.write_text(
        codex.wiring.server.file.read_text() + 'env = { MINE = "1" }\nrequired = true\n'
    )

    install.connect(home, write=True)
    ours, theirs = hooks(codex, "Stop")
    assert "memory" in ours
    assert theirs == THEIR_HOOK["hooks"][0]["command"]
    server = parsed(codex.wiring.server.file)["mcp_servers"]["everlog"]
    assert server["args"][-2] == home.as_posix()
    assert (server["env"], server["required"]) == ({"MINE": "1"}, True)
    install.disconnect(home, write=True)
    assert parsed(codex.wiring.hooks.file) == {"hooks": {"Stop": [THEIR_HOOK]}}
    assert parsed(codex.wiring.server.file) == {}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".claude.json", '{\n"a": 1\n"b": 2}', "line 3"),
        (".claude.json", '{"mcpServers": {"everlog": {"command": "other"}}}', "another MCP server"),
        (".claude/settings.json", '{"a": 1,}', "does not parse"),
        (".claude/settings.json", "[]", "no object at its top"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "no list at `hooks.Stop`"),
        (".claude/settings.json", "{}".encode("utf-16"), "UTF-8"),
        (".claude/settings.json", "[" * 100_000, "does not parse"),
        (".codex/config.toml", "model = ", "does not parse"),
        (".cursor/mcp.json", "{,}", "does not parse"),
        (".cursor/mcp.json", "{} /* never closed", "does not parse"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_client_with_a_bad_file_is_left_whole_and_the_rest_go_on(
    home, save, name, content, reason
):
    path = save(name, content)
    before = path.read_bytes()
    done = install.connect(home, ALL, write=True)
    [(client, refused)] = [(c, w) for c, w in zip(known(), done, strict=True) if w.refused]
    assert reason in refused.refused
    assert str(path) in refused.refused
    assert [file.read_bytes() for file in client.wiring.files if file.exists()] == [before]
    assert sum(bool(wiring.changes) for wiring in done) == 3


def test_null_stands_for_nothing(home, save):
    path = save(".gemini/settings.json", '{"hooks": {"AfterAgent": null}, "mcpServers": null}')
    install.connect(home, write=True)
    assert len(parsed(path)["hooks"]["AfterAgent"]) == len(parsed(path)["mcpServers"]) == 1


def test_a_form_that_the_client_itself_rejects_is_pointed_out(home, save):
    path = save(".codex/hooks.json", "// Mine\n{}")
    [wiring] = install.connect(home, write=True)
    assert f"Codex does not read {path} while it has comments." in wiring.notices


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_links_and_modes_are_kept_and_a_read_only_file_is_refused(home, save, user_home):
    target = save("dotfiles/gemini.json", "{}\n")
    target.chmod(0o640)
    link = user_home / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to(target)
    install.connect(home, write=True)
    assert "everlog" in parsed(target)["mcpServers"]
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    assert list(target.parent.iterdir()) == [target]
    install.disconnect(home, write=True)
    assert (link.is_symlink(), target.read_text()) == (True, "{}\n")
    target.chmod(0o444)
    assert "read-only" in install.connect(home, write=True)[0].refused


def test_moved_folders_are_used_and_handed_to_the_server(home, tmp_path, user_home, monkeypatch):
    names = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "EVERLOG_MODELS"]
    moved = {name: str(tmp_path / name) for name in names}
    for name, folder in moved.items():
        monkeypatch.setenv(name, folder)
    install.connect(home, ALL[:3], write=True)
    assert snapshot(user_home) == {}
    assert (tmp_path / "CLAUDE_CONFIG_DIR/.claude.json").exists()
    assert (tmp_path / "GEMINI_CLI_HOME/.gemini/settings.json").exists()
    assert parsed(tmp_path / "CODEX_HOME/config.toml")["mcp_servers"]["everlog"]["env"] == moved


def test_the_hook_command_runs_in_a_shell_and_no_project_file_shadows_it(home, tmp_path):
    install.connect(home, ["claude-code"], write=True)
    [command] = hooks(known()[0], "Stop")
    (tmp_path / "everlog.py").write_text("raise SystemExit('shadowed')")
    asked = command.replace(" hook claude-code", " stats --json")
    done = subprocess.run(asked, shell=True, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["home"] == str(home)
