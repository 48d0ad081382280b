"""Every version opens `format-1/` whole. Nothing in that folder may ever change.

It has two machines and every client, a grown and a rewritten source, a late sidecar, reused bytes,
unparsed lines, marks, a note, a fact, and the tombstones of a record and of a text.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from trust.homes import from_originals, said

from everlog import Memory

FROZEN = Path(__file__).with_name("format-1")


@pytest.fixture
def memory(tmp_path):
    shutil.copytree(FROZEN / "archive", tmp_path / "home/archive")
    with Memory(tmp_path / "home", timezone="UTC") as memory:
        yield memory


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_every_record_is_there(memory):
    expected = map(json.loads, (FROZEN / "records.jsonl").read_bytes().splitlines())
    found = [
        [r.id, r.ts.isoformat(), r.actor, r.role, r.type, r.text, r.model, r.session, r.client]
        for r in memory.records()
    ]
    assert sorted(found) == sorted(expected)
    assert memory.verify().problems == []


def test_every_source_restores(memory, tmp_path):
    assert memory.restore(tmp_path / "back").problems == []
    hashes = {n: hashlib.sha256(data).hexdigest() for n, data in files(tmp_path / "back").items()}
    assert hashes == json.loads((FROZEN / "sources.json").read_bytes())


def test_marks_facts_and_files_mean_the_same(memory):
    marks = [(mark.topic, mark.priority, mark.done) for mark in memory.marks(done=True)]
    assert marks == [("webhook signing", "critical", False), ("old chore", "normal", True)]
    assert [f.text for f in memory.facts().facts if f.pinned] == ["Deploys happen on Tuesdays."]
    assert memory.replay("/home/user/shop/hook.py").content == "def sign(body):\n    return body\n"


def test_parsing_again_keeps_every_id_and_brings_nothing_forgotten_back(memory, tmp_path):
    again = from_originals(memory, tmp_path / "other")
    assert {row[0] for row in again} >= {row[0] for row in said(memory)}
    assert "Write the webhook. The test key is ************." in [row[3] for row in again]
    assert "5471221ca6739657bb0f" not in [row[0] for row in again]


def test_going_on_with_it_rewrites_nothing(memory):
    memory.add("Years later.")
    memory.rebuild()
    assert memory.search("Years later").hits
    assert files(memory.home / "archive").items() >= files(FROZEN / "archive").items()
