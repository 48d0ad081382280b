"""The facts depend on the records alone, however and whenever those arrived."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from everlog import Memory
from everlog.facts import statements

NOW = "2024-06-01"
SAID = [
    "I live in Berlin.",
    "I have two cats.",
    "We use FastAPI with Pydantic v2, and auth lives in src/auth/",
    "I have two cats.",
    "I moved to Lisbon last month.",
    "I have three cats now.",
    "We upgraded to Pydantic v3.",
    "I live in Lisbon.",
    "I have two cats.",
    "we moved auth to src/security/",
]


@pytest.fixture
def files(tmp_path):
    for day, text in enumerate(SAID, 1):
        line = {"ts": f"2024-03-{day:02}T09:00:00Z", "role": "user", "text": text}
        (tmp_path / f"{day:02}.jsonl").write_text(json.dumps(line) + "\n")
    return sorted(tmp_path.glob("*.jsonl"))


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_ingest_makes_no_difference(memory, files, tmp_path, seed):
    memory.ingest(files)
    expected = memory.facts(now=NOW, explain=True)
    assert sum(len(fact.overrides) for fact in expected.facts) >= 3
    with Memory(tmp_path / "piecemeal", "UTC") as other:
        for file in random.Random(seed).sample(files, len(files)):
            other.ingest(file)
            other.facts()
        assert other.facts(now=NOW, explain=True) == expected


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_text("x" * 5000)]
)
def test_a_lost_cache_comes_back(memory, files, damage):
    memory.ingest(files)
    expected = memory.facts(now=NOW)
    damage(memory.home / "index" / "facts.db")
    assert memory.facts(now=NOW) == expected


def test_only_new_messages_are_read(memory, say, monkeypatch):
    say(*SAID)
    memory.facts()
    read, of = [], statements.of
    monkeypatch.setattr(statements, "of", lambda record: read.append(record.id) or of(record))
    (record,) = say("We deploy on Fridays.")
    memory.rebuild()
    memory.facts()
    assert read == [record.id]


def test_a_forgotten_correction_takes_its_effect_with_it(memory, say, shown):
    say("We use MySQL.", "We switched to Postgres.")
    assert shown() == {"We switched to Postgres."}
    cache = (memory.home / "index" / "facts.db").read_bytes()
    memory.close()
    shutil.rmtree(memory.home / "index")
    (day,) = memory.home.glob("archive/*/log/2024-03-02.jsonl")
    day.write_text(day.read_text().replace("Postgres", "········").replace("switched", "········"))
    with Memory(memory.home, "UTC") as later:
        (memory.home / "index" / "facts.db").write_bytes(cache)
        assert [fact.text for fact in later.facts().facts] == ["We use MySQL."]
    assert b"postgr" not in (memory.home / "index" / "facts.db").read_bytes()


def test_facts_follow_when_their_folder_turns_out_to_be_part_of_a_project(memory, say):
    say("We use MySQL.", cwd="/work/shop/api", session="s")
    assert memory.facts().facts[0].project == "api"
    say("We switched to Postgres.", session="s")
    (fact,) = memory.facts().facts
    assert (fact.project, len(fact.overrides)) == ("shop", 1)


def test_several_readers_may_fill_the_cache_at_once(memory, files):
    def facts(_):
        with Memory(memory.home, "UTC") as reader:
            return reader.facts(now=NOW)

    memory.ingest(files)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(facts, range(4)))
    (memory.home / "index" / "facts.db").unlink()
    assert answers == [memory.facts(now=NOW)] * 4
