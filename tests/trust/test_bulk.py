"""A large import works ahead on other cores, and must store what one core would."""

import os
import select
import shutil
import subprocess
import sys

import pytest
from scripted_sessions import Claude
from sources.story import TELLINGS
from sources.writers import write
from trust.homes import SECRET, index_content, said, traces

from everlog import Memory
from everlog.archive import originals
from everlog.home import writer
from everlog.ingest import ahead, children
from everlog.ingest.files import named


@pytest.fixture
def sources(tmp_path):
    folder = tmp_path / "sources"
    for name, telling in TELLINGS.items():
        write(folder / name / telling.name, telling.data)
    for n in range(12):
        talk = Claude(f"session-{n}")
        talk.user(f"Run the tests of part {n} tomorrow, with {SECRET}.")
        talk.write(f"part{n}.py", "print(1)")
        talk.run("pytest", "FAILED test_part.py::test - KeyError: 'a'", 1)
        talk.lines.append("no entry")
        talk.save(folder)
    shutil.copy(folder / "session-0.jsonl", folder / "copy.jsonl")
    return folder


@pytest.fixture
def taken(monkeypatch):
    """Makes the sources a large import. Says for each stream whether a child's result was used."""
    monkeypatch.setattr(writer, "BATCH_BYTES", 6000)
    monkeypatch.setattr(children, "spare_cores", lambda: 2)
    used, take = [], ahead.ParsingAhead.take

    def noting(*arguments):
        used.append(bool(result := take(*arguments)))
        return result

    monkeypatch.setattr(ahead.ParsingAhead, "take", noting)
    return used


def stored(memory):
    days = {path.name: path.read_bytes() for path in memory.home.glob("archive/*/log/*")}
    streams = {
        path.name: [(piece.note.sha256, piece.frame) for piece in originals.pieces(path)]
        for path in memory.home.glob("archive/*/originals/*/*")
    }
    return days, streams, index_content(memory)


def test_the_result_is_that_of_one_process(memory, sources, taken, monkeypatch):
    monkeypatch.setattr("everlog.archive.machine.claim", lambda _: "0" * 12)
    report = memory.ingest(sources)
    assert sum(taken) > 15 and report.duplicate and report.unparsed

    with Memory(memory.home.with_name("serial"), timezone="UTC") as serial:
        listing = named([sources], serial.home, None)
        assert serial._home.capture(listing, trust_stamps=False) == report
        assert stored(serial) == stored(memory)


def test_it_goes_on_without_a_child_that_fails(memory, sources, taken, monkeypatch, tmp_path):
    with Memory(tmp_path / "other", timezone="UTC") as other:
        for opened, program in ((memory, tmp_path / "missing"), (other, shutil.which("false"))):
            monkeypatch.setattr(sys, "executable", str(program or tmp_path / "missing"))
            opened.ingest(sources)
        assert taken and not any(taken)
        assert said(memory) == said(other) and memory.verify().problems == []


def test_what_is_forgotten_between_batches_does_not_come_from_a_child(
    memory, sources, taken, monkeypatch
):
    for folder in TELLINGS:
        shutil.rmtree(sources / folder)
    repeat = writer.Writer._repeat

    def interrupted(self, batch, report, waiting=()):
        monkeypatch.setattr(writer.Writer, "_repeat", repeat)
        while waiting:
            with self.writing(report):
                batch()
        assert self.ledger.next_pending()
        with Memory(memory.home) as other:
            other.forget(text=SECRET)
        self.ledger.rewind()
        repeat(self, batch, report)

    monkeypatch.setattr(writer.Writer, "_repeat", interrupted)
    memory.ingest(sources)
    assert any(taken) and not traces(memory.home, SECRET)
    assert memory.verify().problems == []


def test_a_small_import_and_a_hook_start_no_process(memory, sources, monkeypatch, tmp_path):
    monkeypatch.delattr(children, "Child")
    monkeypatch.setattr(children, "spare_cores", lambda: 2)
    assert memory.ingest(sources).stored

    monkeypatch.setattr(writer, "BATCH_BYTES", 6000)
    with Memory(tmp_path / "hooked") as hooked:
        assert hooked._home.capture(named([sources], hooked.home, None)).stored


UNGUARDED = """
import os, sys
from everlog import Memory
from everlog.home import writer
from everlog.ingest import children

print("started", flush=True)
writer.BATCH_BYTES, children.spare_cores = 6000, lambda: 1
receive = children.Child.receive

def die(child):
    assert receive(child)
    print(child._process.pid, flush=True)
    sys.stdin.read()
    os.kill(os.getpid(), 9)

children.Child.receive = die
Memory(sys.argv[1]).ingest(sys.argv[2])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="waits for a process that is not its own")
def test_a_script_needs_no_guard_and_its_child_dies_with_it(sources, tmp_path):
    script = write(tmp_path / "app.py", UNGUARDED.encode())
    command = [sys.executable, script, tmp_path / "home", sources]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        assert app.stdout.readline() == b"started\n"
        child = os.pidfd_open(int(app.stdout.readline()))
        assert app.communicate()[0] == b"" and app.returncode == -9
    assert select.select([child], [], [], 60)[0]
    os.close(child)
