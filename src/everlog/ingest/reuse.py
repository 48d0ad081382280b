"""Store once what a newer export repeats: an entry that is held already becomes a reference."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from everlog.archive import originals
from everlog.archive.originals import Reuse
from everlog.errors import ArchiveDamaged
from everlog.ingest.ledger import Ledger, Stream
from everlog.sources import layouts

_SHORTEST = 200  # a shorter entry is not worth its reference


def list_entries(folder: Path, ledger: Ledger) -> list[str]:
    """Enter the entries of a client's streams in the ledger. Names any damage."""
    damage = []
    while stream := ledger.unlisted(folder):
        try:
            _list(stream, ledger)
        except ArchiveDamaged as error:
            damage.append(str(error))
    return damage


def _list(stream: Stream, ledger: Ledger) -> None:
    cutter, offset = layouts.Cutter(layouts.DOCUMENT), 0
    for piece in originals.pieces(stream.path):
        if piece.note.origin and piece.note.origin.layout != layouts.DOCUMENT:
            return
        for data, end in cutter.feed(piece.held()):
            # What the stream itself reuses stands before the entry, as NULs.
            entry = (data or b"").lstrip(b"\0")
            if len(entry) >= _SHORTEST and b"\0" not in entry:
                ledger.hold(hashlib.sha256(entry).digest(), stream.n, offset + end - len(entry))
        offset += piece.note.length


def marked(chunks: Iterable[bytes], ledger: Ledger) -> Iterator[tuple[bytes, list[Reuse]]]:
    """The same bytes, cut after whole entries, each part with the spans that it need not store."""
    cutter = layouts.Cutter(layouts.DOCUMENT)
    waiting: list[bytes] = []  # the start of an entry that has not ended
    for chunk in chunks:
        before, cut = sum(map(len, waiting)), 0
        reused: list[Reuse] = []
        for entry, cut in cutter.feed(chunk):
            if entry and (held := ledger.holder(hashlib.sha256(entry).digest())):
                _add(reused, Reuse(before + cut - len(entry), len(entry), *held))
        if cutter.waiting > layouts.LONGEST:
            cut = len(chunk)  # too long to hold back
        if cut:
            yield b"".join([*waiting, chunk[:cut]]), reused
            waiting.clear()
        waiting.append(chunk[cut:])
    if rest := b"".join(waiting):
        yield rest, []


def _add(reused: list[Reuse], new: Reuse) -> None:
    last = reused[-1] if reused else None
    if last and (last.at + last.length, last.stream, last.offset + last.length) == (
        new.at,
        new.stream,
        new.offset,
    ):
        last.length += new.length
    else:
        reused.append(new)
