"""Compare two copies of a day file or a stream, part by part: line by line, or piece by piece.

A file only grows, and `forget` only overwrites within a part. So of two copies one starts with the
other, forgotten bytes aside, unless their machine went back in time and then wrote on.
"""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from everlog.archive import log, originals
from everlog.archive.originals import Piece
from everlog.errors import ArchiveDamaged
from everlog.records import Record

IsForgotten = Callable[[Record], bool]  # whether a tombstone covers the whole record


class Part(NamedTuple):
    data: bytes
    piece: Piece | None  # None for a line


class Difference(NamedTuple):
    """What a source has that its target lacks."""

    longer: bool
    blanker: bool  # it has forgotten something that the target still holds


def parts(path: Path) -> Iterator[Part]:
    """The whole ones: the rest of the last may still be on its way."""
    with path.open("rb") as file:
        if path.parent.name == "log":
            yield from (Part(line, None) for line in file if line.endswith(b"\n"))
        else:
            # From the same open file, since the name may lead to a newer one at any moment.
            for piece in originals.pieces_of(file, path):
                file.seek(piece.start)
                yield Part(file.read(piece.end - piece.start), piece)


def compare(source: Path, target: Path, forgotten: IsForgotten) -> Difference | None:
    """None if the two have different histories."""
    blanker = False
    for new, old in zip_longest(parts(source), parts(target)):
        if new is None or old is None:
            return Difference(old is None, blanker)
        if new.data != old.data:
            _check(new, source)
            _check(old, target)
            if not _same(new, old, forgotten):
                return None
            blanker |= _amount_blanked(new) > _amount_blanked(old)
    return Difference(False, blanker)


def merged(source: Path, target: Path, *, blanks: bool) -> Iterator[bytes]:
    """Every part of the target, then the source's further ones.

    With `blanks`, a part gives way to its counterpart if that has forgotten more.
    """
    for new, old in zip_longest(parts(source), parts(target) if target.exists() else ()):
        if old is None:
            _check(new, source)
            yield new.data
        elif (
            blanks and new and new.data != old.data and _amount_blanked(new) > _amount_blanked(old)
        ):
            yield new.data
        else:
            yield old.data


def _check(part: Part, path: Path) -> None:
    """A piece was checked as it was read."""
    if part.piece is None and log.decode(part.data) is None:
        raise ArchiveDamaged(f"{path} has a damaged line; run `everlog verify --repair`.")


def _same(one: Part, other: Part, forgotten: IsForgotten) -> bool:
    if one.piece and other.piece:
        return _same_piece(one.piece, other.piece)
    if len(one.data) != len(other.data):
        return False
    records = [record for part in (one, other) if (record := log.decode(part.data)) and record.id]
    if len(records) < 2:
        return all(map(forgotten, records))
    return len({(record.id, record.revision) for record in records}) == 1


def _same_piece(one: Piece, other: Piece) -> bool:
    def outline(piece: Piece) -> object:
        note = piece.note
        return note.length, note.reused, note.origin and note.origin.captured

    if outline(one) != outline(other):
        return False
    contents = bytearray(one.held()), bytearray(other.held())
    for start, end in (*one.note.blanked, *other.note.blanked):
        for content in contents:
            content[start:end] = bytes(end - start)
    return contents[0] == contents[1]


def _amount_blanked(part: Part) -> tuple[int, ...]:
    """A value that grows with each `forget` that touches the part."""
    if part.piece is None:
        record = log.decode(part.data)
        return (bool(record and not record.id), part.data.count(b"*"))
    note = part.piece.note
    folders = ascii(msgspec.to_builtins([note.origin, note.repositories]))
    return (sum(end - start for start, end in note.blanked), folders.count("*"), len(note.renamed))
