"""Fetch a file's content from the line of the originals that a record came from."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from everlog.archive import originals
from everlog.errors import ArchiveDamaged
from everlog.records import Record
from everlog.sources import jsonl, layouts
from everlog.sources.fingerprint import fingerprint


class Stored:
    """The originals of an archive, read for one replay."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        # A stream can only be read from its start, so each stays open for the next, later line.
        self._open: dict[str, tuple[int, Iterator[bytes | None]]] = {}
        self._blanked: dict[str, set[int]] = {}

    def find(self, record: Record, wanted: str) -> str | None:
        """The text with this fingerprint. None if it is damaged, not yet synced, or forgotten."""
        stream, _, number = (record.source or "").partition(":")
        if not number.isdecimal():
            return None
        read, lines = self._open.get(stream, (0, None))
        if lines is None or read >= int(number):
            pieces = (piece for path in self._paths(stream) for piece in originals.pieces(path))
            read, lines = 0, layouts.cut((piece.data() for piece in pieces), layouts.LINES)
        self._open[stream] = (int(number), lines)
        try:
            line = next(islice(lines, int(number) - read - 1, None), None)
        except ArchiveDamaged:
            return None
        texts = _strings(list(jsonl.entries(line or b"")))
        return next((text for text in texts if fingerprint(text) == wanted), None)

    def is_blanked(self, record: Record) -> bool:
        """Whether `forget` overwrote a part of the entry that this record came from."""
        stream, _, number = (record.source or "").partition(":")
        if stream not in self._blanked:
            self._blanked[stream] = set()
            for path in self._paths(stream):
                with suppress(ArchiveDamaged):
                    self._blanked[stream].update(_blanked_entries(path))
        return number.isdecimal() and int(number) in self._blanked[stream]

    def _paths(self, stream: str) -> Iterator[Path]:
        return islice(self._archive.glob(f"*/originals/*/{stream}.zst"), 1)


def _blanked_entries(path: Path) -> Iterator[int]:
    origin = originals.read_origin(path)
    if not origin or not any(piece.note.blanked for piece in originals.pieces(path)):
        return
    cutter, first = layouts.Cutter(origin.layout), 1
    for piece in originals.pieces(path):
        ends = [end for _, end in cutter.feed(piece.data())]
        yield from (first + bisect_right(ends, start) for start, _ in piece.note.blanked)
        first += len(ends)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
