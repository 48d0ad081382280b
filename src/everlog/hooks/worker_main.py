"""The worker's process. `everlog.hooks.worker` starts it."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from everlog import embedding
from everlog.home import Home
from everlog.hooks import failures, worker
from everlog.hooks.rounds import Round
from everlog.views import requests


class _Pause(Exception):
    """Stops embedding, because its time is up or there is something new to capture."""


def catch_up(home: Home) -> None:
    Round(home, requests.take(home.path)).run()


def embed_until(home: Home, deadline: float) -> None:
    """Embed with a model that `setup` or `embed` has fetched."""

    def pause_if_needed(*_: int) -> None:
        if time.monotonic() > deadline or _is_wanted(home):
            raise _Pause

    if embedding.is_due(home):
        with suppress(_Pause):
            pause_if_needed()
            home.recovering(lambda: embedding.catch_up(home, progress=pause_if_needed))


def _is_wanted(home: Home) -> bool:
    return worker.wanted(home.path).exists()


def run(home: Path, embed_seconds: float) -> None:
    deadline = None
    while worker.wanted(home).exists():
        with _worker_lock(home) as held:
            if not held:
                return
            worker.wanted(home).unlink(missing_ok=True)
            with failures.noted(home, "worker"), Home(home) as opened:
                catch_up(opened)
                deadline = deadline or time.monotonic() + embed_seconds
                embed_until(opened, deadline)


@contextmanager
def _worker_lock(home: Path) -> Iterator[bool]:
    if sys.platform == "win32":
        with Home(home, quick=True) as opened, opened.lock_worker() as held:
            yield held
    else:
        import fcntl

        # Standard input is the lock file, which the starter has locked on this process's behalf.
        yield worker.try_lock(0)
        fcntl.flock(0, fcntl.LOCK_UN)


if __name__ == "__main__":
    gc.set_threshold(50_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(10)
    run(Path(sys.argv[1]), float(sys.argv[2]))
    gc.freeze()  # nothing is left to collect on the way out
