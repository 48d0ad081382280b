"""Whatever is wrong, a hook exits 0 and nothing is lost."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from everlog import Memory, disk
from everlog.home import Home
from everlog.hooks import failures, worker, worker_main

resource = pytest.importorskip("resource", reason="needs POSIX limits and locks")

LATER = "Move the invoices to the new queue."


def captured(machine, text=LATER):
    """Let a real worker run, and count the records with this text."""
    machine.free_worker()
    machine.hook("Stop")
    machine.hold_worker()
    with Memory(machine.home) as memory:
        return len(memory.search(text).hits)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff\x00 private words",
        b'["private words"]',
        b"[" * 100_000,
        b'{"hook_event_name": "UserPromptSubmit", "prompt": "private',
    ],
    ids=["empty", "binary", "list", "deep", "cut"],
)
def test_garbage_is_reported_without_being_quoted(machine, data):
    assert machine.run(data) is None
    (failure,) = machine.failures()
    assert failure.keys() == {"ts", "where", "error"} and "private" not in failure["error"]
    assert worker.wanted(machine.home).exists()


def test_odd_fields_still_get_an_answer(used):
    payload = used.payload("UserPromptSubmit", prompt="caf\ud83d \u2028 \0" + "x " * 10**6)
    assert "Webhook" in json.dumps(used.run(b"\xef\xbb\xbf" + payload + b"\r\n"))
    odd = {"session_id": ["../.."], "cwd": 7, "transcript_path": "/", "prompt": None}
    assert "Webhook" in json.dumps(used.run(used.payload("UserPromptSubmit", **odd)))
    assert not used.failures()


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["codex", "--new-flag", "x"]])
def test_wrong_arguments_do_not_block_a_prompt(machine, arguments):
    command = [*machine.command()[:-1], *arguments]
    assert subprocess.run(command, input=b"{}", capture_output=True).returncode == 0


def test_a_silent_stdin_ends_at_the_deadline(machine):
    script = "import sys, everlog.hooks.entry as e; e.DEADLINE = 0.2; e.main(*sys.argv[1:])"
    with subprocess.Popen(
        [sys.executable, "-c", script, machine.home, "codex"], stdin=subprocess.PIPE
    ) as hook:
        assert hook.wait(60) == 0
    assert "no answer within" in machine.failures()[0]["error"]


@pytest.mark.parametrize(
    "text",
    ["[capture\nexclude = shop", "[capture]\nexlude = ['shop']", "[briefing]\nhandoff_at = 70"],
)
def test_a_broken_config_is_named_and_nothing_is_spooled(machine, text):
    machine.configure(text)
    assert machine.prompt("The merger closes in March.") == ""
    assert "config.toml" in machine.failures()[0]["error"]
    assert not list(machine.home.glob("views/spool/*"))


def test_hooks_that_are_off_do_nothing(machine):
    before = set(machine.home.rglob("*"))
    payload = machine.payload("UserPromptSubmit", prompt="Summarise these records.")
    assert machine.run(payload, env=os.environ | {"EVERLOG_HOOKS": "off"}) is None
    assert set(machine.home.rglob("*")) == before


@pytest.mark.parametrize(
    ("prompt", "absent"),
    [("Add a retry.", {"apsw", "msgspec"}), ("Do you remember the webhook?", set())],
)
def test_a_hook_loads_nothing_heavy(used, prompt, absent):
    used.hook("SessionStart")
    command = [sys.executable, "-X", "importtime", *used.command()[1:]]
    payload = used.payload("UserPromptSubmit", prompt=prompt)
    log = subprocess.run(command, input=payload, capture_output=True).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "everlog.hooks.turn" in loaded
    assert not loaded & {"click", "numpy", "onnxruntime", "tokenizers", *absent}


def test_twenty_hooks_at_once_share_one_worker_and_lose_nothing(used):
    used.say(LATER)
    used.free_worker()
    with disk.lock(used.home / "lock"):  # the worker waits here, and no hook does
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        hooks = [subprocess.Popen(used.command(), **pipes) for _ in range(20)]
        for n, hook in enumerate(hooks):
            event = "UserPromptSubmit" if n % 2 else "Stop"
            hook.stdin.write(used.payload(event, f"s{n}", prompt=f"Fix ticket {n}."))
            hook.stdin.close()
        for hook in hooks:
            with hook:
                assert hook.wait() == 0
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "args"], text=True)
        assert listing.count(f"everlog.hooks.worker_main {used.home}") == 1
    used.hold_worker()
    assert len(list(used.home.glob("views/spool/*"))) == 10
    assert captured(used) == 1


@pytest.mark.parametrize("start", [0, 8192])
def test_a_corrupt_index_is_rebuilt(used, start):
    path = used.home / "index" / "index.db"
    path.write_bytes(path.read_bytes()[:start].ljust(path.stat().st_size, b"\xa5"))
    used.say(LATER)
    assert "Webhook signatures" in used.prompt("Do you remember the webhook?")
    assert captured(used) == 1
    assert "raw body" in used.prompt("Do you remember the webhook signatures?")


def test_a_full_disk_costs_nothing_but_time(used):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    used.say(LATER)
    used.free_worker()
    output = used.run(used.payload("UserPromptSubmit", prompt=LATER), preexec_fn=fill)
    assert "Webhook signatures" in json.dumps(output)
    used.hold_worker()
    assert captured(used) == 1


def test_damaged_or_deleted_views_come_back(used):
    for path in (used.home / "views").rglob("*.json"):
        path.write_text("{")
    assert "# Briefing" in used.hook("SessionStart")
    for name in ("views", "index"):
        shutil.rmtree(used.home / name)
    assert captured(used, "are rejected in production") == 1
    assert "Branch: fix/signature" in used.hook("SessionStart")
    assert not used.failures()


def test_the_failure_log_is_bounded(tmp_path):
    for n in range(400):
        failures.note(tmp_path, "worker", f"{n} {'x' * 1000}")
    lines = (tmp_path / "failures.jsonl").read_text().splitlines()
    assert len("".join(lines)) < 70_000
    assert [json.loads(line)["error"] for line in lines][-1].startswith("399 ")


def test_the_worker_embeds_only_with_a_model_that_is_set_up(used, model_cache, monkeypatch):
    with Home(used.home) as home, Memory(used.home) as memory:
        worker_main.embed_until(home, float("inf"))
        assert memory.stats().embedded == 0
    assert not list(used.user.rglob("*.onnx"))

    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))
    with Memory(used.home) as memory:
        memory.embed(limit=1)
    assert captured(used, "are rejected") == 1
    with Memory(used.home) as memory:
        assert memory.stats().embedded == 2
