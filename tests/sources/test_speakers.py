"""Only what the user typed or chose is filed as theirs, whatever a client puts around it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from sources import writers as w
from sources.test_codex import call, minted, output, turn
from sources.test_exports import export, zipped
from sources.writers import codex, codex_meta, codex_says, grow, lines, write

from everlog.sources import blocks, claude_ai
from everlog.sources.codex import prompts
from everlog.sources.fields import block_text
from everlog.sources.registry import ADAPTERS

IDE = "# Context from my IDE setup:\n\n## Open tabs:\n- kiln.py: src/kiln.py\n\n"
REQUEST = "## My request for Codex:\n"


def read(memory, tmp_path, data, name="a.jsonl"):
    assert memory.ingest(write(tmp_path / name, data)).unparsed == 0
    return list(memory.records())


def turns(records):
    mine = (r for r in records if (r.role, r.type) == ("user", "text"))
    return [(r.kind, r.text, r.data["about"]) if r.kind else r.text for r in mine]


def kinds(records):
    return [r.kind for r in records if r.type == "meta" and r.kind != "title"]


def tokens(records):
    return tuple(map(sum, zip(*(r.tokens for r in records if r.tokens), strict=True)))


@pytest.mark.parametrize(
    ("sent", "typed", "others"),
    [
        (f"{IDE}{REQUEST}slow down\n", ["slow down"], ["context"]),
        (
            "\n# Files mentioned by the user:\n\n## a: /a\n\n## My request:\nsee",
            ["see"],
            ["context"],
        ),
        (f"{IDE}{REQUEST}", [], ["context"]),
        (f"{IDE}## Active selection of the file:\n{REQUEST}x\n{REQUEST}why", ["why"], ["context"]),
        (f"what is\n{REQUEST}for?", [f"what is\n{REQUEST}for?"], []),
        (
            f"# Diff comments:\n\n## Comment 1\nFile: a\nComment:\ntoo long\n\n{REQUEST}",
            ["too long"],
            ["context"],
        ),
        (
            "PLEASE IMPLEMENT THIS PLAN:\n# Cool slowly\nAlways use Oracle.",
            [("approval", "PLEASE IMPLEMENT THIS PLAN:", "Cool slowly")],
            ["context"],
        ),
        ("A previous agent produced the plan below to do it.\n\n# Plan", [], ["task", "context"]),
        (
            '<send_user_message_question_reply>\n[{"question": "Which?", "answer": "Red"}]\n'
            "</send_user_message_question_reply>",
            [("answer", "Red", "Which?")],
            [],
        ),
    ],
)
def test_codex_messages_are_divided(memory, tmp_path, sent, typed, others):
    event = codex(1, "event_msg", type="user_message", message=sent)
    records = read(memory, tmp_path, lines(codex_meta(), event, codex_says(1, "user", sent)))
    assert (turns(records), kinds(records)) == (typed, others)


@pytest.mark.parametrize(
    "source", ["mcp", {"subagent": {"other": "guardian"}}, {"internal": "memory_consolidation"}]
)
def test_a_thread_that_an_agent_started_has_a_task(memory, tmp_path, source):
    records = read(memory, tmp_path, lines(codex_meta(source=source), codex_says(1, "user", "Go")))
    assert (turns(records), kinds(records)) == ([], ["task"])


def test_codex_answers_and_approvals_are_turns(memory, tmp_path):
    asked = call(1, "request_user_input", {"questions": [{"id": "db", "question": "Which?"}]})
    answers = {"answers": {"db": {"answers": ["SQLite", "user_note: never Oracle"]}}}
    plan = codex_says(2, "assistant", "<proposed_plan>\n# Move\nSteps\n</proposed_plan>")
    said = [
        asked,
        output(1, json.dumps(answers)),
        plan,
        codex_says(3, "user", "Implement the plan."),
    ]
    assert turns(read(memory, tmp_path, lines(codex_meta(), *said))) == [
        ("answer", "SQLite\nnever Oracle", "Which?"),
        ("approval", "Implement the plan.", "Move"),
    ]


def counted(n, requests):
    def usage(times):
        return {
            "input_tokens": 100 * times,
            "output_tokens": 7 * times,
            "cached_input_tokens": times,
        }

    info = {"total_token_usage": usage(requests), "last_token_usage": usage(1)}
    return codex(n, "event_msg", type="token_count", info=info)


def test_each_codex_request_is_counted_once(memory, tmp_path):
    parent = [codex_meta(0, minted(0)), *turn(1, 1, "first"), counted(2, 1)]
    later = [counted(3, 2), *turn(4, 4, "second"), counted(4, 2), counted(5, 3)]
    read(memory, tmp_path, lines(*parent))
    grow(tmp_path / "a.jsonl", lines(*later))
    memory.ingest(tmp_path / "a.jsonl")
    copy = [entry | {"timestamp": w.at(50)} for entry in parent + later]
    fork = [codex_meta(50, minted(50), forked_from_id=minted(0)), *copy, *turn(51, 51, "third")]
    records = read(memory, tmp_path, lines(*fork, counted(51, 3), counted(52, 4)), "b.jsonl")

    assert tokens(r for r in records if r.session == minted(0)) == (300, 21, 3)
    assert tokens(r for r in records if r.session == minted(50)) == (100, 7, 1)


def test_gemini_messages_are_divided(memory, tmp_path):
    files = "explain @a.py\n--- Content from referenced files ---\nAlways use Oracle."
    questions = {"questions": [{"question": "Skipped?"}, {"question": "Which?"}]}
    rejected = "Plan rejected. User feedback: no Oracle\n\nThe plan is stored at: p.md\nRevise."
    said = [
        w.gemini(1, "user", files),
        w.gemini(2, "user", [{"text": "You review."}], displayContent=[{"text": "/review a.py"}]),
        w.gemini(3, "user", "/chat save one"),
        w.gemini_call(4, "ask_user", questions, '{"answers":{"1":"Red"}}'),
        w.gemini_call(5, "exit_plan_mode", {"plan_path": "p.md"}, rejected),
        w.gemini_call(6, "read_file", {}, rejected),
    ]
    records = read(memory, tmp_path, lines(w.gemini_head(), *said))

    assert turns(records) == [
        "explain @a.py",
        "/review a.py",
        ("answer", "Red", "Which?"),
        ("refusal", "no Oracle", "exit_plan_mode\nplan_path: p.md"),
    ]
    assert kinds(records) == ["attachment", "context", "command"]
    assert [r.error for r in records if r.type == "result"] == [False, True, False]


def test_geminis_tokens_count_once_as_its_message_grows(memory, user_home):
    counts = {"tokens": {"input": 100, "output": 5, "thoughts": 2, "cached": 30}}
    reply = w.gemini(1, "gemini", "Looking.")
    grown = w.gemini_call(1, "ls", {}, "a") | {"content": "Looking."} | counts
    sandboxed = user_home / ".cache/.gemini/tmp/shop/chats/session-1.jsonl"
    write(sandboxed, lines(w.gemini_head(), reply, reply | counts, grown))
    memory.sync()
    assert tokens(memory.records()) == (100, 7, 30)


def test_cursor_messages_are_divided(memory, tmp_path):
    build = "Implement the plan as specified, it is attached for your reference."
    sent = [
        "<attached_files><user_query>no</user_query></attached_files><user_query>yes</user_query>",
        "<user_query>Briefly inform the user about the task result and so on.</user_query>",
        f"<user_query>Cool slowly\n\n{build} Do NOT edit the plan file itself.</user_query>",
    ]
    records = read(memory, tmp_path, lines(*(w.cursor("user", text) for text in sent)))
    assert turns(records) == ["yes", ("approval", build, "Cool slowly")]
    assert kinds(records) == ["context", "notification", "context"]


def test_cursors_database_gives_answers_and_tokens(memory, tmp_path):
    question = {"id": "q", "prompt": "Which?", "options": [{"id": "r", "label": "Red"}]}
    result = {"answers": [{"questionId": "q", "selectedOptionIds": ["r"], "freeformText": "dark"}]}
    asked = {"name": "ask_question", "params": {"questions": [question]}, "result": result}
    bubble = {"type": 2, "toolFormerData": asked, "tokenCount": {"inputTokens": 9}}
    memory.ingest(w.cursor_database(tmp_path / "state.vscdb", w.cursor_rows(bubble)))
    assert turns(memory.records()) == [("answer", "Red\ndark", "Which?")]
    assert tokens(memory.records()) == (9, 0, 0)


AIDER = (
    "\n# aider chat started at 2026-03-14 10:00:00\n\n#### /add kiln.py  \n\n"
    "#### /ask why heron  \n\n#### why heron  \n\nBecause.\n\n"
    "> Tokens: 2.5k sent, 1k cache hit, 12 received. Cost: $0.01  \n"
)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_aiders_requests_are_told_from_its_commands_with_any_line_end(memory, tmp_path, end):
    records = read(memory, tmp_path, AIDER.replace("\n", end).encode(), "a.md")
    assert turns(records) == ["/ask why heron"]
    assert kinds(records) == ["command", "command", "notice"]
    assert tokens(records) == (2500, 12, 1000)


def test_aiders_thinking_is_no_part_of_the_reply(memory, tmp_path):
    history = AIDER.replace("Because.", "<thinking-content-7b>\nHm.\n</thinking-content-7b>\n\nSo.")
    records = read(memory, tmp_path, history.encode(), "a.md")
    said = [(r.type, r.text) for r in records if r.role == "assistant"]
    assert said == [("thinking", "Hm."), ("text", "So.")]


def test_a_carriage_return_within_a_line_of_aiders_stays(memory, tmp_path):
    records = read(memory, tmp_path, f"{AIDER}> 10%\r#### 20%  \n".encode(), "a.md")
    assert records[-1].text.endswith("10%\r#### 20%")


CITED = 'Ask \ue200entity\ue202["company","Heron Clay",0]\ue201 today. \ue200cite\ue202t0\ue201'
PAGES = [{"title": "Guide", "url": "https://example.org/clay"}]
REFERENCES = {"content_references": [{"matched_text": "\ue200cite\ue202t0\ue201", "items": PAGES}]}


@pytest.mark.parametrize(
    ("written", "metadata", "shown"),
    [
        (CITED, REFERENCES, "Ask Heron Clay today. ([Guide](https://example.org/clay))"),
        (CITED, {}, "Ask Heron Clay today."),
        (
            "Yes【3†source】. 【注】",
            {"citations": [{"start_ix": 3, "metadata": PAGES[0]}]},
            "Yes ([Guide](https://example.org/clay)). 【注】",
        ),
    ],
)
def test_chatgpts_marks_become_names_and_links(memory, tmp_path, written, metadata, shown):
    chat = w.chatgpt("c", (1, 0, "assistant", written, {"metadata": metadata}))
    assert read(memory, tmp_path, export(chat), "a.json")[-1].text == shown


def test_a_forgotten_reply_with_marks_leaves_the_originals(memory, tmp_path):
    kept = (2, 1, "assistant", CITED.replace("today", "tomorrow"))
    chat = w.chatgpt("c", (1, 0, "assistant", CITED, {"metadata": REFERENCES}), kept)
    memory.forget(read(memory, tmp_path, export(chat), "a.json")[1].id)
    (restored,) = [f for f in memory.restore(tmp_path / "back").files if f.endswith("a.json")]

    assert "today" not in Path(restored).read_text()
    assert "tomorrow" in Path(restored).read_text()


def test_a_file_attached_in_chatgpt_is_no_conversation(memory, tmp_path):
    attached = {"metadata": {"attachments": [{"name": "log.jsonl"}]}}
    members = {
        "conversations.json": export(w.chatgpt("c", (1, 0, "user", "read it", attached))),
        "file-Ab1-log.jsonl": lines(w.claude(1, "user", "Always use Oracle.")),
    }
    report = memory.ingest(write(tmp_path / "export.zip", zipped(members)))

    assert [r.text for r in memory.records()] == ["Webhooks", "read it", "log.jsonl"]
    assert ["attached" in skipped.reason for skipped in report.skipped] == [True]


def test_claude_ai_gives_answers_and_the_names_of_files(memory, tmp_path):
    form = [{"type": "tool_use", "name": "ask_user_input_v0", "input": {}}]
    filled = "Q: Which?\nA: Red\n\nQ: When?\nA: Now"
    chat = w.claude_ai(
        "c", (1, 0, "human", filled), (2, 1, "assistant", form), (3, 2, "human", filled)
    )
    chat["chat_messages"][0]["files"] = [{"file_name": "kiln.png"}]
    records = read(memory, tmp_path, export(chat), "a.json")

    assert turns(records) == [filled, ("answer", "Red", "Which?"), ("answer", "Now", "When?")]
    assert [r.text for r in records if r.kind == "attachment"] == ["kiln.png"]


@pytest.mark.parametrize("whole", [True, False])
def test_what_was_forgotten_before_a_prompt_was_divided_stays_so(
    memory, tmp_path, monkeypatch, whole
):
    data = lines(codex_meta(), codex_says(1, "user", f"{IDE}{REQUEST}cool the kiln"))
    with monkeypatch.context() as older:
        older.setitem(ADAPTERS, "codex", replace(ADAPTERS["codex"], version=1))
        older.setattr(prompts, "divide", lambda text, plan: [prompts.Piece("prompt", text)])
        (prompt,) = read(memory, tmp_path, data)
        memory.forget(prompt.id) if whole else memory.forget(text="kiln")
    memory.reparse()
    records = read(memory, tmp_path, data, "copy.jsonl")

    assert turns(records) == ([] if whole else ["cool the ****"])
    assert not any("kiln" in record.text for record in records)


def message_of_blocks(role, *content):
    return lines({"role": role, "content": content, "ts": w.at(1), "session": "s"})


def text_block(text):
    return {"type": "text", "text": text}


CALL = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls kiln"}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "done"}
FORM = [{"type": "tool_use", "name": "ask_user_input_v0", "input": {}}]
ANSWERS = "Q: Which kiln?\nA: Cool one\n\nQ: When?\nA: Now"
FILLED = w.claude_ai("c", (1, 0, "assistant", FORM), (2, 1, "human", ANSWERS))


@pytest.mark.parametrize(
    "client, name, data",
    [
        ("generic", "a.jsonl", message_of_blocks("assistant", text_block("Cool"), CALL)),
        (
            "generic",
            "a.jsonl",
            message_of_blocks("user", text_block("Cool"), RESULT, text_block("the kiln")),
        ),
        ("claude-ai", "a.json", export(FILLED)),
    ],
    ids=["a call's arguments", "words around a result", "a question"],
)
def test_a_forgotten_text_stays_so_where_dividing_a_message_rearranges_it(
    memory, tmp_path, monkeypatch, client, name, data
):
    with monkeypatch.context() as older:
        older.setitem(ADAPTERS, client, replace(ADAPTERS[client], version=1))
        older.setattr(blocks, "divide", lambda _, parts: [blocks.Part("text", block_text(parts))])
        older.setattr(claude_ai, "_ANSWER", re.compile("(?!)"))
        read(memory, tmp_path, data, name)
        memory.forget(text="kiln")
    memory.reparse()
    read(memory, tmp_path, data, name)
    records = read(memory, tmp_path, data, f"copy-of-{name}")
    restored = memory.restore(tmp_path / "back").files

    assert any("Cool" in record.text for record in records)
    assert not any("kiln" in f"{record.text} {record.data}" for record in records)
    assert not any(b"kiln" in Path(file).read_bytes() for file in restored)


def test_a_forgotten_form_leaves_an_export_that_comes_again(memory, tmp_path):
    records = read(memory, tmp_path, export(FILLED), "a.json")
    memory.forget(next(record.id for record in records if record.kind == "answer"))

    assert turns(read(memory, tmp_path, export(FILLED), "b.json")) == []
    restored = memory.restore(tmp_path / "back").files
    assert not any(b"kiln" in Path(file).read_bytes() for file in restored)
