"""Originals: one zstd file, a *stream*, for each generation of each source.

A stream is a run of *pieces*. A piece is a skippable frame with a note, then a data frame with
the source's next bytes, so `zstd -dc` prints the source and an append needs no second file.
"""

import hashlib
import json
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import zstandard

from everlog.errors import ArchiveDamaged

_MAGIC = 0x184D2A5E
# Magic, size of the skippable frame, size of the data frame, CRC of note and data frame.
_FIELDS = struct.Struct("<IIII")
# The head has a CRC of its own, so that a flipped size is never taken for a torn append.
_HEAD_SIZE = _FIELDS.size + 4
_UNCOUNTED = 8  # zstd leaves the magic and the size itself out of a skippable frame's size


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a stream is a copy of."""

    path: str
    client: str
    generation: int
    captured: float
    modified: float
    sidecar: str | None = None  # the key by which a transcript asks for this file


class Repository(msgspec.Struct, frozen=True, omit_defaults=True):
    root: str
    remote: str | None = None


class Note(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that parsing may know besides the bytes."""

    length: int
    sha256: str
    timezone: str
    repositories: dict[str, Repository] = {}  # by working directory
    origin: Origin | None = None  # in the first piece only


class Piece(NamedTuple):
    start: int
    end: int
    note: Note
    frame: bytes

    def data(self) -> bytes:
        return zstandard.decompress(self.frame)


def series(machine: str, path: str) -> str:
    """The name that all generations of one source share."""
    return hashlib.sha256(json.dumps([machine, path]).encode()).hexdigest()[:16]


def stream_path(root: Path, machine: str, origin: Origin) -> Path:
    name = f"{series(machine, origin.path)}-{origin.generation}.zst"
    return root / machine / "originals" / origin.client / name


def pack(
    data: bytes, timezone: str, repositories: dict[str, Repository], origin: Origin | None
) -> bytes:
    note = Note(len(data), hashlib.sha256(data).hexdigest(), timezone, repositories, origin)
    # The standard encoder, because a file name need not be valid Unicode.
    text = json.dumps(msgspec.to_builtins(note), separators=(",", ":")).encode()
    frame = zstandard.ZstdCompressor(level=6, write_checksum=True).compress(data)
    skippable = _HEAD_SIZE - _UNCOUNTED + len(text)
    fields = _FIELDS.pack(_MAGIC, skippable, len(frame), zlib.crc32(text + frame))
    return fields + _crc(fields) + text + frame


def pieces(path: Path, start: int = 0) -> Iterator[Piece]:
    """The whole pieces from `start` on. An unfinished last one is left out."""
    with path.open("rb") as file:
        file.seek(start)
        while len(head := file.read(_HEAD_SIZE)) == _HEAD_SIZE:
            fields = head[: _FIELDS.size]
            if head != fields + _crc(fields):
                raise _damaged(path, start)
            _, skippable, frame_size, crc = _FIELDS.unpack(fields)
            note_size = skippable + _UNCOUNTED - _HEAD_SIZE
            body = file.read(note_size + frame_size)
            if len(body) < note_size + frame_size:
                return
            if zlib.crc32(body) != crc:
                raise _damaged(path, start)
            note = msgspec.convert(json.loads(body[:note_size]), Note)
            yield Piece(start, file.tell(), note, body[note_size:])
            start = file.tell()


def read_origin(path: Path) -> Origin | None:
    """None until the first piece is whole."""
    return next((piece.note.origin for piece in pieces(path)), None)


def _crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def _damaged(path: Path, start: int) -> ArchiveDamaged:
    return ArchiveDamaged(f"{path} is damaged at byte {start}; restore it from a backup.")
