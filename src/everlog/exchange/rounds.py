"""Pass files back and forth until neither side has anything that the other lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from everlog import disk
from everlog.archive import FORMAT, FORMAT_FILE, Archive, machine, rewrite
from everlog.errors import ArchiveTooNew, BadInput
from everlog.exchange import place, rsync
from everlog.exchange.folder import Folder
from everlog.exchange.place import Remote
from everlog.exchange.report import Exchanged
from everlog.exchange.transfer import Transfers
from everlog.home import Home
from everlog.home.writer import Writer
from everlog.index import tombstones, update
from everlog.index.update import Progress
from everlog.ingest.report import Report, Skipped
from everlog.views import prepare

_MOST_ROUNDS = 6  # only a side that keeps being written to needs more than three


class _OpenHome(Folder):
    """The archive of a home of this machine, which indexes what arrives and applies tombstones."""

    def __init__(self, writer: Writer, report: Report) -> None:
        super().__init__(writer.archive.root)
        self._writer, self._report = writer, report

    @contextmanager
    def receiving(self) -> Iterator[None]:
        with self._writer.archive.lock():
            self._report.notices += rewrite.recover(self._writer.archive)
            yield
            # Else a new home would say that its index had been lost.
            if not (index := self._writer.index).count():
                update.catch_up(index, update.lag(index).grown)

    def before_blanking(self) -> None:
        # The index has the words too. Without this file, the next sweep rebuilds it.
        disk.remove(tombstones.Applied.path(self._writer.archive.home))

    def take_in(self) -> None:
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
            mirror.send(theirs.written)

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

    def _passive(self, root: Path, where: Path | Remote) -> Folder:
        side = Folder(root, place.home_of(root))
        if not (root / "format.json").exists():
            side.write("format.json", [FORMAT_FILE], None)
            self._report.notices.append(f"{where} now holds an archive, which is not encrypted.")
        return side

    def _rounds(self, theirs: Folder) -> None:
        ours, run = _OpenHome(self._writer, self._report), self._transfers.run
        theirs.take_in()
        for number in range(_MOST_ROUNDS):
            # At first a home gets additions only. It learns a forgotten text from its own copy,
            # and can then take it from records that the machine which forgot it has never seen.
            first = number == 0
            with ours.receiving():
                gone = (lambda _: True) if first else self._tombstones.gone
                changed = run(theirs, ours, gone, blank=not first)
            ours.take_in()
            self._tombstones.refresh(self._writer.index)
            with theirs.receiving():
                changed |= run(ours, theirs, self._tombstones.gone, blank=not first)
            theirs.take_in()
            if not (first or changed):
                break
        self._sum_up(ours, theirs)

    def _sum_up(self, ours: Folder, theirs: Folder) -> None:
        report = self._report
        report.received, report.sent = len(ours.written), len(theirs.written - {"format.json"})
        report.skipped += (Skipped(*item, failed=True) for item in self._transfers.damage.items())
        if forks := self._transfers.forks:
            report.notices.append(
                f"Files with two histories, as after a disk was rolled back: {len(forks):,}. "
                "Both are kept."
            )
        if not theirs.may_blank and report.sent and self._tombstones.ids:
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
