"""The adapters on what real clients wrote."""

import re
import tarfile
from collections import Counter

import pytest
from sources.writers import prompts

ASKED = "Webhook signatures are rejected in production. Find the bug, fix it and commit."


def unpack(packed, folder, pattern):
    with tarfile.open(packed, "r|xz") as tar:
        for member in tar:
            if re.search(pattern, member.name):
                tar.extract(member, folder, filter="data")
    return folder


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
def test_sync_reads_a_real_clients_home(memory, shared, tmp_path, monkeypatch, client):
    unpack(shared / "client-samples.tar.xz", tmp_path, f"/{client}/session/home/")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "samples" / client / "session/home"))
    assert memory.sync().unparsed == 0
    records = list(memory.records())

    asked = prompts(memory)
    assert asked[:2] == [ASKED, "Why did we sign the raw body?"]
    assert len(asked) == len(set(asked)) == (3 if client == "gemini-cli" else 4)
    assert {"injected", "compaction", "summary", "task"} <= {r.kind for r in records}
    calls = Counter((r.type, r.call) for r in records if r.call)
    assert all(calls["action", call] == calls["result", call] == 1 for _, call in calls)
    assert sum(r.error for r in records) == 2
    assert sum("delivery 00250 accepted" in r.text for r in records) == 1


def test_published_transcripts_parse_and_keep_their_prompts(memory, shared, tmp_path):
    # The largest sets are left to benchmarks/exports.py.
    pattern = "/(aider|chatgpt|claude-ai|cursor|gemini-cli|codex/(?!entireio))"
    folder = unpack(shared / "transcripts.tar.xz", tmp_path / "in", pattern)
    report = memory.ingest(folder)
    asked = prompts(memory)

    assert not report.skipped
    assert all("error" in problem.file or "stage0" in problem.file for problem in report.problems)
    assert not [text for text in asked if re.match(r"<\w+[_ ]\w+>|# AGENTS|System: ", text)]
    said = "\n".join(r.text for r in memory.records() if r.role == "user" or r.kind == "command")
    for path in folder.glob("*/aider/*/*"):
        for typed in re.findall("^#### (.*?) *$", path.read_text("utf-8"), re.MULTILINE):
            assert typed in said
