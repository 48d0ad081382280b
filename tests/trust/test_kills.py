"""Real processes: `kill -9` at random, a full disk, and many at once.

SOAK_KILLS sets how many kills there are; `make soak` asks for 1,000.
"""

import json
import os
import random
import select
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from sources import writers as w
from sources.writers import claude, grow, lines, prompts, write
from trust.homes import traces

from everlog import Memory

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, SIGKILL and rlimits")
KILLS = int(os.environ.get("SOAK_KILLS", 20))
PER_HOME = 50  # kills, after which the home is checked and a new one begun


class Children:
    """Processes that are forked warm, so that a kill lands in the work and not in the imports."""

    def __init__(self):
        command = [sys.executable, Path(__file__).with_name("child.py")]
        self._parent = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def start(self, home, job, *arguments):
        self._parent.stdin.write(lines([str(home), job, *arguments]))
        return self._read()

    def end(self, pid, patience=None):
        """The exit code, and what the child acknowledged. Only its parent reaps it, when told."""
        if patience is not None:
            time.sleep(patience)
            os.kill(pid, signal.SIGKILL)
        self._parent.stdin.write(lines(pid))
        return self._read()

    def _read(self):
        assert select.select([self._parent.stdout], [], [], 300)[0]
        return json.loads(self._parent.stdout.readline())

    def close(self):
        self._parent.communicate()


@pytest.fixture(scope="module")
def children():
    started = Children()
    yield started
    started.close()


def lines_by_id(home):
    days = home.glob("archive/*/log/*.jsonl")
    logged = (json.loads(line) for day in days for line in day.read_bytes().splitlines())
    return Counter(line["id"] for line in logged if line["id"])


@pytest.mark.parametrize("seed", range(-(-KILLS // PER_HOME)))
def test_random_kills_lose_nothing_and_double_nothing(children, tmp_path, seed):
    chance, home, sources = random.Random(seed), tmp_path / "home", tmp_path / "sources"
    Memory(home).close()
    written, acknowledged, forgotten = [], [], []
    patience = dict.fromkeys(("ingest", "add", "rebuild", "reparse", "forget"), 0.05)
    patience["bulk"] = 1  # its child has to start
    kills = 0
    while kills < min(PER_HOME, KILLS - seed * PER_HOME):
        job = chance.choices(list(patience), (3, 2, 1, 1, 2, 3))[0]
        for _ in range(20 if job == "bulk" else 10):
            n = len(written)
            file = f"new-{n // 2}" if job == "bulk" else chance.randrange(4)
            written.append(f"prompt {n} key-{n:05}x {chance.randbytes(200).hex()}")
            said = claude(n * 3000, "user", written[-1], session=w.uid(file))
            path = sources / f"{file}.jsonl"
            (grow if path.exists() else write)(path, lines(said))
        argument = f"added {len(written)}" if job == "add" else str(sources)
        if job == "forget":
            argument = f"key-{chance.randrange(len(written)):05}x"
            forgotten.append(argument)
        pid = children.start(home, job, argument)
        code, done = children.end(pid, chance.uniform(0, patience[job]))
        assert code in (0, -signal.SIGKILL)
        acknowledged += done if job == "add" else []
        kills += bool(code)
        # Settles where about one run in four finishes, so kills reach every step on any machine.
        patience[job] = min(patience[job] * (1.25 if code or job == "add" else 0.5), 2)
        patience["add"] = 0.1

    # Once undisturbed, which shows that such a job does use its child.
    for n in range(len(written), len(written) + 20):
        written.append(f"prompt {n} {chance.randbytes(200).hex()}")
        write(sources / f"last-{n}.jsonl", lines(claude(n * 3000, "user", written[-1])))
    assert children.end(children.start(home, "bulk", str(sources))) == [0, []]
    assert (tmp_path / "answered").exists()

    with Memory(home) as memory:
        memory.ingest(sources)
        for key in forgotten:
            memory.forget(text=key)
            written = [text.replace(key, "*" * len(key)) for text in written]
        found = prompts(memory)
        assert memory.verify().problems == []
        restored = memory.restore(tmp_path / "restored").files
    assert [text for text in found if text.startswith("prompt")] == written
    assert set(acknowledged) <= set(found) and len(set(found)) == len(found)
    assert max(lines_by_id(home).values()) == 1
    assert not traces(home, *forgotten)
    sizes = {Path(file).name: Path(file).stat().st_size for file in restored}
    assert all(sizes[path.name] == path.stat().st_size for path in sources.iterdir())


@pytest.mark.parametrize("room", [300, 40_000, 300_000])
def test_a_full_disk_is_one_clear_error_and_costs_nothing(children, tmp_path, room):
    chance, home = random.Random(0), tmp_path / "home"
    said = [chance.randbytes(2000).hex() for _ in range(200)]
    path = write(tmp_path / "a.jsonl", lines(*(claude(n, "user", t) for n, t in enumerate(said))))
    with Memory(home) as memory:
        memory.add("before", ts=w.at(-1))

    assert children.end(children.start(home, "ingest_within", str(path), room)) == [10, []]
    with Memory(home) as memory:
        memory.ingest(path)
        assert prompts(memory) == ["before", *said]
        assert memory.verify().problems == []
    assert max(lines_by_id(home).values()) == 1


def test_eight_writers_with_readers_and_a_forget_beside_them(children, tmp_path):
    home = tmp_path / "home"
    said = [claude(n, "user", f"prompt {n} zq7hunter2xk") for n in range(50)]
    path = str(write(tmp_path / "a.jsonl", lines(*said)))
    started = [children.start(home, "write", path, f"writer {n}") for n in range(8)]
    started += [children.start(home, "read") for _ in range(2)]
    started.append(children.start(home, "ingest_and_forget", path, "zq7hunter2xk"))
    codes, done = zip(*map(children.end, started), strict=True)

    assert set(codes) == {0}
    with Memory(home) as memory:
        expected = [f"prompt {n} ************" for n in range(50)] + [
            t for one in done for t in one
        ]
        assert sorted(prompts(memory)) == sorted(expected) and len(expected) == 50 + 8 * 5
        assert memory.verify().problems == []
    assert max(lines_by_id(home).values()) == 1
    assert not traces(home, "zq7hunter2xk")
