"""Run a function in a child process, which answers in order and ends with its parent.

`multiprocessing` would run the caller's own script again in each child, and its children outlive
a parent that is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

# The parent's import path replaces the child's, which keeps the working folder out of it.
_MAIN = "import sys; sys.path[:] = sys.argv[1:]; from {} import serve; serve()"
_PIPE_BYTES = 1 << 20


class Child:
    """One that cannot start, or has died, answers None to everything."""

    def __init__(self, make: Callable[..., Callable[[Any], Any]], *arguments: Any) -> None:
        """The child calls `make(*arguments)` once, and what that gives for each task."""
        self._process: subprocess.Popen[bytes] | None = None
        path = [entry for entry in sys.path if isinstance(entry, str)]
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-c", _MAIN.format(__name__), *path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pipesize=_PIPE_BYTES,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self.send((make, arguments))

    def send(self, task: Any) -> None:
        if self._process and self._process.stdin:
            try:
                pickle.dump(task, self._process.stdin)
                self._process.stdin.flush()
            except OSError:
                self.close()

    def receive(self) -> Any:
        """Wait for the answer to the oldest task."""
        if self._process and self._process.stdout:
            try:
                return pickle.load(self._process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self.close()
        return None

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
            process.wait()


def spare_cores() -> int:
    """How many children could run beside this process. A frozen app has no Python to start."""
    if not sys.executable or getattr(sys, "frozen", False):
        return 0
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0)) - 1
    return (os.cpu_count() or 1) - 1


def serve() -> None:
    """The child. Threads work the pipes, so that neither process waits for the other to read."""
    tasks, answers = SimpleQueue[Any](), SimpleQueue[bytes]()
    output, sys.stdout = sys.stdout.buffer, sys.stderr

    def read() -> None:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))

    def write() -> None:
        while True:
            output.write(answers.get())
            output.flush()

    def work() -> None:
        make, arguments = tasks.get()
        answer = make(*arguments)
        while True:
            answers.put(pickle.dumps(answer(tasks.get())))

    def until_it_fails(loop: Callable[[], None]) -> None:
        try:
            loop()
        finally:
            os._exit(1)  # as when the parent has died, which closes the pipes

    sys.setswitchinterval(0.0005)  # or each answer would wait 5 ms for its turn
    for loop in (read, write):
        threading.Thread(target=until_it_fails, args=(loop,)).start()
    until_it_fails(work)
