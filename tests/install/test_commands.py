"""`setup`, `doctor` and `uninstall`, as a user runs them."""

import json
import os
import socket
import time
from datetime import UTC, datetime, timedelta

import pytest

from everlog import Memory, install
from everlog.install import doctor
from everlog.llm.agents import TOOLLESS_COMMAND

TRANSCRIPT = ".claude/projects/-shop/s.jsonl"


def said(text, uuid="u1"):
    line = {"type": "user", "uuid": uuid, "parentUuid": None, "sessionId": "s", "cwd": "/shop"}
    line |= {"timestamp": "2026-03-01T10:00:00Z", "message": {"role": "user", "content": text}}
    return json.dumps(line) + "\n"


def faults(home):
    checks = doctor.examine(home).checks
    return {c.name: c for c in reversed(checks) if c.state != "ok" and c.name != "model"}


def test_setup_shows_its_plan_and_changes_nothing_unless_agreed(everlog, save, home, user_home):
    save(TRANSCRIPT, said("Sign the raw body."))
    for answer in ("", "n\n"):
        done = everlog("setup", stdin=answer)
        assert done.returncode == 2
        assert str(user_home / ".claude.json") in done.stderr
        assert not (user_home / ".claude.json").exists()
        assert not home.exists()
    assert everlog("setup", stdin="y\n").returncode == 0
    assert (user_home / ".claude.json").exists()


def test_setup_backfills_without_a_model_and_uninstall_keeps_the_archive(everlog, save, user_home):
    save(TRANSCRIPT, said("Sign the raw body."))
    (user_home / ".codex").mkdir()
    assert everlog("doctor").returncode == 1

    done = json.loads(everlog("setup", "--yes", "--json").stdout)
    assert [wiring["client"] for wiring in done["clients"]] == ["claude-code", "codex"]
    assert done["report"]["stored"] == 1
    assert "until `everlog embed`" in done["notices"][0]
    assert "trust" in done["notices"][-1]
    checked = everlog("doctor")
    assert checked.returncode == 0
    assert "Run `everlog embed`" in checked.stdout

    assert "is kept" in everlog("uninstall").stdout
    assert not (user_home / ".claude/settings.json").exists()
    assert "Sign the raw body." in everlog("search", "raw body").stdout


@pytest.mark.parametrize("options", [["--yes"], []])
def test_a_script_s_yes_turns_no_language_model_on(everlog, save, home, options):
    save(TRANSCRIPT, said("Sign the raw body."))
    done = everlog("setup", *options, stdin="y\n" * 9)
    assert "No language model is set up" in done.stdout + done.stderr
    assert not (home / "config.toml").exists()


def test_a_refused_file_fails_setup_after_the_rest_is_done(everlog, save, user_home):
    save(TRANSCRIPT, said("Sign the raw body."))
    broken = save(".gemini/settings.json", "{")
    done = everlog("setup", "--yes")
    assert done.returncode == 1
    assert done.stderr.startswith(f"everlog: {broken} does not parse")
    assert "1 record stored" in done.stdout
    assert (user_home / ".claude.json").exists()


def test_doctor_names_each_fault_in_the_wiring(home, save, tmp_path):
    settings = save(".claude/settings.json", "{}")
    assert faults(home)["claude-code"].detail == "Not connected."
    install.connect(tmp_path / "other", write=True)
    assert "another home" in faults(home)["claude-code"].detail
    install.connect(home, write=True)
    assert faults(home) == {}

    wired = json.loads(settings.read_text())
    for content, expected in [
        (json.dumps(wired | {"hooks": wired["hooks"] | {"Stop": []}}), "add hooks on Stop"),
        (json.dumps(wired | {"disableAllHooks": True}), "disableAllHooks"),
        (f"// Mine\n{json.dumps(wired)}", "comments"),
        ("{", "does not parse"),
    ]:
        settings.write_text(content)
        fault = faults(home)["claude-code"]
        assert fault.state == "problem"
        assert expected in fault.detail + fault.mend


