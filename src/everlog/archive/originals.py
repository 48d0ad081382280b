"""Originals: one zstd file, a *stream*, for each generation of each source.

A stream is a run of *pieces*. A piece is a skippable frame with a note, then a data frame with
the source's next bytes, so `zstd -dc` prints the source and an append needs no second file.
"""

import hashlib
import io
import json
import mmap
import struct
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import zstandard

from everlog.errors import ArchiveDamaged

_MAGIC = 0x184D2A5E
# Magic, size of the skippable frame, size of the data frame, CRC of note and data frame.
_FIELDS = struct.Struct("<IIII")
# The head has a CRC of its own, so that a flipped size is never taken for a torn append.
_HEAD_SIZE = _FIELDS.size + 4
_UNCOUNTED = 8  # zstd leaves the magic and the size itself out of a skippable frame's size


class StreamHeader(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a stream is a copy of."""

    path: str
    client: str
    generation: int
    captured: float
    modified: float
    sidecar: str | None = None  # the key by which a transcript asks for this file
    layout: str = "lines"  # or `document` or `text`: how the bytes divide into entries
    cwd: str | None = None
    date_order: str | None = None


class Repository(msgspec.Struct, frozen=True, omit_defaults=True):
    root: str
    remote: str | None = None


class Reuse(msgspec.Struct, array_like=True):
    """Bytes of a piece that its data frame leaves out, because another stream holds them."""

    at: int  # in this piece's part of the source
    length: int
    stream: str  # a neighbour in the same folder, which has these bytes in its own frames
    offset: int  # in that stream's source


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that parsing may know besides the bytes."""

    length: int  # of this piece's part of the source, reused bytes included; so is the hash
    sha256: str
    timezone: str
    repositories: dict[str, Repository] = {}  # by working directory
    origin: StreamHeader | None = None  # in the first piece only
    reused: list[Reuse] = []
    blanked: list[tuple[int, int]] = []  # start and end of each span that `forget` overwrote
    # In the first piece only. Ids come from text, so blanking may change what a parser finds:
    # this gives the true id for each such one, or "" where there is no record any more.
    renamed: dict[str, str] = {}

    def describes(self, data: bytes) -> bool:
        """Whether these are the piece's bytes, as captured or as blanked since."""
        return len(data) == self.length and checksum(data, self.blanked) == self.sha256


class Piece(NamedTuple):
    start: int
    end: int
    note: Note
    frame: bytes
    neighbours: "_Neighbours"

    def data(self) -> bytes:
        """This piece's part of the source."""
        return self._filled(self.neighbours.read)

    def held(self) -> bytes:
        """The same, with NUL for each byte that another stream holds."""
        return self._filled(lambda reuse: bytes(reuse.length))

    def _filled(self, fill: Callable[[Reuse], bytes]) -> bytes:
        stored = io.BytesIO(zstandard.decompress(self.frame))
        parts, size = [], 0
        for reuse in self.note.reused:
            parts += [stored.read(reuse.at - size), fill(reuse)]
            size = reuse.at + reuse.length
        return b"".join([*parts, stored.read()])


def checksum(data: bytes, blanked: Iterable[tuple[int, int]] = ()) -> str:
    """Blanked spans count as NULs, so that the hash can confirm no guess at what they held."""
    hashed, size, view = hashlib.sha256(), 0, memoryview(data)
    for start, end in blanked:
        hashed.update(view[size:start])
        hashed.update(bytes(end - start))
        size = end
    hashed.update(view[size:])
    return hashed.hexdigest()


def series(machine: str, path: str) -> str:
    """The name that all generations of one source share."""
    return hashlib.sha256(json.dumps([machine, path]).encode()).hexdigest()[:16]


def stream_path(root: Path, machine: str, origin: StreamHeader) -> Path:
    name = f"{series(machine, origin.path)}-{origin.generation}.zst"
    return root / machine / "originals" / origin.client / name


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=3, write_checksum=True).compress(data)


def pack(note: Note, data: bytes, frame: bytes | None = None) -> bytes:
    """A piece for `data`, the part of the source that the note describes, or for its `frame`."""
    kept, size = [], 0
    for reuse in note.reused:
        kept.append(data[size : reuse.at])
        size = reuse.at + reuse.length
    # The standard encoder, because a file name need not be valid Unicode.
    text = json.dumps(msgspec.to_builtins(note), separators=(",", ":")).encode()
    frame = frame or compress(b"".join([*kept, data[size:]]))
    skippable = _HEAD_SIZE - _UNCOUNTED + len(text)
    fields = _FIELDS.pack(_MAGIC, skippable, len(frame), zlib.crc32(text + frame))
    return fields + _crc(fields) + text + frame


def copied(path: Path, origin: StreamHeader) -> Iterator[bytes]:
    """A stream's pieces as those of another source with the same bytes."""
    for piece in pieces(path):
        own = origin if piece.note.origin else None
        yield pack(msgspec.structs.replace(piece.note, origin=own, reused=[]), piece.data())


