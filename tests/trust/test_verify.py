import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from sources import writers as w
from sources.writers import at, claude, grow, lines, prompts, write
from trust.homes import flip, said

from everlog import Memory
from everlog.cli import everlog
from everlog.errors import ArchiveDamaged, Error


@pytest.fixture
def home(tmp_path, user_home):
    """A transcript in three pieces, and a message of the next day."""
    with Memory(tmp_path / "home") as memory:
        path = write(w.claude_path(user_home), b"")
        for n in (1, 2, 3):
            grow(path, lines(claude(n, "user", f"prompt {n}")))
            memory.sync()
        memory.add("added", ts=at(90_000))
    return memory.home


def day(home):
    return next(home.glob("archive/*/log/2026-03-04.jsonl"))


def stream(home):
    return next(home.glob("archive/*/originals/claude-code/*"))


def named(home):
    try:
        with Memory(home) as memory:
            return " ".join(problem.file for problem in memory.verify().problems)
    except Error as refusal:
        return str(refusal)


def test_any_flipped_byte_is_found_and_its_file_named(tmp_path):
    with Memory(tmp_path) as memory:
        memory.add("hello", ts=at(0))
        assert memory.verify().problems == []
        for path in tmp_path.glob("archive/**/*.*"):
            for offset in range(path.stat().st_size):
                flip(path, offset, 1 << offset % 8)
                assert path.name in " ".join(p.file for p in memory.verify().problems), offset
                flip(path, offset, 1 << offset % 8)


def cut(path, count):
    path.write_bytes(path.read_bytes()[:-count])


def drop_last_line(path):
    cut(path, len(path.read_bytes().splitlines(keepends=True)[-1]))


HARM = {
    "a log line": (day, lambda path: flip(path, 30)),
    "a newline": (day, lambda path: flip(path, path.read_bytes().index(b"\n"))),
    "the last newline": (day, lambda path: flip(path, -1)),
    "a lost line": (day, drop_last_line),
    "a lost day": (day, lambda path: path.unlink()),
    "the first piece": (stream, lambda path: flip(path, 2)),
    "the last piece": (stream, lambda path: flip(path, -9)),
    "a cut stream": (stream, lambda path: cut(path, 20)),
    "a lost stream": (stream, lambda path: path.unlink()),
}


@pytest.mark.parametrize("harm", HARM)
@pytest.mark.parametrize("source_survives", [True, False])
def test_repair_loses_no_record(home, user_home, harm, source_survives):
    with Memory(home) as memory:
        before = said(memory)
    which, spoil = HARM[harm]
    spoil(path := which(home))
    if not source_survives:
        w.claude_path(user_home).unlink()
    assert path.name in named(home)

    with Memory(home) as memory:
        mended = memory.verify(repair=True)
        assert mended.repaired and not mended.problems
        assert said(memory) == before
        memory.sync()
        assert said(memory) == before
        assert memory.verify().problems == []


def test_repair_keeps_every_byte_that_it_takes_out(home, user_home, tmp_path):
    w.claude_path(user_home).unlink()
    flip(path := stream(home), path.stat().st_size // 2 + 50)
    spoilt = path.read_bytes()
    with Memory(home) as memory:
        memory.verify(repair=True)
        restored = b"".join(Path(f).read_bytes() for f in memory.restore(tmp_path / "r").files)

    (aside,) = home.glob("damaged/*")
    assert path.read_bytes() + aside.read_bytes() == spoilt
    assert [f"prompt {n}".encode() in restored for n in (1, 2, 3)] == [True, False, True]


def test_an_index_that_differs_from_the_log_is_found(home):
    with closing(sqlite3.connect(home / "index/index.db")) as db, db:
        db.execute("UPDATE records SET digest = 1 WHERE n = 1")
    assert named(home) == "index/index.db"
    with Memory(home) as memory:
        assert memory.verify(repair=True).problems == []


@pytest.mark.parametrize("harm", ["deleted", "overwritten", "rotten"])
def test_a_lost_index_heals_on_next_use_and_says_so(home, harm):
    path = home / "index/index.db"
    data = path.read_bytes()
    if harm == "deleted":
        shutil.rmtree(path.parent)
    else:
        sound = len(data) // 8 * (harm == "rotten")
        path.write_bytes(data[:sound].ljust(len(data), b"\x07"))

    with Memory(home) as memory:
        answer = memory.search("prompt")
        assert len(answer.hits) == 3
        assert "rebuilt" in " ".join(answer.notices)
        assert memory.verify().problems == []


def test_an_open_memory_never_writes_to_a_deleted_index(home):
    with Memory(home) as memory:
        memory.add("before")
        shutil.rmtree(home / "index")
        memory.add("after")
        assert prompts(memory)[-2:] == ["before", "after"]
    assert named(home) == ""


def test_the_commands_fail_on_damage_and_ask_before_destroying(home):
    def run(*words, input=None):
        return CliRunner().invoke(everlog, ["--home", str(home), *words], input=input)

    assert json.loads(run("verify", "--json").stdout)["problems"] == []
    flip(day(home), 30)
    found = run("verify")
    assert isinstance(found.exception, ArchiveDamaged)
    assert "2026-03-04.jsonl: line 1 is damaged" in found.stdout
    assert run("verify", "--repair").exit_code == 0

    for answer in ("n\n", None):
        refused = run("forget", "--text", "prompt 2", input=answer)
        assert refused.exit_code and "would forget the text in 1 record" in refused.stdout
    assert run("forget", "--text", "prompt 2", input="y\n").exit_code == 0
    assert run("forget", "--text", "-", "--yes", input="prompt 3\r\n").exit_code == 0
    with Memory(home) as memory:
        assert prompts(memory) == ["prompt 1", "********", "********", "added"]
