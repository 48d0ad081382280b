"""The worker's process. `everlog.hooks.worker` starts it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from everlog import config, models
from everlog.archive import disk
from everlog.briefing import days
from everlog.errors import StorageFailed
from everlog.hooks import failures, worker
from everlog.index import blocks
from everlog.memory import Memory
from everlog.views import arrivals, known_errors


class _Pause(Exception):
    """Embedding gives way: its time is up, or there is something new to capture."""


class Upkeep(Memory):
    def _expire_views(self) -> None:
        """They are about to be replaced, and serve until then."""

    def catch_up(self) -> None:
        """A step that fails leaves a trace, and does not hold up the others."""
        for step in (self._capture, self._prepare_now, self._brief):
            with failures.noted(self.home, "worker"):
                try:
                    step()
                except StorageFailed as error:
                    if not isinstance(error.__cause__, apsw.CorruptError):
                        raise
                    days.discard(self._index)
                    self.rebuild()
                    step()

    def _capture(self) -> None:
        if failed := [skip for skip in self.sync().skipped if skip.failed]:
            failures.note(self.home, "worker", f"{failed[0].file} {failed[0].reason}")
        arrivals.tombstone_waits(self.home)  # so that the next hook has nothing left to read

    def _brief(self) -> None:
        stale = self._stale_projects()
        for project in stale:
            self._prepare_briefing(project)
            if self._wanted():
                break  # capture comes first, and the next round carries on here
        if stale or not (self.home / known_errors.FILE).exists():
            self._prepare_known_errors()
        if stale and self._language_model.enabled and not self._wanted():
            self.facts(limit=0)  # which gives the extractor its turn
            self._write_prose(stale[0])
            self._prepare_briefing(stale[0])

    def _wanted(self) -> bool:
        return worker.wanted(self.home).exists()

    def embed_until(self, deadline: float) -> None:
        """Only with a model that `setup` or `embed` has fetched."""
        with self._reading():
            stored, waiting = blocks.model(self._index), blocks.waiting(self._index)
        name = self._config.model.embedder or (stored[0] if stored else "default")

        def carry_on(*_: int) -> None:
            if time.monotonic() > deadline or self._wanted():
                raise _Pause

        if waiting and models.is_ready(name, config.model_cache()):
            with suppress(_Pause):
                carry_on()
                self.embed(name, progress=carry_on)


def run(home: Path, embed_seconds: float) -> None:
    deadline = None
    while worker.wanted(home).exists():
        with _alone(home) as held:
            if not held:
                return
            worker.wanted(home).unlink(missing_ok=True)
            with failures.noted(home, "worker"), Upkeep(home) as memory:
                memory.catch_up()
                deadline = deadline or time.monotonic() + embed_seconds
                memory.embed_until(deadline)


@contextmanager
def _alone(home: Path) -> Iterator[bool]:
    if sys.platform == "win32":
        with disk.lock(worker.lock(home), wait=False) as held:
            yield held
    else:
        import fcntl

        # Standard input is the lock file, which the starter has locked on this process's behalf.
        yield worker.try_lock(0)
        fcntl.flock(0, fcntl.LOCK_UN)


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(10)
    run(Path(sys.argv[1]), float(sys.argv[2]))
