import os

import pytest
from sources.writers import SESSION, at, claude, claude_path, grow, lines, prompts, uid, write

FORK = uid("fork")


@pytest.mark.parametrize("first", [2, 4, 5])
def test_a_rewind_marks_what_it_leaves_behind(memory, tmp_path, first):
    entries = [claude(n, "user" if n % 2 else "assistant", str(n)) for n in range(1, 5)]
    entries += [claude(5, "user", "5", parent=2), claude(6, "assistant", "6")]
    path = write(tmp_path / "a.jsonl", lines(*entries[:first]))
    memory.ingest(path)
    grow(path, lines(*entries[first:]))
    memory.ingest(path)
    memory.rebuild()

    assert [r.text for r in memory.records() if r.abandoned] == ["3", "4"]
    assert memory.reparse().revised == 0


def test_a_repeated_line_is_no_rewind(memory, tmp_path):
    entries = [claude(1, "user", "1"), claude(2, "assistant", "2")]
    memory.ingest(write(tmp_path / "a.jsonl", lines(*entries, *entries)))

    assert [r.abandoned for r in memory.records()] == [False, False]


@pytest.mark.parametrize("order", [(SESSION, FORK), (FORK, SESSION)])
def test_a_forks_copies_and_backups_belong_to_its_parent(memory, user_home, order):
    backup = {"backupFileName": "ab@v1", "backupTime": at(2)}
    snapshot = {"type": "file-history-snapshot", "snapshot": {"trackedFileBackups": {"f": backup}}}
    for age, session in enumerate(order):
        opened = {"type": "queue-operation", "timestamp": at(0 if session == SESSION else 60)}
        entries = [opened, claude(1, "user", "hello", session=session), snapshot]
        os.utime(write(claude_path(user_home, session), lines(*entries)), (age, age))
        write(user_home / f".claude/file-history/{session}/ab@v1", b"as it was")
    memory.sync()

    found = [(r.text, r.session) for r in memory.records()]
    assert found == [("hello", SESSION), ("as it was", SESSION)]


def test_a_prompt_typed_mid_turn_is_there_once(memory, tmp_path):
    queued = {
        "type": "queue-operation",
        "operation": "enqueue",
        "timestamp": at(2),
        "content": "hi",
    }
    attachment = {"type": "queued_command", "prompt": "hi", "commandMode": "prompt"}
    path = write(tmp_path / "a.jsonl", lines(claude(1, "user", "go"), queued))
    for more in ([], [claude(3, "attachment", None, attachment=attachment)]):
        grow(path, lines(*more))
        memory.ingest(path)
        assert prompts(memory) == ["go", "hi"]


def test_a_sidecar_that_comes_late_completes_its_result(memory, user_home):
    path = claude_path(user_home)
    sidecar = path.with_suffix("") / "tool-results/x.txt"
    preview = f"<persisted-output>\nSaved to: {sidecar}\n\nPreview: the"
    result = {"type": "tool_result", "tool_use_id": "t", "content": preview}
    write(path, lines(claude(1, "user", [result])))
    memory.sync()
    write(sidecar, b"the whole output " * 40)

    assert memory.sync().revised == 1
    assert [r.text for r in memory.records()] == ["the whole output " * 40]
