"""The homes of an app's users. Each is a whole home of its own, so no query can reach another's.

Only a few have their databases open at a time, and all share the host's loaded models.
"""

import json
import shutil
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from everlog import disk, paths
from everlog.archive import Archive
from everlog.home.fallback import Fallback
from everlog.home.home import Home

if TYPE_CHECKING:
    from everlog.home.writer import Writer

T = TypeVar("T")

# An open home takes up to six file descriptors, and macOS allows a process 256.
MOST_OPEN = 24
_MOST_KNOWN = 2000  # homes that are kept as objects, at a few kilobytes each


class Users:
    """The users of one host home. Safe to share between threads."""

    def __init__(self, host: Home) -> None:
        self.host = host
        self._lock = threading.Lock()
        # Both have the least recently used first.
        self._known: OrderedDict[str, UserHome] = OrderedDict()
        self._open: OrderedDict[UserHome, None] = OrderedDict()

    def ids(self) -> list[str]:
        """The ids of those who have stored something, in order."""
        found = []
        for folder in paths.user_homes(self.host.path):
            with suppress(FileNotFoundError):
                found.append(json.loads((folder / paths.USER_ID).read_bytes()))
        return sorted(found)

    def home(self, id: str) -> "UserHome":
        path = paths.user_home(self.host.path, id)
        with self._lock:
            if id in self._known:
                self._known.move_to_end(id)
                return self._known[id]
        home = UserHome(self, id, path)
        with self._lock:
            home = self._known.setdefault(id, home)
            if len(self._known) > _MOST_KNOWN:
                self._known.popitem(last=False)
        return home

    def erase(self, id: str) -> bool:
        """Delete a user's home. False if they had stored nothing."""
        folder = paths.user_home(self.host.path, id)
        if not folder.exists():
            return False
        with self._lock:
            opened = [home for home in self._open if home.path == folder]
        with ExitStack() as held:
            for home in opened:
                held.enter_context(home.mutex)
                home.close()
            held.enter_context(self.host.guarded())
            stored = (folder / paths.USER_ID).exists()
            with disk.lock(folder / paths.LOCK):
                # The id goes last, so that an erasure which was cut short still lists the user.
                for path in sorted(folder.iterdir(), key=lambda path: path.name == paths.USER_ID):
                    if path.is_dir():
                        shutil.rmtree(path)
                    elif path.name != paths.LOCK:
                        disk.remove(path)
            with suppress(OSError):  # someone has begun to store for this user again
                (folder / paths.LOCK).unlink(missing_ok=True)
                folder.rmdir()
        return stored

    def note_use(self, home: "UserHome") -> None:
        """Count a home as open, and suspend the least recently used that are idle."""
        with self._lock:
            self._open[home] = None
            self._open.move_to_end(home)
            surplus = list(self._open)[:-MOST_OPEN]
        for other in surplus:
            other.suspend_if_idle()

    def note_suspended(self, home: "UserHome") -> None:
        with self._lock:
            self._open.pop(home, None)

    def close(self) -> None:
        with self._lock:
            opened = list(self._open)
            self._known.clear()
        for home in opened:
            home.close()


class UserHome(Home):
    """It opens again by itself after `close`, since all who serve this user share it."""

    def __init__(self, users: Users, id: str, path: Path) -> None:
        self._users, self._id = users, id
        self._calls = 0  # under way, in any thread
        self.fallback = Fallback(self)
        host = users.host
        super().__init__(path, host.zone.key, encoders=host.encoders)
        self.host = host

    def close(self) -> None:
        with self.mutex:
            if not self._calls:
                self.fallback.close()
                self._release()
                self._users.note_suspended(self)

    def suspend_if_idle(self) -> None:
        if self.mutex.acquire(blocking=False):
            try:
                if not self._depth:
                    self.close()
            finally:
                self.mutex.release()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        with super().guarded():
            if self._depth == 1:
                self._users.note_use(self)
            yield

    def recovering(self, call: Callable[[], T]) -> T:
        """A call may hold on to the index between its transactions, so the home stays open."""
        with self.mutex:
            self._calls += 1
        try:
            return super().recovering(call)
        finally:
            with self.mutex:
                self._calls -= 1

    def _reopen(self) -> None:
        self.archive = Archive(self.path)  # the user may have been erased, by any process
        super()._reopen()

    @contextmanager
    def storing(self) -> Iterator["Writer"]:
        """The id is written only now, so that a question leaves no trace of an erased user."""
        with super().storing() as writer:
            if not (path := self.path / paths.USER_ID).exists():
                disk.replace(path, json.dumps(self._id).encode() + b"\n")
            yield writer
