"""The memory that the server keeps open, and catches up before each answer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from everlog import config
from everlog.errors import Error
from everlog.memory import Memory

PATIENCE = 5.0  # seconds that an answer waits for the catch-up


class Caller(NamedTuple):
    client: str  # as it calls itself, such as "codex-mcp-client"
    session: str | None
    cwd: Path  # clients start their servers in the project


class Desk:
    def __init__(self, home: Path, timezone: str | None, on_capture: Callable[[], None]) -> None:
        self._home, self._timezone, self._on_capture = home, timezone, on_capture
        self._turn = threading.Lock()
        self._memory: Memory | None = None
        self._opened: int | None = None
        self._syncing: threading.Thread | None = None
        self._trouble: list[str] = []

    @contextmanager
    def open(self) -> Iterator[tuple[Memory, list[str]]]:
        """The memory, for one call at a time, and what to say if it is not up to date."""
        with self._turn:
            notices = self._catch_up()
            # Staying open keeps the model loaded, but settings are read only on opening.
            settings = config.changed(self._home / "config.toml")
            if self._memory is None or self._opened != settings:
                if self._memory:
                    self._memory.close()
                    self._memory = None
                self._memory = Memory(self._home, self._timezone)
                self._opened = settings
            yield self._memory, notices

    def close(self) -> None:
        """Close the memory, which removes any temporary copy, unless a call is still using it."""
        if self._memory and self._turn.acquire(blocking=False):
            self._memory.close()

    def _catch_up(self) -> list[str]:
        """In a thread, since a first sync or another writer may take longer than a client waits."""
        if not (self._syncing and self._syncing.is_alive()):
            self._syncing = threading.Thread(target=self._sync, daemon=True)
            self._syncing.start()
        self._syncing.join(PATIENCE)
        if self._syncing.is_alive():
            return ["Capture is still catching up, so recent conversations may be missing."]
        return self._trouble

    def _sync(self) -> None:
        self._trouble = ["Capture failed, so recent conversations may be missing."]
        try:
            with Memory(self._home, self._timezone) as memory:
                report = memory.sync()
            self._trouble = []
            if any(skip.failed for skip in report.skipped):
                self._trouble = ["Some transcripts could not be read; `everlog sync` names them."]
            if report.stored:
                self._on_capture()
        except (Error, OSError) as error:
            self._trouble.append(str(error))
