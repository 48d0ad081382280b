"""Two homes, and a folder-sync tool between them."""

import random
import shutil
import subprocess

import pytest
from sources import writers as w
from sources.writers import SESSION, at, claude, grow, lines, prompts, write
from trust.homes import SECRET, from_originals, said, traces

from everlog import Memory

needs_rsync = pytest.mark.skipif(not shutil.which("rsync"), reason="rsync is not installed")


@pytest.fixture
def desk(tmp_path):
    with Memory(tmp_path / "desk", timezone="Asia/Tokyo") as memory:
        memory.add(f"The desk has {SECRET} too.", ts=at(5))
        yield memory


def send(source, target):
    """In the most careless way: stale copies of the target's own files go along."""
    folders = (f"{memory.home / 'archive'}/" for memory in (source, target))
    subprocess.run(["rsync", "-a", *folders], check=True)


def exchange(one, other):
    for source, target in ((one, other), (other, one)):
        send(source, target)
        target.sync()


@needs_rsync
def test_machines_converge_with_marks_and_without_duplicates(laptop, desk, tmp_path):
    desk.ingest(tmp_path / "laptop.jsonl")
    laptop.mark("webhooks")
    exchange(laptop, desk)
    desk.mark("webhooks", done=True)
    exchange(laptop, desk)

    assert list(laptop.records()) == list(desk.records())
    assert len(prompts(laptop)) == 2
    assert [mark.done for mark in laptop.marks(done=True)] == [True]
    for memory in (laptop, desk):
        found = memory.verify()
        assert found.problems == found.notices == []


@needs_rsync
@pytest.mark.parametrize("first", ["there", "back"])
def test_a_tombstone_reaches_every_copy_and_spares_what_is_newer(laptop, desk, first):
    exchange(laptop, desk)
    desk.add("Not synced yet.", ts=at(6))
    laptop.forget(text=SECRET)
    for _ in range(2):
        exchange(*(laptop, desk)[:: 1 if first == "there" else -1])
        assert not traces(laptop.home, SECRET) + traces(desk.home, SECRET)

    assert said(laptop) == said(desk)
    assert prompts(desk)[1:] == ["The desk has ************ too.", "Not synced yet."]
    assert laptop.verify().problems == desk.verify().problems == []


@needs_rsync
def test_a_machines_own_copy_of_a_transcript_is_swept_by_a_mere_reader(laptop, desk, tmp_path):
    desk.ingest(shutil.copy(tmp_path / "laptop.jsonl", tmp_path / "desk.jsonl"))
    laptop.forget(session=SESSION)
    send(laptop, desk)

    with Memory(desk.home) as reader:
        assert not reader.search("My key").hits
    assert not traces(desk.home, "My key", "Noted.")


@needs_rsync
def test_a_stale_copy_never_replaces_what_a_machine_has_written(laptop, desk, tmp_path):
    exchange(laptop, desk)
    desk.add("Only here.", ts=at(6))
    send(laptop, desk)
    desk.add("And this.", ts=at(7))

    assert prompts(desk)[-2:] == ["Only here.", "And this."]
    assert from_originals(desk, tmp_path / "other") == said(desk)


def test_stale_files_that_come_back_are_swept_again(laptop, tmp_path):
    stale = shutil.copytree(laptop.home / "archive", tmp_path / "stale")
    laptop.forget(text=SECRET)
    shutil.copytree(stale, laptop.home / "archive", dirs_exist_ok=True)

    with Memory(laptop.home) as reader:
        assert not reader.search(SECRET).hits
    assert not traces(laptop.home, SECRET)


@pytest.mark.parametrize("seed", range(4))
def test_files_may_arrive_late_partly_and_in_any_order(laptop, tmp_path, seed):
    def snapshot():
        paths = sorted(laptop.home.glob("archive/*/**/*.*"))
        return [(path.relative_to(laptop.home), path.read_bytes()) for path in paths]

    chance, early = random.Random(seed), snapshot()
    grow(tmp_path / "laptop.jsonl", lines(claude(90_000, "user", "The next day.")))
    laptop.ingest(tmp_path / "laptop.jsonl")
    laptop.forget(text=SECRET)
    final = snapshot()
    partial = [(name, data[: chance.randrange(len(data))]) for name, data in final]
    arrivals = chance.sample(early + partial, len(early + partial)) + chance.sample(
        final, len(final)
    )

    with Memory(tmp_path / "desk") as desk:
        for name, data in arrivals:
            write(desk.home / name, data)
            desk.sync()
            desk.search("key")
        assert list(desk.records()) == list(laptop.records())
        assert desk.verify().problems == []
    assert not traces(desk.home, SECRET)


def test_a_copied_home_writes_to_a_folder_of_its_own(memory, tmp_path, user_home):
    path = write(w.claude_path(user_home), lines(claude(1, "user", "one")))
    memory.sync()
    memory.close()
    (folder,) = memory.home.glob("archive/*/")
    copy = shutil.copytree(memory.home, tmp_path / "copy")
    moved = memory.home.rename(tmp_path / "moved")
    grow(path, lines(claude(2, "user", "two")))
    before = {p: p.read_bytes() for p in (copy / "archive" / folder.name).rglob("*.*")}

    for home, machines in ((copy, 2), (moved, 1)):
        with Memory(home) as opened:
            opened.sync()
            assert prompts(opened) == ["one", "two"]
        assert len(list(home.glob("archive/*/"))) == machines
    assert {p: p.read_bytes() for p in before} == before
