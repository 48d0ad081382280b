"""A home of an older Everlog is corrected from its originals, and loses nothing by it."""

import dataclasses
import json
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import apsw
import pytest
from msgspec.structs import replace
from trust.homes import from_originals, said

from everlog import Memory
from everlog.home import Home, upgrade
from everlog.index import blocks
from everlog.ingest.corrections import PENDING
from everlog.records import Record
from everlog.sources.registry import ADAPTERS

FROZEN = Path(__file__).with_name("format-1")
PREAMBLE = "Open tabs: billing.py, deploy.py and README.md.\n\n"
DECISION = "We decided to keep invoices in Postgres."


@contextmanager
def older_adapter():
    """An adapter that leaves a preamble on each prompt, and takes bookkeeping for a record."""
    current = ADAPTERS["generic"]

    def parse(entry, state, source):
        for record in current.parse(entry, state, source):
            if isinstance(record, Record) and record.role == "user":
                yield replace(record, id=record.id[::-1], text="Bookkeeping.")
                record.text = PREAMBLE + record.text
            yield record

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(ADAPTERS, "generic", dataclasses.replace(current, version=1, parse=parse))
        yield


def write(path, *texts):
    with path.open("a") as file:
        for text in texts:
            ts = f"2026-03-02T10:{file.tell() // 60:02}:00Z"
            role = "assistant" if text.startswith("Noted") else "user"
            file.write(json.dumps({"ts": ts, "role": role, "text": text}) + "\n")
    return path


def texts(memory):
    return [record.text for record in memory.records(type="text")]


def log(home):
    return {path: path.read_bytes() for path in home.glob("archive/*/log/*")}


@pytest.fixture
def old(tmp_path):
    home = tmp_path / "old"
    with older_adapter(), Memory(home) as memory:
        memory.ingest(write(tmp_path / "chat.jsonl", DECISION, "Noted."))
    return home


def test_a_reader_says_that_corrections_are_pending_and_a_sync_applies_them_once(old):
    with Memory(old) as memory:
        before = log(old)
        answer = memory.search("Postgres")
        assert (answer.notices, log(old)) == ([PENDING], before)

        steps = []
        report = memory.sync(progress=lambda *step: steps.append(step))
        assert (report.revised, steps[0]) == (2, (1, 1))
        assert PENDING not in report.notices
        assert texts(memory) == [DECISION, "Noted."]
        assert memory.search("Postgres").hits[0].id == answer.hits[0].id
        assert memory.search("Postgres").notices == []

        steps.clear()
        memory.rebuild()
        assert memory.sync(progress=lambda *step: steps.append(step)).revised == 0
        assert (1, 1) not in steps


@pytest.mark.parametrize("op", ["pin", "dismiss"])
@pytest.mark.parametrize("names_parser", [True, False])
def test_a_mark_follows_its_words_when_the_preamble_goes(old, op, names_parser):
    with older_adapter(), Memory(old) as memory:
        [fact] = [fact for fact in memory.facts().facts if "Postgres" in fact.text]
        assert fact.span[0] == len(PREAMBLE)
        if names_parser:
            getattr(memory, f"{op}_fact")(fact.id)
        else:
            data = {"op": op, "record": fact.record, "span": fact.span}
            memory._home.add("fact", "", role="user", data=data)
    with Memory(old) as memory:
        memory.sync()
        for _ in range(2):
            [found] = memory.facts(dismissed=op == "dismiss").facts
            assert (found.text, found.span[0], found.pinned) == (fact.text, 0, op == "pin")
            memory.rebuild()


def test_a_machine_with_the_older_version_is_corrected_and_does_not_undo_it(old, tmp_path):
    with Memory(tmp_path / "new") as new:
        for more in ("Use pnpm.", "Deploy on Tuesdays."):
            with older_adapter(), Memory(old) as memory:
                memory.ingest(write(tmp_path / "chat.jsonl", more))
            new.sync(old)
            assert PENDING in new.search(more).notices
            new.sync(old)
            with older_adapter(), Memory(old) as memory:
                assert memory.reparse().revised == 0
                assert texts(memory) == texts(new)
        assert texts(new) == [DECISION, "Noted.", "Use pnpm.", "Deploy on Tuesdays."]


