"""A hook's command reaches Everlog in each client's shell, and never fails."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from everlog import install
from everlog.install import clients, doctor, shells
from everlog.install.launch import Launch, is_our_hook

AWKWARD = "R&D (x86) Zoë's ‘$money’ `a;b"
POWERSHELL = [shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-Command"]
# The shell, the form of the command, and what a client puts around it.
RUNNERS = {
    "sh": ([shutil.which("sh"), "-c"], "bash", "%s"),
    "bash": ([shutil.which("bash"), "-c"], "bash", "%s"),
    "gemini-cli": (POWERSHELL, "powershell", "%s; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"),
    "cursor": (POWERSHELL, "powershell", "[Console]::In.ReadToEnd() | & { $input | %s }"),
}


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a POSIX script")
@pytest.mark.parametrize("runner", RUNNERS)
def test_the_command_passes_all_on_and_is_silent_once_python_is_broken_or_gone(tmp_path, runner):
    program, shell, wrapper = RUNNERS[runner]
    if not program[0]:
        pytest.skip("this shell is not installed")
    python = tmp_path / AWKWARD / "python"
    python.parent.mkdir()
    words = [str(python), "-P", "-m", "everlog", "--home", f"C:/{AWKWARD}", "hook", "gemini-cli"]
    command = shells.guarded(words, shell)
    assert is_our_hook({"command": command})

    def run():
        env = os.environ | {"PATH": os.defpath, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        line = [*program, wrapper % command]
        done = subprocess.run(line, input="{}", env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    python.write_text(
        f"#!{sys.executable}\nimport json, sys\nprint(json.dumps([*sys.argv, input()]))"
    )
    python.chmod(0o700)
    assert json.loads(run()) == [*words, "{}"]
    python.write_text("#!/bin/sh\necho No module named everlog >&2; exit 2")
    assert run() == ""
    python.unlink()
    assert run() == ""


def test_on_windows_each_client_gets_its_own_shell(home, monkeypatch):
    monkeypatch.setattr(shells, "WINDOWS", True)
    claude, *others = [client for client in clients.known() if client.wiring.hooks]
    others = [client for client in others if not client.wiring.hooks.names_shell]
    assert all(Launch.of(home).hook(client)["command"].startswith("& '") for client in others)
    for shell, start in [("powershell", "& '"), ("bash", "/bin/sh ")]:
        install.connect(home, [claude.name], write=True)
        [group] = json.loads(claude.wiring.hooks.file.read_text())["hooks"]["Stop"]
        [hook] = group["hooks"]
        assert (hook["shell"], hook["command"][: len(start)]) == (shell, start)
        monkeypatch.setenv("CLAUDE_CODE_GIT_BASH_PATH", "C:/Git/bin/bash.exe")


@pytest.fixture(params=["claude-code", "codex", "gemini-cli", "cursor"])
def wired_earlier(request, home, save, monkeypatch):
    """A client with the user's own setting, and hooks as the first release wrote them."""

    def plain(launch, client):
        return {"command": shlex.join([*launch.command, "hook", client.name])}

    [client] = [client for client in clients.known() if client.name == request.param]
    save(client.wiring.hooks.file, '{"mine": 1}')
    with monkeypatch.context() as patch:
        patch.setattr(Launch, "hook", plain)
        install.connect(home, [client.name], write=True)
    return client


def test_setup_updates_earlier_hooks_in_place(home, wired_earlier):
    def check():
        return next(c for c in doctor.examine(home).checks if c.name == wired_earlier.name)

    assert (check().state, "earlier form" in check().detail) == ("warning", True)
    install.connect(home, write=True)
    text = wired_earlier.wiring.hooks.file.read_text()
    assert (
        text.count(" -m everlog ") == text.count("exit 0") == len(wired_earlier.wiring.hooks.events)
    )
    assert check().state == "ok" or "not trusted" in check().detail


def test_uninstall_undoes_earlier_hooks_byte_for_byte(home, user_home, wired_earlier):
    install.disconnect(home, write=True)
    left = {path: path.read_text() for path in user_home.rglob("*") if path.is_file()}
    assert left == {wired_earlier.wiring.hooks.file: '{"mine": 1}'}


@pytest.mark.parametrize("guard", [" || true", " 2>/dev/null || exit 0", "; exit 0"])
def test_a_hook_that_the_user_has_guarded_is_still_ours(guard):
    assert is_our_hook({"command": f"python -P -m everlog --home /m hook codex{guard}"})
