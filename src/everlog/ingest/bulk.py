"""Decide how far capture runs ahead of the log, and in a large import put other cores to work.

The batches are the same with and without those, so the archive and the index are too.
"""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from everlog.index import Index
from everlog.ingest.capture import Capture
from everlog.ingest.ledger import Ledger
from everlog.ingest.source import SourceFile

if TYPE_CHECKING:
    from everlog.ingest.ahead import ParsingAhead
    from everlog.ingest.packing import PackingAhead


class Batches(ExitStack):
    """One run's files. It becomes a bulk run if, after the first few, a whole batch is new."""

    def __init__(
        self, files: list[SourceFile], ledger: Ledger, index: Index, size: int, *, parallel: bool
    ) -> None:
        super().__init__()
        self.waiting = deque(files)
        self.parsing: ParsingAhead | None = None
        self._packing: PackingAhead | None = None
        self._ledger, self._index, self._size, self._parallel = ledger, index, size, parallel
        self._bulk: bool | None = None  # not known yet
        self._unlogged = 0  # bytes

    def capture_next(
        self, capture: Capture, advance: Callable[[int], None], *, trust_stamps: bool
    ) -> int:
        """Capture some files, and say how many bytes to log next. Needs the lock."""
        new, to_log = 0, self._size
        if not self._ledger.next_pending():
            self._unlogged = 0
        while self.waiting and self._has_room(new):
            file = self.waiting.popleft()
            packed = self._packing.take(file) if self._packing else []
            added = capture.file(file, trust_stamp=trust_stamps, packed=packed)
            advance(file.size if file.sidecar else max(file.size - added, 0))
            new += added
            if added and not file.sidecar:
                self._unlogged += added
                if self.parsing and (stream := self._ledger.latest(file.path)):
                    self.parsing.start(stream, added)
            if self._bulk is None and new >= self._size // 8:
                self._decide()
                to_log = self._unlogged or to_log  # by the writer, while the children start
        return to_log if self._bulk else 2 * self._size

    def logged(self, size: int) -> None:
        self._unlogged = max(self._unlogged - size, 0)

    def _has_room(self, new: int) -> bool:
        if self._bulk:
            return max(new, self._unlogged) < 2 * self._size
        return new < self._size

    def _decide(self) -> None:
        unknown = [file for file in self.waiting if not self._ledger.latest(file.path)]
        self._bulk = sum(file.size for file in unknown if not file.sidecar) >= self._size
        if self._bulk:
            self.enter_context(self._index.large_cache())
        if self._bulk and self._parallel:
            from everlog.ingest.ahead import ParsingAhead
            from everlog.ingest.packing import PackingAhead

            parsing = ParsingAhead(self._index.home, self._ledger, self._index.zone, self._size)
            self.parsing = self.enter_context(closing(parsing))
            self._packing = self.enter_context(closing(PackingAhead(unknown, self._size)))
