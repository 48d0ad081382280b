"""Before a question, store what the clients have written since the last capture."""

from collections.abc import Callable
from contextlib import closing

from everlog import paths
from everlog.display import count
from everlog.errors import Error
from everlog.home import Home
from everlog.ingest.ledger import Ledger
from everlog.ingest.report import Report
from everlog.ingest.source import SourceFile
from everlog.integrity import backlog
from everlog.sources import client_folders

MOST_BYTES = 32 << 20  # that are new, and that a question waits for


def catch_up(home: Home, sync: Callable[[], Report]) -> str | None:
    """Returns a notice if the memory stays behind. It does not wait for another writer."""
    followed = client_folders.are_followed(home.path)
    try:
        with home.guarded():
            # Checking exclusions writes to the ledger, and would have to wait.
            if home.config.capture.exclude and _is_busy(home):
                return "Another process is writing, so this may be behind." if followed else None
            waiting = [file for file in backlog.waiting(home) if file.size]
            stored = _stored_sizes(home, waiting)
            if not followed:
                # It may be an app's home, or one that an earlier version has synced.
                return _behind(sum(f.size != stored.get(f.path, f.size) for f in waiting))
            if not waiting:
                return None
            new = sum(max(file.size - stored.get(file.path, 0), 0) for file in waiting)
            if new > MOST_BYTES or _is_busy(home):
                return _behind(len(waiting))
        return _behind(sum(skip.failed for skip in sync().skipped))
    except Error as error:
        return f"This may be behind the clients' files. {error}" if followed else None


def _is_busy(home: Home) -> bool:
    with home.archive.lock(wait=False) as held:
        return not held


def _stored_sizes(home: Home, files: list[SourceFile]) -> dict[str, int]:
    """How large each of these files was when it was last captured, as its stamp says."""
    if not files or not (home.path / paths.MACHINE).exists():
        return {}
    ledger = Ledger(home.archive)
    with closing(ledger.db):
        streams = {file.path: ledger.latest(file.path) for file in files if file.plain}
    return {path: int(s.stamp.split()[0]) for path, s in streams.items() if s and s.stamp}


def _behind(files: int) -> str | None:
    notice = f"This is behind {count(files, 'file')} of the clients; `everlog sync` catches up."
    return notice if files else None
