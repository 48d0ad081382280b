"""Tell cheaply whether a transcript's new lines may repeat what was forgotten from it."""

import unicodedata
from pathlib import Path
from typing import IO

from everlog.archive import originals
from everlog.blanking.quotes import Quotes
from everlog.blanking.terms import unescaped
from everlog.errors import ArchiveDamaged
from everlog.ingest.source import SourceFile, read_errors
from everlog.sources import layouts

_LONGEST_LINE = 64 << 10  # that is read back, where the new bytes finish one


def may_repeat(stream: Path, source: SourceFile, *, texts: bool) -> bool:
    """It errs towards true. `texts` says whether any text was forgotten, and not only records."""
    if not (source.swept and source.plain) or source.sidecar:
        return True
    try:
        notes = list(originals.notes(stream))
        if not notes[0].origin or notes[0].origin.layout != layouts.LINES:
            return True
        with source.open() as file:
            new = _new_lines(file, source.swept, sum(note.length for note in notes))
            blanked = _blanked(file, notes)
    except read_errors() + (ArchiveDamaged,):  # noqa: RUF005 - mypy cannot follow a star here
        return True
    if new is None:
        return True

    said, quotes = "\n".join(_forms(new)), Quotes()
    for form in {form for data in blanked for form in _forms(data)}:
        quotes.add(form)
        line = form.strip().partition("\n")[0].strip()
        if line in said and (texts or f':"{line}' in said or f': "{line}' in said):
            return True
    return any(quotes.starts(said))


def _new_lines(file: IO[bytes], start: int, end: int) -> bytes | None:
    first = file.seek(max(start - _LONGEST_LINE, 0))
    _, newline, begun = file.read(start - first).rpartition(b"\n")
    return begun + file.read(end - start) if newline else None


def _blanked(file: IO[bytes], notes: list[originals.Note]) -> set[bytes]:
    """What the source still has where the stream has blanks."""
    found, offset = set(), 0
    for note in notes:
        for start, end in note.blanked:
            file.seek(offset + start)
            found.add(file.read(end - start))
        offset += note.length
    return found


def _forms(data: bytes) -> list[str]:
    return [
        unicodedata.normalize("NFC", form) for form in unescaped(data.decode("utf-8", "replace"))
    ]
