from sources.writers import (
    SESSION,
    at,
    gemini,
    gemini_call,
    gemini_head,
    grow,
    lines,
    prompts,
    write,
)

CANNED = [{"text": "Got it. Thanks for the additional context!"}]


def test_a_compression_repeats_nothing_and_removes_nothing(memory, tmp_path):
    first = gemini(1, "user", [{"text": "first"}])
    path = write(tmp_path / "a.jsonl", lines(gemini_head(), first, gemini(5, "user", "So far")))
    memory.ingest(path)
    copy, removal = first | {"id": "new", "timestamp": at(6)}, {"removeIds": [first["id"]]}
    later = gemini(7, "user", [{"text": "first"}]) | {"timestamp": at(6)}
    grow(path, lines(gemini(6, "gemini", CANNED), copy, {"$patch": removal}, later))
    memory.ingest(path)

    assert [(r.kind, r.text) for r in memory.records()] == [
        (None, "first"),
        ("summary", "So far"),
        ("compaction", ""),
        (None, "first"),
    ]


def test_a_rewind_marks_what_it_leaves_behind(memory, tmp_path):
    said = [gemini(n, "user" if n % 2 else "gemini", str(n)) for n in range(1, 6)]
    path = write(tmp_path / "a.jsonl", lines(gemini_head(), *said[:4]))
    memory.ingest(path)
    grow(path, lines({"$rewindTo": said[2]["id"]}, {"$set": {"messages": said[:2]}}, said[4]))
    memory.ingest(path)

    assert [r.abandoned for r in memory.records()] == [False, False, True, True, False]


def test_sync_keeps_sidecars_subagents_and_both_states_of_an_edited_file(memory, user_home):
    project = user_home / ".gemini/tmp/shop"
    write(project / ".project_root", b"/work/shop")
    sidecar = write(project / f"tool-outputs/session-{SESSION}/run_1.txt", b"all of it")
    cut = f"Output too large. For full output see: {sidecar}\nall"
    shown = {"originalContent": "a\n", "newContent": "b\n"}
    entries = [
        gemini_call(1, "run_shell_command", {"command": "seq 9"}, cut),
        gemini_call(
            2, "write_file", {"file_path": "f", "content": "b\n"}, "ok", resultDisplay=shown
        ),
    ]
    write(project / f"chats/session-1-{SESSION[:8]}.jsonl", lines(gemini_head(), *entries))
    child = lines(gemini_head("child") | {"kind": "subagent"}, gemini(3, "user", "look"))
    write(project / f"chats/{SESSION}/child.jsonl", child)
    assert memory.sync().files == 3
    sidecar.unlink()
    memory.reparse()

    _, output, _, written, task = memory.records()
    assert output.text == "all of it"
    assert [(s.op, s.path, s.text) for s in written.steps] == [
        ("before", "/work/shop/f", "a\n"),
        ("after", "/work/shop/f", "b\n"),
    ]
    assert (task.kind, task.session, task.agent, prompts(memory)) == ("task", SESSION, "child", [])


def test_what_the_client_adds_after_the_typed_words_is_not_the_users(memory, tmp_path):
    typed, note = "@reviewer look at the kiln", "<system_note>\nDelegate it.\n</system_note>"
    message = gemini(1, "user", [{"text": typed}, {"text": f"\n{note}\n"}])
    message["displayContent"] = [{"text": typed}]
    memory.ingest(write(tmp_path / "a.jsonl", lines(gemini_head(), message)))

    assert [(r.kind, r.text) for r in memory.records()] == [(None, typed), ("context", note)]
