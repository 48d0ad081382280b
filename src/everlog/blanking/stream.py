"""One stream of the originals as `forget` sees it: what to blank, and its new version."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from everlog.archive import originals
from everlog.archive.originals import Note, Repository, StreamHeader
from everlog.blanking import blanks
from everlog.blanking.blanks import Blank
from everlog.blanking.terms import Terms
from everlog.index.tombstones import Span, blanked
from everlog.ingest import reread
from everlog.ingest.ledger import Ledger
from everlog.ingest.parse import rename
from everlog.ingest.source import SourceFile, read_errors
from everlog.records import Record
from everlog.sources import layouts
from everlog.sources.registry import ADAPTERS


class StreamCopy:
    """The archive's copy of one source, with the blanks that are planned for it."""

    def __init__(
        self, path: Path, note: Note, origin: StreamHeader, source: SourceFile | None
    ) -> None:
        self.path, self.origin, self.source = path, origin, source
        self.name = path.name.partition(".")[0]  # the same for a conflict copy
        self.parsed = not origin.sidecar
        self.adapter = ADAPTERS.get(origin.client)
        self.repeats = not self.adapter or self.adapter.repeats
        # The log's records stand in for a missing adapter: by line, and by a hash of its bytes.
        self.logged: dict[int, list[Record]] = {}
        self._copied: dict[int, list[Record]] = {}
        self.was_renamed = self.renamed = note.renamed
        self.blanks: list[Blank] = []  # in order
        self.terms = Terms()  # the forgotten texts that it may hold

    def parts(self) -> Iterator[tuple[Note, bytes]]:
        """The bytes with which to work: the source's own, as far as it still has them.

        So what was blanked before is known again for a moment, and can be found in newer lines.
        """
        with ExitStack() as stack:
            file = None
            with suppress(*read_errors()):
                file = self.source and stack.enter_context(self.source.open())
            for piece in originals.pieces(self.path):
                data = b""
                with suppress(*read_errors()):
                    data = file.read(piece.note.length) if file else b""
                yield piece.note, data if file and piece.note.describes(data) else piece.data()

    def entries(self, scratch: Ledger) -> Iterator[reread.ParsedEntry]:
        for entry in self.entries_in(self.parts(), scratch):
            for record in entry.records if self.adapter else ():
                rename(record, {} if self.source else self.was_renamed)
            yield entry

    def entries_in(self, parts: reread.Parts, scratch: Ledger) -> Iterator[reread.ParsedEntry]:
        if self.adapter:
            return reread.entries(self.path, self.origin, parts, scratch)
        return reread.logged(self.origin.layout, parts, self._records_of)

    def share_logged(self, by_bytes: dict[int, list[Record]], scratch: Ledger) -> None:
        """The log names one line for a record, but other generations and forks repeat that line."""
        if self.parsed and self.origin.layout != layouts.TEXT:
            found = [(hash(one.data), one.records) for one in self.entries(scratch) if one.data]
            by_bytes.update((key, records) for key, records in found if records)
            self._copied = by_bytes

    def _records_of(self, line: int, data: bytes | None) -> list[Record]:
        return self.logged.get(line) or self._copied.get(hash(data), [])

    def windows(self, overlap: int) -> Iterator[tuple[int, bytes]]:
        """Each piece with the end of the one before, and where that starts in the source."""
        offset, before = 0, b""
        for _, data in self.parts():
            yield offset - len(before), before + data
            offset, before = offset + len(data), (before + data)[-overlap:] if overlap else b""

    def find(self, terms: Terms) -> Iterator[tuple[int, str]]:
        """The windows that hold a term, as text."""
        for offset, data in self.windows(terms.reach) if terms else ():
            if terms.are_in(data):
                yield offset, data.decode("utf-8", "surrogateescape")

    def read(self, start: int, end: int) -> str:
        parts = (data[max(start - at, 0) : max(end - at, 0)] for at, data in self.windows(0))
        found = b"".join(parts)
        # A part of the text, in a copy that is still arriving, must not pass for all of it.
        return found.decode("utf-8", "replace") if len(found) == end - start else ""

    def plain_blanks(self, offset: int, text: str, spans: Iterable[Span]) -> list[Blank]:
        """The blanks for spans of a text that stands at `offset` and is not read as JSON."""
        layout = layouts.LINES if self.origin.sidecar else self.origin.layout
        return blanks.shifted(blanks.in_text(text, spans, layout), offset)

    def blanks_where(self, find: Callable[[str], Iterable[Span]]) -> Iterator[Blank]:
        """The blanks for the spans that `find` gives in each piece."""
        for offset, data in self.windows(0):
            text = data.decode("utf-8", "surrogateescape")
            yield from self.plain_blanks(offset, text, find(text))

    def everything(self) -> Iterator[Blank]:
        return self.blanks_where(lambda text: [(0, len(text))])

    def matches(self, terms: Terms) -> Iterator[Blank]:
        for offset, text in self.find(terms):
            yield from self.plain_blanks(offset, text, terms.spans(text))

    def after(self) -> Iterator[tuple[originals.Piece, Note, bytes]]:
        """Each piece, with the note and the bytes that it is to have."""
        self.blanks = found = blanks.merged(self.blanks)
        offset = 0
        for piece in originals.pieces(self.path):
            note, end = piece.note, offset + piece.note.length
            first = bisect_right(found, offset, key=lambda blank: blank.end)
            here = found[first : bisect_left(found, end, key=lambda blank: blank.start)]
            data = blanks.overwrite(piece.data(), offset, here)
            if here:
                new = (Blank(max(a, offset) - offset, min(b, end) - offset) for a, b, _ in here)
                every = blanks.merged([*new, *(Blank(*span) for span in note.blanked)])
                spans = [(blank.start, blank.end) for blank in every]
                hashed = originals.checksum(data, spans)
                note = msgspec.structs.replace(note, blanked=spans, sha256=hashed)
            if note.origin:
                note = msgspec.structs.replace(note, renamed=dict(sorted(self.renamed.items())))
            yield piece, _without(note, self.terms), data
            offset = end

    def changes(self) -> bool:
        if not self.blanks and self.renamed == self.was_renamed:
            notes = originals.notes(self.path) if self.terms else ()
            return any(_without(note, self.terms) != note for note in notes)
        return any(note != piece.note or data != piece.data() for piece, note, data in self.after())

    def packed(self) -> Iterator[bytes]:
        """An unfinished last piece is left out: nobody can tell what it holds."""
        return (originals.pack(note, data) for _, note, data in self.after())


def _without(note: Note, terms: Terms) -> Note:
    """A note names folders, and the text may be part of such a name."""

    def clean(text: str) -> str:
        return blanked(text, terms.spans(text))

    origin = note.origin
    if origin:
        origin = msgspec.structs.replace(
            origin, path=clean(origin.path), cwd=origin.cwd and clean(origin.cwd)
        )
    repositories = {
        clean(cwd): Repository(clean(found.root), found.remote and clean(found.remote))
        for cwd, found in note.repositories.items()
    }
    return msgspec.structs.replace(note, origin=origin, repositories=repositories)
