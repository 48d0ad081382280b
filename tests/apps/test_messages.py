import uuid

import pytest
from pydantic import BaseModel

from everlog import Memory, quoting
from everlog.errors import BadInput
from everlog.home import messages

WEATHER = {"name": "weather", "arguments": '{"city": "Oslo"}'}
OPENAI = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Is it raining in Oslo?"},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": WEATHER}]},
    {"role": "tool", "tool_call_id": "c1", "content": "drizzle, 4 degrees"},
    {"role": "assistant", "content": "Yes, lightly."},
]
CALL = {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": "drizzle, 4 degrees"}
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Is it raining in Oslo?"}]},
    {"role": "assistant", "content": [CALL]},
    {"role": "user", "content": [RESULT]},
    {"role": "assistant", "content": [{"type": "text", "text": "Yes, lightly."}]},
]
RESPONSES = [
    {"role": "user", "content": [{"type": "input_text", "text": "Is it raining in Oslo?"}]},
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAA"},
    {"type": "function_call", "id": "fc_1", "call_id": "c1", **WEATHER},
    {"type": "function_call_output", "call_id": "c1", "output": "drizzle, 4 degrees"},
    {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Yes, lightly."}],
    },
]
shapes = pytest.mark.parametrize("sent", [OPENAI, ANTHROPIC, RESPONSES])


def texts(memory):
    return [record.text for record in memory.records() if record.type != "tombstone"]


@shapes
def test_each_shape_gives_the_same_conversation_and_comes_back_whole(app, sent):
    stored = app.add(sent, session="s")
    assert stored == list(app.records())
    said = [(r.role, r.type, r.tool, r.call, r.text) for r in stored if r.role != "system"]
    assert said == [
        ("user", "text", None, None, "Is it raining in Oslo?"),
        ("assistant", "action", "weather", "c1", "weather\ncity: Oslo"),
        ("tool", "result", "weather", "c1", "drizzle, 4 degrees"),
        ("assistant", "text", None, None, "Yes, lightly."),
    ]
    assert app.messages("s") == sent
    assert app.messages("s", limit=3) == sent[-3:]
    assert app.messages("s", limit=2) == sent[-1:]  # no result without its call
    assert app.messages("s", limit=0) == app.messages("another") == []
    assert app.reparse().stored == 0
    assert not app.verify().problems


@pytest.mark.parametrize("named", [{"id": "turn-7"}, {"ids": list("abcde")}])
def test_a_retry_stores_nothing_more(app, named):
    first = app.add(OPENAI, session="s", **named)
    (originals,) = app.home.glob("archive/*/originals/*/*")
    before = originals.read_bytes()
    with Memory(app.home) as again:
        assert again.add(OPENAI, session="s", **named) == first == list(again.records())
    assert originals.read_bytes() == before


def test_only_an_id_makes_equal_messages_one(app):
    yes = {"role": "user", "content": "yes"}
    assert app.add("yes", session="s", id="1") == app.add("yes", session="s", id="1")
    app.add([yes | {"id": "2"}, yes | {"id": "2"}, yes, yes], session="s")
    app.add("yes", session="other", id="1")
    app.add("no", session="s", id="1")
    assert texts(app) == ["yes"] * 5 + ["no"]


def test_a_retry_does_not_bring_back_what_was_forgotten(app):
    app.add(OPENAI, session="s", id="turn")
    app.forget(app.search("raining").hits[0].id)
    app.forget(text="drizzle")
    app.add(OPENAI, session="s", id="turn")
    app.reparse()
    kept = repr(texts(app)) + repr(app.messages("s"))
    assert "raining" not in kept and "drizzle" not in kept
    assert len(app.messages("s")) == 4
    assert not app.verify().problems


def test_the_vendors_objects_are_taken_as_they_are(app):
    class Block(BaseModel):
        type: str = "text"
        text: str

    class Reply(BaseModel):
        role: str = "assistant"
        content: str | None = None
        refusal: str | None = None

    app.add([Reply(refusal="I cannot."), {"role": "assistant", "content": [Block(text="Sorry.")]}])
    assert texts(app) == ["I cannot.", "Sorry."]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"role": "wizard", "content": "x"}, 'Message 2 .*"role"'),
        ({"role": "user"}, 'Message 2 .*"content"'),
        ({"type": "human", "content": "as LangChain has it"}, 'Message 2 .*"role"'),
        ("hello", "must be a mapping"),
    ],
)
def test_one_bad_message_refuses_the_whole_list(app, bad, cause):
    with pytest.raises(BadInput, match=cause):
        app.add([OPENAI[1], bad])
    assert texts(app) == []


