"""The memory that the server keeps open, and catches up before each answer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from everlog import Memory
from everlog.errors import Error
from everlog.reopening import ReopeningMemory

SYNC_WAIT = 5.0  # seconds that an answer waits for the catch-up


class SyncedMemory:
    def __init__(self, home: Path, timezone: str | None, on_capture: Callable[[], None]) -> None:
        self._home, self._timezone, self._on_capture = home, timezone, on_capture
        self._lock = threading.Lock()
        self._memory = ReopeningMemory(home, timezone)
        self._syncing: threading.Thread | None = None
        self._notices: list[str] = []

    @contextmanager
    def open(self) -> Iterator[tuple[Memory, list[str]]]:
        """The memory, for one call at a time, and what to say if it is not up to date."""
        with self._lock:
            notices = self._catch_up()
            yield self._memory.memory(), notices

    def close(self) -> None:
        """Close the memory, which removes any temporary copy, unless a call is still using it."""
        if self._lock.acquire(blocking=False):
            self._memory.close()

    def _catch_up(self) -> list[str]:
        """Sync in a thread, since a first sync or another writer may outlast a client's timeout."""
        if not (self._syncing and self._syncing.is_alive()):
            self._syncing = threading.Thread(target=self._sync, daemon=True)
            self._syncing.start()
        self._syncing.join(SYNC_WAIT)
        if self._syncing.is_alive():
            return ["Capture is still catching up, so recent conversations may be missing."]
        return self._notices

    def _sync(self) -> None:
        self._notices = ["Capture failed, so recent conversations may be missing."]
        try:
            with Memory(self._home, self._timezone) as memory:
                report = memory.sync()
            self._notices = []
            if any(skip.failed for skip in report.skipped):
                self._notices = ["Some transcripts could not be read; `everlog sync` names them."]
            if report.stored:
                self._on_capture()
        except (Error, OSError) as error:
            self._notices.append(str(error))
