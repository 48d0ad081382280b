"""A temporary copy of a home, to read from while the home itself cannot be written.

Reading writes: it catches the index up, fills caches and views, and applies tombstones. In the
copy, all that works as usual. Its archive consists of links to the real files, and they come to
no harm: a copy appends only to a new machine folder, and rewrites a file by replacing its link.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import apsw

from everlog import disk, paths, stores
from everlog.archive import Archive, anchors
from everlog.index import schema

_PREFIX = "everlog-copy-"
# Not `machine.proof`: without it, the copy takes a new name before it writes.
_COPIED = (paths.CONFIG, paths.MACHINE, "*.json", f"{paths.DAMAGED}/*", f"{paths.VIEWS}/spool/*")
_SETTLED_SECONDS = 60  # by then, a new copy's process holds its lock


def places() -> list[Path]:
    """Where a copy may go. The first is often on the same full disk, and the last is memory."""
    named = [os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP")]
    folders = dict.fromkeys(filter(None, [*named, "/tmp", "/var/tmp", "/dev/shm"]))
    return [path for folder in folders if (path := Path(folder).absolute()).is_dir()]


class TemporaryCopy:
    def __init__(self, archive: Archive, place: Path, *, checking: bool = False) -> None:
        """A copy for `checking` has the anchors too, and must never be caught up."""
        self._original, self._stamps = archive.home, _stamps(archive.home)
        _remove_abandoned(place)
        with ExitStack() as stack:
            folder = tempfile.TemporaryDirectory("", _PREFIX, place, ignore_cleanup_errors=True)
            self.home = Path(stack.enter_context(folder))
            stack.enter_context(disk.lock(self.home / "in-use"))
            self._fill((paths.ARCHIVE, paths.ANCHORS) if checking else (paths.ARCHIVE,))
            if not checking:
                self._undo_stale_copies(archive)
            self._cleanup = stack.pop_all()

    def is_current(self) -> bool:
        return self._stamps == _stamps(self._original)

    def remove(self) -> None:
        self._cleanup.close()

    def _fill(self, linked: tuple[str, ...]) -> None:
        """Each part is copied before the one that it follows, so that it is never ahead of it."""
        original = self._original
        small = [path for pattern in _COPIED for path in original.glob(pattern)]
        for path in (
            *small,
            *original.glob(f"{paths.INDEX}/*.json"),
            *original.glob(paths.WRITING),
        ):
            with suppress(FileNotFoundError):
                shutil.copyfile(path, self._twin(path))
        for path in sorted(
            original.glob(f"{paths.INDEX}/*.db"), key=lambda path: path.match(stores.INDEX.path)
        ):
            with suppress(FileNotFoundError, PermissionError):  # it is rebuilt, then
                _copy_database(path, self._twin(path))
        (self.home / paths.ANCHORS).mkdir()  # or the copy would anchor the real files
        unfinished = (self.home / paths.REWRITING).exists()
        for path in (path for name in linked for path in _files(original / name)):
            if not path.name.startswith("."):
                _link(path, self._twin(path))
            elif unfinished:  # so this may be a draft that is about to replace its file
                shutil.copyfile(path, self._twin(path))

    def _undo_stale_copies(self, archive: Archive) -> None:
        """What `anchors.put_back` would do to the home itself."""
        for path, anchor in anchors.replaced(archive).items():
            self._twin(path).unlink(missing_ok=True)
            _link(anchor, self._twin(path))

    def _twin(self, path: Path) -> Path:
        twin = self.home / path.relative_to(self._original)
        twin.parent.mkdir(parents=True, exist_ok=True)
        return twin


def _files(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names)


def _stamps(home: Path) -> dict[Path, disk.Stamp | None]:
    files = (home / paths.CONFIG, *_files(home / paths.ARCHIVE))
    return {path: disk.stamp(path) for path in files if not path.name.startswith(".")}


def _link(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source.absolute())
    except OSError:  # on Windows, it takes a privilege
        shutil.copy2(source, target)


def _copy_database(source: Path, target: Path) -> None:
    """Through SQLite if it can open the file, since another program may then be writing to it."""
    try:
        with (
            closing(apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)) as db,
            closing(apsw.Connection(str(target))) as copy,
        ):
            db.set_busy_timeout(5000)
            schema.copy(db, copy)
    except apsw.FullError:
        raise
    except apsw.Error:
        schema.discard(target)
        shutil.copyfile(source, target)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}-wal", f"{target}-wal")


def _remove_abandoned(place: Path) -> None:
    """The copies of processes that were killed."""
    for folder in place.glob(f"{_PREFIX}*/"):
        with suppress(OSError):  # another user's
            if not folder.is_symlink() and time.time() - folder.stat().st_mtime > _SETTLED_SECONDS:
                with disk.lock(folder / "in-use", wait=False) as free:
                    pass
                if free:
                    shutil.rmtree(folder)
