"""Pass files back and forth until neither side has anything that the other lacks."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import msgspec

from everlog.archive import FORMAT, FORMAT_FILE, Archive, anchors, disk, drafts, machine
from everlog.errors import ArchiveTooNew, BadInput
from everlog.exchange import place, rsync
from everlog.exchange.folder import Folder
from everlog.exchange.place import Remote
from everlog.exchange.transfer import Transfers
from everlog.home import Home
from everlog.home.writer import Writer
from everlog.index import tombstones, update
from everlog.index.update import Progress
from everlog.ingest.report import Report, Skipped
from everlog.views import prepare

_MOST_ROUNDS = 6  # only a side that keeps being written to needs more than three


class Exchanged(Report):
    """What was captured from the clients, and what was exchanged afterwards."""

    received: int = 0  # files of the archive that are new here, or have changed
    sent: int = 0


class _Side:
    """A folder that takes files and can do nothing by itself: a shared one."""

    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)

    def receiving(self) -> AbstractContextManager[object]:
        return disk.lock(self.folder.root / ".everlog-lock")

    def blanking(self) -> Callable[[], None] | None:
        """What to call before a file's forgotten bytes are overwritten; None if they must stay."""
        return lambda: None

    def settle(self) -> None:
        """Take in what has arrived."""


class _ClosedHome(_Side):
    """Another machine's home. Only that machine may open its index, and so apply tombstones."""

    def receiving(self) -> AbstractContextManager[object]:
        return disk.lock(self.folder.root.parent / "lock")

    def blanking(self) -> None:
        return None


class _OpenHome(_Side):
    def __init__(self, writer: Writer, report: Report) -> None:
        super().__init__(writer.archive.root)
        self._writer, self._report = writer, report

    @contextmanager
    def receiving(self) -> Iterator[None]:
        with self._writer.archive.lock():
            drafts.finish(self._writer.archive)
            self._report.notices += anchors.mend(self._writer.archive)
            yield
            # Else a new home would say that its index had been lost.
            if not (index := self._writer.index).count():
                update.catch_up(index, update.lag(index).grown)

    def blanking(self) -> Callable[[], None]:
        # The index has the words too. Without this file, the next sweep rebuilds it.
        return lambda: disk.remove(tombstones.Applied.path(self._writer.archive.home))

    def settle(self) -> None:
        with self._writer.writing(self._report, look=True):
            self._writer.drain(Report())


class Exchange:
    def __init__(self, home: Home, captured: Report, progress: Progress | None) -> None:
        self._home, self._writer, self._transfers = home, home.writer, Transfers(progress)
        self._report = Exchanged(**msgspec.structs.asdict(captured))
        self._tombstones = tombstones.Tombstones()

    def run(self, where: Path | Remote) -> Exchanged:
        if isinstance(where, Remote):
            self._with_remote(where)
        else:
            self._with_folder(where)
        prepare.expire(self._home)
        return self._report

    def _with_remote(self, where: Remote) -> None:
        with rsync.mirrored(where, self._writer.archive) as mirror:
            _check_format(mirror.root, where)
            theirs = self._passive(mirror.root, where)
            self._rounds(theirs)
            mirror.send(theirs.folder.written)

    def _with_folder(self, where: Path) -> None:
        root = place.archive_in(where, where)
        _check_apart(root, self._writer.archive)
        _check_format(root, where)
        home = place.home_of(root)
        if home and machine.belongs_here(home):
            with Home(home) as other, other.guarded():
                self._rounds(_OpenHome(other.writer, self._report))
                prepare.expire(other)
        else:
            self._rounds(self._passive(root, where))

    def _passive(self, root: Path, where: Path | Remote) -> _Side:
        side = _ClosedHome(root) if place.home_of(root) else _Side(root)
        if not (root / "format.json").exists():
            side.folder.write("format.json", [FORMAT_FILE], None)
            self._report.notices.append(f"{where} now holds an archive, which is not encrypted.")
        return side

    def _rounds(self, theirs: _Side) -> None:
        ours, run = _OpenHome(self._writer, self._report), self._transfers.run
        theirs.settle()
        for number in range(_MOST_ROUNDS):
            # At first a home gets additions only. It learns a forgotten text from its own copy,
            # and can then take it from records that the machine which forgot it has never seen.
            first = number == 0
            with ours.receiving():
                gone = (lambda _: True) if first else self._tombstones.gone
                changed = run(theirs.folder, ours.folder, gone, None if first else ours.blanking())
            ours.settle()
            self._tombstones.refresh(self._writer.index)
            with theirs.receiving():
                blanking = None if first else theirs.blanking()
                changed |= run(ours.folder, theirs.folder, self._tombstones.gone, blanking)
            theirs.settle()
            if not (first or changed):
                break
        self._sum_up(ours, theirs)

    def _sum_up(self, ours: _Side, theirs: _Side) -> None:
        report = self._report
        report.received, report.sent = (
            len(ours.folder.written),
            len(theirs.folder.written - {"format.json"}),
        )
        report.skipped += (Skipped(*item, failed=True) for item in self._transfers.damage.items())
        if forks := self._transfers.forks:
            report.notices.append(
                f"Files with two histories, as after a disk was rolled back: {len(forks):,}. "
                "Both are kept."
            )
        if isinstance(theirs, _ClosedHome) and report.sent and self._tombstones.ids:
            report.notices.append(
                "The other home applies any new tombstone when Everlog next runs there."
            )


def _check_format(root: Path, where: Path | Remote) -> None:
    path = root / "format.json"
    if path.exists() and path.read_bytes() != FORMAT_FILE:
        raise ArchiveTooNew(
            f"The format.json of {where} does not name format {FORMAT}, so nothing was copied; "
            "upgrade Everlog."
        )


def _check_apart(root: Path, ours: Archive) -> None:
    root, own = root.resolve(), ours.root.resolve()
    if root.is_relative_to(own) or root.is_relative_to(ours.home.resolve()):
        raise BadInput(f"{root} is part of this home; name another home or a shared folder.")
