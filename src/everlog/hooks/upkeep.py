"""The worker's process. `everlog.hooks.worker` starts it."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import apsw

from everlog import config, models
from everlog.archive import disk
from everlog.errors import StorageFailed
from everlog.forensics import known_errors
from everlog.hooks import failures, worker
from everlog.index import blocks
from everlog.memory import Memory


class _Pause(Exception):
    """Embedding gives way: its time is up, or there is something new to capture."""


class Upkeep(Memory):
    def _expire_views(self) -> None:
        """They are about to be replaced, and serve until then."""

    def catch_up(self) -> None:
        try:
            self._catch_up_views()
        except StorageFailed as error:
            if not isinstance(error.__cause__, apsw.CorruptError):
                raise
            self.rebuild()
            self._catch_up_views()

    def _catch_up_views(self) -> None:
        if failed := [skip for skip in self.sync().skipped if skip.failed]:
            failures.note(self.home, "worker", f"{failed[0].file} {failed[0].reason}")
        self._prepare_now()
        prepared = []
        for project in self._stale_projects():
            self._prepare_project(project)
            prepared.append(project)
            if worker.wanted(self.home).exists():
                break  # capture comes first, and the next round carries on here
        if prepared or not (self.home / known_errors.FILE).exists():
            self.prepare_known_errors()
        for project in prepared[:1]:
            if self._write_prose(project):
                self._prepare_project(project)

    def embed_until(self, deadline: float) -> None:
        """Only with a model that `setup` or `embed` has fetched."""
        with self._reading():
            stored, waiting = blocks.model(self._index), blocks.waiting(self._index)
        name = self._config.model.embedder or (stored[0] if stored else "default")

        def carry_on(*_: int) -> None:
            if time.monotonic() > deadline or worker.wanted(self.home).exists():
                raise _Pause

        if waiting and models.is_ready(name, config.model_cache()):
            with suppress(_Pause):
                carry_on()
                self.embed(name, progress=carry_on)


def run(home: Path, embed_seconds: float) -> None:
    deadline = None
    while worker.wanted(home).exists():
        _let_go_of_stdin()
        with disk.lock(worker.lock(home), wait=False) as held:
            if not held:
                return
            worker.wanted(home).unlink(missing_ok=True)
            with failures.noted(home, "worker"), Upkeep(home) as memory:
                memory.catch_up()
                deadline = deadline or time.monotonic() + embed_seconds
                memory.embed_until(deadline)


def _let_go_of_stdin() -> None:
    """It holds the lock that the starter took on this process's behalf."""
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(10)
    run(Path(sys.argv[1]), float(sys.argv[2]))
