import json
import subprocess
import sys

import pytest
from sources.story import ASK, TELLINGS
from sources.writers import claude_path, lines, write


@pytest.fixture
def everlog(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "everlog", "--home", tmp_path / "home", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


def test_the_keeping_commands_work_together(everlog, user_home, tmp_path):
    write(claude_path(user_home), TELLINGS["claude-code"].data + b"torn\n")

    assert ".jsonl:10: not valid JSON" in everlog("sync").stdout
    assert json.loads(everlog("reparse", "--json").stdout)["duplicate"] == 9
    assert json.loads(everlog("rebuild", "--json").stdout)["records"] == 9
    assert "Restored 1 file" in everlog("restore", "--to", tmp_path / "back").stdout
    assert ASK in everlog("export").stdout


def test_a_refusal_is_a_sentence_and_an_exit_code(everlog, tmp_path):
    path = write(tmp_path / "a.jsonl", lines({"ts": "1/2/2026", "role": "user", "text": "hi"}))
    missing, refused = everlog("ingest", tmp_path / "nowhere"), everlog("ingest", path)

    assert (missing.returncode, missing.stderr.count("\n")) == (3, 1)
    assert (refused.returncode, "--date-order" in refused.stdout) == (1, True)
    assert everlog("ingest", "--date-order", "mdy", path).returncode == 0
