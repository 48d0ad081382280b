"""Forks a child for each job on standard input, and reports on one when given its process id."""

import importlib
import itertools
import json
import os
import resource
import sys
import tempfile
import traceback

from everlog import Memory
from everlog.errors import Error
from everlog.home import writer
from everlog.ingest import children


def add(memory, text, count=None):
    for n in itertools.islice(itertools.count(), count):
        yield memory.add(f"{text} {n}").text


def write(memory, path, text):
    memory.ingest(path)
    return add(memory, text, 5)


def read(memory):
    counts = [len(memory.search("prompt", limit=100).hits) for _ in range(30)]
    assert set(counts) <= {0, 50}, counts  # a batch shows whole or not at all


def ingest_within(memory, path, room):
    """A write past this size fails halfway, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    memory.ingest(path)


def ingest_and_forget(memory, path, text):
    memory.ingest(path)
    memory.forget(text=text)


def ingest_in_bulk(memory, path):
    """With batches so small that a few files start a child process, which must not be in vain."""
    writer.BATCH_BYTES, children.spare_cores = 2000, lambda: 1
    receive = children.Child.receive

    def checked(child):
        answer = receive(child)
        assert answer
        memory.home.with_name("answered").touch()
        return answer

    children.Child.receive = checked
    memory.ingest(path)


JOBS = {job.__name__: job for job in (add, write, read, ingest_within, ingest_and_forget)} | {
    "bulk": ingest_in_bulk,
    "ingest": Memory.ingest,
    "rebuild": lambda memory, _: memory.rebuild(),
    "reparse": lambda memory, _: memory.reparse(),
    "forget": lambda memory, text: memory.forget(text=text),
}


def run(output, home, job, *arguments):
    try:
        with Memory(home, timezone="UTC") as memory:
            done = JOBS[job](memory, *arguments)
            for text in done if job in ("add", "write") else ():
                os.write(output.fileno(), f"{text}\n".encode())
    except Error as error:
        print(error, file=sys.stderr)
        return error.exit_code
    except Exception:  # noqa: BLE001 (the boundary of a forked process)
        traceback.print_exc()
        return 70
    return 0


def main():
    for name in ("filelock", "everlog.forget.request", "everlog.views.prepare"):
        importlib.import_module(name)
    outputs = {}
    for order in map(json.loads, sys.stdin):
        if isinstance(order, list):
            output = tempfile.TemporaryFile()  # noqa: SIM115
            if not (reply := os.fork()):
                os._exit(run(output, *order))
            outputs[reply] = output
        else:
            code = os.waitstatus_to_exitcode(os.waitpid(order, 0)[1])
            with outputs.pop(order) as output:
                output.seek(0)
                reply = [code, output.read().decode().splitlines()]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
