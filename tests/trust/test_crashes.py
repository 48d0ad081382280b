"""Crash at every sync, rename and removal. A rerun must end where an undisturbed run does."""

import itertools
import json
import os
import shutil
from contextlib import closing, contextmanager, suppress

import pytest
from sources import writers as w
from sources.writers import SESSION, claude, grow, lines, write
from trust import power
from trust.homes import contents, flip, said

from everlog import Memory
from everlog.archive import originals
from everlog.errors import NotFound, StorageFailed

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the simulated disk follows POSIX rules")

SECRET = "zq7hunter2xk"


def forget_session(memory):
    with suppress(NotFound):  # the first try had got far enough
        memory.forget(session=SESSION)


def lose_log(home):
    shutil.rmtree(next(home.glob("archive/*/log")))


def forgotten_text(home):
    with Memory(home) as memory:
        memory.forget(text=SECRET)


def damage(home):
    flip(next(home.glob("archive/*/log/*")), 9)
    flip(next(home.glob("archive/*/originals/*/*")), -9)


# What is done to a home that holds the transcript's first two lines, and then the job.
JOBS = {
    "first ingest": (shutil.rmtree, Memory.sync),
    "growth": (None, Memory.sync),
    "rebuild": (None, Memory.rebuild),
    "reparse": (lose_log, Memory.reparse),
    "forget a text": (None, lambda memory: memory.forget(text=SECRET)),
    "forget a session": (None, forget_session),
    "growth after forget": (forgotten_text, Memory.sync),
    "repair": (damage, lambda memory: memory.verify(repair=True)),
}


@pytest.fixture(params=JOBS)
def job(request, tmp_path, user_home, monkeypatch):
    power.same_machine(monkeypatch)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    talk = [claude(1, "user", f"My key is {SECRET}."), claude(90_000, "assistant", "Noted.")]
    path = write(w.claude_path(user_home), lines(*talk))
    with Memory(tmp_path / "home") as memory:
        memory.sync()
    prepare, work = JOBS[request.param]
    if prepare:
        prepare(tmp_path / "home")
    grow(path, lines(claude(90_001, "user", f"Again: {SECRET}")))
    return work


def outcome(home, job):
    with Memory(home) as memory:
        job(memory)
        records = said(memory)
        assert memory.verify().problems == []
    logged = [json.loads(line) for day in home.glob("archive/*/log/*") for line in day.open("rb")]
    sources = [
        b"".join(piece.data() for piece in originals.pieces(stream))
        for stream in home.glob("archive/*/originals/claude-code/*.zst")
    ]
    files = (path for path in home.rglob("*") if path.is_file())
    return {
        "records": records,
        "log": sorted(line["id"] for line in logged if line["type"] != "tombstone"),
        "sources": [source for source in sources if source],
        "secret": any(SECRET.encode() in contents(path) for path in files),
    }


@contextmanager
def watched(home, on_step):
    with pytest.MonkeyPatch.context() as patch, closing(power.Disk(patch, home, on_step)) as disk:
        yield disk


def crashes(home, job, kinds):
    """Run the job once, and keep what each kind of crash would have left at each step."""
    left, folder = [], home.with_name(f"{home.name}-crashed")

    def on_step(disk):
        left.extend(disk.after_crash(folder / f"{disk.steps}-{kind}", kind) for kind in kinds)

    with watched(home, on_step) as disk:
        with Memory(home) as memory:
            job(memory)
        finished = disk.after_crash(folder / "finished", "cut")
    assert left
    return distinct(left), finished


def distinct(homes):
    """Many steps leave the same files behind."""

    def files(home):
        paths = sorted(path for path in home.rglob("*") if path.is_file())
        return tuple((path.relative_to(home), path.stat().st_size) for path in paths)

    return list({files(home): home for home in homes}.values())


def test_a_rerun_after_any_crash_ends_as_an_undisturbed_run(job, tmp_path):
    left, finished = crashes(tmp_path / "home", job, ("killed", "torn", "cut"))
    expected = outcome(tmp_path / "home", Memory.stats)

    assert outcome(finished, Memory.stats) == expected  # what has returned is on disk
    for home in left:
        assert outcome(home, job) == expected, home.name


@pytest.mark.parametrize("job", ["growth", "forget a text"], indirect=True)
def test_recovery_may_crash_too(job, tmp_path):
    left, _ = crashes(tmp_path / "home", job, ["torn"])
    expected = outcome(tmp_path / "home", Memory.stats)

    for home in left[:: len(left) // 3 or 1]:
        for again in crashes(home, job, ["cut"])[0]:
            assert outcome(again, job) == expected, again


def test_any_write_may_fail_and_the_same_memory_carries_on(job, tmp_path):
    start = tmp_path / "home"
    start.mkdir(exist_ok=True)
    Memory(start).close()
    expected = outcome(shutil.copytree(start, tmp_path / "undisturbed"), job)

    for step in itertools.count(1):
        with Memory(home := shutil.copytree(start, tmp_path / str(step))) as memory:
            with watched(home, power.full_at(step)) as disk, suppress(StorageFailed):
                job(memory)
            job(memory)
        assert outcome(home, Memory.stats) == expected, step
        if disk.steps < step:
            break
    assert step > 1
