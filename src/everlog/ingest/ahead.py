"""Parse new streams in child processes, before the writer comes to them.

A child writes nothing. Its result is used only if the files that it read are unchanged, and the
real ledger gives the answers that its own did. Otherwise the writer parses the stream itself.
"""

import gc
from collections import deque
from collections.abc import Callable
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple, cast

from everlog import disk
from everlog.archive import Archive, log, originals
from everlog.index import derived
from everlog.index.derived import Derived
from everlog.ingest import children
from everlog.ingest.ledger import Ledger, Stream
from everlog.ingest.parse import parse_next
from everlog.ingest.report import Report
from everlog.records import Record
from everlog.sources.registry import ADAPTERS

_MOST_CHILDREN = 2  # more would only wait for the writer
_MOST_BATCHES = 4  # whose results may be waiting


class _Task(NamedTuple):
    stream: Stream
    version: int  # of its adapter
    sidecars: list[Any]  # the ledger's rows of those that the child does not know yet


class _Result(NamedTuple):
    size: int
    lines: list[bytes]  # the records, as the log would hold them
    derived: list[Derived]
    report: Report
    calls: list[tuple[str, tuple[Any, ...], dict[str, Any], Any]]  # to the ledger, with answers
    stamps: dict[Path, disk.Stamp | None]


class _Outdated(Exception):
    pass


class _Queue:
    """A child, and the streams that it has been given, each with its size."""

    def __init__(self, child: children.Child) -> None:
        self.child = child
        self.streams = deque[tuple[Stream, int]]()
        self.size = 0
        self.known = 0  # it has the sidecars up to the stream with this number


class ParsingAhead:
    def __init__(self, home: Path, ledger: Ledger, zone: tzinfo, budget: int) -> None:
        self._ledger, self._budget = ledger, budget
        count = min(children.spare_cores(), _MOST_CHILDREN)
        self._queues = [_Queue(children.Child(_Parser, home, zone, budget)) for _ in range(count)]

    def close(self) -> None:
        for queue in self._queues:
            queue.child.close()

    def start(self, stream: Stream, size: int) -> None:
        """Have the start of a stream parsed, whose source has `size` bytes."""
        adapter = ADAPTERS.get(stream.path.parent.name)
        full = sum(queue.size for queue in self._queues) > _MOST_BATCHES * self._budget
        if full or stream.cursor or not (adapter and self._queues):
            return
        queue = min(self._queues, key=lambda queue: queue.size)
        sidecars = self._ledger.sidecar_rows(after=queue.known)
        queue.known = max(queue.known, stream.n, *(row[0] for row in sidecars))
        queue.child.send(_Task(stream, adapter.version, sidecars))
        queue.streams.append((stream, size := min(size, self._budget)))
        queue.size += size

    def take(
        self, stream: Stream, report: Report, prepared: dict[bytes, tuple[Record, Derived]]
    ) -> tuple[list[Record], int] | None:
        """In place of `parse_next`, if there is a result that still holds. Adds to `prepared`."""
        result = self._receive(stream)
        if not result or any(disk.stamp(path) != was for path, was in result.stamps.items()):
            return None
        try:
            with self._ledger.db:
                for name, arguments, options, answer in result.calls:
                    if getattr(self._ledger, name)(*arguments, **options) != answer:
                        raise _Outdated
        except _Outdated:
            return None
        report.add_parsed(result.report)
        records = cast(list[Record], list(map(log.decode, result.lines)))
        prepared.update(zip(result.lines, zip(records, result.derived, strict=True), strict=True))
        return records, result.size

    def _receive(self, wanted: Stream) -> _Result | None:
        """Results for earlier streams are dropped: another writer has parsed those."""
        for queue in self._queues:
            while any(stream.n == wanted.n for stream, _ in queue.streams):
                stream, size = queue.streams.popleft()
                queue.size -= size
                result: _Result | None = queue.child.receive()
                if stream == wanted:
                    return result
        return None


class _Parser:
    """Answers tasks, in the child."""

    def __init__(self, home: Path, zone: tzinfo, budget: int) -> None:
        self._ledger = Ledger(Archive(home), scratch=True)
        self._zone, self._budget = zone, budget
        gc.set_threshold(50_000)  # parsing makes many objects, and hardly a cycle

    def __call__(self, task: _Task) -> _Result | None:
        stream, report = task.stream, Report()
        self._ledger.add_rows(task.sidecars)
        self._ledger.clear_occurrences()
        ledger = _Recorder(self._ledger)
        ledger.stamps[stream.path] = disk.stamp(stream.path)
        if ADAPTERS[stream.path.parent.name].version != task.version:
            return None  # Everlog has been upgraded since the parent started
        if any(note.reused for note in originals.notes(stream.path)):
            return None  # those bytes lie in other files, which a `forget` may change
        records, size = parse_next(stream, cast(Ledger, ledger), report, self._budget)
        lines = list(map(log.encode, records))
        found = list(derived.of_records(records, self._zone))
        return _Result(size, lines, found, report, ledger.calls, ledger.stamps)


class _Recorder:
    """Stands for a ledger. Notes each call with its answer, and the state of each stream named."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.calls: list[tuple[str, tuple[Any, ...], dict[str, Any], Any]] = []
        self.stamps: dict[Path, disk.Stamp | None] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            answer = getattr(self._ledger, name)(*arguments, **options)
            self.calls.append((name, arguments, options, answer))
            if isinstance(answer, Stream):
                self.stamps.setdefault(answer.path, disk.stamp(answer.path))
            return answer

        return call
