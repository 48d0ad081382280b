"""What every part of `Memory` stands on: the open home, and the boundary for its errors."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property, wraps
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self

import apsw

from everlog import config
from everlog.archive import Archive
from everlog.errors import BadInput, StorageFailed
from everlog.index import Index, schema, tombstones, unwritable, update
from everlog.index.filters import Filters, Narrowed, Time, narrow, period
from everlog.index.meaning import Layers
from everlog.memory import fallback
from everlog.recall.answer import Answer
from everlog.records import Record

if TYPE_CHECKING:
    from everlog.ingest import Writer
    from everlog.ingest.source import SourceFile

StrPath = str | os.PathLike[str]


_CORRUPT = (apsw.CorruptError, apsw.NotADBError)


class Base:
    _may_copy = True  # whether it reads from a temporary copy where it has to
    _original: Path | None = None  # the home that this one is a temporary copy of

    def __init_subclass__(cls) -> None:
        """Every public call heals a damaged index, and every reading one survives a full disk."""
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and not name.startswith("_"):
                call = _healing(member)
                if name in fallback.READING:
                    call = fallback.with_fallback(call)
                setattr(cls, name, call)

    def __init__(self, home: StrPath | None = None, timezone: str | None = None) -> None:
        self.home = config.find_home(home)
        self._mutex = threading.RLock()
        self._depth = 0  # of calls within calls
        self._open = False
        self._opened: tuple[Index, Layers] | None = None
        self._fallback = fallback.Fallback()
        self._arrivals: dict[str, int] = {}
        with self._guarded():
            self._archive = Archive(self.home)
            self._config = config.load(self.home)
            self.zone = config.find_zone(timezone or self._config.timezone)
        self._caught_up = False
        self._open = True
        try:
            self._open_index()
        except StorageFailed as error:
            if not unwritable.reason(error):
                raise

    def _open_index(self) -> tuple[Index, Layers]:
        """Tried again at each use, for as long as the home cannot be written."""
        if self._opened:
            return self._opened
        with self._guarded():
            if not self._opened:
                index = Index(self.home / "index" / "index.db", self._archive.log, self.zone)
                self._opened = index, Layers(index, config.model_cache())
            return self._opened

    @property
    def _index(self) -> Index:
        return self._open_index()[0]

    @property
    def _layers(self) -> Layers:
        return self._open_index()[1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._mutex:
            self._open = False
            self._close_writer()
            self._fallback.close()
            if self._opened:
                self._index.close()

    def _close_writer(self) -> None:
        if writer := self.__dict__.pop("_writer", None):
            writer.close()
        self._caught_up = False

    def _heal(self) -> None:
        """Nothing says which of the disposable databases is damaged, so all start again."""
        with self._guarded(), self._archive.lock():
            self._close_writer()
            for path in self._index.path.parent.glob("*.db"):
                if path != self._index.path:
                    schema.discard(path)
            self._index.reset()

    @cached_property
    def _writer(self) -> "Writer":
        from everlog.ingest import Writer

        return Writer(self._archive, self._index, self.zone.key, _sweep)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """The boundary at which the system's errors become Everlog's."""
        with self._mutex:
            self._depth += 1
            try:
                if self._open and self._opened and self._depth == 1 and self._index.replaced():
                    self._close_writer()
                    self._index.reopen()
                yield
            except _CORRUPT as error:
                raise StorageFailed("The index is damaged; the next use rebuilds it.") from error
            except (OSError, apsw.Error) as error:
                # A file that cannot be read is no fault of the disk, and has to be named.
                if (why := unwritable.reason(error)) and not _is_unreadable(error):
                    raise unwritable.refusal(self.home, why) from error
                raise StorageFailed(
                    f"{self.home} could not be used ({error}); what it holds is safe."
                ) from error
            finally:
                self._depth -= 1

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """One consistent view of the index. A reader never waits for a writer."""
        with self._guarded():
            if not self._index.db.in_transaction:
                self._catch_up()
            with self._index.db:
                yield

    def _catch_up(self) -> None:
        """Once, and again when another machine's log has grown: it may have sent a tombstone."""
        arrivals = self._archive.arrivals()
        if self._caught_up and arrivals == self._arrivals:
            return
        self._caught_up, self._arrivals = False, arrivals
        lag = update.lag(self._index)
        unswept = tombstones.pending(self._archive, self._index, look=True, originals=False)
        if (lag.grown or lag.shrunk or unswept) and not self._writer.catch_up():
            self._index.notice("Another process is writing, so this may be stale.")
            return
        self._caught_up = True

    def _record(
        self,
        type: str | None,
        text: str,
        *,
        ts: datetime | str | float | None = None,
        cwd: StrPath | None = None,
        data: dict[str, Any] | None = None,
        **labels: str | None,
    ) -> Record:
        """Store a record of Everlog's own. `labels` are its role, actor, session and model."""
        from everlog.sources import fields, own

        said = fields.moment(datetime.now(UTC) if ts is None else ts, self.zone)
        if said is None:
            raise BadInput(f"{ts!r} is not an ISO 8601 or epoch time from 1970 on.")
        if not isinstance(text, str):
            raise BadInput("The text must be a string.")
        entry: dict[str, Any] = {"ts": said.isoformat(), "type": type, "text": text, "data": data}
        entry |= {name: None if value is None else str(value) for name, value in labels.items()}
        entry["cwd"] = cwd and str(Path(cwd).expanduser().resolve())
        with self._guarded():
            return self._writer.add(own.line(entry))

    def _stream(self, numbers: list[int]) -> Iterator[Record]:
        for n in numbers:
            with self._guarded():
                record = self._index.record(n, strict=True)
            if record:
                yield record

    def _now(self, given: Time | None) -> datetime:
        clock = datetime.now(self.zone)
        return clock if given is None else period(given, clock).start.astimezone(self.zone)

    def _narrow(self, filters: Filters) -> Narrowed:
        return narrow(self._index, filters, self._now(None))

    def _told(self, answer: Answer) -> Answer:
        answer.notices += self._index.take_notices()
        return answer


def _healing(call: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(call)
    def healing(self: Base, *arguments: Any, **choices: Any) -> Any:
        before = getattr(self.__dict__.get("_writer"), "added", 0)
        try:
            return call(self, *arguments, **choices)
        except StorageFailed as error:
            with self._mutex:
                if not isinstance(error.__cause__, _CORRUPT) or self._depth:
                    raise
                stored = getattr(self.__dict__.get("_writer"), "added", 0) > before
                self._heal()
            if stored:  # so a second try would store it twice
                raise
        return call(self, *arguments, **choices)

    return healing


def _is_unreadable(error: Exception) -> bool:
    path = isinstance(error, PermissionError) and error.filename
    return bool(path and Path(path).exists() and not os.access(path, os.R_OK))


def _sweep(writer: "Writer", suspects: "dict[Path, SourceFile | None]") -> None:
    from everlog.blanking.sweep import sweep

    sweep(writer, suspects)
