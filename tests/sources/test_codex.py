import json

import zstandard
from sources.story import PROMPTS, TELLINGS
from sources.writers import (
    SESSION,
    SHOP,
    START,
    at,
    codex,
    codex_meta,
    codex_says,
    lines,
    prompts,
    write,
)


def minted(seconds):
    digits = f"{int(START.timestamp() + seconds) * 1000:012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


def turn(n, begun, text):
    started = codex(n, "event_msg", type="task_started", turn_id=minted(begun))
    return [started, codex_says(n, "user", text)]


def call(n, name, arguments, **more):
    given = {"name": name, "arguments": json.dumps(arguments), "call_id": f"c{n}", **more}
    return codex(n, "response_item", type="function_call", **given)


def output(n, text):
    return codex(n, "response_item", type="function_call_output", call_id=f"c{n}", output=text)


def ingested(memory, tmp_path, *entries):
    assert memory.ingest(write(tmp_path / "a.jsonl", lines(*entries))).unparsed == 0
    return list(memory.records())


def test_an_older_forks_copy_is_its_parents_whichever_comes_first(memory, tmp_path):
    parent = [codex_meta(0, minted(0)), *turn(1, 1, "first")]
    fork = [codex_meta(50, minted(50), forked_from_id=minted(0)), codex_meta(50, minted(0))]
    fork += [*turn(50, 1, "first"), *turn(50, 50, "second")]

    for name, entries, inferred in (("fork", fork, True), ("parent", parent, False)):
        memory.ingest(write(tmp_path / name, lines(*entries)))
        found = [(r.text, r.session, r.ts.second, r.ts_inferred) for r in memory.records()]
        assert found == [("first", minted(0), 1, inferred), ("second", minted(50), 50, False)]


def test_a_subagent_skips_its_copy_and_joins_its_parents_session(memory, tmp_path):
    meta = codex_meta(id="child", parent_thread_id=SESSION, subagent_history_start_ordinal=3)
    entries = [meta, codex_meta(), codex_says(1, "user", "copied"), codex_says(2, "user", "look")]
    (task,) = ingested(memory, tmp_path, *({**e, "ordinal": n} for n, e in enumerate(entries)))

    assert (task.text, task.kind, task.session, task.agent) == ("look", "task", SESSION, "child")
    assert (task.cwd, task.branch, task.remote) == (SHOP, "main", "example.com/us/shop")


def test_the_oldest_rollouts_take_their_time_from_the_first_line(memory, tmp_path):
    said = [f"<environment_context>\n <cwd>{SHOP}</cwd></environment_context>", "hello"]
    bare = [codex_says(0, "user", text)["payload"] for text in said]
    head = {"id": SESSION, "timestamp": at(0), "instructions": None}
    hello = ingested(memory, tmp_path, head, {"record_type": "state"}, *bare)[-1]

    assert (hello.text, hello.ts, hello.ts_inferred, hello.cwd) == ("hello", START, True, SHOP)


def test_a_patch_gives_steps_for_each_file(memory, tmp_path):
    patch = (
        "*** Begin Patch\n*** Add File: a\n+one\n+\n*** Delete File: ../b\n"
        "*** Update File: c\n*** Move to: d\n@@ def f\n-x\n+y\n*** End of File\n*** End Patch"
    )
    arguments = {"command": ["apply_patch", patch], "workdir": "src"}
    (action,) = ingested(memory, tmp_path, codex_meta(), call(1, "shell", arguments))

    assert [(s.op, s.path.removeprefix(SHOP), action.value(s.text)) for s in action.steps] == [
        ("write", "/src/a", "one\n\n"),
        ("delete", "/b", ""),
        ("patch", "/src/c", "@@ def f\n-x\n+y\n"),
        ("move", "/src/c", f"{SHOP}/src/d"),
    ]


def test_a_long_command_fails_when_it_ends(memory, tmp_path):
    end = {"type": "exec_command_end", "call_id": "c1", "aggregated_output": "FAIL", "exit_code": 2}
    running = output(1, "Process running with session ID 7\nOutput:\n")
    run = call(1, "exec_command", {"cmd": "make"})
    _, result = ingested(memory, tmp_path, codex_meta(), run, running, codex(9, "event_msg", **end))

    assert (result.text, result.error) == ("FAIL", True)


def test_plans_compactions_and_everlogs_own_output_are_marked(memory, tmp_path):
    plan = [{"step": "Read", "status": "completed"}, {"step": "Fix", "status": "in_progress"}]
    todo, proposal, _, echo, compaction, summary = ingested(
        memory,
        tmp_path,
        codex_meta(),
        call(1, "update_plan", {"plan": plan}),
        codex_says(2, "assistant", "So:\n<proposed_plan>\nDo it\n</proposed_plan>"),
        call(3, "recall", {"query": "x"}, namespace="mcp__everlog"),
        output(3, "old lines"),
        codex(4, "compacted", message="So far", replacement_history=[{"role": "user"}]),
    )

    assert todo.value(todo.steps[0].text) == "[x] Read\n[~] Fix"
    assert proposal.value(proposal.steps[0].text) == "Do it"
    assert echo.echo
    assert (compaction.kind, summary.kind) == ("compaction", "summary")


def test_a_rollback_abandons_its_turns(memory, tmp_path):
    said = [codex_says(n, "user", str(n)) for n in (1, 2, 3)]
    back = codex(4, "event_msg", type="thread_rolled_back", num_turns=2)
    records = ingested(memory, tmp_path, codex_meta(), *said, back, codex_says(5, "user", "5"))

    assert [r.text for r in records if r.abandoned] == ["2", "3"]


def test_compressing_and_archiving_a_rollout_add_nothing(memory, user_home):
    data = TELLINGS["codex-direct"].data
    plain = write(user_home / ".codex/sessions/2026/03/04/rollout-a.jsonl", data[:700])
    memory.sync()
    plain.unlink()
    packed = write(plain.with_suffix(".jsonl.zst"), zstandard.compress(data))
    memory.sync()
    assert prompts(memory) == PROMPTS
    assert len(list(memory.home.glob("archive/*/originals/*/*"))) == 1

    write(user_home / ".codex/archived_sessions" / packed.name, packed.read_bytes())
    report = memory.sync()
    assert (report.files, report.stored, report.revised) == (1, 0, 0)
