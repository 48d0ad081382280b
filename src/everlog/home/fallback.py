"""Answer reading calls from a temporary copy while the home cannot be written."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

import apsw

from everlog.errors import StorageFailed
from everlog.home.home import Home
from everlog.index import unwritable

if TYPE_CHECKING:
    from everlog.home.temporary import TemporaryCopy

T = TypeVar("T")


class Fallback:
    """Keeps the copy open between calls, until the archive changes."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._kept: tuple[Home, TemporaryCopy] | None = None
        self._cleanup = ExitStack()

    def close(self) -> None:
        with self._home.mutex:
            self._kept = None
            self._cleanup.close()

    def answer(self, read: Callable[[Home], T], *, checking: bool = False) -> T:
        """`read` must store nothing, since what it stored in a copy would be lost.

        A call that is `checking` sees the home as it is, and not as a copy has caught it up.
        """
        home = self._home
        if not home.is_idle():
            return read(home)
        with home.mutex:
            if self._kept and not checking:
                try:
                    if self._kept[1].is_current():
                        return read(self._kept[0])
                except (StorageFailed, OSError) as error:
                    if not unwritable.reason(error):
                        raise
            self.close()
        try:
            return read(home)
        except StorageFailed as error:
            if not (why := unwritable.reason(error)):
                raise
        with home.mutex:
            return self._from_new_copy(read, why, checking)

    def _from_new_copy(self, read: Callable[[Home], T], why: str, checking: bool) -> T:
        """Make the copy in the first place that has room."""
        from everlog.home import temporary

        self.close()
        home = self._home
        failure: object = "there is no temporary folder"
        for place in temporary.places():
            try:
                with ExitStack() as cleanup:
                    if checking:
                        cleanup.enter_context(home.archive.lock_to_read())
                    folder = temporary.TemporaryCopy(home.archive, place, checking=checking)
                    cleanup.callback(folder.remove)
                    copy = cleanup.enter_context(Home(folder.home, home.zone.key))
                    copy.original = home.path
                    copy.index.notice(
                        f"{home.path} cannot be written ({why}), so nothing new is stored."
                    )
                    found = read(copy)
                    if not checking:
                        self._kept, self._cleanup = (copy, folder), cleanup.pop_all()
                    return found
            except (StorageFailed, OSError, apsw.Error) as error:
                if isinstance(error, StorageFailed) and not unwritable.reason(error):
                    raise
                failure = error.__cause__ or error
        raise StorageFailed(
            f"{home.path} cannot be written ({why}), and no temporary copy could be made to "
            f"read from ({failure}); set TMPDIR to a folder on a disk that has room."
        )
