import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources import writers as w
from sources.story import ASK, REPLY, TELLINGS
from sources.writers import SESSION, at, claude, grow, lines, prompts, write
from trust.homes import flip, from_originals, said, traces

from everlog import Memory
from everlog.blanking import blanks
from everlog.blanking.terms import Terms
from everlog.errors import ArchiveDamaged, BadInput

SECRET = "zq7hunter2xk"


@pytest.fixture
def transcript(memory, user_home):
    said = [claude(1, "user", f"My key is {SECRET}, keep it."), claude(2, "assistant", "Noted.")]
    path = write(w.claude_path(user_home), lines(*said))
    memory.sync()
    return path


@pytest.mark.parametrize("name", TELLINGS)
@pytest.mark.parametrize("whole", [False, True])
def test_blanking_changes_no_id_in_any_format(memory, tmp_path, name, whole):
    telling = TELLINGS[name]
    memory.ingest(write(tmp_path / "a" / telling.name, telling.data))
    before = said(memory)
    if whole:
        gone = [id for id, *_, text in before if text in (ASK, REPLY)]
        memory.forget(gone)
        expected = [record for record in before if record[0] not in gone]
    else:
        memory.forget(text="webhooks rejected")
        expected = [(*r, text.replace("webhooks rejected", "*" * 17)) for *r, text in before]

    assert expected != before
    assert from_originals(memory, tmp_path / "other") == said(memory) == expected
    memory.ingest(write(tmp_path / "b" / telling.name, telling.data))
    assert [(id, text) for id, *_, text in said(memory)] == [(id, t) for id, *_, t in expected]
    assert not traces(memory.home, "webhooks rejected", *[REPLY] * whole)
    assert memory.verify().problems == []


@given(st.text(), st.text(min_size=3).filter(lambda t: any(map(str.isalnum, t))), st.booleans())
def test_blanking_keeps_json_valid_at_any_depth(around, secret, ascii):
    inner = json.dumps({"said": f"{around} {secret} {around}"}, ensure_ascii=ascii)
    data = json.dumps({"input": inner, "n": 1}, ensure_ascii=not ascii).encode()
    terms = Terms()
    terms.add(secret)

    assert terms.may_be_in(data)
    result = blanks.overwrite(data, 0, blanks.in_json(data, blanks.Removal(terms), "lines"))
    assert len(result) == len(data)
    assert secret not in json.loads(json.loads(result)["input"])["said"]


