import dataclasses
import json
import shutil

import pytest
from sources.story import PROMPTS, TELLINGS
from sources.writers import at, prompts, write

from everlog import Memory
from everlog.errors import ArchiveDamaged, BadInput
from everlog.sources import generic
from everlog.sources.registry import ADAPTERS


@pytest.fixture
def filled(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.jsonl", TELLINGS["generic"].data))
    return memory


def logged(memory):
    files = sorted(memory.home.glob("archive/*/log/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def upgrade(monkeypatch, steps, change):
    def parse(*arguments):
        return filter(None, map(change, generic.parse(*arguments)))

    version = generic.ADAPTER.version + steps
    newer = dataclasses.replace(generic.ADAPTER, version=version, parse=parse)
    monkeypatch.setitem(ADAPTERS, "generic", newer)


def test_the_log_has_a_file_for_each_utc_day_and_starts_with_seven_fields(memory):
    memory.add("late\u2028night", session="s", ts="2026-03-05T01:00:00+02:00")

    assert [path.name for path in memory.home.glob("archive/*/log/*")] == ["2026-03-04.jsonl"]
    (line,) = logged(memory)
    assert list(line)[:7] == ["ts", "actor", "role", "type", "text", "model", "session"]
    assert (line["ts"], line["text"]) == ("2026-03-04T23:00:00Z", "late\u2028night")


def test_add_keeps_two_equal_messages_apart(memory):
    first, second = (memory.add("yes \ud83d", ts=at(0)) for _ in range(2))

    assert first.id != second.id
    assert prompts(memory) == ["yes \ufffd"] * 2
    assert memory.reparse().stored == 0


@pytest.mark.parametrize("wrong", [{"role": "boss"}, {"ts": "soon"}, {"type": "tombstone"}])
def test_add_refuses_what_it_cannot_store(memory, wrong):
    with pytest.raises(BadInput):
        memory.add("hello", **wrong)


def test_rebuild_needs_only_the_log(filled):
    before = list(filled.records())
    shutil.rmtree(next(filled.home.glob("archive/*/originals")))

    assert filled.rebuild().records == 4
    assert list(filled.records()) == before


def test_reparse_needs_only_the_originals(filled, tmp_path):
    before = list(filled.records())
    (tmp_path / "a.jsonl").unlink()
    shutil.rmtree(next(filled.home.glob("archive/*/log")))
    with pytest.raises(ArchiveDamaged):
        filled.rebuild()

    assert filled.reparse().stored == 4
    assert list(filled.records()) == before


def test_a_newer_parser_that_finds_the_same_logs_nothing(filled, monkeypatch):
    upgrade(monkeypatch, 1, lambda record: record)
    filled.reparse()
    assert len(logged(filled)) == 4


def test_a_newer_parser_may_shorten_a_record(filled, monkeypatch):
    def shorten(record):
        record.text, record.revision = record.text[:2], record.revision - 1000
        return record

    upgrade(monkeypatch, 1, shorten)
    filled.reparse()
    assert prompts(filled) == [text[:2] for text in PROMPTS]
    assert filled.reparse().revised == 0


def test_reparse_withdraws_what_a_parser_disowns_and_a_later_one_restores_it(filled, monkeypatch):
    upgrade(monkeypatch, 1, lambda record: record.text != "yes" and record)
    assert filled.reparse().revised == 2
    filled.rebuild()
    assert prompts(filled) == PROMPTS[:1]

    upgrade(monkeypatch, 2, lambda record: record)
    filled.reparse()
    assert prompts(filled) == PROMPTS


def test_a_missing_original_withdraws_nothing(filled, monkeypatch):
    next(filled.home.glob("archive/*/originals/*/*")).unlink()
    upgrade(monkeypatch, 1, lambda record: record)
    filled.reparse()
    assert prompts(filled) == PROMPTS


def test_an_export_comes_back_under_the_same_ids(memory, tmp_path):
    memory.ingest(write(tmp_path / "a.jsonl", TELLINGS["codex-direct"].data))
    path = write(tmp_path / "out.jsonl", "".join(memory.export("jsonl")).encode())

    again = memory.ingest(path)
    assert (again.stored, again.revised) == (0, 0)
    with Memory(tmp_path / "other") as other:
        other.ingest(path)
        assert [(r.id, r.text, r.steps) for r in other.records()] == [
            (r.id, r.text, r.steps) for r in memory.records()
        ]


def test_markdown_keeps_stored_text_as_text(memory):
    memory.add("```\n<img src=x>", session="<b>", ts=at(0))
    memory.add("another day", session="<b>", ts=at(90_000))
    page = "".join(memory.export(until="2026-03-04"))

    assert page.startswith("# Session \\<b\\>")
    assert page.endswith("````text\n```\n<img src=x>\n````\n\n")
