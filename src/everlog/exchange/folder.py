"""One side of an exchange: a folder that is laid out as an archive."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path

from everlog import disk, paths

# Conflict copies match too, since they may hold forgotten bytes. Hidden files do not.
_DAY = re.compile(r"(?P<machine>\w[\w-]*?)(?:-fork\d+)?/log/(?P<rest>\d{4}-\d\d-\d\d.*\.jsonl.*)")
_STREAM = re.compile(
    r"(?P<start>\w[\w-]*/originals/\w[\w.-]*/[0-9a-f]{12})[0-9a-f]{4}(?P<rest>-\d.*\.zst.*)"
)


class Folder:
    """A shared folder, or the archive of another machine's `home`. It only takes files."""

    def __init__(self, root: Path, home: Path | None = None) -> None:
        self.root = root
        self.written: set[str] = set()
        # Only the machine that has a home may open its index, and so apply tombstones there.
        self.may_blank = home is None
        self._lock = home / paths.LOCK if home else root / ".everlog-lock"

    def receiving(self) -> AbstractContextManager[object]:
        return disk.lock(self._lock)

    def before_blanking(self) -> None:
        """Called before a file's forgotten bytes are overwritten."""

    def take_in(self) -> None:
        """Called once files have arrived."""

    def by_origin(self) -> dict[str, list[str]]:
        """Each file with its forks. Streams come first, as they do when a machine writes."""
        found = defaultdict(list)
        days = list(self._names("*/log/*"))  # before the streams, so that none is ahead of them
        for name in (*self._names("*/originals/*/*"), *days):
            if day := _DAY.fullmatch(name):
                found[f"{day['machine']}/log/{day['rest']}"].append(name)
            elif stream := _STREAM.fullmatch(name):
                found[stream["start"] + stream["rest"]].append(name)
        return found

    def free_name(self, name: str) -> str:
        """The name itself, or else a fork of it, which no machine appends to."""
        return next(fork for fork in _forks(name) if not (self.root / fork).exists())

    def write(self, name: str, chunks: Iterable[bytes], before: disk.Stamp | None) -> bool:
        """Whole or not at all. False if there is nothing, or the file is no longer as `before`."""
        path = self.root / name
        with disk.draft_for(path) as draft:
            disk.append(draft, chunks)
            if not draft.stat().st_size or disk.stamp(path) != before:
                return False
            disk.rename(draft, path)
        self.written.add(name)
        return True

    def _names(self, pattern: str) -> Iterator[str]:
        for path in sorted(self.root.glob(pattern)):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(self.root).as_posix()


def _forks(name: str) -> Iterator[str]:
    yield name
    day, stream = _DAY.fullmatch(name), _STREAM.fullmatch(name)
    for number in count(1):
        if day:
            yield f"{day['machine']}-fork{number}/log/{day['rest']}"
        elif stream:
            yield f"{stream['start']}{number:04x}{stream['rest']}"