def test_every_disguise_of_a_text_is_found(memory, tmp_path):
    key = 'pä"ss\\wörd😀/7\nsecond line of the key'
    shown = "".join(f"  {n}\t{line}\n" for n, line in enumerate(key.splitlines(), 1))
    call = {"type": "tool_use", "id": "t", "name": "Ask", "input": {"name": key, "pin": 48213377}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": shown}
    data = lines(
        claude(1, "assistant", [call]), claude(2, "user", [result], toolUseResult={key: 1})
    )
    data += json.dumps(claude(3, "user", json.dumps({"key": key}))).replace("/7", "\\/7").encode()
    data += b'\n{"type": "user", "torn": "' + json.dumps(key)[1:-1].encode()
    memory.ingest(write(tmp_path / "a.jsonl", data))
    memory.forget(text=key)
    memory.forget(text="48213377")

    assert not traces(memory.home, "wörd", "second line", "48213377")
    assert len(said(memory)) == len(from_originals(memory, tmp_path / "other")) == 3


def test_a_common_word_leaves_the_structure_alone(memory, transcript, tmp_path):
    memory.add("the user has a message")
    memory.forget(text="user")
    memory.forget(text="message")

    assert prompts(memory)[-1] == "the **** has a *******"
    assert from_originals(memory, tmp_path / "other") == said(memory)


def test_a_growing_transcript_cannot_bring_a_text_back(memory, transcript):
    memory.forget(text=SECRET)
    grow(transcript, lines({"type": "last-prompt", "lastPrompt": SECRET, "sessionId": SESSION}))
    grow(transcript, lines(claude(3, "user", f"Again: {SECRET}")))
    assert memory.sync().stored == 1

    assert prompts(memory) == ["My key is ************, keep it.", "Again: ************"]
    assert not traces(memory.home, SECRET)
    assert memory.sync().files == 0


def test_a_session_takes_its_uncaptured_lines_but_not_its_future(memory, transcript):
    grow(transcript, lines(claude(3, "user", "Said before, captured after.")))
    memory.forget(session=SESSION[:8])
    grow(transcript, lines(claude(4, "user", "Said after.", timestamp="2999-01-01T00:00:00Z")))
    memory.sync()

    assert prompts(memory) == ["Said after."]
    assert not traces(memory.home, SECRET, "Said before")


def test_a_queued_prompt_goes_with_the_one_that_was_delivered(memory, user_home):
    queued = {"type": "queue-operation", "operation": "enqueue", "content": SECRET}
    path = write(
        w.claude_path(user_home), lines(queued | {"sessionId": SESSION, "timestamp": at(0)})
    )
    memory.sync()
    grow(path, lines(claude(1, "user", SECRET), claude(2, "user", "yes")))
    memory.sync()
    memory.forget(memory.search(SECRET).hits[0].id[:8])

    assert prompts(memory) == ["yes"]
    assert not traces(memory.home, SECRET)


def test_one_record_goes_and_its_twin_stays(memory, tmp_path):
    first, _ = (memory.add("yes", ts=at(n)) for n in (0, 90_000))
    memory.add("in between", ts=at(100))
    memory.forget(first.id)
    assert prompts(memory) == ["in between", "yes"]

    assert memory.forget(until="2026-03-04").sessions == 1
    assert [text for *_, text in from_originals(memory, tmp_path / "other")] == ["yes"]
    with pytest.raises(BadInput):
        memory.add("yes", ts=at(0))


def test_what_everlog_quoted_goes_too(memory, transcript, tmp_path):
    told = {"type": "hook_additional_context", "content": [f"Last: My key is {SECRET}, keep…"]}
    other = w.uid("other")
    said = [claude(5, "attachment", "", session=other, attachment=told), claude(6, "user", "Hi")]
    memory.ingest(write(tmp_path / "b.jsonl", lines(said[0], said[1] | {"sessionId": other})))
    memory.forget(session=SESSION)

    assert prompts(memory) == ["Hi"]
    assert not traces(memory.home, SECRET)


def test_exports_that_share_bytes_lose_them_together(memory, tmp_path):
    talks = [w.chatgpt(f"c{n}", (1, 0, "user", f"Talk {n}: {SECRET}")) for n in range(4)]
    exports = [write(tmp_path / f"{n}.json", json.dumps(talks[:n]).encode()) for n in (2, 3, 4)]
    memory.ingest(exports[0])
    memory.ingest(exports[1])
    memory.forget(session="c0")
    memory.forget(text=SECRET)
    memory.ingest(exports)

    assert sorted(prompts(memory)) == [f"Talk {n}: ************" for n in (1, 2, 3)]
    assert not traces(memory.home, SECRET, "Talk 0")
    assert memory.verify().problems == []
    memory.restore(tmp_path / "r")
    assert [len(json.loads(p.read_bytes())) for p in sorted(tmp_path.glob("r/**/?.json"))] == [
        2,
        3,
        4,
    ]


def test_a_memory_that_stays_open_follows(memory, transcript):
    assert memory.search(SECRET).hits
    with Memory(memory.home) as other:
        other.forget(text=SECRET)
    assert not memory.search(SECRET).hits
    memory.add("later")

    assert not traces(memory.home, SECRET)
    assert memory.verify().problems == []


def test_a_preview_changes_nothing(memory, transcript):
    before = {path: path.read_bytes() for path in memory.home.glob("archive/**/*.*")}
    found = memory.forget(text=SECRET, preview=True)

    assert (len(found.records), found.files, found.done) == (1, 2, False)
    assert {path: path.read_bytes() for path in memory.home.glob("archive/**/*.*")} == before


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"text": ""},
        {"text": "***"},
        {"ids": ""},
        {"session": "", "until": "2030"},
        {"text": SECRET, "session": SESSION},
    ],
)
def test_an_unclear_choice_forgets_nothing(memory, transcript, choice):
    with pytest.raises(BadInput):
        memory.forget(**choice)
    assert len(said(memory)) == 2


def test_damage_is_settled_first_and_what_was_set_aside_goes(memory, transcript):
    (stream,), (day,) = memory.home.glob("archive/**/*.zst"), memory.home.glob("archive/*/log/*")
    shutil.copy(day, day.with_name(f"{day.stem}.sync-conflict-1.jsonl"))
    flip(stream, -5)
    flip(day, 3)
    with pytest.raises(ArchiveDamaged):
        memory.forget(text=SECRET)

    memory.verify(repair=True)
    assert any(name.startswith("damaged") for name in traces(memory.home, SECRET))
    memory.forget(text=SECRET)
    assert not traces(memory.home, SECRET)
