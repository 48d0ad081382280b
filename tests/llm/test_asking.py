"""A model is asked with care, and whatever goes wrong costs only a notice."""

import json
import os
import re
import socket
import sys
from pathlib import Path

import pytest

from everlog.llm.agents import TOOLLESS_COMMAND
from everlog.recall.ask import guess_answer

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def guess(memory, question):
    return guess_answer(memory._home, question)


def refusal(memory):
    assert guess(memory, "Where does auth live?") is None
    (notice,) = memory.stats().notices
    return notice


def test_no_model_is_used_unless_one_is_configured(configured):
    memory = configured()
    assert guess(memory, "Where does auth live?") is None
    assert memory.stats().notices == []


def test_the_reply_comes_back_without_the_thinking(configured, model):
    model.answers("<think>Let me see.</think>\n認証は src/auth/ にあります。\n")
    assert guess(configured(model.setting), "認証はどこ？") == "認証は src/auth/ にあります。"
    assert "認証はどこ？" in model.calls[0]["prompt"]


def test_secrets_are_masked_in_what_is_sent(configured, model):
    model.answers("none")
    memory = configured(model.setting)
    guess(memory, f"Where did I use {KEY}?")
    (call,) = model.calls
    assert KEY[:12] not in call["prompt"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [({"fails": True}, "status"), ({"delay": 30}, "within 2 seconds"), ({}, "empty")],
)
def test_a_failure_gives_a_notice_and_is_not_tried_again_at_once(configured, model, script, cause):
    model.answers("", **script)
    memory = configured(model.setting, f"timeout = {2 if 'delay' in script else 60}")
    assert cause in refusal(memory)
    assert cause in refusal(memory)
    assert len(model.calls) == 1


def test_the_daily_cap_holds_across_processes(configured, model):
    model.answers("word " * 200)
    assert guess(configured(model.setting, "daily_tokens = 500"), "Where does auth live?")
    assert "daily cap of 500" in refusal(configured(model.setting, "daily_tokens = 500"))
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['command = "no-such-program --print"'], "cannot be started"),
        (['command = "claude \'-p"'], "cannot be started"),
        (['url = "nonsense"'], "not an address"),
        (['url = "nonsense"', 'command = "no-such-program"'], "both"),
        (['url = "nonsense"', 'key_variable = "EVERLOG_NO_SUCH_KEY"'], "not set"),
    ],
)
def test_a_bad_setting_is_named(configured, lines, cause):
    assert cause in refusal(configured(*lines))


def test_an_endpoint_that_is_down_or_no_model_is_named(configured, endpoint):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        down = f'url = "http://127.0.0.1:{unlistening.getsockname()[1]}"'
        assert "cannot be reached" in refusal(configured(down))
    endpoint.body = b"<html>Welcome</html>"
    assert "not a chat completion" in refusal(configured(endpoint.setting))


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_the_endpoint_gets_its_model_and_key(configured, endpoint, monkeypatch, path):
    monkeypatch.setenv("MODEL_KEY", "dummy")
    setting = endpoint.setting.replace("/v1", path)
    guess(configured(setting, 'key_variable = "MODEL_KEY"'), "Why?")
    (call,) = endpoint.calls
    assert (call["path"], call["model"]) == ("/v1/chat/completions", "tiny")
    assert call["key"] == "Bearer dummy"


def test_a_command_cannot_loop(configured, command, monkeypatch):
    command.answers("In src/auth/.")
    memory = configured(command.setting)
    guess(memory, "Where does auth live?")
    (call,) = command.calls
    assert call["hooks"] == "off"
    # What it writes there is no source of facts, and an Everlog that it starts asks no model.
    memory.add("Never commit directly to main.", cwd=call["cwd"], ts="2024-03-01")
    assert memory.facts().facts == []
    monkeypatch.chdir(Path(call["cwd"]))
    assert guess(memory, "Where does auth live?") is None
    assert len(command.calls) == 1


@pytest.mark.skipif(os.name == "nt", reason="the client is a POSIX script")
def test_the_documented_command_gets_its_empty_argument(configured, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/language-model.md").read_text()
    [setting] = re.findall(r"^command = .*", manual, re.MULTILINE)
    assert TOOLLESS_COMMAND in setting
    program = tmp_path / "claude"
    program.write_text(f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    arguments = json.loads(guess(configured(setting), "Why?"))
    assert arguments[:4] == ["-p", "--tools", "", "--strict-mcp-config"]


def test_a_socks_proxy_costs_only_a_notice(configured, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        # Loopback in a spelling that counts as remote, so that the proxy applies.
        assert "was not used" in refusal(configured(f'url = "http://127.1:{port}"'))
