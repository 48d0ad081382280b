"""Fetch a file's content from the line of the originals that a record came from."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from everlog.archive import originals
from everlog.errors import ArchiveDamaged
from everlog.records import Record
from everlog.sources import jsonl
from everlog.sources.fingerprint import fingerprint


class Stored:
    def __init__(self, archive: Path) -> None:
        self._archive = archive
        # A stream can only be read from its start, so each stays open for the next, later line.
        self._open: dict[str, tuple[int, Iterator[bytes]]] = {}

    def find(self, record: Record, wanted: str) -> str | None:
        """The text with this fingerprint. None if it is damaged, not yet synced, or forgotten."""
        stream, _, number = (record.source or "").partition(":")
        if not number.isdecimal():
            return None
        read, lines = self._open.get(stream, (0, None))
        if lines is None or read >= int(number):
            read, lines = 0, self._lines(stream)
        self._open[stream] = (int(number), lines)
        try:
            line = next(islice(lines, int(number) - read - 1, None), b"")
        except ArchiveDamaged:
            return None
        texts = _strings(list(jsonl.entries(line)))
        return next((text for text in texts if fingerprint(text) == wanted), None)

    def _lines(self, stream: str) -> Iterator[bytes]:
        start = b""
        for path in islice(self._archive.glob(f"*/originals/*/{stream}.zst"), 1):
            for piece in originals.pieces(path):
                for line in io.BytesIO(piece.data()):
                    start += line
                    if line.endswith(b"\n"):
                        yield start
                        start = b""
        yield start


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
