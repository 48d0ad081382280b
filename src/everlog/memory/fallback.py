"""Answer reading calls from a temporary copy while the home cannot be written."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import TYPE_CHECKING, Any

import apsw
import msgspec

from everlog.config import LanguageModelSettings
from everlog.errors import StorageFailed
from everlog.index import unwritable

if TYPE_CHECKING:
    from everlog.memory.base import Base
    from everlog.memory.temporary import TemporaryCopy

# The calls that store nothing. No other may run on a copy: what it stored there would be lost.
READING = frozenset(
    """recall search timeline show sessions records stats activity choices files file_story
    conversation replay diff history commits episodes episodes_of status now marks brief facts
    restore verify""".split()
)

Read = Callable[["Base"], Any]


def with_fallback(call: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(call)
    def reading(self: "Base", *arguments: Any, **choices: Any) -> Any:
        def read(memory: "Base") -> Any:
            return call(memory, *arguments, **choices)

        with self._mutex:
            outermost = self._open and not self._depth
        if not (self._may_copy and outermost) or choices.get("repair"):
            return read(self)
        return self._fallback.answer(self, read, checking=call.__name__ == "verify")

    return reading


class Fallback:
    """Keeps a copy open between calls, until the archive changes."""

    def __init__(self) -> None:
        self._kept: tuple[Base, TemporaryCopy] | None = None
        self._cleanup = ExitStack()

    def close(self) -> None:
        self._kept = None
        self._cleanup.close()

    def answer(self, memory: "Base", read: Read, *, checking: bool) -> Any:
        """A call that is `checking` must see the home as it is, and not as a copy has mended it."""
        with memory._mutex:
            if self._kept and not checking:
                try:
                    if self._kept[1].is_current():
                        return read(self._kept[0])
                except (StorageFailed, OSError) as error:
                    if not unwritable.reason(error):
                        raise
            self.close()
        try:
            return read(memory)
        except StorageFailed as error:
            if not (why := unwritable.reason(error)):
                raise
        with memory._mutex:
            return self._from_new_copy(memory, read, why, checking)

    def _from_new_copy(self, memory: "Base", read: Read, why: str, checking: bool) -> Any:
        """In the first place that has room."""
        from everlog.memory import temporary

        self.close()
        failure: object = "there is no temporary folder"
        for place in temporary.places():
            try:
                with ExitStack() as cleanup:
                    if checking:
                        cleanup.enter_context(memory._archive.lock_to_read())
                    folder = temporary.TemporaryCopy(memory._archive, place, checking=checking)
                    cleanup.callback(folder.remove)
                    copy = cleanup.enter_context(_opened(folder, memory, why))
                    found = read(copy)
                    if not checking:
                        self._kept, self._cleanup = (copy, folder), cleanup.pop_all()
                    return found
            except (StorageFailed, OSError, apsw.Error) as error:
                if isinstance(error, StorageFailed) and not unwritable.reason(error):
                    raise
                failure = error.__cause__ or error
        raise StorageFailed(
            f"{memory.home} cannot be written ({why}), and no temporary copy could be made to "
            f"read from ({failure}); set TMPDIR to a folder on a disk that has room."
        )


def _opened(folder: "TemporaryCopy", original: "Base", why: str) -> "Base":
    copy = type(original)(folder.home, original.zone.key)
    copy._may_copy, copy._original = False, original.home
    # What a language model spent would not count towards the daily limit.
    copy._config = msgspec.structs.replace(copy._config, llm=LanguageModelSettings())
    copy._index.notice(f"{original.home} cannot be written ({why}), so nothing new is stored.")
    return copy
