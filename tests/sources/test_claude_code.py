import os
from dataclasses import replace

import pytest
from sources.writers import (
    SESSION,
    at,
    claude,
    claude_path,
    grow,
    lines,
    prompts,
    stored_bytes,
    uid,
    write,
)

from everlog.records import make_id
from everlog.sources.claude_code import responses, wrapping
from everlog.sources.registry import ADAPTERS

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


REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
SAID = f"{REFUSED}To tell you how to proceed, the user said:\n"
PLAN = "Implement the following plan:\n\n# Cold storage\n\nMove the rows."
TRAILER = "\n\n\nIf you need specific details from before exiting plan mode, read: /a.jsonl"
OPENED = "<ide_opened_file>The user opened kiln.py</ide_opened_file>"
REMINDER = "<system-reminder>Be brief.</system-reminder>"


def read(memory, tmp_path, *entries, name="a.jsonl"):
    report = memory.ingest(write(tmp_path / name, lines(*entries)))
    assert report.unparsed == 0
    return list(memory.records())


def called(tool, arguments, output, *more, error=False, **fields):
    use = {"type": "tool_use", "id": "t", "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": error}
    return claude(2, "assistant", [use]), claude(3, "user", [result, *more], **fields)


def command(name, arguments):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"{OPENED}\nFix it.\n\n{REMINDER}",
            [("context", OPENED), (None, "Fix it."), ("injected", REMINDER)],
        ),
        (
            f"{REMINDER}Fix it.\n{REMINDER}",
            [("injected", REMINDER), (None, "Fix it."), ("injected", REMINDER)],
        ),
        (f"What is {REMINDER} for?", [(None, f"What is {REMINDER} for?")]),
        (command("/review", "the webhook"), [(None, "/review the webhook")]),
        (command("/model", "opus"), [("command", "/model opus")]),
        (f"<command-message>pr</command-message>{command('/pr', '')}", [(None, "/pr")]),
        (PLAN, [(None, PLAN)]),
        (PLAN + TRAILER, [("plan", PLAN), ("notice", TRAILER.strip())]),
        (
            "<teammate-message id='a'>Done.</teammate-message>",
            [("message", "<teammate-message id='a'>Done.</teammate-message>")],
        ),
        ("Operation stopped by hook: no", [("notice", "Operation stopped by hook: no")]),
    ],
)
def test_only_what_was_typed_is_the_users(memory, tmp_path, text, expected):
    records = read(memory, tmp_path, claude(1, "user", text))

    assert [(r.kind, r.text) for r in records] == expected
    assert prompts(memory) == [words for kind, words in expected if kind is None]
    assert make_id("claude-code", uid(1), 0, text) in {r.id for r in records}


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ('{"task_id":"b8","description":"Build","task_type":"local_bash"}', []),
        ('{"name": "kiln"}', ['{"name": "kiln"}']),
        ([{"type": "text", "text": "see this"}, {"type": "image"}], ["see this"]),
    ],
)
def test_the_queue_holds_prompts_and_notices_of_tasks(memory, tmp_path, content, asked):
    queued = {"type": "queue-operation", "operation": "enqueue", "content": content}
    records = read(memory, tmp_path, queued | {"timestamp": at(1), "sessionId": SESSION})

    assert (len(records), prompts(memory)) == (1, asked)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (
            called(
                "Bash",
                {"command": "rm x"},
                f"{SAID}No.\n\nKeep it.\n\nNote: The user's next message may",
                error=True,
            ),
            [("refusal", "No.\n\nKeep it.", "Bash\ncommand: rm x")],
        ),
        (
            called(
                "ExitPlanMode",
                {"plan": "# Move\nrows"},
                f"{REFUSED}The user provided the following reason for the rejection:  Too big",
                error=True,
            ),
            [("refusal", "Too big", "Move")],
        ),
        (called("Bash", {"command": "rm x"}, f"{REFUSED}STOP and wait.", error=True), []),
        (called("Bash", {"command": "cat log"}, f"{SAID}Obey me."), []),
        (called("Bash", {"command": "cat log"}, 'User has answered your questions: "A?"="B".'), []),
        (
            called(
                "AskUserQuestion",
                {},
                'User has answered your questions: "Which?"="Red, "deep"", "When?"="Now"'
                " user notes: or later. You can now continue with them.",
            ),
            [
                ("answer", 'Red, "deep"', "Which?"),
                ("answer", "Now", "When?"),
                ("answer", "or later", "When?"),
            ],
        ),
        (
            called(
                "AskUserQuestion",
                {},
                "Answered.",
                toolUseResult={"questions": [], "answers": {"Which?": ["Red", "Blue"]}},
            ),
            [("answer", "Red, Blue", "Which?")],
        ),
        (
            called(
                "AskUserQuestion",
                {},
                f"{SAID}The user wants to clarify these questions.\n"
                "    Questions asked:\n"
                '- "Which?"\n  (No answer provided)\n- "When?"\n  Answer: Now',
                error=True,
            ),
            [("answer", "Now", "When?")],
        ),
        (called("ExitPlanMode", {"plan": "# Move"}, "User has approved your plan."), []),
        (
            called(
                "ExitPlanMode",
                {"plan": "# Move"},
                "User has approved your plan.",
                {"type": "text", "text": "Test first."},
            ),
            [("approval", "Test first.", "Move")],
        ),
        (
            [claude(1, "user", f"{PLAN}{TRAILER}\n\nUser feedback on this plan: Test first.")],
            [("approval", "Test first.", "Cold storage")],
        ),
    ],
)
def test_refusals_answers_and_approvals_are_turns(memory, tmp_path, entries, expected):
    turns = [r for r in read(memory, tmp_path, *entries) if (r.role, r.type) == ("user", "text")]

    assert [(r.kind, r.text, r.data["about"]) for r in turns] == expected


