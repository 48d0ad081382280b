"""Every reader agrees on who said a record, and on whether it stood."""

import json
import re
from contextlib import contextmanager
from datetime import UTC

import pytest

from everlog import Memory
from everlog.briefing import reminder
from everlog.cli import render
from everlog.errors import BadInput
from everlog.mcp import quote


def entry(uuid, parent, minute, role, content, **more):
    message = {"id": uuid, "role": role, "content": content}
    place = {"sessionId": "s1", "cwd": "/srv/shop", "timestamp": f"2026-03-02T10:{minute:02}:00Z"}
    return {"type": role, "uuid": uuid, "parentUuid": parent, "message": message} | place | more


CALL = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "invoices.py"}
REWOUND = "We decided to keep invoices in MongoDB."
SESSION = [
    entry("u1", None, 0, "user", "Let us plan the storage of invoices."),
    entry("a1", "u1", 1, "assistant", [{"type": "text", "text": "Which store for invoices?"}]),
    entry("u2", "a1", 2, "user", REWOUND),
    entry("u3", "a1", 3, "user", "We decided to keep invoices in Postgres."),
    entry("a3", "u3", 4, "assistant", [CALL]),
    entry("r3", "a3", 5, "user", [RESULT]),
    entry("m3", "r3", 6, "user", "Reminder about invoices", isMeta=True),
    entry("k1", None, 7, "user", "Count the invoices", isSidechain=True, agentId="k"),
]


REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file). To tell you how to proceed, the "
    "user said:"
)


@contextmanager
def ingested(tmp_path, entries):
    path = tmp_path / "s1.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in entries))
    with Memory(tmp_path / "home", timezone="UTC") as memory:
        memory.ingest(path)
        yield memory


@pytest.fixture
def memory(tmp_path):
    with ingested(tmp_path, SESSION) as memory:
        yield memory


def test_each_hit_has_an_origin_that_a_filter_selects(memory):
    hits = memory.search("invoices").hits
    origins = ["human", "assistant", "abandoned", "human", "tool", "client", "agent"]
    assert [hit.origin for hit in hits] == origins
    for origin in set(origins):
        wanted = [hit.id for hit in hits if hit.origin == origin]
        assert [hit.id for hit in memory.search("invoices", origin=origin).hits] == wanted
    assert [hit.text for hit in memory.timeline(origin="tool").hits] == ["invoices.py"]


def test_an_unknown_origin_is_refused_with_the_known_ones(memory):
    with pytest.raises(BadInput, match="human, assistant"):
        memory.search("invoices", origin="user")


def test_a_rewound_prompt_is_no_fact_and_ranks_below_what_stood(memory):
    assert [fact.text for fact in memory.facts().facts if "Mongo" in fact.text] == []
    assert any("Postgres" in fact.text for fact in memory.facts().facts)
    hits = memory.recall("where did we decide to keep invoices", mode="words", order="rank").hits
    assert [hit.origin for hit in hits if "We decided" in hit.text] == ["human", "abandoned"]
    assert not any(fact.overrides for fact in memory.facts().facts)


def test_a_rewound_prompt_is_neither_the_last_request_nor_recalled_by_a_hook(tmp_path):
    reply = entry("a2", "a1", 3, "assistant", [{"type": "text", "text": "Either will do."}])
    after = entry("u3", "a1", 4, "user", "Leave the question of invoices open.")
    with ingested(tmp_path, [*SESSION[:3], reply | {"parentUuid": "u2"}, after]) as memory:
        assert memory.search(REWOUND).hits[0].origin == "abandoned"
        assert "MongoDB" not in memory.brief(project="shop", now="2026-03-02T11:00").text
        lines = reminder.lines(memory._home, "invoices in MongoDB", None, {}, lambda _: True)
        assert lines and "MongoDB" not in "".join(lines)


def test_a_refusal_is_found_by_what_it_refused_and_shown_with_it(tmp_path):
    call = CALL | {"input": {"command": "psql -c 'truncate <firings>'"}}
    refused = RESULT | {"is_error": True, "content": f"{REFUSED}\nNo, archive them first."}
    entries = [SESSION[0], entry("a", "u1", 1, "assistant", [call])]
    with ingested(tmp_path, [*entries, entry("r", "a", 2, "user", [refused])]) as memory:
        [hit] = memory.search("truncate <firings", origin="human").hits
        assert hit.text == "No, archive them first."
        for found in (
            memory.search("trunc.te", regex=True, origin="human"),
            memory.recall("truncating firings", mode="words", origin="human"),
        ):
            assert hit.id in [other.id for other in found.hits]
        for shown in (
            "\n".join(render.answer(memory.search("archive them first"), UTC, False)),
            "\n".join(render.context(memory.show(hit.id), UTC)),
            quote.hit(hit, UTC),
            memory.brief(project="shop", now="2026-03-02T11:00").text,
        ):
            assert re.search("Refusing: .*truncate .firings", shown)
        assert "truncate <firings>" in "".join(memory.export(origin="human"))
