import shutil

import pytest
from sources.writers import (
    SESSION,
    SHOP,
    START,
    claude,
    claude_path,
    codex,
    grow,
    lines,
    prompts,
    stored_bytes,
    uid,
    write,
)

from everlog import Memory

EPOCH = int(START.timestamp())
OLD = uid("old")


def listed(seconds, text, session=SESSION, project=SHOP, **more):
    stamp = (EPOCH + seconds) * 1000 - 40
    entry = {"display": text, "timestamp": stamp, "project": project, "pastedContents": {}, **more}
    return entry | {"sessionId": session} if session else entry


def rollout(user_home, session, cwd, text):
    content = [{"type": "input_text", "text": text}]
    entries = [
        codex(0, "session_meta", id=session, cwd=cwd),
        codex(1, "response_item", type="message", role="user", content=content),
    ]
    return write(user_home / f".codex/sessions/rollout-2026-{session}.jsonl", lines(*entries))


@pytest.fixture
def history(user_home):
    return user_home / ".claude/history.jsonl"


@pytest.mark.parametrize("session", [SESSION, None])
@pytest.mark.parametrize("order", ["history", "transcript", "both"])
def test_a_prompt_counts_once_whichever_arrives_first(memory, user_home, history, order, session):
    paste = {"1": {"id": 1, "type": "text", "content": "a\nb"}}
    files = {
        "history": (history, lines(
            listed(-10**7, "yes", OLD),
            listed(1, "yes", session),
            listed(2, "fix [Pasted text #1 +1 lines] now", session, pastedContents=paste),
            listed(3, "!ls", session),
            listed(4, "/pr it", session),
            listed(9, "yes", session),
        )),
        "transcript": (claude_path(user_home), lines(
            claude(1, "user", "yes"),
            claude(2, "user", "fix a\nb now"),
            claude(3, "user", "<bash-input>ls</bash-input>"),
            claude(4, "user", "<command-name>/pr</command-name><command-args>it</command-args>"),
        )),
    }  # fmt: skip
    if order in files:
        write(*files.pop(order))
        memory.sync()
    for path, data in files.values():
        write(path, data)
    assert memory.sync().unparsed == 0
    memory.rebuild()

    assert memory.reparse().revised == 0
    assert prompts(memory) == ["yes", "yes", "fix a\nb now", "/pr it", "yes"]
    assert [r.kind for r in memory.records()] == ["history", None, None, None, None, "history"]
    assert memory.verify().problems == []


def test_a_history_keeps_pastes_and_commands_apart_from_prompts(memory, tmp_path):
    paste = {"1": {"id": 1, "type": "text", "content": "a log"}}
    entries = [listed(1, "see [Pasted text #1]", pastedContents=paste), listed(2, "/model opus")]
    memory.ingest(write(tmp_path / "saved.jsonl", lines(*entries)))

    assert [(r.type, r.text, r.cwd, r.client) for r in memory.records()] == [
        ("text", "see [Pasted text #1]", SHOP, "claude-code"),
        ("meta", "a log", SHOP, "claude-code"),
        ("meta", "/model opus", SHOP, "claude-code"),
    ]


def test_a_transcript_from_another_machine_replaces_the_line(memory, tmp_path):
    memory.ingest(write(tmp_path / "history.jsonl", lines(listed(1, "heron"))))
    with Memory(tmp_path / "other", timezone="UTC") as other:
        other.ingest(write(tmp_path / "a.jsonl", lines(claude(1, "user", "heron"))))
    shutil.copytree(tmp_path / "other/archive", memory.home / "archive", dirs_exist_ok=True)
    memory.sync()

    assert [(r.text, r.kind) for r in memory.records()] == [("heron", None)]


def test_codexs_history_adds_only_what_its_rollouts_lack(memory, user_home):
    rollout(user_home, SESSION, SHOP, "heron")
    entries = [
        {"session_id": OLD, "ts": EPOCH - 10**7, "text": "egret"},
        {"session_id": SESSION, "ts": EPOCH, "text": "heron"},
    ]
    write(user_home / ".codex/history.jsonl", lines(*entries))
    memory.sync()

    assert [(r.text, r.client) for r in memory.records()] == [
        ("egret", "codex"),
        ("heron", "codex"),
    ]


@pytest.mark.parametrize("way", ["sync", "ingest"])
def test_exclusions_apply_line_by_line(tmp_path, user_home, history, way):
    write(tmp_path / "home/config.toml", b'[capture]\nexclude = ["/srv/diary"]\n')
    write(history, lines(listed(1, "heron", project="/srv/diary/a"), listed(2, "egret")))
    private = rollout(user_home, OLD, "/srv/diary", "heron")
    entries = [{"session_id": OLD, "ts": EPOCH, "text": "heron"}]
    other = write(user_home / ".codex/history.jsonl", lines(*entries))
    with Memory(tmp_path / "home", timezone="UTC") as memory:
        for seconds in (3, 4):
            grow(other, lines({"session_id": SESSION, "ts": EPOCH + seconds, "text": "stork"}))
            memory.sync() if way == "sync" else memory.ingest([history, other])
            private.unlink(missing_ok=True)

        assert prompts(memory) == ["egret", "stork", "stork"]
        assert b"heron" not in stored_bytes(memory)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("way", ["id", "text", "session", "project"])
def test_a_forgotten_prompt_leaves_the_history_too(memory, user_home, history, way, late):
    said = lines(listed(-(10**7), "egret", OLD, "/srv/pond"), listed(1, "ask the héron today"))
    write(claude_path(user_home), lines(claude(1, "user", "ask the héron today")))
    if not late:
        write(history, said)
    memory.sync()
    id = next(r.id for r in memory.records() if "héron" in r.text)
    chosen = {"id": {"ids": id}, "text": {"text": "héron"}, "session": {"session": SESSION}}
    memory.forget(**chosen.get(way, {"project": SHOP}))
    if late:
        write(history, said)
    memory.sync()
    grow(history, lines(listed(10**6, "stork", OLD, "/srv/pond")))
    memory.sync()
    memory.reparse()

    left = ["ask the ***** today"] if way == "text" else []
    assert [text.replace("*" * 6, "*" * 5) for text in prompts(memory)] == ["egret", *left, "stork"]
    assert "héron".encode() not in stored_bytes(memory)
    assert memory.verify().problems == []


def test_forgetting_a_line_spares_the_others(memory, history):
    paste = {"1": {"id": 1, "type": "text", "content": "a heron's log"}}
    write(
        history, lines(listed(1, "see [Pasted text #1]", pastedContents=paste), listed(2, "egret"))
    )
    memory.sync()
    memory.forget(next(iter(memory.records())).id)
    memory.reparse()

    assert prompts(memory) == ["egret"]
    assert b"heron" not in stored_bytes(memory)