def make_outdated(home):
    """Give each turn a vector, and the index other tables."""
    with Home(home) as opened, opened.reading() as index:
        blocks.start_over(index, "model", "fingerprint")
        turns = index.column("SELECT n FROM turns")
        block = blocks.append(index, turns, b"four" * len(turns))
        index.db.execute("UPDATE turns SET block = ?", (block,))
    with closing(apsw.Connection(str(home / "index/index.db"))) as db:
        db.execute("ALTER TABLE records DROP COLUMN origin; PRAGMA user_version = 7")


def embedded(home):
    with Home(home) as opened, opened.reading() as index:
        owners = index.column("SELECT n FROM turns WHERE block")
        assert index.value("SELECT sum(length(vectors)) FROM blocks") == 4 * len(owners)
        return sorted(record.text for _, record in index.records(owners))


def test_vectors_outlive_new_tables_and_all_revisions_that_keep_the_text(tmp_path):
    home, current = tmp_path / "home", ADAPTERS["generic"]

    def unlabelled(*args):
        return (replace(record, model="unknown") for record in older.parse(*args))

    with older_adapter():
        older = ADAPTERS["generic"]
        ADAPTERS["generic"] = dataclasses.replace(current, version=1, parse=unlabelled)
        with Memory(home) as memory:
            memory.ingest(write(tmp_path / "chat.jsonl", DECISION, "Noted."))
        make_outdated(home)
    assert embedded(home) == ["Bookkeeping.", "Noted.", PREAMBLE + DECISION]
    with Memory(home) as memory:
        assert memory.sync().revised == 3
    assert embedded(home) == ["Noted."]


def test_a_sync_rebuilds_an_outdated_index_and_corrects_in_one_run(old):
    with older_adapter():
        make_outdated(old)
    with Memory(old) as memory:
        memory.sync()
        assert texts(memory) == [DECISION, "Noted."]
    assert embedded(old) == ["Noted."]


def test_a_reader_does_not_wait_for_another_process_to_rebuild_the_index(old):
    make_outdated(old)
    with Memory(old) as memory:
        with Home(old) as other:
            with other.archive.lock():
                answer = memory.search("Postgres")
            assert answer.stale and "being rebuilt" in " ".join(answer.notices)
            other.catch_up()
        assert memory.search("Postgres").hits


def test_a_hook_leaves_an_outdated_index_to_the_worker(old):
    make_outdated(old)
    before = log(old)
    event = {"session_id": "s", "cwd": "/srv", "hook_event_name": "UserPromptSubmit"}
    event["prompt"] = "What did we decide yesterday?"
    command = [sys.executable, "-m", "everlog", "--home", str(old), "hook", "claude-code"]
    with Home(old, quick=True) as home, home.lock_worker():
        done = subprocess.run(command, input=json.dumps(event).encode(), capture_output=True)
        assert not home.index.replaced()
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"rebuilding its index" in done.stdout
    assert log(old) == before and not (old / "failures.jsonl").exists()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("killed_at", [None, 1, 4, 9])
def test_the_frozen_archive_is_corrected_whole_even_after_a_kill(tmp_path, monkeypatch, killed_at):
    home = tmp_path / "home"
    shutil.copytree(FROZEN / "archive", home / "archive")
    monkeypatch.setattr(upgrade, "BATCH_BYTES", 4)  # one stream at a time
    with Memory(home, timezone="UTC") as memory:
        ids = {record.id for record in memory.records()}
        if killed_at:
            writer, batches = memory._home.writer, iter(range(killed_at))
            append = writer.append

            def append_and_die(records, prepared=None):
                append(records)
                if next(batches, None) is None:
                    raise Killed

            writer.append = append_and_die
            with pytest.raises(Killed):
                memory.sync()

    steps = []
    with Memory(home, timezone="UTC") as memory:
        assert memory.search("webhook").notices == [PENDING]
        memory.sync(progress=lambda done, _: steps.append(done))
        assert steps[0] > (killed_at or 0)
        assert {record.id for record in memory.records()} >= ids
        assert said(memory) == from_originals(memory, tmp_path / "fresh")
        assert memory.search("webhook").notices == []
        assert memory.search("The test key is ************.").hits
        assert "5471221ca6739657bb0f" not in {record.id for record in memory.records()}
        pinned = [fact.text for fact in memory.facts().facts if fact.pinned]
        assert pinned == ["Deploys happen on Tuesdays."]
        assert memory.verify().problems == []
