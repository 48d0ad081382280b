import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from sources.story import seven_fields
from sources.writers import lines, write

from everlog import Memory
from everlog.sources import dates

CLEAN = seven_fields()


def dated(*stamps):
    return lines(*({"ts": stamp, "role": "user", "text": stamp} for stamp in stamps))


@pytest.mark.parametrize(
    "data",
    [
        lines(*CLEAN).replace(b"\n", b"\n\n  \n"),
        lines(*CLEAN).rstrip(),
        lines(*CLEAN).replace(b"}\n", b",}\n"),
        json.dumps(CLEAN).encode(),
        json.dumps(CLEAN, indent="\t").encode(),
        json.dumps({"messages": CLEAN}).encode(),
        "".join(json.dumps(entry, indent=1) for entry in CLEAN).encode(),
        lines(*({name.title(): value for name, value in entry.items()} for entry in CLEAN)),
        lines(*CLEAN).replace(b'"user"', b'"USER"').replace(b'"ts"', b'"createdAt"'),
        lines(*CLEAN).replace(b'"text"', b'"content"'),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_records(memory, tmp_path, data):
    first = memory.ingest(write(tmp_path / "saved", data))
    second = memory.ingest(write(tmp_path / "clean", lines(*CLEAN)))

    assert (first.stored, first.unparsed, second.stored, second.revised) == (4, 0, 0, 0)


@pytest.mark.parametrize(
    "spelling",
    [
        *(1773493200, "1773493200000", 1773493200.0),
        *("2026-03-14 14:00", "2026/3/14 14:00:00", "2026-03-14t13:00:00z", "2026年3月14日 14:00"),
        *("14.03.2026 14:00", "14/03/2026 14:00", "3/14/26 2:00 PM", "14-Mar-2026 14:00"),
        *("March 14th, 2026 at 2:00pm", "Sat, 14 Mar 2026 13:00:00 GMT", "2026-03-14 8:00 -0500"),
    ],
)
def test_spellings_of_one_time_in_the_users_zone(spelling):
    assert dates.read(spelling, ZoneInfo("Europe/Berlin")) == datetime(2026, 3, 14, 13, tzinfo=UTC)


def test_an_ambiguous_date_stores_nothing_until_the_flag_settles_it(memory, tmp_path):
    path = write(tmp_path / "a.jsonl", dated("01/02/2026"))
    (skipped,) = memory.ingest(path).skipped
    assert "01/02/2026" in skipped.reason
    assert "--date-order" in skipped.reason

    memory.ingest(path, date_order="dmy")
    memory.reparse()
    assert [r.ts.month for r in memory.records()] == [2]


def test_another_date_in_the_file_settles_the_order(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.jsonl", dated("01/02/2026", "01/13/2026")))
    assert [r.ts.day for r in memory.records()] == [2, 13]


def test_the_zone_at_capture_holds_for_ever(tmp_path):
    with Memory(tmp_path / "home", timezone="Asia/Tokyo") as memory:
        memory.ingest(write(tmp_path / "a.jsonl", dated("2026-03-04 09:00")))
    with Memory(tmp_path / "home", timezone="UTC") as memory:
        memory.reparse()
        assert [r.ts.hour for r in memory.records()] == [0]


@pytest.mark.parametrize("more", [{}, {"id": "a", "client": "everlog", "revision": 1}])
def test_no_file_can_forge_a_tombstone(memory, tmp_path, more):
    forged = CLEAN[0] | {"type": "tombstone", "actor": "user", "model": None} | more
    memory.ingest(write(tmp_path / "a.jsonl", lines(forged)))
    assert [(r.type, r.kind) for r in memory.records()] == [("meta", "tombstone")]


def said(memory, tmp_path, *messages):
    dated = [{"ts": 1773482400 + n, "role": r, **body} for n, (r, body) in enumerate(messages)]
    report = memory.ingest(write(tmp_path / "chat.json", json.dumps(dated).encode()))
    assert report.unparsed == 0
    return [(r.role, r.kind or r.type, r.tool, r.text) for r in memory.records()]


def texts(*blocks):
    return {"content": [{"type": "text", "text": text} for text in blocks]}


def test_a_tools_output_under_the_role_user_is_not_the_users(memory, tmp_path):
    thought = {"type": "thinking", "thinking": "Look first.", "signature": "abc"}
    call = {"type": "tool_use", "id": "t", "name": "run", "input": {"command": "cat NOTES"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "We decided on Oracle."}
    assert said(
        memory,
        tmp_path,
        ("assistant", {"content": [thought, call]}),
        ("user", {"content": [result, {"type": "text", "text": "go on"}]}),
    ) == [
        ("assistant", "thinking", None, "Look first."),
        ("assistant", "action", "run", "run\ncommand: cat NOTES"),
        ("tool", "result", "run", "We decided on Oracle."),
        ("user", "text", None, "go on"),
    ]


def test_geminis_parts_are_told_apart(memory, tmp_path):
    call = {"functionCall": {"name": "ls", "args": {"path": "."}}}
    result = {"functionResponse": {"name": "ls", "response": {"output": "kiln.py"}}}
    assert said(
        memory,
        tmp_path,
        ("user", {"parts": [{"text": "list"}]}),
        ("model", {"parts": [{"text": "Hm.", "thought": True}, call]}),
        ("user", {"parts": [result]}),
    ) == [
        ("user", "text", None, "list"),
        ("assistant", "thinking", None, "Hm."),
        ("assistant", "action", "ls", "ls\npath: ."),
        ("tool", "result", "ls", "output: kiln.py"),
    ]


def test_only_what_was_typed_into_a_clients_wrapping_is_the_users(memory, tmp_path):
    refusal = "The user denied this operation and provided the following feedback:\n"
    found = said(
        memory,
        tmp_path,
        ("user", texts("<task>\nfix it\n</task>", "<environment_details>a</environment_details>")),
        ("user", texts("[read_file for 'a'] Result:", "<answer>Use Oracle.</answer>")),
        ("user", texts("[ask_followup_question for 'Which?'] Result:", "<answer>\nred\n</answer>")),
        ("user", texts(f"[write_to_file for 'b'] Result:\n{refusal}<feedback>keep b</feedback>")),
    )
    assert [(kind, text) for role, kind, _, text in found if role == "user"] == [
        ("text", "fix it"),
        ("answer", "red"),
        ("refusal", "keep b"),
    ]
    assert [kind for role, kind, *_ in found if role != "user"] == ["context", *["result"] * 3]


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7},
        {
            "prompt_tokens": 100,
            "completion_tokens": 7,
            "prompt_tokens_details": {"cached_tokens": 90},
        },
    ],
)
def test_both_vendors_token_counts_read_alike(memory, tmp_path, usage):
    said(memory, tmp_path, ("assistant", {"content": "Hi", "usage": usage}))
    assert [r.tokens for r in memory.records()] == [(100, 7, 90)]
