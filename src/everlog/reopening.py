"""Keep a memory open for a server, which keeps the model loaded between requests."""

import threading

from everlog import config, paths
from everlog.memory import Memory
from everlog.paths import StrPath


class ReopeningMemory:
    """Opens the memory on first use, and again when its settings or a `watched` file change."""

    def __init__(self, home: StrPath | None, timezone: str | None, *watched: str) -> None:
        self._home, self._timezone = paths.find_home(home), timezone
        self._watched = [self._home / name for name in (paths.CONFIG, *watched)]
        self._lock = threading.Lock()
        self._memory: Memory | None = None
        self._stamps: list[int | None] = []

    def memory(self) -> Memory:
        with self._lock:
            stamps = [config.changed(path) for path in self._watched]
            if self._memory is None or stamps != self._stamps:
                self.close()
                self._memory, self._stamps = Memory(self._home, self._timezone), stamps
            return self._memory

    def close(self) -> None:
        if self._memory:
            self._memory.close()
            self._memory = None
