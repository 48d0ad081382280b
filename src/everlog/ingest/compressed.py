"""Read a compressed file as the bytes that it holds."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from typing import IO, Any

import zstandard

Opener = Callable[[], IO[bytes]]


def _zstd(file: IO[bytes]) -> Any:
    return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)


_READERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _zstd,
    b"\x50\x2a\x4d\x18": _zstd,  # a skippable frame, as pzstd writes first
}


class _Reader(io.BufferedReader):
    """Closes the compressed file too, which the decompressors leave open."""

    def __init__(self, reader: Any, file: IO[bytes]) -> None:
        super().__init__(reader)
        self._file = file

    def close(self) -> None:
        with self._file:
            super().close()


def is_compressed(head: bytes) -> bool:
    return head.startswith(tuple(_READERS))


def unpacked(opener: Opener) -> IO[bytes]:
    """Open a file that may be compressed. Its first bytes tell how, whatever its name."""
    with opener() as file:
        head = file.read(8)
    file = opener()
    reader = next((reader for magic, reader in _READERS.items() if head.startswith(magic)), None)
    return _Reader(reader(file), file) if reader else file
