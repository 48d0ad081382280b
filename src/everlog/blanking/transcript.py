"""Decide, entry by entry, what a stream of conversation loses."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from everlog.blanking import blanks
from everlog.blanking.blanks import Blank, Order
from everlog.blanking.needles import Needles
from everlog.blanking.quotes import Quotes
from everlog.blanking.stream import Copy
from everlog.blanking.texts import Text, needles_of, retells
from everlog.index.tombstones import BLANK, Span, Tombstones, Witness
from everlog.ingest import reread
from everlog.ingest.ledger import Ledger
from everlog.records import Record
from everlog.sources import ADAPTERS, layouts, own


class Fate(Enum):
    NONE = "it has no records"
    GONE = "all its records are forgotten"
    MIXED = "some are"
    KEPT = "none is"


class Survey:
    """What a first reading of a stream shows."""

    def __init__(self, layout: str) -> None:
        self._layout = layout
        self.entries: list[list[tuple[str, bool]]] = []  # for each entry, and whether it is gone
        self.withdrawn: set[str] = set()  # such as a queued prompt, once it has been delivered
        self.touched = False

    def add(self, records: Iterable[tuple[Record, bool]]) -> None:
        self.entries.append([])
        for record, gone in records:
            self.touched |= gone
            if record.withdrawn:
                self.withdrawn.add(record.id)
            else:
                self.entries[-1].append((record.id, gone))

    def fates(self) -> list[Fate]:
        """An entry without records shares the fate of those around it, if they are all gone."""
        fates = []
        for ids in self.entries:
            gone = [gone for id, gone in ids if gone or id not in self.withdrawn]
            some = Fate.MIXED if any(gone) else Fate.KEPT
            fates.append(Fate.NONE if not gone else Fate.GONE if all(gone) else some)
        following = _carried(fates[::-1])[::-1]
        if self._layout == layouts.TEXT:  # a message shows only at the line after it
            return [*following[1:], Fate.NONE]
        return [
            Fate.GONE if {before, after} - {Fate.NONE} == {Fate.GONE} else fate
            for fate, before, after in zip(fates, _carried(fates), following, strict=True)
        ]


def _carried(fates: list[Fate]) -> list[Fate]:
    found = [Fate.NONE]
    for fate in fates:
        found.append(found[-1] if fate is Fate.NONE else fate)
    return found[1:]


class _Was(NamedTuple):
    """A record as it was parsed before blanking."""

    id: str
    session: str | None
    call: str | None
    shape: tuple[str, str]
    gone: bool
    text: int | None  # a hash of it, unless it is meant to change


class Transcript:
    def __init__(
        self,
        copy: Copy,
        tombstones: Tombstones,
        texts: list[Text],
        quotes: Quotes | None,
        scratch: Ledger,
    ) -> None:
        self._copy, self._tombstones, self._scratch = copy, tombstones, scratch
        self._texts, self._quotes = texts, quotes
        self._needles = copy.needles
        self._later = ""  # the texts of the records so far that have a needle and keep it
        self._was: dict[int, list[_Was]] = defaultdict(list)
        self.drafts: set[str] = set()  # withdrawn records that only repeated a forgotten one
        self.witness: tuple[str, Witness] | None = None

    def plan(self, survey: Survey | None) -> None:
        """Fill in the copy's blanks, and the ids that parsing will no longer arrive at."""
        copy = self._copy
        fates = survey.fates() if survey and survey.touched else []
        withdrawn = survey.withdrawn if survey else set()
        loose = copy.origin.layout == layouts.TEXT
        unread, anchor = [], ""
        kept: list[Span] = []  # the messages of a plain text that keep every needle
        message = 0  # where the next one starts
        for number, entry in enumerate(copy.entries(self._scratch)):
            fate = fates[number] if fates else Fate.KEPT
            blanked = len(copy.blanks)
            if entry.data is None:
                unread.append((entry, fate))
            elif loose:
                if fate is Fate.GONE:
                    text = entry.data.decode("utf-8", "surrogateescape")
                    copy.blanks += copy.plain_blanks(entry.start, text, [(0, len(text))])
                if entry.records:
                    if not self._needles_for(entry.records)[0]:
                        kept.append((message, entry.start))
                    message = entry.start
            elif not any(record.type == "tombstone" for record in entry.records):
                self._blank(entry, entry.data, fate, withdrawn)
            anchor = anchor_after(entry, anchor)
            if anchor and not self.witness and len(copy.blanks) > blanked:
                self._find_witness(anchor, entry, copy.blanks[blanked:])
            self._was[number] += map(self._remember, entry.records)
        if loose:
            hits = copy.matches(self._needles)
            copy.blanks += (hit for hit in hits if not any(a <= hit.start < b for a, b in kept))
        for entry, fate in unread:
            self._blank_unread(entry, fate)
        if copy.blanks or copy.was_renamed or (survey and survey.touched):
            copy.renamed = dict(self._renamed())

    def _blank(self, entry: reread.Entry, data: bytes, fate: Fate, withdrawn: set[str]) -> None:
        copy, layout, records = self._copy, self._copy.origin.layout, entry.records
        # In an export, a conversation never repeats another, and may be shared with other streams.
        apart = ADAPTERS[copy.origin.client].repeats and layout == layouts.DOCUMENT
        quotes = None if apart and fate is Fate.KEPT else self._quotes
        if quotes and not self._may_quote(quotes, records, data, withdrawn):
            quotes = None
        needles, earlier = (
            self._needles_for(records) if self._needles.may_be_in(data) else (Needles(), "")
        )
        if not (fate is Fate.GONE or quotes or needles):
            return
        said = "\0".join(["", *(record.text for record in records), ""])
        spared = "\0".join(
            record.text for record in records if not (self._gone(record) or record.id in withdrawn)
        )
        # A text that came from a sidecar may be blank already, and then shows none of its quotes.
        erase = fate is Fate.GONE or (fate is Fate.MIXED and bool(entry.sidecars))
        order = Order(needles, quotes, erase, said, spared, self._later, earlier)
        found = blanks.in_json(data, order, layout)
        copy.blanks += blanks.shifted(found, entry.start)
        for record in records if found else ():
            quoted = quotes and any(quotes.spans(record.text, ""))
            if record.id in withdrawn and record.text and (quoted or fate is Fate.GONE):
                self.drafts.add(record.id)

    def _may_quote(
        self, quotes: Quotes, records: list[Record], data: bytes, withdrawn: set[str]
    ) -> bool:
        """Whether lines like those of a forgotten record are quotes of it, here, and not chance."""
        if not records or any(
            self._gone(record)
            or record.id in withdrawn
            or record.call in quotes.calls
            or retells(record)
            for record in records
        ):
            return True
        return quotes.copied_in(blanks.values(data), min(record.ts for record in records))

    def _needles_for(self, records: list[Record]) -> tuple[Needles, str]:
        """The needles that an entry loses, and the texts of its records that lose one."""
        # Everlog's own stream is no conversation: it has the lines of every session and project.
        test = Text.names if self._copy.origin.client == own.CLIENT else Text.reaches
        found, earlier = set() if records else set(self._texts), []
        for record in records:
            reaching = [text for text in self._texts if test(text, record) or self._gone(record)]
            found.update(reaching)
            if losing := [text for text in reaching if text.needles.spans(record.text)]:
                earlier.append(record.text)
                for text in losing:
                    text.ids.add(record.id)
            elif self._needles.spans(record.text):
                self._later += f"{record.text}\0"
        return needles_of(found), "\0".join(earlier)

    def _find_witness(self, anchor: str, entry: reread.Entry, found: list[Blank]) -> None:
        data = entry.data or b""
        start, end = found[0].start - entry.start, found[0].end - entry.start
        text = data[start:end].decode("utf-8", "replace")
        if (0, len(text)) in self._needles.spans(text):
            self.witness = (anchor, (len(data), zlib.crc32(data[:start]), start, end))

    def _blank_unread(self, entry: reread.Entry, fate: Fate) -> None:
        """An entry past the limit of size has no records, and is searched as plain text."""
        copy = self._copy
        found = copy.everything() if fate is Fate.GONE else copy.matches(self._needles)
        copy.blanks += (Blank(max(a, entry.start), min(b, entry.end)) for a, b, _ in found)

    def _gone(self, record: Record) -> bool:
        return not record.id or record.id in self.drafts or self._tombstones.gone(record)

    def _remember(self, record: Record) -> _Was:
        text = None if self._needles.spans(record.text) else hash(record.text)
        shape = (record.type, record.role)
        return _Was(record.id, record.session, record.call, shape, self._gone(record), text)

    def _renamed(self) -> Iterator[tuple[str, str]]:
        """Parse the blanked bytes, and pair each record with the one that stood in its place."""
        copy = self._copy
        known = {was.id for found in self._was.values() for was in found}
        parts = ((note, data) for _, note, data in copy.after())
        for number, entry in enumerate(
            reread.entries(copy.path, copy.origin, parts, self._scratch)
        ):
            waiting = self._was[number]
            present = {record.id for record in entry.records}
            for record in entry.records:
                was = _take(waiting, record, present)
                if was is None:
                    if record.id not in known:
                        yield record.id, ""
                # What blanking has spoilt by the way must not replace the sound line in the log.
                elif was.gone or was.text not in (None, hash(record.text)):
                    yield record.id, ""
                else:
                    new, old = (record.id, record.session, record.call), was[:3]
                    # A value that was blanked itself has to stay so.
                    pairs = zip(new, old, strict=True)
                    yield from ((a, b) for a, b in pairs if a and b and a != b and BLANK not in a)


def anchor_after(entry: reread.Entry, anchor: str) -> str:
    """The id of the latest record so far, by which an entry is known in any copy of its file."""
    return (entry.records and entry.records[-1].id) or anchor


def _take(waiting: list[_Was], record: Record, present: set[str]) -> _Was | None:
    found = next((was for was in waiting if was.id == record.id), None) or next(
        (w for w in waiting if w.id not in present and w.shape == (record.type, record.role)), None
    )
    if found:
        waiting.remove(found)
    return found
