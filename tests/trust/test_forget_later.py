"""A tombstone keeps forgotten bytes away, and leaves alone what is said afterwards."""

import json
import shutil

import pytest
from sources import writers as w
from sources.writers import SESSION, at, claude, grow, lines, prompts, write
from trust.homes import from_originals, said, traces

from everlog import Memory

LATER = "2999-01-01T00:00:00Z"
OTHER = w.uid("other")
APP = f"{w.SHOP}/app.py"
GONE = "from collections.abc import Iterator\nTOKEN = 'zq7hunter2xk'\n"


@pytest.fixture
def transcript(memory, user_home):
    talk = [claude(1, "user", "My password is Marlowe."), claude(2, "assistant", "Noted.")]
    path = write(w.claude_path(user_home), lines(*talk))
    memory.sync()
    return path


def last_prompt(text):
    return {"type": "last-prompt", "lastPrompt": text, "sessionId": SESSION}


def call(n, name, arguments, output, details=None, **more):
    asked = {"type": "tool_use", "id": f"t{n}", "name": name, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": f"t{n}", "content": output}
    return lines(
        claude(n, "assistant", [asked], **more),
        claude(n + 1, "user", [answer], toolUseResult=details or {}, **more),
    )


def edit(n, original, **more):
    arguments = {"file_path": APP, "old_string": "x = 1", "new_string": "x = 2"}
    return call(n, "Edit", arguments, "Done.", {"filePath": APP, "originalFile": original}, **more)


@pytest.mark.parametrize("ts", [at(50), LATER])
def test_the_same_words_stay_in_other_conversations(memory, transcript, user_home, ts):
    memory.forget(text="Marlowe")
    memory.add("an essay on Marlowe", cwd="/home/user/essays", ts=ts)
    essay = claude(60, "user", "more on Marlowe", session=OTHER, timestamp=ts)
    write(w.claude_path(user_home, OTHER), lines(essay))
    memory.sync()
    grow(transcript, lines(claude(3, "user", "Go on."), last_prompt("My password is Marlowe.")))
    memory.sync()
    memory.forget(memory.search("Noted").hits[0].id)

    assert set(prompts(memory)[2:]) == {"an essay on Marlowe", "more on Marlowe"}
    assert not traces(memory.home, "is Marlowe")


def test_a_later_turn_stays_while_the_old_ones_stay_away(memory, transcript, user_home, tmp_path):
    memory.forget(text="Marlowe")
    summary = claude(4, "user", "Their password is Marlowe.", isCompactSummary=True)
    later = [claude(3, "user", "Who was Marlowe?"), summary]
    grow(transcript, lines(*(entry | {"timestamp": LATER} for entry in later)))
    memory.sync()
    fork = transcript.read_bytes().replace(SESSION.encode(), OTHER.encode())
    write(w.claude_path(user_home, OTHER), fork)
    transcript.write_bytes(b"\n" + transcript.read_bytes())
    memory.sync()
    memory.reparse()
    memory.rebuild()

    assert prompts(memory) == ["My password is *******.", "Who was Marlowe?"]
    assert not traces(memory.home, "is Marlowe")
    assert from_originals(memory, tmp_path / "other") == said(memory)


def test_another_machine_keeps_what_the_preview_never_named(memory, transcript, tmp_path):
    with Memory(tmp_path / "desk") as desk:
        desk.ingest(transcript)
        memory.forget(text="Marlowe")
        desk.add("an essay on Marlowe")
        shutil.copytree(memory.home / "archive", desk.home / "archive", dirs_exist_ok=True)
        desk.ingest(transcript)

        assert prompts(desk) == ["My password is *******.", "an essay on Marlowe"]
    assert not traces(desk.home, "is Marlowe")


def test_a_newer_export_loses_only_the_old_words(memory, tmp_path):
    old, new = (1, 0, "user", "It is Marlowe."), (2, 1, "user", "On Marlowe", {"create_time": 4e9})
    memory.ingest(write(tmp_path / "1.json", json.dumps([w.chatgpt("c", old)]).encode()))
    memory.forget(text="Marlowe")
    memory.ingest(write(tmp_path / "2.json", json.dumps([w.chatgpt("c", old, new)]).encode()))

    assert prompts(memory) == ["It is *******.", "On Marlowe"]
    assert not traces(memory.home, "is Marlowe")


def test_a_later_chat_in_aiders_history_stays(memory, tmp_path):
    chat = "\n# aider chat started at {}-03-04 10:00:00\n\n#### {}  \n\nFine.\n\n"
    path = write(tmp_path / ".aider.chat.history.md", chat.format(2026, "It is Marlowe").encode())
    memory.ingest(path)
    memory.forget(text="Marlowe")
    grow(path, chat.format(2999, "On Marlowe").encode())
    memory.ingest(path)

    assert prompts(memory) == ["It is *******", "On Marlowe"]


@pytest.mark.parametrize("imported", ["Mapping", "Iterator"])
def test_a_file_that_resembles_a_forgotten_record_stays_whole(memory, transcript, imported):
    grow(transcript, call(3, "Bash", {"command": "cat old.py"}, GONE))
    memory.sync()
    memory.forget(memory.search("zq7hunter2xk").hits[0].id)
    start = f"from collections.abc import {imported}\n"
    grow(transcript, edit(5, f"{start}x = 1\n"))
    memory.sync()

    state = memory.replay(APP)
    assert (state.content, state.status) == (f"{start}x = 2\n", "exact")
    assert not traces(memory.home, "zq7hunter2xk")


def test_a_whole_copy_of_a_forgotten_record_goes_with_it(memory, transcript):
    grow(transcript, call(3, "Bash", {"command": "cat app.py"}, GONE) + edit(5, f"{GONE}x = 1\n"))
    memory.sync()
    memory.forget(memory.search("zq7hunter2xk").hits[0].id)

    assert not traces(memory.home, "zq7hunter2xk")
    assert memory.replay(APP).status != "exact"


@pytest.mark.parametrize("captured", [True, False])
def test_a_state_with_forgotten_bytes_is_never_exact(memory, transcript, captured):
    if not captured:
        memory.forget(text="Marlowe")
    grow(transcript, edit(3, "key = 'Marlowe'\nx = 1\n"))
    grow(transcript, call(5, "Write", {"file_path": APP, "content": "a\nMarlowe\n"}, "Done."))
    grow(transcript, call(7, "Write", {"file_path": APP, "content": "*** A rule ***\n"}, "Done."))
    memory.sync()
    memory.forget(text="Marlowe")

    assert memory.replay(APP, at=at(4)).status == ("unknown" if captured else "partial")
    state = memory.replay(APP, at=at(6))
    assert (state.status, state.content, state.known) == ("partial", "a\n*******\n", [(1, 1)])
    assert memory.replay(APP).status == "exact"


def test_a_state_that_lacks_a_forgotten_edit_is_not_exact(memory, transcript):
    grow(transcript, call(3, "Write", {"file_path": APP, "content": "x = 1\n"}, "Done."))
    grow(transcript, edit(5, "x = 1\n"))
    memory.sync()
    memory.forget(memory.search("x = 2", type="action").hits[0].id)

    assert memory.replay(APP, at=at(4)).status == "exact"
    assert memory.replay(APP).status == "inferred"


@pytest.mark.parametrize("whole", [False, True])
def test_a_turn_that_repeats_nothing_is_not_swept(memory, transcript, monkeypatch, whole):
    memory.forget(**{"ids": memory.search("Marlowe").hits[0].id} if whole else {"text": "Marlowe"})
    with monkeypatch.context() as patch:
        patch.delattr("everlog.blanking.plan.Plan")
        grow(transcript, lines(claude(3, "user", "Go on."), last_prompt("Go on.")))
        assert memory.sync().stored == 1

    repeat = lines(last_prompt("My password is Marlowe."))
    for part in (repeat[:55], repeat[55:]):
        grow(transcript, part)
        memory.sync()
    assert not traces(memory.home, "Marlowe")
