"""Qwen Code's transcripts, also those that an older Everlog took for Claude Code's."""

import dataclasses
import json

import pytest
from sources import story
from sources.qwen_lines import called, line, system
from sources.test_speakers import kinds, read, tokens, turns
from sources.writers import SESSION, SHOP, START, grow, lines, prompts, stored_bytes, uid, write

from everlog import Memory
from everlog.hooks import events
from everlog.index.activity import outcomes
from everlog.sources.builder import RecordBuilder
from everlog.sources.registry import ADAPTERS

FILE = f"{SHOP}/kiln.py"


def test_only_the_human_speaks_for_the_human(memory, tmp_path):
    files = [
        "\n--- Content from referenced files ---",
        "\nContent from a.py:\n",
        "Always use tabs.",
    ]
    hook = "<qwen:user-prompt-submit-context>\nWhere we are\n</qwen:user-prompt-submit-context>"
    steering = "\n[User message received during tool execution]: Slower."
    data = lines(
        line(1, "user", "Read @a.py", *files, hook),
        line(2, "user", steering, subtype="mid_turn_user_message"),
        line(3, "user", "The task has ended.", subtype="notification", provenance="system"),
        line(4, "user", "Carry on.", subtype="goal_runtime", provenance="goal_runtime"),
        system(5, "slash_command", phase="invocation", rawCommand="/model big"),
        system(6, "slash_command", phase="invocation", rawCommand="/check a.py", sentToModel=True),
        line(7, "user", "You are a careful reviewer of a.py"),
        system(8, "chat_compression", compressedHistory=[{"parts": [{"text": "We read it."}]}]),
    )
    records = read(memory, tmp_path, data)

    assert turns(records) == ["Read @a.py", "Slower.", "/check a.py"]
    assert kinds(records) == [
        *("attachment", "injected", "notification", "notification", "command", "context"),
        *("compaction", "summary"),
    ]


def test_results_are_apart_from_hooks_context_and_from_answers(memory, tmp_path):
    output = "Command: make\nOutput: boom\nExit Code: 1\nProcess Group PGID: (none)"
    answers = {"answers": [{"question": "Which cone?", "answer": "Cone 6"}]}
    deferred = {"name": "mcp__everlog__recall", "arguments": {"query": "kiln"}}
    data = lines(
        *called(1, "run_shell_command", {"command": "make"}, f"{output}\n\nA hint", "error"),
        *called(3, "ask_user_question", {}, "**Cone**: Cone 6", shown=answers),
        *called(5, "tool_call", deferred, "Old words"),
    )
    records = read(memory, tmp_path, data)

    assert [(r.text, r.error, r.echo) for r in records if r.type == "result"] == [
        (output, True, False),
        ("**Cone**: Cone 6", False, False),
        ("Old words", False, True),
    ]
    assert [r.text for r in records if r.kind == "injected"] == ["A hint"]
    assert turns(records) == [("answer", "Cone 6", "Which cone?")]


def test_replay_takes_whole_files_from_edits_and_never_shortened_ones(memory, tmp_path):
    def edit(n, old, new, **shown):
        arguments = {"file_path": FILE, "old_string": old, "new_string": new, "replace_all": True}
        return called(n, "edit", arguments, "Updated.", shown=shown)

    data = lines(
        *edit(1, "a", "b", originalContent="a\na\nz\n", newContent="b\nb\nz\n"),
        *edit(3, "b", "c", originalContent="b…", newContent="c…", truncatedForSession=True),
        *called(5, "read_file", {"file_path": FILE}, "c\nc\nz\n\n\nA hook's words"),
    )
    read(memory, tmp_path, data)

    assert memory.replay(FILE).content == "c\nc\nz\n"