def test_doctor_knows_whether_codex_trusts_the_hooks(home, user_home):
    install.connect(home, ["codex"], write=True)
    events = "session_start user_prompt_submit stop pre_compact session_end post_tool_use"
    for event in events.split():
        assert "not trusted" in faults(home)["codex"].detail
        with (user_home / ".codex/config.toml").open("a") as file:
            key = f"{user_home / '.codex/hooks.json'}:{event}:0:0"
            file.write(f"[hooks.state.'{key}']\ntrusted_hash = 'sha256:0'\n")
    assert faults(home) == {}


def test_doctor_says_when_capture_has_stopped_or_lines_were_not_understood(home, save):
    save(TRANSCRIPT, said("One"))
    install.connect(home, write=True)
    with Memory(home) as memory:
        memory.sync()
        path = save(TRANSCRIPT, said("One") + "not JSON\n" + said("Two", "u2"))
        assert faults(home)["archive"].state == "warning"
        os.utime(path, (0, time.time() - 85 * 86_400))
        fault = faults(home)["archive"]
        assert (fault.state, fault.mend) == ("problem", "Run `everlog sync`.")
        assert "85 days" in fault.detail
        memory.sync()
    assert list(faults(home)) == ["parsing"]


def test_an_excluded_project_is_no_backlog(home, save):
    save(TRANSCRIPT, said("One"))
    install.connect(home, write=True)
    assert list(faults(home)) == ["archive"]
    (home / "config.toml").write_text('[capture]\nexclude = ["shop"]')
    assert faults(home) == {}


def test_doctor_shows_recent_failures_even_when_the_home_cannot_be_opened(home):
    home.mkdir()
    (home / "config.toml").write_text("timezone = ")
    lines = [
        json.dumps({"ts": (datetime.now(UTC) - age).isoformat(), "where": "worker", "error": text})
        for age, text in [(timedelta(days=30), "old"), (timedelta(hours=3), "No space left")]
    ]
    (home / "failures.jsonl").write_text("\n".join([*lines, '{"ts": "20']))
    found = faults(home)
    assert "config.toml" in found["archive"].detail
    assert found["hooks"].detail.startswith("1 failed")
    assert found["hooks"].detail.endswith("3 hours ago, in worker: No space left")


def test_doctor_lists_what_each_entry_excludes(home, save):
    save(TRANSCRIPT, said("One"))
    with Memory(home) as memory:
        memory.sync()
    (home / "config.toml").write_text('[capture]\nexclude = ["sh*", "shpo"]')
    assert [(c.state, c.detail) for c in doctor.examine(home).checks if c.name == "exclude"] == [
        ("ok", "`sh*` excludes /shop."),
        ("warning", "`sh*` covers what was stored before: /shop."),
        ("warning", "`shpo` matches no project so far."),
    ]
    (home / "config.toml").write_text('[capture]\nexclude = ["./shop"]')
    assert "'./shop' is a relative path" in faults(home)["archive"].detail


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_setup_goes_on_without_the_model_behind_an_unusable_proxy(everlog, monkeypatch, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", f"http://{address}")
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@{address}")
        done = everlog("setup", "--yes", "--client", "codex")
    assert done.returncode == 0
    assert "until `everlog embed`" in done.stdout + done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("command", "warned"),
    [
        (TOOLLESS_COMMAND, False),
        (["claude", "-p", "--tools=", "--strict-mcp-config"], False),
        ("ollama run qwen", False),
        ("llm -m claude", False),
        ("claude -p", True),
        ('claude -p --tools ""', True),
        ('claude -p --tools "" Bash --strict-mcp-config', True),
        (f"{TOOLLESS_COMMAND} --mcp-config servers.json", True),
        (["C:\\npm\\Claude.cmd", "-p"], True),
        ("npx -y @google/gemini-cli@latest", True),
        ("sh -c 'cat | codex exec -s read-only'", True),
        ("claude '-p", True),
    ],
)
def test_doctor_warns_of_a_language_model_that_has_tools(home, command, warned):
    home.mkdir()
    (home / "config.toml").write_text(f"[llm]\ncommand = {json.dumps(command)}")
    assert ("llm" in faults(home)) == warned
