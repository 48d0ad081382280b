"""Store once what a newer export or a rewritten document repeats: it becomes a reference."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from everlog.archive import originals
from everlog.archive.originals import Reuse
from everlog.errors import ArchiveDamaged
from everlog.ingest.ledger import Ledger, Stream
from everlog.sources import layouts

_SHORTEST = 200  # a shorter entry is not worth its reference
_MOST_SPANS = 64  # that one part of a rewritten document reuses


def list_entries(path: Path, layout: str, ledger: Ledger) -> list[str]:
    """Enter in the ledger the entries that the stream at `path` may reuse. Names any damage."""
    damage = []
    while stream := ledger.unlisted(path.parent, _series(path, layout)):
        try:
            _list(stream, layout, ledger)
        except ArchiveDamaged as error:
            damage.append(str(error))
    return damage


def _series(path: Path, layout: str) -> str:
    """A document reuses only its own generations, so forgetting one session blanks no other."""
    return path.stem.rpartition("-")[0] if layout == layouts.NESTED else ""


def _key(entry: bytes, path: Path, layout: str) -> bytes:
    hashed = hashlib.sha256(_series(path, layout).encode())
    hashed.update(entry)
    return hashed.digest()


def _list(stream: Stream, layout: str, ledger: Ledger) -> None:
    cutter, offset, nested = layouts.Cutter(layout), 0, layout == layouts.NESTED
    for piece in originals.pieces(stream.path):
        if piece.note.origin and piece.note.origin.layout != layout:
            return
        for data, end in cutter.feed(piece.held()):
            # What the stream itself reuses stands before the entry, as NULs.
            entry = (data or b"").lstrip(b"\0")
            wanted = layouts.ITEM.match(entry) if nested else len(entry) >= _SHORTEST
            if wanted and b"\0" not in entry:
                key = _key(entry, stream.path, layout)
                ledger.hold(key, stream.n, offset + end - len(entry), newest=nested)
        offset += piece.note.length


def marked(
    chunks: Iterable[bytes], path: Path, layout: str, ledger: Ledger
) -> Iterator[tuple[bytes, list[Reuse]]]:
    """The same bytes, cut after whole entries, each part with the spans that it need not store."""
    cutter = layouts.Cutter(layout)
    waiting: list[bytes] = []  # the start of an entry that has not ended
    for chunk in chunks:
        before, cut = sum(map(len, waiting)), 0
        reused: list[Reuse] = []
        for entry, cut in cutter.feed(chunk):
            if entry and (held := ledger.holder(_key(entry, path, layout))):
                _add(reused, Reuse(before + cut - len(entry), len(entry), *held))
        if cutter.waiting > layouts.LONGEST:
            cut = len(chunk)  # too long to hold back
        if layout == layouts.NESTED and len(reused) > _MOST_SPANS:
            _drop_short_spans(reused)
        if cut:
            yield b"".join([*waiting, chunk[:cut]]), reused
            waiting.clear()
        waiting.append(chunk[cut:])
    if rest := b"".join(waiting):
        yield rest, []


def _drop_short_spans(reused: list[Reuse]) -> None:
    """Each generation adds a span. Stored again, the latest ones become one for the next.

    A span goes only with at least as many later bytes, so a message is copied log n times at most.
    """
    dropped = sum(span.length for span in reused[_MOST_SPANS // 2 :])
    del reused[_MOST_SPANS // 2 :]
    while reused and reused[-1].length <= dropped:
        dropped += reused.pop().length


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
