import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from sources.writers import lines, write

from everlog import Memory, disk, paths
from everlog.cli.app import everlog
from everlog.errors import BadInput
from everlog.integrity import freshness
from everlog.sources import client_folders


def say(root, *texts):
    shared = {"type": "user", "sessionId": root.name, "timestamp": "2026-03-14T10:00:00Z"}
    entries = [
        shared | {"uuid": text, "parentUuid": None, "message": {"role": "user", "content": text}}
        for text in texts
    ]
    return write(root / "projects/-srv-kiln/s.jsonl", lines(*entries))


def search(memory, text):
    command = [sys.executable, "-m", "everlog", "--home", memory.home, "search", "--json", text]
    answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return len(answer["hits"]), answer.get("stale", False)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_sync_reads_the_usual_the_remembered_and_the_configured(memory, user_home, monkeypatch):
    for name in (".config/claude", "work", "more"):
        say(user_home / name, name)
    (user_home / ".claude").symlink_to(user_home / "work")
    say(user_home / "job", "job")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", "~/job")
        assert memory.sync().stored == 1
    say(user_home / "job", "job", "again")
    write(memory.home / "config.toml", b'[capture.folders]\nclaude-code = ["~/more", "~/work"]')

    report = memory.sync()
    assert (report.files, report.stored, report.duplicate) == (4, 4, 0)


def test_the_folder_of_a_client_that_is_not_installed_gives_a_warning(tmp_path):
    write(tmp_path / "config.toml", b'[capture.folders]\nclaude = ["~/a"]')
    result = CliRunner().invoke(everlog, ["--home", str(tmp_path), "sync"])
    assert result.exit_code == 0
    assert "`capture.folders.claude`" in result.stderr


def test_a_folder_that_cannot_be_meant_is_refused(tmp_path):
    write(tmp_path / "config.toml", b'[capture.folders]\ncodex = "a/b"')
    with pytest.raises(BadInput, match=r"config\.toml"):
        Memory(tmp_path)


@pytest.mark.parametrize(
    ("client", "transcript"),
    [
        ("claude-code", "projects/-srv/s.jsonl"),
        ("codex", "sessions/2026/03/14/rollout-1.jsonl"),
        ("gemini-cli", "tmp/tmp/chats/session-1.jsonl"),
        ("cursor", "projects/srv/agent-transcripts/s/s.jsonl"),
    ],
)
def test_a_hooks_transcript_shows_its_folder(tmp_path, client, transcript):
    path = write(tmp_path / "projects/other" / transcript, b"")
    client_folders.remember_transcript(tmp_path / "home", client, str(path))
    assert client_folders.known(tmp_path / "home", [])[client] == [tmp_path / "projects/other"]


def test_search_catches_up_or_says_that_it_is_behind(memory, user_home, monkeypatch):
    memory.sync()
    say(user_home / ".claude", "heron")
    with disk.lock(memory.home / paths.LOCK):
        assert search(memory, "heron") == (0, True)
    monkeypatch.setattr(freshness, "MOST_BYTES", 10)
    assert "everlog sync" in memory.catch_up()
    assert search(memory, "heron") == (1, False)
    assert memory.catch_up() is None


def test_search_makes_no_home_follow_the_clients(memory, user_home):
    memory.ingest(say(user_home / ".claude", "heron"))
    say(user_home / ".config/claude", "rutile")
    assert search(memory, "rutile") == (0, False)
    say(user_home / ".claude", "heron", "rutile")
    assert search(memory, "rutile") == (0, True)
