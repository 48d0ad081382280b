"""Give one folder all that another has. Nothing is ever shortened, deleted or unforgotten."""

from itertools import zip_longest
from pathlib import Path

from everlog import disk
from everlog.archive import rewrite
from everlog.errors import ArchiveDamaged
from everlog.exchange import versions
from everlog.exchange.folder import Folder
from everlog.exchange.versions import IsForgotten
from everlog.index.update import Progress


class Transfers:
    """Copies files for one exchange, in both directions, and notes what went wrong."""

    def __init__(self, progress: Progress | None) -> None:
        self.damage: dict[str, str] = {}  # the files that were left out, and why
        self.forks: set[str] = set()  # the files that turned out to have two histories
        self._progress = progress
        self._equal: set[frozenset[tuple[Path, disk.Stamp | None]]] = set()

    def run(self, source: Folder, target: Folder, forgotten: IsForgotten, *, blank: bool) -> bool:
        """Whether the target has changed. Only with `blank` are its forgotten bytes overwritten.

        Needs the target's lock.
        """
        blank = blank and target.may_blank
        rewrite.remove_stale(target.root, disk.DRAFT_SUFFIX)
        offered, held, changed = source.by_origin(), target.by_origin(), False
        for done, (origin, names) in enumerate(offered.items(), 1):
            for name in names:
                try:
                    changed |= self._offer(source, name, target, held[origin], forgotten, blank)
                except ArchiveDamaged as error:
                    self.damage[name] = str(error)
            if self._progress:
                self._progress(done, len(offered))
        return changed

    def _offer(
        self,
        source: Folder,
        name: str,
        target: Folder,
        candidates: list[str],
        forgotten: IsForgotten,
        blank: bool,
    ) -> bool:
        """Update each candidate that has the file's history. If none has, add the file."""
        path, known, changed = source.root / name, False, False
        for candidate in candidates:
            copy = target.root / candidate
            before = disk.stamp(copy)
            if self._identical(path, copy):
                known = True
            elif difference := versions.compare(path, copy, forgotten):
                known = True
                if blanks := difference.blanker and blank:
                    target.before_blanking()
                if blanks or difference.longer:
                    merged = versions.merged(path, copy, blanks=blanks)
                    changed |= target.write(candidate, merged, before)
        if known:
            return changed
        free = target.free_name(name)
        if not target.write(free, versions.merged(path, target.root / free, blanks=False), None):
            return False
        if free != name:
            self.forks.add(name)
        candidates.append(free)
        return True

    def _identical(self, one: Path, other: Path) -> bool:
        """By content, since blanking keeps a file's size. Each pair is read once."""
        pair = frozenset((path, disk.stamp(path)) for path in (one, other))
        if pair not in self._equal:
            chunks = zip_longest(disk.chunks(one), disk.chunks(other))
            if not all(ours == theirs for ours, theirs in chunks):
                return False
            self._equal.add(pair)
        return True