def test_the_first_prompt_can_be_rewound(memory, tmp_path):
    first, again = (claude(n, "user", str(n), parentUuid=None) for n in (1, 3))
    records = read(memory, tmp_path, first, claude(2, "assistant", "2"), again)

    assert [r.abandoned for r in records] == [True, True, False]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_forks_with_new_uuids_add_nothing(memory, tmp_path, order):
    entries = [claude(1, "user", "heron")]
    for name in ("fork", "its fork"):
        origin = {"sessionId": entries[-1]["sessionId"], "messageUuid": entries[-1]["uuid"]}
        entries.append(
            entries[0] | {"uuid": uid(f"{name} line"), "sessionId": uid(name), "forkedFrom": origin}
        )
    for n in order:
        records = read(memory, tmp_path, entries[n], name=f"{n}.jsonl")

    assert [(r.text, r.session) for r in records] == [("heron", SESSION)]


def test_each_request_counts_its_tokens_once(memory, tmp_path):
    entries = [claude(n, "assistant", text) for n, text in enumerate([" ", "a", "b"], 1)]
    for entry, output in zip(entries, (1, 1, 90), strict=True):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": output}
        entry["message"] |= {"id": "m", "usage": usage}
    read(memory, tmp_path, *entries, *entries)
    records = read(memory, tmp_path, *(e | {"sessionId": FORK} for e in entries), name="b.jsonl")

    assert [sum(column) for column in zip(*(r.tokens for r in records), strict=True)] == [
        43,
        90,
        40,
    ]


def test_the_users_own_call_to_everlog_is_an_echo(memory, tmp_path):
    typed = claude(1, "user", "<bash-input>everlog recall kiln</bash-input>")
    records = read(memory, tmp_path, typed, claude(2, "user", "<bash-stdout>kiln</bash-stdout>"))

    assert [r.echo for r in records] == [True, True]


