import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.story import TELLINGS
from sources.writers import claude, grow, lines, prompts, write

from everlog.sources import layouts

GOOD = [lines(claude(n, "user", text)) for n, text in ((1, "before"), (3, "after"))]
MIDDLE = lines(claude(2, "user", "middle"))
ODD = [
    None,
    True,
    -1,
    2**70,
    1e308,
    "",
    "\0",
    "x",
    [],
    {},
    [None],
    [[]],
    {"type": []},
    [{"text": 1}],
]


@pytest.mark.parametrize(
    ("line", "reason", "kept"),
    [
        (MIDDLE[:70] + b"\n", "not valid JSON", []),
        (MIDDLE[:70], "not valid JSON", []),
        (MIDDLE.replace(b"middle", b"mid\xff"), "invalid UTF-8", ["mid\ufffd"]),
        (MIDDLE.replace(b"middle", b"mid\\ud83d"), "lone surrogate", ["mid\ufffd"]),
        (MIDDLE.replace(b'"timestamp"', b'"other"'), "timestamp", ["middle"]),
        (b'{"type": "hologram"}\n', "unknown line type", []),
        (b"[" * 200_000 + b"\n", "nested too deeply", []),
        (b"7\n", "not a JSON object", []),
        (MIDDLE.replace(b"middle", b"x" * 300_000), "longer than", []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_costs_nothing_else(memory, tmp_path, monkeypatch, line, reason, kept):
    monkeypatch.setattr(layouts, "LONGEST", 250_000)
    path = write(tmp_path / "a.jsonl", line.join(GOOD))
    (problem,) = memory.ingest(path).problems

    assert (problem.file, problem.line) == (str(path), 2)
    assert reason in problem.reason
    assert prompts(memory) == ["before", *kept, "after"]
    assert Path(memory.restore(tmp_path / "back").files[0]).read_bytes() == path.read_bytes()


def test_a_partial_line_waits_for_its_end(memory, tmp_path):
    path = write(tmp_path / "a.jsonl", GOOD[0] + MIDDLE[:70])
    assert memory.ingest(path).unparsed == 1
    grow(path, MIDDLE[70:])
    assert memory.ingest(path).unparsed == 0
    assert prompts(memory) == ["before", "middle"]


def test_what_is_no_conversation_is_named_and_left_out(memory, tmp_path):
    files = {
        "LICENSE": b"MIT\n#### Terms\n> As is\n",
        "README.md": b'# Logs\n\nOne a line.\nSay:\n```\n{"role": "user", "text": "hi"}\n```\n',
        "package.json": b'{\n "name": "shop"\n}',
        "users.json": b'[{"role": "admin", "content": "all"}]',
        "picture.png": bytes(range(256)),
        "empty.jsonl": b"",
    }
    for name, data in files.items():
        write(tmp_path / "in" / name, data)
    report = memory.ingest(tmp_path / "in")

    assert {Path(skipped.file).name for skipped in report.skipped} == set(files)
    assert not list(memory.home.glob("archive/*/originals/*/*"))


def mutated(value, chance):
    if chance.random() < 0.03:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {k: mutated(v, chance) for k, v in value.items() if chance.random() > 0.02}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


def fuzzed(telling, chance):
    if telling.client != "aider" and chance.random() < 0.8:
        entries = layouts.cut([telling.data], layouts.DOCUMENT)
        values = [json.loads(entry[entry.index(b"{") :]) for entry in entries if b"{" in entry]
        return lines(*(mutated(value, chance) for value in values))
    data = bytearray(telling.data)
    for _ in range(4):
        start = chance.randrange(len(data))
        data[start : start + chance.randrange(9)] = chance.choice([b"", b"\n", b'"', b"\xff", b"}"])
    return bytes(data)


@pytest.mark.parametrize("name", TELLINGS)
def test_no_mutation_breaks_an_ingest_or_the_log(memory, tmp_path, name):
    chance = random.Random(name)
    paths = [write(tmp_path / f"in/{n}", fuzzed(TELLINGS[name], chance)) for n in range(25)]
    assert memory.ingest(paths).stored
    for path in paths:
        grow(path, fuzzed(TELLINGS[name], chance))  # which also reads each saved state back
    memory.ingest(paths)

    assert memory.rebuild().records == len(list(memory.records()))


TEXT = st.text('{}[]"\\,é\n', max_size=6)


@given(st.lists(st.dictionaries(TEXT, TEXT | st.dictionaries(TEXT, TEXT))), st.integers(1, 9))
def test_a_document_divides_the_same_wherever_it_is_cut(objects, size):
    data = json.dumps(objects).encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    cuts = list(layouts.cut(chunks, layouts.DOCUMENT))

    assert b"".join(cuts) == data
    assert [entry for cut in cuts for entry in layouts.entries(cut, layouts.DOCUMENT)] == objects


@given(st.lists(st.dictionaries(TEXT, TEXT | st.dictionaries(TEXT, TEXT)), min_size=1))
def test_a_nested_document_divides_into_its_items_also_where_reading_resumes(items):
    data = json.dumps({"head": {"n": 1}, "items": items, "end": "}"}).encode()
    cuts = list(layouts.cut([data], layouts.NESTED))

    found = [entry for cut in cuts for entry in layouts.entries(cut, layouts.NESTED)]
    assert found == [{"head": {"n": 1}}, {"items": items[:1]}, *items[1:], {"end": "}"}]
    assert list(layouts.cut([data[len(cuts[0]) :]], layouts.NESTED)) == cuts[1:]