def pieces(path: Path, start: int = 0) -> Iterator[Piece]:
    """The whole pieces from `start` on. An unfinished last one is left out."""
    with path.open("rb") as file:
        file.seek(start)
        yield from pieces_of(file, path)


def pieces_of(file: IO[bytes], path: Path) -> Iterator[Piece]:
    """The same for the stream at `path` when it is open, from where the file stands."""
    neighbours = _Neighbours(path.parent)
    for start, note, frame in _framed(file, path):
        yield Piece(start, file.tell(), msgspec.convert(json.loads(note), Note), frame, neighbours)


def unshared_data(path: Path) -> Iterator[bytes]:
    """Each piece's part of a source that reuses no bytes. For small pieces it is much quicker."""
    decompressor = zstandard.ZstdDecompressor()
    with path.open("rb") as file:
        for _, _, frame in _framed(file, path):
            yield decompressor.decompress(frame)


def _framed(file: IO[bytes], path: Path) -> Iterator[tuple[int, bytes, bytes]]:
    """The start, the note and the data frame of each whole piece."""
    start = file.tell()
    while sizes := _read_head(file, path):
        note_size, frame_size, crc = sizes
        body = file.read(note_size + frame_size)
        if len(body) < note_size + frame_size:
            return
        if zlib.crc32(body) != crc:
            raise _damaged(path, start)
        yield start, body[:note_size], body[note_size:]
        start = file.tell()


def notes(path: Path) -> Iterator[Note]:
    return (piece.note for piece in pieces(path))


def first_note(path: Path) -> Note | None:
    """None until the first piece is whole."""
    return next(notes(path), None)


def read_origin(path: Path) -> StreamHeader | None:
    note = first_note(path)
    return note.origin if note else None


def peek_origin(path: Path) -> StreamHeader | None:
    """Like `read_origin`, but it reads no data, and so checks none. None where that fails."""
    with path.open("rb") as file, suppress(ArchiveDamaged, ValueError, msgspec.ValidationError):
        if sizes := _read_head(file, path):
            return msgspec.convert(json.loads(file.read(sizes[0])), Note).origin
    return None


def sound_pieces(path: Path, start: int) -> Iterator[Piece]:
    """The pieces from `start` on that are whole, whatever lies between them."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while (start := data.find(_MAGIC.to_bytes(4, "little"), start)) >= 0:
            try:
                piece = next(pieces(path, start))
            except (ArchiveDamaged, StopIteration):
                start += 1
            else:
                yield piece
                start = piece.end


class _Neighbours:
    """Reads reused bytes. It lasts for one pass over a stream, so it never holds stale ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._starts: dict[Path, list[tuple[int, int]]] = {}
        self._last: tuple[Path, int, bytes] | None = None

    def read(self, reuse: Reuse) -> bytes:
        path = self._folder / Path(f"{reuse.stream}.zst").name
        found = b""
        try:
            if path not in self._starts:
                self._starts[path] = list(_starts(path))
            starts = self._starts[path]
            first = bisect_right(starts, reuse.offset, key=lambda pair: pair[0]) - 1
            for offset, start in starts[first:]:
                skip = reuse.offset + len(found) - offset
                found += self._held(path, start)[skip : skip + reuse.length - len(found)]
                if len(found) == reuse.length:
                    return found
        except (FileNotFoundError, ValueError, LookupError, StopIteration):
            pass
        raise ArchiveDamaged(
            f"{path} lacks bytes that a newer copy needs; restore it from a backup."
        )

    def _held(self, path: Path, start: int) -> bytes:
        if self._last is None or self._last[:2] != (path, start):
            self._last = (path, start, next(pieces(path, start)).held())
        return self._last[2]


def _starts(path: Path) -> Iterator[tuple[int, int]]:
    """Where each piece starts in the source and in the stream. Reads no data frame."""
    offset = start = 0
    with path.open("rb") as file:
        while sizes := _read_head(file, path):
            yield offset, start
            offset += json.loads(file.read(sizes[0]))["length"]
            start = file.seek(sizes[1], io.SEEK_CUR)


def _read_head(file: IO[bytes], path: Path) -> tuple[int, int, int] | None:
    """The sizes of the note and the data frame, and their CRC."""
    head = file.read(_HEAD_SIZE)
    if len(head) < _HEAD_SIZE:
        return None
    fields = head[: _FIELDS.size]
    if head != fields + _crc(fields):
        raise _damaged(path, file.tell() - _HEAD_SIZE)
    _, skippable, frame_size, crc = _FIELDS.unpack(fields)
    return skippable + _UNCOUNTED - _HEAD_SIZE, frame_size, crc


def _crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def _damaged(path: Path, start: int) -> ArchiveDamaged:
    return ArchiveDamaged(f"{path} is damaged at byte {start}; run `everlog verify --repair`.")
