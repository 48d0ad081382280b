"""How far each forgotten text reaches, so that the same words may be said again.

A text is taken from the records that its tombstone names. In a conversation that held it, it is
also taken from what was said before the `forget`, and from the client's repeats of that.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable

from everlog.blanking.stream import StreamCopy
from everlog.blanking.terms import Terms
from everlog.index.tombstones import Tombstone, ids_of, unblanked
from everlog.records import EPOCH, Record
from everlog.sources.builder import uncut

_RETELLINGS = ("compaction", "summary", "title")


def retells(record: Record) -> bool:
    """Whether a record is made from what was said earlier, by the client or by Everlog."""
    return record.echo or (record.type == "meta" and record.kind in _RETELLINGS)


class Text:
    """One forgotten text, and the records, sessions and streams that it is taken from."""

    def __init__(self, tombstone: Tombstone, *, everywhere: bool = False) -> None:
        self.tombstone, self.everywhere = tombstone, everywhere
        self.terms = Terms()  # empty until a copy that still has the text is met
        self.ids = set(tombstone.spans)  # of the records that lose it
        self.sessions: set[str] = set()  # that held it
        self.streams: set[str] = set()  # likewise, by name
        # A tombstone with only spans adds copies to an earlier one, and has no period of its own.
        self._until = (tombstone.until or EPOCH) if tombstone.places or tombstone.entries else EPOCH

    def names(self, record: Record) -> bool:
        return self.everywhere or not self.ids.isdisjoint(ids_of(record))

    def reaches(self, record: Record) -> bool:
        """For a record of a client's file that held the text."""
        earlier = record.ts <= self._until and not record.ts_inferred
        repeated = retells(record) and record.session in self.sessions
        return self.names(record) or earlier or repeated


class Texts:
    """All forgotten texts. A tombstone holds none, so each is learnt from a place that it names."""

    def __init__(self, tombstones: Iterable[Tombstone], given: str | None) -> None:
        self.all = [Text(tombstone) for tombstone in tombstones]
        if given:
            self.all.append(Text(Tombstone(), everywhere=True))
            self.all[-1].terms.add(given)
        self._by_id: dict[str, list[Text]] = defaultdict(list)
        for text in self.all:
            for id in {*text.tombstone.spans, *text.tombstone.entries}:
                self._by_id[id].append(text)

    def learn_from_record(self, record: Record, copy: StreamCopy | None) -> None:
        for text in [text for id in ids_of(record) for text in self._by_id.get(id, ())]:
            for form in (record, uncut(record)):
                for start, end in unblanked(form, text.tombstone.spans):
                    text.terms.learn(form.text[start:end])
            if record.session:
                text.sessions.add(record.session)
            if copy:
                text.streams.add(copy.name)

    def learn_from_places(self, copy: StreamCopy) -> None:
        for text in self.all:
            captured, start, end = text.tombstone.places.get(copy.name, (None, 0, 0))
            if captured == copy.origin.captured:
                text.terms.learn(copy.read(start, end))
                text.streams.add(copy.name)

    def learn_from_entry(self, latest: str, data: bytes) -> None:
        for text in self._by_id.get(latest, ()):
            for size, crc, start, end in text.tombstone.entries.get(latest, ()):
                if (size, crc) == (len(data), zlib.crc32(data[:start])):
                    text.terms.learn(data[start:end].decode("utf-8", "replace"))

    def held_by(self, streams: set[str], sessions: set[str]) -> list[Text]:
        return [
            text
            for text in self.all
            if text.everywhere or text.streams & streams or text.sessions & sessions
        ]


def terms_of(texts: Iterable[Text]) -> Terms:
    return Terms(text.terms for text in texts)
