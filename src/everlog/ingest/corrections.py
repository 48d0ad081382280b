"""Find the streams that an older adapter has parsed, so that the current one can parse them again.

The index counts each stream's log lines by the adapter version that made them. A stream with older
lines is due until it has been parsed again with that many of them in view. A machine that still
runs an older version may add more, and then only that stream is due again.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from everlog import disk, stores
from everlog.archive import Archive
from everlog.index import Index, parses
from everlog.index.parses import Parse
from everlog.sources import registry
from everlog.sources.registry import ADAPTERS

PENDING = (
    "Corrections from a newer Everlog are pending, so some records may be mislabelled; "
    "`everlog sync` applies them."
)


class State(NamedTuple):
    version: int  # of the stream's adapter
    lines: int  # in the log, from older versions
    size: int  # of another machine's stream, which may arrive after its log lines


class Due(NamedTuple):
    path: Path
    state: State
    older: list[Parse]

    @property
    def key(self) -> str:
        """Stands for this stream, in this state, among the ids that the ledger has met."""
        return f"{self.path.stem} {self.state.version} {self.state.lines} {self.state.size}"


class Corrected(msgspec.Struct):
    """The adapter versions that have been through all streams, and each stream's state then."""

    versions: dict[str, int] = {}
    streams: dict[str, State] = {}

    @classmethod
    def load(cls, home: Path) -> "Corrected":
        try:
            return msgspec.json.decode((home / stores.CORRECTED.path).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def covers(self, stream: str, version: int, older: list[Parse]) -> bool:
        state = self.streams.get(stream)
        return state is not None and state[:2] == (version, _lines(older))


def pending(archive: Archive, index: Index) -> bool:
    """Whether a stream has log lines that await correction. Quick enough for every reader."""
    if all(version >= _current(client) for client, version in parses.oldest(index).items()):
        return False
    done, by_stream = Corrected.load(archive.home), _by_stream(index)

    def waits(stream: str, client: str) -> bool:
        version = _current(client)
        older = [parse for parse in by_stream.get(stream, ()) if parse.version < version]
        return bool(older) and not done.covers(stream, version, older)

    # Listing the originals is the slow part. Only their folders tell the adapter for certain.
    return any(waits(stream, made[0].client) for stream, made in by_stream.items()) and any(
        waits(path.stem, path.parent.name) for path in _readable(archive)
    )


def due(archive: Archive, index: Index) -> list[Due]:
    """The streams of all machines that have to be parsed again. Needs the lock."""
    if not _has_older_lines(archive, index):
        return []
    done, by_stream = Corrected.load(archive.home), _by_stream(index)
    found, without_lines = [], []
    for path in _readable(archive):
        version = ADAPTERS[path.parent.name].version
        older = [parse for parse in by_stream.get(path.stem, ()) if parse.version < version]
        if older:
            size = 0 if archive.is_own(path) else path.stat().st_size
            state = State(version, _lines(older), size)
            if done.streams.get(path.stem) != state:
                found.append(Due(path, state, older))
        elif path.stem not in by_stream and done.versions.get(path.parent.name) != version:
            without_lines.append(Due(path, State(version, 0, 0), []))
    # In these, the older adapter found nothing new. The current one may.
    folders = {stream.path.parent for stream in found}
    return found + [stream for stream in without_lines if stream.path.parent in folders]


def note_done(home: Path, streams: list[Due]) -> None:
    done = Corrected.load(home)
    for stream in streams:
        done.versions[stream.path.parent.name] = stream.state.version
        if stream.older:
            done.streams[stream.path.stem] = stream.state
    disk.replace(home / stores.CORRECTED.path, msgspec.json.encode(done, order="deterministic"))


def _has_older_lines(archive: Archive, index: Index) -> bool:
    """Mostly no stream has any, and this tells so without a path or an adapter for each."""
    oldest, version = parses.oldest_of_streams(index), cache(registry.version)
    for name in archive.stream_names():
        _, _, client, file = name.split("/")
        made = oldest.get(file.removesuffix(".zst"))
        if made is not None and made < (version(client) or 0):
            return True
    return False


def _current(client: str) -> int:
    return registry.version(client) or registry.version("generic") or 0


def _readable(archive: Archive) -> list[Path]:
    return [path for path in archive.streams() if path.parent.name in ADAPTERS]


def _by_stream(index: Index) -> dict[str, list[Parse]]:
    found = defaultdict(list)
    for parse in parses.every(index):
        found[parse.stream].append(parse)
    return found


def _lines(made: list[Parse]) -> int:
    return sum(parse.lines for parse in made)
