"""A session's files go back to where its client looks, and do no harm there."""

import gzip
import json
import os
import shutil
import time

import pytest
from sources import copilot_lines, qwen_lines
from sources.writers import (
    SESSION,
    claude,
    claude_path,
    codex_meta,
    codex_says,
    gemini,
    gemini_head,
    grow,
    lines,
    pi,
    pi_head,
    prompts,
    uid,
    write,
)

from everlog import Memory
from everlog.errors import BadInput, NotFound

ASKED = "Why does the Zürich kettle trip the fuse?"
ROLLOUT = f".codex/sessions/2026/03/04/rollout-2026-03-04T10-00-00-{SESSION}.jsonl"
TALKS = {
    "claude-code": [claude(1, "user", ASKED), claude(2, "assistant", "It draws 16 A.")],
    "codex": [codex_meta(), codex_says(1, "user", ASKED), codex_says(2, "assistant", "16 A.")],
    "gemini-cli": [gemini_head(), gemini(1, "user", ASKED), gemini(2, "gemini", "It draws 16 A.")],
    "copilot-cli": [copilot_lines.start(), copilot_lines.asks(1, ASKED)],
    "qwen-code": [qwen_lines.line(1, "user", ASKED)],
    "pi": [pi_head(), pi(1, "user", ASKED)],
}
TALK = lines(*TALKS["claude-code"])


@pytest.fixture
def memory(tmp_path, monkeypatch):
    (tmp_path / "desk").mkdir()
    monkeypatch.chdir(tmp_path / "desk")
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        yield opened


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lose(memory, folder):
    """Capture a client's folder and delete it. Gives what it held."""
    memory.sync()
    held = files(folder)
    shutil.rmtree(folder)
    return held


def test_a_transcript_comes_back_with_its_sidecars_and_subagents(memory, user_home):
    path = write(claude_path(user_home), TALK + b'{"type": "odd" }\r\n')
    task = claude(7, "user", "Measure it.", isSidechain=True, agentId="a1")
    write(path.with_suffix("") / "subagents/agent-a1.jsonl", lines(task))
    write(path.with_suffix("") / "tool-results/long.txt", b"\xff no text")
    write(user_home / f".claude/file-history/{SESSION}/ab12@v1", b"before\n")
    other = write(
        claude_path(user_home, uid("x")), lines(claude(9, "user", "Hi", session=uid("x")))
    )
    os.utime(path, (0, 0))
    held = lose(memory, user_home / ".claude")
    del held[other]

    found = memory.resume(SESSION[:8])
    assert found.command == ["claude", "--resume", SESSION]
    assert files(user_home / ".claude") == held
    assert found.restored[-1] == str(path)
    assert time.time() - path.stat().st_mtime < 600  # which is what its clean-up goes by
    assert memory.resume(SESSION).restored == []


@pytest.mark.parametrize(
    ("client", "place"),
    [
        ("claude-code", f".claude/projects/*-desk/{SESSION}.jsonl"),
        ("codex", ROLLOUT.replace("00-00", "00-0?")),
        ("gemini-cli", ".gemini/tmp/desk/chats/session-2026-03-04T10-00-0195aaaa.jsonl"),
        ("copilot-cli", f".copilot/session-state/{SESSION}/events.jsonl"),
        ("qwen-code", f".qwen/projects/*-desk/chats/{SESSION}.jsonl"),
        ("pi", f".pi/agent/sessions/*-desk--/2026-03-04T10-00-01-000Z_{SESSION}.jsonl"),
    ],
)
def test_a_renamed_copy_goes_where_the_client_looks(memory, user_home, tmp_path, client, place):
    data = lines(*TALKS[client])
    memory.ingest(write(tmp_path / "projects/sessions/chats/old.jsonl.gz", gzip.compress(data)))
    stored = list(memory.records())

    found = memory.resume(SESSION)
    [restored] = user_home.glob(place)
    assert (found.restored, restored.read_bytes()) == ([str(restored)], data)
    assert memory.sync().stored == 0
    assert list(memory.records()) == stored
    assert memory.verify().problems == []


def test_a_session_from_another_machine_goes_on_here(memory, user_home, tmp_path):
    path = write(claude_path(user_home), TALK)
    with Memory(tmp_path / "laptop", timezone="Asia/Tokyo") as laptop:
        lose(laptop, user_home / ".claude")
    memory.sync(str(tmp_path / "laptop"))

    found = memory.resume(SESSION)
    assert (found.folder, path.read_bytes()) == (str(tmp_path / "desk"), TALK)
    assert any("/home/user/shop, is not here" in notice for notice in found.notices)
    grow(path, lines(claude(3, "user", "And the toaster?")))
    assert memory.sync().stored == 1
    assert prompts(memory) == [ASKED, "And the toaster?"]


