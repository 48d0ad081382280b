"""The worker's process. `everlog.hooks.worker` starts it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from everlog import embedding
from everlog.curation import api as curation
from everlog.home import Home
from everlog.hooks import failures, worker
from everlog.views import arrivals, error_view, prepare, waiting

_CURATED = 3  # requests to the language model in one round


class _Pause(Exception):
    """Stops embedding, because its time is up or there is something new to capture."""


def catch_up(home: Home) -> None:
    """Capture and prepare the views. A step that fails is logged, and the others still run."""
    steps = (_capture, waiting.retry, prepare.where_we_are, _brief, error_view.prepare, _curate)
    for step in steps:
        with failures.noted(home.path, "worker"):
            home.recovering(partial(step, home))


def _capture(home: Home) -> None:
    if failed := [skip for skip in home.capture().skipped if skip.failed]:
        failures.note(home.path, "worker", f"{failed[0].file} {failed[0].reason}")
    arrivals.tombstone_waits(home.path)  # so that the next hook has nothing left to read


def _brief(home: Home) -> None:
    for project in prepare.stale_briefings(home):
        prepare.briefing(home, project)
        if _is_wanted(home):
            break  # capture comes first, and the next round carries on here


def _curate(home: Home) -> None:
    if curation.curate_some(home, _CURATED, partial(_is_wanted, home)).stored:
        _brief(home)
    if fault := home.language_model.fault:
        advice = "`everlog curate --again --limit 1` shows its own words"
        failures.note(home.path, "worker", f"The language model failed: {fault}; {advice}.")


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
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(10)
    run(Path(sys.argv[1]), float(sys.argv[2]))
