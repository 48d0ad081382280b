"""Find a session's files in the originals, whichever machine captured them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from everlog.archive import Archive, originals
from everlog.archive.originals import StreamHeader
from everlog.errors import ArchiveDamaged
from everlog.index import Index, parses
from everlog.index.scope import Scope, session_numbers
from everlog.records import EPOCH, Record
from everlog.sources import layouts


class Original(NamedTuple):
    """One generation of a source."""

    stream: Path
    origin: StreamHeader
    path: PurePosixPath  # as it was captured: perhaps on another machine, or from a backup
    is_main: bool  # the session's own transcript, and not a sidecar or a subagent's
    owner: str  # the id of the session, or of the subagent

    def chunks(self) -> Iterator[bytes]:
        return (piece.data() for piece in originals.pieces(self.stream))

    def length(self) -> int:
        return _length(self.stream)

    def is_blanked(self) -> bool:
        return any(note.blanked for note in originals.notes(self.stream))


class SessionFiles:
    """One client's sources in the archive."""

    def __init__(self, archive: Archive, index: Index, client: str) -> None:
        self._index = index
        self._latest: dict[str, tuple[Path, StreamHeader]] = {}
        self._generations = defaultdict(list)
        streams = archive.streams(client=client)
        for stream in sorted(streams, key=lambda path: int(path.stem.rpartition("-")[2])):
            if origin := originals.peek_origin(stream):
                self._latest[_series(stream.stem)] = (stream, origin)
                self._generations[_series(stream.stem)].append(stream)
        self._parses = defaultdict(list)
        self._series = {parse.n: _series(parse.stream) for parse in parses.every(index)}
        for n, series in self._series.items():
            self._parses[series].append(n)

    def of(self, session: str) -> list[Original]:
        """Its main transcript first, and of several copies the one that goes furthest.

        Empty if no main transcript was captured.
        """
        scope = Scope().among("session", session_numbers(self._index, [session]))
        holding = {self._series.get(n) for n in scope.select(self._index, "DISTINCT parse")}
        found = []
        for series, (stream, origin) in self._latest.items() if holding else ():
            path = PurePosixPath(origin.path.replace("\\", "/"))
            # Sidecars give no record, and neither does a transcript that another copy came before.
            named = any(session in part for part in path.parts[-5:])
            if not (named or series in holding):
                continue
            last = self._last_record(series)
            if last and last.session != session:  # a fork, which opens with a copy of this session
                continue
            if not (last or origin.sidecar or session in path.name):
                continue
            is_main = not (origin.sidecar or (last and last.agent))
            order = (is_main, last.ts if last else EPOCH, origin.captured)
            uncut = _uncut(self._generations[series]) if origin.layout == layouts.LINES else stream
            owner = (last and last.agent) or session
            found.append((order, Original(uncut, origin, path, is_main, owner)))
        found.sort(key=lambda pair: pair[0], reverse=True)
        return [original for _, original in found] if found and found[0][1].is_main else []

    def _last_record(self, series: str) -> Record | None:
        """It tells whose transcript this is. A main one may also hold its subagents' records."""
        if not (numbers := self._parses.get(series)):
            return None
        made = Scope().among("parse", numbers)
        last = made.dialogue().latest(self._index, few=True) or made.latest(self._index, few=True)
        return last[0] if last else None


def _uncut(generations: list[Path]) -> Path:
    """The last generation or, if that is only the start of an earlier one, the earlier one."""
    *earlier, found = generations
    for stream in reversed(earlier):
        with suppress(ArchiveDamaged):  # the last one may be sound
            if _length(stream) > _length(found) and _data(stream).startswith(_data(found)):
                found = stream
    return found


def _length(stream: Path) -> int:
    return sum(note.length for note in originals.notes(stream))


def _data(stream: Path) -> bytes:
    return b"".join(piece.data() for piece in originals.pieces(stream))


def _series(stream: str) -> str:
    return stream.rpartition("-")[0]
