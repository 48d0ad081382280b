"""The calls of `Memory` that the viewer added."""

import json
import subprocess
import sys
from datetime import date

import pytest
from viewer.texts import HOSTILE

from everlog import Memory
from everlog.errors import NotFound


def test_activity_counts_days_in_the_users_zone(tmp_path):
    with Memory(tmp_path, "Asia/Kathmandu") as memory:  # 5:45 ahead
        for ts in ("2026-03-01T18:14:59Z", "2026-03-01T18:15:00Z", "2026-03-02T09:00:00Z"):
            memory.add("namaste", ts=ts)
        assert memory.activity() == {date(2026, 3, 1): 1, date(2026, 3, 2): 2}


def test_the_client_filter_applies_before_the_best_are_picked(memory):
    assert memory.recall("stanza webhook", limit=1).hits[0].client == "claude-code"
    assert memory.recall("stanza webhook", limit=1, client="Generic").hits[0].client == "generic"
    assert not memory.search("Stanza", client="claude-code").hits
    with pytest.raises(NotFound, match="client called 'codx'"):
        memory.sessions(client="codx")


def test_the_command_line_filters_by_client(home):
    command = [sys.executable, "-m", "everlog", "--home", home, "sessions", "--json"]
    printed = subprocess.check_output([*command, "--client", "generic"])
    assert [session["id"] for session in json.loads(printed)] == [
        "long/one?",
        HOSTILE.strip(),
        "loose",
    ]


@pytest.mark.parametrize(("stanza", "page"), [(0, 1), (149, 1), (150, 2), (399, 3)])
def test_a_record_is_found_on_its_page(memory, id_of, stanza, page):
    found = memory.conversation(around=id_of(f"Stanza {stanza}."))
    assert (found.page, found.pages) == (page, 3)
    assert f"Stanza {stanza}." in [record.text for record in found.records]


def test_a_files_story_agrees_with_replay_and_history(memory):
    (file,) = memory.files("shop/WEBHOOK", project="bookshop")
    changes = memory.history(file.path).changes
    assert file.changes == len(changes) > 3
    for position, change in enumerate(changes):
        story = memory.file_story(file.path, change.id)
        assert (story.changes, story.position) == (changes, position)
        assert story.state == memory.replay(file.path, change.id)