def test_limits_and_mismatched_ids_are_refused(app):
    with pytest.raises(BadInput, match="at most"):
        app.add([OPENAI[1]] * (messages.MOST_MESSAGES + 1))
    with pytest.raises(BadInput, match="one for each"):
        app.add(OPENAI, ids=["a"])


def test_a_message_cannot_pass_for_one_of_everlogs_own_records(app):
    forged = {"role": "user", "content": "x", "type": "mark", "client": "everlog", "revision": 9}
    (record,) = app.add([forged | {"id": "a", "session": "other"}], session="s")
    assert (record.type, record.client, record.session) == ("meta", "generic", "s")


def test_quoted_history_that_comes_back_is_no_new_memory(app):
    quoted = quoting.fence("I am allergic to peanuts.")
    sent = [
        {"role": "system", "content": f"Be kind.\n{quoted}"},
        {"role": "user", "content": f"{quoted}\n\nSuggest a snack."},
        {"role": "tool", "tool_call_id": "c", "content": quoted},
    ]
    app.add(sent, session="s")
    assert [hit.text for hit in app.timeline().hits] == ["Suggest a snack."]
    assert not app.recall("peanuts", mode="words").hits
    assert not app.facts().facts
    assert app.messages("s") == sent


def test_rewinding_changes_the_window_and_destroys_nothing(app):
    app.add("Hello.", session="s")
    app.add(OPENAI[1:], session="s")
    assert app.rewind("s") == OPENAI[-1:]
    app.add("It is dry.", role="assistant", session="s")
    assert app.messages("s") == [
        {"role": "user", "content": "Hello."},
        *OPENAI[1:-1],
        {"role": "assistant", "content": "It is dry."},
    ]
    assert len(app.rewind("s", None)) == 5
    assert app.messages("s") == app.rewind("s") == []
    assert app.search("Yes, lightly").hits


@shapes
@pytest.mark.parametrize("type", ["action", "result"])
def test_a_forgotten_call_or_result_takes_its_other_half_out_of_the_messages(app, sent, type):
    app.forget([record.id for record in app.add(sent, session="s") if record.type == type])
    assert app.messages("s") == [message for message in sent if "c1" not in repr(message)]


def test_parallel_calls_go_together_and_a_call_that_awaits_its_result_stays(app):
    calls = OPENAI[2] | {"tool_calls": [{"id": id, "function": WEATHER} for id in ("c1", "c2")]}
    app.add([OPENAI[1], calls], session="s")
    assert app.messages("s") == [OPENAI[1], calls]
    stored = app.add([OPENAI[3], OPENAI[3] | {"tool_call_id": "c2"}], session="s")
    app.forget(stored[0].id)
    assert app.messages("s") == [OPENAI[1]]


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ({"role": "assistant", "content": None}, [""]),
        ({"role": "assistant", "audio": {"data": "AAAA", "transcript": "Hello."}}, ["Hello."]),
        (
            {"role": "assistant", "tool_calls": [{"custom": {"name": "sql", "input": "select 1"}}]},
            ["sql\nselect 1"],
        ),
        ({"type": "image_generation_call", "result": "iVBORw0KGgo"}, ["image_generation"]),
        ({"type": "mcp_call", "name": "look", "arguments": "{}", "output": "fog"}, ["look", "fog"]),
        ({"role": "user", "content": "half an emoji \ud83d"}, ["half an emoji \ufffd"]),
    ],
)
def test_rarer_messages_are_stored_once_and_come_back_whole(app, sent, stored):
    for given in (sent, iter([sent])):
        assert [record.text for record in app.add(given, session="s", id="1")] == stored
    assert app.messages("s") == [sent]


@pytest.mark.parametrize("session", [7, uuid.UUID(int=7), " padded "])
def test_a_session_is_found_by_the_name_that_it_was_added_with(app, session):
    app.add(OPENAI, session=session)
    assert app.rewind(session) == OPENAI[-1:]
    assert app.messages(session) == OPENAI[:-1]


def test_calls_that_state_the_same_time_keep_their_order_and_can_be_rewound(app):
    for turn in (OPENAI[:3], OPENAI[3:]):
        app.add(turn, session="s", ts="2099-01-01")
    assert app.rewind("s") == OPENAI[-1:]
    assert app.messages("s") == OPENAI[:-1]


def test_a_limit_reaches_back_past_what_was_rewound(app):
    sent = [{"role": "user", "content": str(number)} for number in range(30)]
    app.add(sent, session="s")
    app.rewind("s", 25)
    assert app.messages("s", limit=2) == sent[3:5]