def test_a_fork_brings_its_parent(memory, user_home):
    write(user_home / ROLLOUT, lines(*TALKS["codex"]))
    fork = [codex_meta(5, uid("fork"), forked_from_id=SESSION), codex_says(6, "user", "Or gas?")]
    write(user_home / ROLLOUT.replace(SESSION, uid("fork")), lines(*fork))
    held = lose(memory, user_home / ".codex")

    memory.resume(uid("fork"))
    assert files(user_home / ".codex") == held

    shutil.rmtree(user_home / ".codex")
    memory.forget(session=SESSION)
    found = memory.resume(uid("fork"))
    assert len(files(user_home / ".codex")) == 1
    assert "forgotten or never captured" in found.notices[-1]


def test_a_file_of_the_client_is_never_overwritten(memory, user_home, tmp_path):
    memory.ingest(write(tmp_path / f"projects/shop/{SESSION}.jsonl", TALK))
    shorter = lines(TALKS["claude-code"][0])
    path = write(claude_path(user_home), shorter)
    memory.sync()

    found = memory.resume(SESSION)
    assert files(user_home / ".claude") == {path: shorter}
    assert "The archive has a longer copy" in found.notices[-1]

    path.unlink()
    memory.resume(SESSION)
    assert list(files(user_home / ".claude").values()) == [TALK]


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_transcript_that_was_cut_short_comes_back_whole(memory, user_home, forgotten):
    path = write(claude_path(user_home), TALK + lines(claude(3, "user", "And the toaster?")))
    memory.sync()
    write(path, lines(TALKS["claude-code"][0]))
    memory.sync()
    if forgotten:
        memory.forget(memory.search("16 A").hits[0].id)
    stored = list(memory.records())
    assert "The archive has a longer copy" in memory.resume(SESSION).notices[-1]

    path.unlink()
    memory.resume(SESSION)
    assert (b"toaster" in path.read_bytes(), b"16 A" in path.read_bytes()) == (True, not forgotten)
    assert (memory.sync().unparsed, list(memory.records())) == (0, stored)
    assert memory.verify().problems == []


def test_a_transcript_that_went_another_way_comes_back_as_it_last_was(memory, user_home):
    path = write(claude_path(user_home), TALK + lines(claude(3, "user", "And the toaster?")))
    memory.sync()
    write(path, TALK + lines(claude(4, "user", "Thanks.")))
    held = lose(memory, user_home / ".claude")
    memory.resume(SESSION)
    assert files(user_home / ".claude") == held


def test_what_was_forgotten_stays_away(memory, user_home):
    path = write(claude_path(user_home), TALK)
    lose(memory, user_home / ".claude")
    memory.forget(text="Zürich")

    found = memory.resume(SESSION)
    assert "stand as asterisks" in found.notices[-1]
    assert b"rich" not in path.read_bytes()
    assert len([json.loads(line) for line in path.read_bytes().splitlines()]) == 2
    assert memory.sync().stored == 0

    path.unlink()
    memory.forget(session=SESSION)
    with pytest.raises(NotFound, match="forgotten"):
        memory.resume(SESSION)
    assert not path.exists()


def test_an_id_never_becomes_an_option_or_a_path(memory, user_home, tmp_path):
    for n, session in enumerate(["--dangerously-skip-permissions", "../../notes"]):
        memory.ingest(write(tmp_path / f"{n}.jsonl", lines(claude(n, "user", "Hi", 0, session))))
        with pytest.raises(BadInput, match="cannot be reopened"):
            memory.resume(session)
    assert files(user_home) == {}


def test_nothing_is_restored_for_a_client_that_cannot_be_run(memory, user_home, monkeypatch):
    write(claude_path(user_home), TALK)
    lose(memory, user_home / ".claude")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NotFound, match="`claude` is not installed"):
        memory.resume(SESSION, must_run=True)
    assert files(user_home) == {}


def test_a_client_that_needs_the_sessions_folder_gets_a_way_out(memory, tmp_path):
    memory.ingest(write(tmp_path / "copy.jsonl", lines(*TALKS["pi"])))
    assert "use `--in pi`" in memory.resume(SESSION).notices[-1]
