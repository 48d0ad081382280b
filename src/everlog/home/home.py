"""The open home, and the boundary at which the system's errors become Everlog's."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import apsw

from everlog import config, disk, paths, stores
from everlog.archive import Archive, anchors, rewrite
from everlog.errors import ArchiveDamaged, BadInput, StorageFailed
from everlog.index import Index, renew, schema, tombstones, unwritable, update
from everlog.index.filters import Filters, Narrowed, Time, narrow, period
from everlog.index.meaning import Models
from everlog.index.update import Progress
from everlog.models.encoders import Encoders
from everlog.paths import StrPath
from everlog.records import Record

if TYPE_CHECKING:
    from everlog.home.writer import Writer
    from everlog.ingest.client_files import Listing
    from everlog.ingest.exclusions import Exclusions
    from everlog.ingest.report import Report, Skipped
    from everlog.ingest.source import SourceFile
    from everlog.llm import LanguageModel

T = TypeVar("T")

_CORRUPT = (apsw.CorruptError, apsw.NotADBError)


class Home:
    """Safe to share between threads and processes.

    A `quick` home is for hooks, which cannot wait: it answers from the index as it is, and asks
    no language model.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        timezone: str | None = None,
        *,
        quick: bool = False,
        encoders: Encoders | None = None,
    ) -> None:
        self.path = paths.find_home(path)
        self.original: Path | None = None  # the home that this one is a temporary copy of
        self.host: Home | None = None  # the app's home, if this one is served as a user's
        self.mutex = threading.RLock()
        self.encoders = encoders or Encoders()
        self._quick = quick
        self._depth = 0  # of calls within calls
        self._closed = False
        self._index: Index | None = None
        self._writer: Writer | None = None
        self._caught_up_with: dict[str, int] | None = None  # the other machines' logs
        self._last_arrivals: dict[str, int] | None = None  # the same, kept when the home is closed
        self._may_need_corrections = True
        with self.guarded():
            self.archive = Archive(self.path)
            self.config = config.load(self.path)
            self.zone = config.find_zone(timezone or self.config.timezone)
        anchors.start(self.archive)
        try:
            _ = self.index
        except StorageFailed as error:
            if not unwritable.reason(error):
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.mutex:
            self._closed = True
            self._release()
            self.encoders.unload()

    def _release(self) -> None:
        """Close the databases, and drop the vectors that were read into memory."""
        self._close_writer()
        self.__dict__.pop("models", None)
        if self._index:
            self._index.close()

    def _reopen(self) -> None:
        self._release()
        self.index.reopen()

    # The parts

    @property
    def index(self) -> Index:
        """Opening it is tried again at each use, for as long as the home cannot be written."""
        if self._index:
            return self._index
        with self.guarded():
            path = self.path / stores.INDEX.path
            self._index = self._index or Index(path, self.archive.log, self.zone)
            return self._index

    @property
    def writer(self) -> "Writer":
        from everlog.home.writer import Writer

        self._writer = self._writer or Writer(self.archive, self.index, self.zone.key)
        return self._writer

    @cached_property
    def models(self) -> Models:
        return Models(self.index, self.encoders)

    @cached_property
    def language_model(self) -> "LanguageModel":
        from everlog.llm import LanguageModel

        # What a temporary copy spent would not count towards the daily limit.
        off = self._quick or self.original
        settings = config.LanguageModelSettings() if off else self.config.llm
        return LanguageModel(settings, paths.outermost(self.path), self.index.notice)

    def now(self, given: Time | None = None) -> datetime:
        """The start of the given time or, by default, the clock's; in the user's zone."""
        clock = datetime.now(self.zone)
        return clock if given is None else period(given, clock).start.astimezone(self.zone)

    def narrow(self, filters: Filters, now: Time | None = None) -> Narrowed:
        return narrow(self.index, filters, self.now(now))

    # Errors

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Let in one thread at a time, and turn the system's errors into `StorageFailed`."""
        with self.mutex:
            self._depth += 1
            try:
                if self._index and self._depth == 1 and not self._closed and self._index.replaced():
                    self._reopen()
                yield
            except _CORRUPT as error:
                raise StorageFailed("The index is damaged; the next use rebuilds it.") from error
            except (OSError, apsw.Error) as error:
                # A file that cannot be read is no fault of the disk, and has to be named.
                if (why := unwritable.reason(error)) and not _is_unreadable(error):
                    raise unwritable.refusal(self.path, why) from error
                raise StorageFailed(
                    f"{self.path} could not be used ({error}); what it holds is safe."
                ) from error
            finally:
                self._depth -= 1

    def is_idle(self) -> bool:
        """Whether it is open, and this thread is not in the middle of a call to it."""
        with self.mutex:
            return not (self._closed or self._depth)

    def recovering(self, call: Callable[[], T]) -> T:
        """Make a call. If it meets a damaged database, discard them all and make it again."""
        added = self._added()
        try:
            return call()
        except StorageFailed as error:
            with self.mutex:
                if not isinstance(error.__cause__, _CORRUPT) or self._depth:
                    raise
                stored = self._added() > added
                self._discard_databases()
            if stored:  # so a second try would store it twice
                raise
        return call()

    def _added(self) -> int:
        return self._writer.added if self._writer else 0

    def _discard_databases(self) -> None:
        """SQLite's error does not say which of them is damaged."""
        with self.guarded(), self.archive.lock():
            self._close_writer()
            for store in set(stores.DATABASES) - {stores.INDEX}:
                schema.discard(self.path / store.path)
            self.index.reset()

    def _close_writer(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = self._caught_up_with = None

    # Reading

    @contextmanager
    def reading(self) -> Iterator[Index]:
        """One consistent view of the index. A reader never waits for a writer."""
        with self.guarded():
            if not (self._quick or self.index.db.in_transaction):
                self.catch_up()
                self._mention_corrections()
            with self.index.db:
                yield self.index

    def _mention_corrections(self) -> None:
        from everlog.ingest import corrections

        if self._may_need_corrections and corrections.pending(self.archive, self.index):
            self.index.notice(corrections.PENDING)
        else:
            self._may_need_corrections = False
            self.index.retract(corrections.PENDING)

    def catch_up(self) -> None:
        """Follow the log: once, and again when another machine may have sent a tombstone."""
        arrivals = self.archive.arrivals()
        if arrivals == self._caught_up_with:
            return
        self._may_need_corrections |= arrivals != self._last_arrivals
        self._caught_up_with, self._last_arrivals = None, arrivals
        lag = update.lag(self.index)
        if (
            lag.grown or lag.shrunk or self._has_pending_tombstones()
        ) and not self.writer.catch_up():
            self.index.mark_stale()
        else:
            self._caught_up_with = arrivals

    def apply_tombstones(self) -> bool:
        """False if forgotten text may be left, because another process is writing."""
        with self.guarded():
            return not self._has_pending_tombstones() or self.writer.catch_up()

    def _has_pending_tombstones(self) -> bool:
        return tombstones.pending(self.archive, self.index, look=True, originals=False)

    def stream(self, numbers: list[int]) -> Iterator[Record]:
        """Read records one by one, without holding the home in between."""
        for n in numbers:
            with self.guarded():
                record = self.index.record(n, strict=True)
            if record:
                yield record

    def undo_stale_copies(self) -> None:
        """Put back what a sync tool has replaced, before a call that reads the archive's files."""
        with suppress(OSError, ArchiveDamaged), self.archive.lock(wait=False) as held:
            for notice in anchors.put_back(self.archive) if held else ():
                self.index.notice(notice)

    # Writing

    def capture(
        self,
        listing: "Listing | None" = None,
        progress: Progress | None = None,
        *,
        trust_stamps: bool = True,
        date_order: str | None = None,
        parallel: bool = False,
    ) -> "Report":
        """Store what is new in the listed files or, by default, in the clients' own folders.

        What an older Everlog has stored is corrected first. With `parallel`, a large import may
        start child processes.
        """
        from everlog.home import upgrade
        from everlog.ingest import client_files
        from everlog.sources import client_folders, registry

        with self.storing():
            if listing is None and not paths.host_of(self.path):
                client_folders.remember_usual(self.path)
            corrected = upgrade.run(self.writer, progress)
            report = self.writer.ingest(
                client_files.of_clients(self.path) if listing is None else listing,
                self.exclusions(),
                progress,
                trust_stamps=trust_stamps,
                date_order=date_order,
                parallel=parallel,
                look=False,
            )
        report.revised += corrected.stored + corrected.revised
        report.notices[:0] = [*registry.faults(), *corrected.notices]
        return report

    def capture_live(self, sessions: Iterable[tuple[str, str | None]]) -> "Report":
        """Store what is new in running sessions, each given as its client and its transcript.

        A transcript that has not been captured before is sought in its client's folders.
        """
        from everlog.ingest import client_files
        from everlog.sources.registry import ADAPTERS

        listed: list[SourceFile | Skipped] = []
        with self.guarded():
            for client, path in sessions:
                adapter = ADAPTERS.get(client)
                if adapter and path and self.writer.ledger.latest(path) and Path(path).exists():
                    listed += client_files.of_transcript(Path(path), adapter)
                else:
                    listed += client_files.of_clients(self.path, client)
            return self._capture_few(listed)

    def capture_changed(self, since: float) -> "Report":
        """Store what is new in the clients' transcripts that were written since an epoch time."""
        from everlog.ingest import client_files

        with self.guarded():
            return self._capture_few(list(client_files.of_clients(self.path, changed_since=since)))

    def _capture_few(self, listed: "list[SourceFile | Skipped]") -> "Report":
        from everlog.ingest import client_files

        look = not self.writer.is_ready_for(client_files.in_order(iter(listed))[0])
        exclusions = self.exclusions()
        return self.writer.ingest(iter(listed), exclusions, None, trust_stamps=True, look=look)

    def exclusions(self) -> "Exclusions":
        from everlog.ingest.exclusions import Exclusions

        # Read afresh: a server that has run for days must honour an exclusion made since.
        settings = config.load(self.path)
        return Exclusions(settings.capture.exclude, settings.projects.moved)

    def add(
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
        from everlog.sources import own

        entry = own.entry(self.moment(ts), cwd, **labels)
        if not isinstance(text, str):
            raise BadInput("The text must be a string.")
        with self.storing() as writer:
            return writer.add(own.line(entry | {"type": type, "text": text, "data": data}))

    def moment(self, ts: datetime | str | float | None) -> datetime:
        """The time of something that is being added: the given one, or else the clock's."""
        from everlog.sources import fields

        if said := fields.moment(datetime.now(UTC) if ts is None else ts, self.zone):
            return said
        raise BadInput(f"{ts!r} is not an ISO 8601 or epoch time from 1970 on.")

    @contextmanager
    def storing(self) -> Iterator["Writer"]:
        """The writer, for a call that adds to the archive."""
        with self.guarded():
            yield self.writer

    def lock_worker(self) -> AbstractContextManager[bool]:
        """Take the worker's lock if it is free, on a system that cannot pass it to a child."""
        return disk.lock(self.path / paths.WORKER_LOCK, wait=False)

    def rebuild_index(self, progress: Progress | None = None) -> None:
        with self.guarded():
            self.undo_stale_copies()
            with self.archive.lock():
                rewrite.finish(self.archive)
                # After an interrupted `forget`, the log is meant to lack records.
                forgetting = tombstones.pending(self.archive, self.index, look=False)
                renew.rebuild(self.index, progress, may_shrink=forgetting)
            self._caught_up_with = None


def _is_unreadable(error: Exception) -> bool:
    path = isinstance(error, PermissionError) and error.filename
    return bool(path and Path(path).exists() and not os.access(path, os.R_OK))