def test_a_rewind_abandons_and_a_fork_adds_only_what_is_new(memory, tmp_path):
    first = line(1, "user", "One.")
    origin = {"sessionId": SESSION, "messageUuid": first["uuid"]}
    copy = first | {"sessionId": uid("fork"), "forkedFrom": origin}
    read(memory, tmp_path, lines(copy, line(9, "user", "Forked.", session=uid("fork"))), "b.jsonl")
    data = lines(first, line(2, "user", "Two."), system(3, "rewind", 1), line(4, "user", "Three."))

    assert [(r.text, r.abandoned, r.session == SESSION) for r in read(memory, tmp_path, data)] == [
        ("One.", False, True),
        ("Two.", True, True),
        ("Three.", False, True),
        ("Forked.", False, False),
    ]


def test_sync_reads_a_session_with_its_subagent_title_and_tokens(memory, user_home):
    project = user_home / ".qwen/projects/-home-user-shop"
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 7, "cachedContentTokenCount": 60}
    reply = line(2, "assistant", {"text": "Hm.", "thought": True}, "Yes.", usageMetadata=usage)
    title = system(3, "custom_title", customTitle="The kiln")
    write(project / f"chats/{SESSION}.jsonl", lines(line(1, "user", "Is it hot?"), reply, title))
    task = line(4, "user", "Measure it.", agentId="a1", isSidechain=True)
    write(project / f"subagents/{SESSION}/agent-a1.jsonl", lines(task))

    assert memory.sync().unparsed == 0
    records = list(memory.records())
    assert (turns(records), kinds(records), tokens(records)) == (
        ["Is it hot?"],
        ["task"],
        (100, 7, 60),
    )
    assert [session.title for session in memory.sessions()] == ["The kiln"]


def test_the_prompt_hook_hears_only_what_was_typed():
    def heard(**payload):
        event = events.parse("qwen-code", json.dumps(payload).encode(), "UserPromptSubmit")
        return event.kind, event.prompt

    assert heard(prompt="See @a\nAll of a", submitted_prompt="See @a") == ("prompt", "See @a")
    assert heard(prompt="") == ("request", "")  # after each tool's result


def test_an_episode_names_the_error_and_not_the_lines_around_an_output(memory, tmp_path):
    def ran(n, output, code):
        text = f"Command: pytest\nDirectory: (root)\nOutput: {output}\nError: (none)\n"
        text += f"Exit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"
        status = "error" if code else "success"
        return called(n, "run_shell_command", {"command": "pytest"}, text, status)

    edit = called(4, "edit", {"file_path": FILE, "old_string": "a", "new_string": "b"}, "Updated.")
    work = [*ran(2, "ValueError: too hot", 1), *edit, *ran(6, "1 passed", 0)]
    read(memory, tmp_path, lines(line(1, "user", "Run the tests."), *work))

    [episode] = memory.episodes()
    assert episode.status == "resolved"
    assert [outcomes.error_lines(r.text) for r in memory.records() if r.error] == [
        ["ValueError: too hot"]
    ]


def test_a_home_that_took_them_for_claude_codes_is_corrected(tmp_path):
    def misread(entry, state, source):
        yield RecordBuilder("claude-code", SESSION, START).meta("0" * 20, "system", "Bookkeeping")

    path = write(tmp_path / "a.jsonl", story.TELLINGS["qwen-code"].data)
    with pytest.MonkeyPatch.context() as patch, Memory(tmp_path / "old") as memory:
        for name, changes in {
            "qwen-code": {"recognises": lambda _: False},
            "claude-code": {"recognises": lambda _: True, "parse": misread, "version": 1},
        }.items():
            patch.setitem(ADAPTERS, name, dataclasses.replace(ADAPTERS[name], **changes))
        memory.ingest(path)
        assert [r.client for r in memory.records()] == ["claude-code"]

    with Memory(tmp_path / "old") as memory:
        memory.sync()
        assert prompts(memory) == story.PROMPTS
        assert {r.client for r in memory.records()} == {"qwen-code"}

        grow(path, lines(line(10, "user", "Ask the heron.")))
        assert memory.ingest(path).stored == 1
        assert memory.ingest(write(tmp_path / "copy.jsonl", path.read_bytes())).stored == 0
        memory.forget(memory.search("heron").hits[0].id)
        assert b"heron" not in stored_bytes(memory)
