"""Decide, entry by entry, what a stream of conversation loses."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from everlog.blanking import blanks
from everlog.blanking.blanks import Blank, Removal
from everlog.blanking.quotes import Quotes
from everlog.blanking.rows import Rows
from everlog.blanking.stream import StreamCopy
from everlog.blanking.terms import Terms
from everlog.blanking.texts import Text, retells, terms_of
from everlog.index.tombstones import BLANK, Locator, Span, Tombstones
from everlog.ingest import reread
from everlog.ingest.ledger import Ledger
from everlog.records import Record
from everlog.sources import layouts, own


class Outcome(Enum):
    NONE = "it has no records"
    GONE = "all its records are forgotten"
    MIXED = "some are"
    KEPT = "none is"


class FirstPass:
    """What a first reading of a stream shows."""

    def __init__(self, layout: str, *, whole: bool = True) -> None:
        self._layout = layout
        self._whole = whole  # or else an entry may have records that were not seen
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

    def outcomes(self) -> list[Outcome]:
        """An entry without records shares the outcome of those around it, if they are all gone."""
        outcomes = []
        for ids in self.entries:
            gone = [gone for id, gone in ids if gone or id not in self.withdrawn]
            some = Outcome.MIXED if any(gone) else Outcome.KEPT
            outcomes.append(Outcome.NONE if not gone else Outcome.GONE if all(gone) else some)
        following = _carried(outcomes[::-1])[::-1]
        if self._layout == layouts.TEXT:  # a message shows only at the line after it
            return [*following[1:], Outcome.NONE]
        if not self._whole:
            return outcomes
        return [
            Outcome.GONE if {before, after} - {Outcome.NONE} == {Outcome.GONE} else outcome
            for outcome, before, after in zip(outcomes, _carried(outcomes), following, strict=True)
        ]


def _carried(outcomes: list[Outcome]) -> list[Outcome]:
    found = [Outcome.NONE]
    for outcome in outcomes:
        found.append(found[-1] if outcome is Outcome.NONE else outcome)
    return found[1:]


class _Parsed(NamedTuple):
    """A record as it was parsed before blanking."""

    id: str
    session: str | None
    call: str | None
    shape: tuple[str, str]
    gone: bool
    text: int | None  # a hash of it, unless it is meant to change


class Transcript:
    """Chooses the blanks of one stream of conversation."""

    def __init__(
        self,
        copy: StreamCopy,
        tombstones: Tombstones,
        texts: list[Text],
        quotes: Quotes | None,
        scratch: Ledger,
    ) -> None:
        self._copy, self._tombstones, self._scratch = copy, tombstones, scratch
        self._texts, self._quotes = texts, quotes
        self._terms = copy.terms
        self._rows = Rows(copy.origin.layout) if layouts.is_table(copy.origin.layout) else None
        self._later = ""  # the texts of the records so far that have a term and keep it
        self._was: dict[int, list[_Parsed]] = defaultdict(list)
        self.drafts: set[str] = set()  # withdrawn records that only repeated a forgotten one
        self.locator: tuple[str, Locator] | None = None

    def plan(self, first_pass: FirstPass | None) -> None:
        """Fill in the copy's blanks, and the ids that parsing will no longer arrive at."""
        copy = self._copy
        outcomes = first_pass.outcomes() if first_pass and first_pass.touched else []
        withdrawn = first_pass.withdrawn if first_pass else set()
        loose = copy.origin.layout == layouts.TEXT
        unread, latest = [], ""
        kept: list[Span] = []  # the messages of a plain text that keep every term
        message = 0  # where the next one starts
        for number, entry in enumerate(copy.entries(self._scratch)):
            outcome = outcomes[number] if outcomes else Outcome.KEPT
            blanked = len(copy.blanks)
            if entry.data is None:
                unread.append((entry, outcome))
            elif loose:
                if outcome is Outcome.GONE:
                    text = entry.data.decode("utf-8", "surrogateescape")
                    copy.blanks += copy.plain_blanks(entry.start, text, [(0, len(text))])
                if entry.records:
                    if not self._terms_for(entry.records)[0]:
                        kept.append((message, entry.start))
                    message = entry.start
            elif not any(record.type == "tombstone" for record in entry.records):
                self._blank(entry, entry.data, outcome, withdrawn)
            latest = latest_id(entry, latest)
            if latest and not self.locator and len(copy.blanks) > blanked:
                self._find_locator(latest, entry, copy.blanks[blanked:])
            self._was[number] += map(self._remember, entry.records)
        if loose:
            hits = copy.matches(self._terms)
            copy.blanks += (hit for hit in hits if not any(a <= hit.start < b for a, b in kept))
        for entry, outcome in unread:
            self._blank_unread(entry, outcome)
        if copy.blanks or copy.was_renamed or (first_pass and first_pass.touched):
            copy.renamed = ({} if copy.adapter else copy.was_renamed) | dict(self._renamed())

    def _blank(
        self, entry: reread.ParsedEntry, data: bytes, outcome: Outcome, withdrawn: set[str]
    ) -> None:
        copy, layout, records = self._copy, self._copy.origin.layout, entry.records
        if self._rows:
            self._rows.follow(data)
        # In an export, a conversation never repeats another, and may be shared with other streams.
        apart = copy.repeats and layout == layouts.DOCUMENT
        quotes = None if apart and outcome is Outcome.KEPT else self._quotes
        if quotes and not self._may_quote(quotes, records, data, withdrawn):
            quotes = None
        terms, earlier = self._terms_for(records) if self._terms.may_be_in(data) else (Terms(), "")
        if not (outcome is Outcome.GONE or quotes or terms):
            return
        said = "\0".join(["", *(record.text for record in records), ""])
        spared = "\0".join(
            record.text for record in records if not (self._gone(record) or record.id in withdrawn)
        )
        # A text that came from a sidecar may be blank already, and then shows none of its quotes.
        erase = outcome is Outcome.GONE or (outcome is Outcome.MIXED and bool(entry.sidecars))
        removal = Removal(terms, quotes, erase, said, spared, self._later, earlier)
        found = (
            self._rows.blanks(data, removal)
            if self._rows
            else blanks.in_json(data, removal, layout)
        )
        copy.blanks += blanks.shifted(found, entry.start)
        for record in records if found else ():
            quoted = quotes and any(quotes.spans(record.text, ""))
            if record.id in withdrawn and record.text and (quoted or outcome is Outcome.GONE):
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

    def _terms_for(self, records: list[Record]) -> tuple[Terms, str]:
        """The terms that an entry loses, and the texts of its records that lose one."""
        # Everlog's own stream is no conversation: it has the lines of every session and project.
        test = Text.names if self._copy.origin.client == own.CLIENT else Text.reaches
        found, earlier = set() if records else set(self._texts), []
        for record in records:
            reaching = [text for text in self._texts if test(text, record) or self._gone(record)]
            found.update(reaching)
            if losing := [text for text in reaching if text.terms.spans(record.text)]:
                earlier.append(record.text)
                for text in losing:
                    text.ids.add(record.id)
            elif self._terms.spans(record.text):
                self._later += f"{record.text}\0"
        return terms_of(found), "\0".join(earlier)

    def _find_locator(self, latest: str, entry: reread.ParsedEntry, found: list[Blank]) -> None:
        """Note where the entry has a whole term, so that other machines can learn it there."""
        data = entry.data or b""
        start, end = found[0].start - entry.start, found[0].end - entry.start
        text = data[start:end].decode("utf-8", "replace")
        if (0, len(text)) in self._terms.spans(text):
            self.locator = (latest, (len(data), zlib.crc32(data[:start]), start, end))

    def _blank_unread(self, entry: reread.ParsedEntry, outcome: Outcome) -> None:
        """An entry past the limit of size has no records, and is searched as plain text."""
        copy = self._copy
        found = copy.everything() if outcome is Outcome.GONE else copy.matches(self._terms)
        copy.blanks += (Blank(max(a, entry.start), min(b, entry.end)) for a, b, _ in found)

    def _gone(self, record: Record) -> bool:
        return not record.id or record.id in self.drafts or self._tombstones.gone(record)

    def _remember(self, record: Record) -> _Parsed:
        text = None if self._terms.spans(record.text) else hash(record.text)
        shape = (record.type, record.role)
        return _Parsed(record.id, record.session, record.call, shape, self._gone(record), text)

    def _renamed(self) -> Iterator[tuple[str, str]]:
        """Parse the blanked bytes, and pair each record with the one that stood in its place."""
        copy = self._copy
        known = {was.id for found in self._was.values() for was in found}
        parts = ((note, data) for _, note, data in copy.after())
        for number, entry in enumerate(copy.entries_in(parts, self._scratch)):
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


def latest_id(entry: reread.ParsedEntry, latest: str) -> str:
    """The id of the latest record so far, by which an entry is known in any copy of its file."""
    return (entry.records and entry.records[-1].id) or latest


def _take(waiting: list[_Parsed], record: Record, present: set[str]) -> _Parsed | None:
    found = next((was for was in waiting if was.id == record.id), None) or next(
        (w for w in waiting if w.id not in present and w.shape == (record.type, record.role)), None
    )
    if found:
        waiting.remove(found)
    return found
