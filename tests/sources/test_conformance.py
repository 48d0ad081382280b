"""What every adapter promises."""

import os
from pathlib import Path

import msgspec
import pytest
from sources import story
from sources.story import TELLINGS
from sources.writers import START, grow, prompts, write

from everlog import Memory
from everlog.sources import history, registry
from everlog.sources.registry import ADAPTERS


def each(condition=lambda _: True):
    chosen = {name: telling for name, telling in TELLINGS.items() if condition(telling)}
    return pytest.mark.parametrize("telling", chosen.values(), ids=list(chosen))


def saved(folder, telling, data=None):
    path = write(folder / "in" / telling.name, telling.data if data is None else data)
    os.utime(path, (START.timestamp(),) * 2)
    return path


def contents(memory):
    return {r.id: msgspec.structs.replace(r, source=None) for r in memory.records()}


def test_every_client_tells_the_story():
    assert {telling.client for telling in TELLINGS.values()} == set(ADAPTERS) - {
        "everlog",
        "csv",
        *history.ADAPTERS,
    }


def test_a_finder_lists_what_its_adapter_lists(tmp_path):
    (tmp_path / "history.jsonl").touch()
    finders = {name: found for name in ADAPTERS if (found := registry.finder(name))}
    known = {name: [tmp_path] for name in ADAPTERS}

    assert {"claude-code", "codex", *history.ADAPTERS} <= set(finders)
    for name, finder in finders.items():
        adapter = ADAPTERS[name]
        if name in history.ADAPTERS:
            assert [*finder.transcripts(known)] == [*adapter.transcripts(known)] != []
        else:
            assert finder.transcripts is adapter.transcripts
        assert finder.companions is adapter.companions or not (
            finder.companions(tmp_path) or adapter.companions(tmp_path)
        )


@each()
def test_each_prompt_is_there_once_and_nothing_else_passes_for_one(memory, tmp_path, telling):
    report = memory.ingest(saved(tmp_path, telling))
    records = list(memory.records())

    assert (report.files, report.unparsed) == (1, 0)
    assert prompts(memory) == story.PROMPTS
    assert [r.role for r in records if r.text == story.REPLY] == ["assistant"]
    assert {r.client for r in records} == {telling.client}
    assert len({r.session for r in records}) == 1
    assert [hit.text for hit in memory.search("署名").hits] == [story.ASK]


@each()
def test_times_are_when_things_were_said_or_marked_as_inferred(memory, tmp_path, telling):
    memory.ingest(saved(tmp_path, telling))
    asked = [r for r in memory.records() if r.text in story.PROMPTS]

    seconds = [(r.ts - START).total_seconds() for r in asked]
    assert seconds == ([1, 7, 9] if telling.dated else [0, 0, 0])
    assert {r.ts_inferred for r in asked} == {not telling.dated}


@each(lambda telling: telling.calls)
def test_calls_pair_with_results(memory, tmp_path, telling):
    memory.ingest(saved(tmp_path, telling))
    calls = [r.call for r in memory.records(type="action")]

    assert calls
    assert all(calls)
    assert sorted(calls) == sorted(r.call for r in memory.records(type="result"))


@each(lambda telling: telling.steps)
def test_commands_and_edits_have_one_shape(memory, tmp_path, telling):
    memory.ingest(saved(tmp_path, telling))
    records = list(memory.records())
    (run, command), (edit, change) = [(r, step) for r in records for step in r.steps or ()]
    failed = [r for r in records if r.error]

    assert (command.op, run.value(command.text)) == ("command", story.TEST)
    assert [r.call for r in failed] == [run.call]
    assert [r for r in records if story.FAILURE in r.text] == failed
    assert change.path == story.FILE
    assert (change.op, edit.value(change.old), edit.value(change.text).split("@@")[-1]) in [
        ("edit", story.OLD, story.NEW),
        ("patch", "", f"\n-{story.OLD}\n+{story.NEW}\n"),
    ]


@each()
def test_ingest_in_pieces_equals_ingest_at_once(memory, tmp_path, telling):
    step = len(telling.data) // 12 + 1
    for end in range(step, len(telling.data) + step, step):
        path = saved(tmp_path, telling, telling.data[:end])
        memory.ingest(path)

    with Memory(tmp_path / "at once", timezone="UTC") as other:
        other.ingest(path)
        assert contents(memory) == contents(other)


@each()
def test_a_copy_and_a_reparse_add_nothing_and_the_file_restores(memory, tmp_path, telling):
    path = saved(tmp_path, telling)
    memory.ingest(path)
    (restored,) = map(Path, memory.restore(tmp_path / "back").files)
    assert (restored.name, restored.read_bytes()) == (telling.name, telling.data)

    assert memory.ingest(path).unchanged == 1
    again = memory.reparse()
    assert (again.stored, again.revised) == (0, 0)
    assert memory.ingest(saved(tmp_path / "elsewhere", telling)).stored == 0


@each(lambda telling: telling.client != "aider")  # in whose files any line is valid
def test_an_unknown_shape_is_kept_and_reported(memory, tmp_path, telling):
    path = saved(tmp_path, telling)
    grow(path, b'{"type": "hologram", "payload": {}}\n')
    report = memory.ingest(path)

    assert [problem.file for problem in report.problems] == [str(path)]
    assert prompts(memory) == story.PROMPTS
    assert b"hologram" in Path(memory.restore(tmp_path / "back").files[0]).read_bytes()


@each()
def test_a_byte_order_mark_and_crlf_change_nothing(memory, tmp_path, telling):
    memory.ingest(saved(tmp_path, telling, b"\xef\xbb\xbf" + telling.data.replace(b"\n", b"\r\n")))
    report = memory.ingest(saved(tmp_path, telling))

    assert (report.files, report.stored, report.revised) == (1, 0, 0)
