"""Store, rebuild and give back."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from everlog import config, export
from everlog.archive import anchors, drafts
from everlog.errors import ArchiveDamaged
from everlog.index import renew, tombstones
from everlog.index.browse import Stats
from everlog.index.filters import Filters
from everlog.index.update import Progress
from everlog.memory import check
from everlog.memory.base import StrPath
from everlog.memory.find import Finding
from everlog.records import SAID_TYPES, Record

if TYPE_CHECKING:
    from everlog.archive.restore import Restored
    from everlog.ingest import Writer
    from everlog.ingest.exclusions import Exclusions
    from everlog.ingest.files import Listing
    from everlog.ingest.report import Report


class Keeping(Finding):
    def __init__(self, home: StrPath | None = None, timezone: str | None = None) -> None:
        super().__init__(home, timezone)
        anchors.start(self._archive)

    def _undo_stale_copies(self) -> None:
        """For a call that reads the archive's files itself, as far as the home can be written."""
        with suppress(OSError, ArchiveDamaged), self._archive.lock(wait=False) as held:
            for notice in anchors.mend(self._archive) if held else ():
                self._index.notice(notice)

    def ingest(
        self,
        path: StrPath | Iterable[StrPath],
        *,
        date_order: str | None = None,
        progress: Progress | None = None,
    ) -> "Report":
        """Store files, folders or zips. Their conversations are searchable on return.

        `date_order`, `dmy` or `mdy`, settles dates such as 01/02/2026 in generic files.
        """
        from everlog.ingest import files
        from everlog.sources.dates import ORDERS

        check.choose("date order", date_order or ORDERS[0], ORDERS)
        paths = [path] if isinstance(path, str | os.PathLike) else path
        with self._guarded(), ExitStack() as zips:
            found = files.named(paths, self.home, zips)
            return self._take(found, progress, trust_stamps=False, date_order=date_order)

    def sync(self, with_: StrPath | None = None, *, progress: Progress | None = None) -> "Report":
        """Store what is new in the clients' own folders.

        `with_` is another home or its archive, a shared folder, or HOST:PATH. Both sides then
        get what they lack, and the report also counts the files `received` and `sent`.
        """
        from everlog.exchange import place, rounds, rsync
        from everlog.ingest import files

        where = None if with_ is None else place.parse(with_)
        with self._guarded():
            rsync.drop_abandoned(self.home)
            report = self._take(files.of_clients(), progress, trust_stamps=True)
            if where is None:
                return report
            with self._receiving() as writer:
                return rounds.Exchange(writer, report, progress).run(where, self._other_home)

    @contextmanager
    def _receiving(self) -> Iterator["Writer"]:
        """For an exchange, which changes the log behind the views' back."""
        yield self._writer
        self._expire_views()

    @contextmanager
    def _other_home(self, home: Path) -> Iterator["Writer"]:
        from everlog.memory import Memory

        with Memory(home) as other, other._guarded(), other._receiving() as writer:
            yield writer

    def _expire_views(self) -> None:
        """Have the hooks' views made anew. `Preparing` does that."""

    def _take(self, listing: "Listing", progress: Progress | None, **how: Any) -> "Report":
        return self._writer.take(listing, self._exclusions(), progress, **how)

    def _exclusions(self) -> "Exclusions":
        from everlog.ingest.exclusions import Exclusions

        # Read afresh: a server that has run for days must honour an exclusion made since.
        settings = config.load(self.home)
        return Exclusions(settings.capture.exclude, settings.projects.moved)

    def add(
        self,
        text: str,
        role: str = "user",
        session: str | None = None,
        *,
        ts: datetime | str | float | None = None,
        actor: str | None = None,
        model: str | None = None,
        type: str | None = None,
        cwd: StrPath | None = None,
    ) -> Record:
        """Store one message. It is on disk, and searchable, on return."""
        from everlog.sources.generic import ROLES

        check.choose("role", role, ROLES)
        check.choose("type", type or "text", SAID_TYPES)
        return self._record(
            type, text, role=role, session=session, ts=ts, actor=actor, model=model, cwd=cwd
        )

    def restore(self, to: StrPath) -> "Restored":
        """Write every ingested file below `to`, byte for byte. Overwrites nothing."""
        from everlog.archive.restore import restore

        with self._guarded():
            self._undo_stale_copies()
            with suppress(ArchiveDamaged):  # which must not stand in the way of a rescue
                self._catch_up()  # a tombstone may have arrived
            return restore(self._archive, Path(to).expanduser())

    def rebuild(self, *, progress: Progress | None = None) -> Stats:
        """Recreate the index from the log alone. Unchanged records keep their vectors."""
        with self._guarded():
            self._undo_stale_copies()
            with self._archive.lock():
                drafts.finish(self._archive)
                # After an interrupted `forget`, the log is meant to lack records.
                forgetting = tombstones.pending(self._archive, self._index, look=False)
                renew.rebuild(self._index, progress, may_shrink=forgetting)
            self._caught_up = False
            return self.stats()

    def reparse(self, *, progress: Progress | None = None) -> "Report":
        """Recreate records from the originals, and store those that are new or better."""
        with self._guarded():
            return self._writer.reparse(progress)

    def export(self, format: str = "markdown", **filters: Unpack[Filters]) -> Iterator[str]:
        """The chosen records in time order, as pieces of text to write one after another."""
        check.choose("format", format, export.FORMATS)
        return export.FORMATS[format](self.records(**filters), self.zone)
