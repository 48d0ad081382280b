"""Hash and compress the next files in a thread, while the writer is busy with earlier ones.

Both run outside Python's global lock. A result is used only for the very bytes it was made from.
"""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from everlog.archive import originals
from everlog.ingest.capture import Packed, chunks_of
from everlog.ingest.source import Refused, SourceFile


class PackingAhead:
    def __init__(self, files: Iterable[SourceFile], budget: int) -> None:
        """`files` are in the order of capture. About `budget` bytes are held at a time."""
        self._waiting = deque(file for file in files if file.plain and file.size <= budget)
        self._room = budget
        self._started: dict[str, Future[list[Packed]]] = {}
        self._thread = ThreadPoolExecutor(1)
        self._fill()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def take(self, file: SourceFile) -> list[Packed]:
        if not (future := self._started.pop(file.path, None)):
            return []
        self._room += file.size
        self._fill()
        return future.result()

    def _fill(self) -> None:
        while self._waiting and self._room > 0:
            file = self._waiting.popleft()
            self._started[file.path] = self._thread.submit(_pack, file)
            self._room -= file.size


def _pack(source: SourceFile) -> list[Packed]:
    packed = []
    # Capture meets the same error, and reports it.
    with suppress(Refused), source.reading(), source.open() as file:
        for data in chunks_of(source, file):
            packed.append(Packed(data, originals.checksum(data), originals.compress(data)))
            if file.tell() >= source.size:
                break
    return packed
