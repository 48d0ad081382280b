"""Repair what `verify` found. Bytes that cannot be read are set aside, never just dropped."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from everlog import disk
from everlog.archive import FORMAT_FILE, Archive, log, originals, rewrite
from everlog.archive.originals import StreamHeader
from everlog.errors import ArchiveDamaged
from everlog.home import Home
from everlog.index import losses, renew
from everlog.index.update import Progress
from everlog.ingest import files
from everlog.ingest.source import COMPRESSED
from everlog.integrity.verify import LOST_RECORDS, Problem, Verified, verify

_PATH = re.compile(rb'"origin":\{"path":("(?:[^"\\]|\\.)*")')


def check(home: Home, progress: Progress | None) -> Verified:
    with home.guarded(), home.archive.lock():
        return verify(home.archive, home.index, progress)


def check_and_repair(home: Home, progress: Progress | None) -> Verified:
    with home.guarded():
        with home.archive.lock():
            # Finish what any writer would, so that only real damage is left to find.
            undone = rewrite.recover(home.archive)
            found = verify(home.archive, home.index, progress)
        left = _repair(home, found, progress)
        left.repaired += undone
        return left


def _repair(home: Home, found: Verified, progress: Progress | None) -> Verified:
    """What is left afterwards, with a sentence for each thing done."""
    archive, index, writer = home.archive, home.index, home.writer
    # An interrupted repair may show only by what it has set aside.
    if not (found.problems or found.notices or archive.aside.exists()):
        return found
    with archive.lock():
        repairs = _FileRepair(archive)
        for problem in {problem.file: problem for problem in found.problems[::-1]}.values():
            repairs.fix(problem)
        writer.ledger.drop(*repairs.rewrite.names)
        repairs.rewrite.commit()
        if any(problem.layer == "index" and problem.at is not None for problem in found.problems):
            index.reset()
        renew.rebuild(index, progress, may_shrink=True)
        index.take_notices()

    # Clients often still have a file whose copy was damaged.
    with ExitStack() as zips:
        listing = files.named(list(_sources(archive)), archive.home, zips)
        copied = home.capture(listing, trust_stamps=False)
    parsed = writer.reparse(progress)
    with archive.lock():
        left = verify(archive, index, progress)
        losses.accept(archive.home)
    left.repaired = repairs.done
    for problem in [problem for problem in left.problems if LOST_RECORDS in problem.reason]:
        left.problems.remove(problem)
        left.repaired.append(
            f"Accepted that {problem.file} {problem.reason}. `everlog sync --with` brings them "
            "back from any machine or folder that has them."
        )
    if copied.files:
        left.repaired.append(f"Files copied from their sources again: {copied.files:,}.")
    restored = sum(run.stored + run.revised for run in (copied, parsed))
    left.repaired.append(f"Rebuilt the index. Records recreated from the originals: {restored:,}.")
    return left


class _FileRepair:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.rewrite = rewrite.Rewrite(archive)
        self.done: list[str] = []

    def fix(self, problem: Problem) -> None:
        path = self._archive.home / problem.file
        if problem.layer == "format":
            disk.replace(path, FORMAT_FILE)
            self.done.append(f"Wrote {problem.file} again.")
        elif problem.layer == "log" and problem.at is not None:
            kept = self._archive.set_aside(path, (line for line, bad in _lines(path) if bad))
            lines = (log.filler(len(line)) if bad else line for line, bad in _lines(path))
            self.rewrite.write(path, lines)
            self.done.append(f"Moved the damaged lines of {problem.file} to {kept}.")
        elif problem.layer == "originals" and problem.at is not None:
            self._cut(path, problem.at)
        elif problem.layer == "originals" and "reuses" not in problem.reason:
            self._archive.set_aside(Path(str(path).replace("*", "any")), [])
            self.done.append(f"Noted that {problem.file} {problem.reason}. The log keeps them.")

    def _cut(self, path: Path, at: int) -> None:
        kept = self._archive.set_aside(path, disk.chunks(path, at))
        self._salvage(path, at, _source(path) or path.stem)
        self.rewrite.write(path, _start(path, at))
        self.done.append(f"Moved {self._archive.name(path)}, from byte {at:,} on, to {kept}.")

    def _salvage(self, path: Path, at: int, source: str) -> None:
        """Sound pieces behind the damage become a sidecar: restorable, and never parsed."""
        name = f"{source}.after-damage-{at}"
        first = StreamHeader(name, path.parent.name, 1, time.time(), 0, sidecar=name)
        target = originals.stream_path(self._archive.root, self._archive.machine, first)
        if target.exists():
            return
        for piece in originals.sound_pieces(path, at + 1):
            with suppress(ArchiveDamaged):
                origin = None if target.exists() else first
                note = msgspec.structs.replace(piece.note, origin=origin, reused=[])
                disk.append(target, [originals.pack(note, piece.data())])


def _lines(path: Path) -> Iterator[tuple[bytes, bool]]:
    with path.open("rb") as file:
        yield from ((line, log.decode(line) is None) for line in file)


def _start(path: Path, size: int) -> Iterator[bytes]:
    for chunk in disk.chunks(path):
        yield chunk[:size]
        if (size := size - len(chunk)) <= 0:
            return


def _source(path: Path) -> str | None:
    """Read loosely, since the note may be in the damaged piece."""
    with suppress(OSError, ValueError):
        if found := _PATH.search(next(disk.chunks(path), b"")):
            return str(json.loads(found[1]))
    return None


def _sources(archive: Archive) -> Iterator[Path]:
    """This machine's files whose streams have lost something. A stream's name proves its source."""
    streams = {path.name: path for path in archive.streams(archive.machine)}
    for kept in archive.aside.glob("*.zst_*"):
        name = kept.name.split("_")[-2]
        source = _source(streams.get(name, kept)) or _source(kept) or ""
        if name.startswith(originals.series(archive.machine, source)):
            yield from filter(Path.is_file, (Path(source + end) for end in ("", *COMPRESSED)))