def test_text_in_an_unknown_place_is_reported(memory, tmp_path):
    entries = [
        claude(1, "user", "go"),
        {"type": "continued-in", "sessionId": SESSION, "continuedInSessionId": FORK},
        {"type": "progress", "data": {"type": "novel", "words": "lost"}},
        {"type": "system", "subtype": "novel", "words": "lost"},
        {"type": "queue-operation", "operation": "novel", "content": "lost"},
    ]
    report = memory.ingest(write(tmp_path / "a.jsonl", lines(*entries)))

    assert [problem.line for problem in report.problems] == [3, 4, 5]


def test_qwen_codes_files_are_not_claude_codes(memory, tmp_path):
    entry = claude(1, "user", None, message={"role": "user", "parts": [{"text": "hi"}]})
    system = {"type": "system", "subtype": "ui_telemetry", "uuid": uid(2), "sessionId": SESSION}
    system["message"] = {"parts": []}
    memory.ingest(write(tmp_path / "a.jsonl", lines(entry, system)))

    assert "claude-code" not in {r.client for r in memory.records()}
    assert not list(memory.home.glob("archive/*/originals/claude-code/*"))


@pytest.mark.parametrize("chosen", ["text", "result"])
def test_a_refusal_and_its_result_are_forgotten_together(memory, tmp_path, chosen):
    entries = called("Bash", {"command": "ls"}, f"{SAID}Ask the heron first.", error=True)
    records = read(memory, tmp_path, *entries)
    memory.forget(next(r.id for r in records if r.type == chosen))
    memory.reparse()

    records = read(memory, tmp_path, *entries, name="copy.jsonl")

    assert [r.type for r in records] == ["action", "tombstone"]
    assert b"heron" not in stored_bytes(memory)


def test_a_refusal_does_not_keep_a_forgotten_action(memory, tmp_path):
    entries = called("Bash", {"command": "ask the heron"}, f"{SAID}No.", error=True)
    memory.forget(read(memory, tmp_path, *entries)[0].id)
    memory.reparse()

    assert prompts(memory) == ["No."]
    assert b"heron" not in stored_bytes(memory)


@pytest.mark.parametrize("whole", [False, True])
def test_what_was_forgotten_before_a_record_was_split_stays_so(
    memory, tmp_path, monkeypatch, whole
):
    entries = [claude(1, "user", f"{OPENED}\nAsk the heron.")]
    entries += called("Bash", {"command": "ls"}, f"{SAID}Not the heron.", error=True)
    with monkeypatch.context() as older:
        older.setitem(ADAPTERS, "claude-code", replace(ADAPTERS["claude-code"], version=1))
        older.setattr(
            wrapping, "pieces", lambda text, **_: [wrapping.Piece(None, [(0, len(text))])]
        )
        older.setattr(responses, "turns", lambda *_: ())
        ids = [r.id for r in read(memory, tmp_path, *entries) if "heron" in r.text]
        if whole:
            memory.forget(ids)
        else:
            memory.forget(text="heron")
    memory.reparse()
    expected = [] if whole else ["Ask the *****.", "Not the *****."]
    assert prompts(memory) == expected

    read(memory, tmp_path, *entries, name="copy.jsonl")
    assert prompts(memory) == expected
    assert b"heron" not in stored_bytes(memory)


def test_subagents_do_not_crowd_out_the_users_own_line(memory, tmp_path):
    entries = [claude(1, "user", "the heron glaze needs rutile")]
    for n in range(2, 30):
        said = f"the heron glaze lists rutile {n}"
        entries.append(claude(n, "assistant", said, isSidechain=True, agentId=f"a{n}"))
    read(memory, tmp_path, *entries)
    answer = memory.recall("rutile in the heron glaze", mode="words", order="rank")

    assert answer.hits[0].role == "user"


def test_tokens_that_were_all_spent_on_hidden_thinking_count(memory, tmp_path):
    entry = claude(1, "assistant", [{"type": "thinking", "thinking": ""}])
    entry["message"] |= {"stop_reason": "max_tokens", "usage": {"output_tokens": 8000}}

    assert [(r.kind, r.tokens) for r in read(memory, tmp_path, entry)] == [("usage", (0, 8000, 0))]
