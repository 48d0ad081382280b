"""Every reader agrees on who said a record, and on whether it stood."""

import json

import pytest

from everlog import Memory
from everlog.errors import BadInput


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


@pytest.fixture
def memory(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in SESSION))
    with Memory(tmp_path / "home", timezone="UTC") as memory:
        memory.ingest(path)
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
