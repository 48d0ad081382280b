"""Read the tombstones, which say what was forgotten, and tell if any is yet to be applied."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from everlog import disk, stores
from everlog.archive import Archive, machine
from everlog.index import Index
from everlog.index.scope import Scope
from everlog.records import EPOCH, LABEL, Record
from everlog.records import Span as Span

BLANK = "*"
Locator = tuple[int, int, int, int]  # an entry's size, the CRC of its bytes before a span, the span


class Tombstone(msgspec.Struct, omit_defaults=True):
    """A tombstone's `data`. It says where forgotten text was, and never what."""

    records: list[str] = []
    # With all that they said up to this time, whether or not it had been captured.
    sessions: dict[str, datetime] = {}
    # By id: the length of the record's text, which tells its revisions apart, then a span of it.
    spans: dict[str, list[tuple[int, int, int]]] = {}
    # By stream: when it was first captured, then one span of its source.
    places: dict[str, tuple[float, int, int]] = {}
    # By the id of the latest record at that point: for text that a source has and no record.
    entries: dict[str, list[Locator]] = {}
    # What is said after this time is never blanked. By default, the tombstone's own time.
    until: datetime | None = None


class Tombstones:
    """All tombstones together."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.records: set[str] = set()
        self.sessions: dict[str, datetime] = {}
        self.texts: list[Tombstone] = []  # those that blank a text
        self.latest = EPOCH  # when something was last forgotten
        self._times: dict[str, datetime] = {}  # when each of `records` was forgotten
        self._located: set[str] = set()
        self._spans: dict[str, list[tuple[int, int, int]]] = defaultdict(list)

    def refresh(self, index: Index) -> bool:
        """Read the new tombstones from the index. Returns whether there are any, old or new."""
        known = set(self.ids)
        for id, n in _tombstones(index).items():
            if id not in known and (record := index.record(n)):
                tombstone = msgspec.convert(record.data or {}, Tombstone)
                tombstone.until = tombstone.until or record.ts
                self.add(tombstone)
                self.ids.append(id)
        return bool(self.ids)

    def add(self, tombstone: Tombstone) -> None:
        self.latest = max(self.latest, tombstone.until or EPOCH)
        self.records.update(tombstone.records)
        self._times |= dict.fromkeys(tombstone.records, tombstone.until or EPOCH)
        for session, until in tombstone.sessions.items():
            self.sessions[session] = max(until, self.sessions.get(session, until))
        for id, spans in tombstone.spans.items():
            self._spans[id] += spans
        self._located.update(tombstone.entries)
        if tombstone.spans or tombstone.places or tombstone.entries:
            self.texts.append(tombstone)

    def gone(self, record: Record) -> bool:
        """Whether the whole record was forgotten, by its id, with its whole, proof or session."""
        if not self.records.isdisjoint(ids_of(record)) or self.takes_proof_of(record):
            return True
        until = self.sessions.get(record.session or "")
        of_it = record.type == LABEL or record.client not in ("generic", "everlog")
        return bool(until and record.ts <= until and of_it)

    def takes_proof_of(self, record: Record) -> bool:
        """Whether a curated fact or a summary has lost any of the words that it rests on."""
        match record.type, record.data:
            case "fact", {"read": list(ids)}:  # a summary, which may retell any of these turns
                return any(id in self.records or id in self._spans for id in map(str, ids))
            case "fact", {"quote": {"record": str(id), "span": [int(start), int(end)]}, **rest}:
                blanks = self._spans.get(id, ())
                return not self.records.isdisjoint((id, rest.get("accepted_by"))) or any(
                    start < last and first < end for _, first, last in blanks
                )
        return False

    def forgotten_at(self, record: Record) -> datetime:
        """When a record that is `gone` was forgotten."""
        times = filter(None, map(self._times.get, ids_of(record)))
        return next(times, None) or self.sessions.get(record.session or "", EPOCH)

    def has_blanks(self, record: Record) -> bool:
        """Whether a tombstone names a text in it."""
        return any(id in self._spans for id in ids_of(record))

    def spans(self, record: Record) -> list[Span]:
        """The forgotten parts of its text that this copy of a record still has."""
        return list(unblanked(record, self._spans))

    def holds(self, record: Record) -> bool:
        """Whether the record, or the source around it, may have something that was forgotten."""
        return record.id in self._located or self.gone(record) or bool(self.spans(record))

    def censored(self, record: Record) -> Record | None:
        """The record with its forgotten parts blanked, or None if all of it was forgotten."""
        if self.gone(record):
            return None
        return msgspec.structs.replace(record, text=blanked(record.text, self.spans(record)))


def ids_of(record: Record) -> tuple[str, ...]:
    """The ids by which a tombstone may name a record: its own, and that of its whole."""
    return (record.id, record.part.id) if record.part else (record.id,)


def unblanked(record: Record, spans: Mapping[str, list[tuple[int, int, int]]]) -> Iterator[Span]:
    """Find a tombstone's spans in a record's text, where they are not blank yet."""
    size = len(record.text)
    found = [(start, end) for length, start, end in spans.get(record.id, ()) if length == size]
    if part := record.part:
        shift = 0
        for first, last in part.spans:
            found += [
                (max(start, first) - first + shift, min(end, last) - first + shift)
                for length, start, end in spans.get(part.id, ())
                if length == part.length and start < last and first < end
            ]
            shift += last - first + 1
    return (span for span in dict.fromkeys(found) if not is_blank(record.text[slice(*span)]))


def is_blank(text: str) -> bool:
    """Whether a text is blanked. Line ends and the marks that start Aider's lines may remain."""
    return not text.strip(f"{BLANK}#> \t\r\n")


def blanked(text: str, spans: Iterable[Span]) -> str:
    parts, size = [], 0
    for start, end in sorted(spans):
        if end > size:
            parts += [text[size:start], BLANK * (end - max(start, size))]
            size = end
    return "".join([*parts, text[size:]])


class Applied(msgspec.Struct):
    """The tombstones that were applied last time, and the files as they were then."""

    tombstones: set[str] = set()
    files: dict[str, disk.Stamp] = {}

    @classmethod
    def load(cls, home: Path) -> "Applied":
        try:
            return msgspec.json.decode(cls.path(home).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def save(self, home: Path) -> None:
        disk.replace(self.path(home), msgspec.json.encode(self, order="deterministic"))

    @staticmethod
    def path(home: Path) -> Path:
        return home / stores.APPLIED.path


def pending(archive: Archive, index: Index, *, look: bool, originals: bool = True) -> bool:
    """Whether a tombstone is new or, with `look`, a file has arrived that one may concern."""
    if not (ids := _tombstones(index)):
        return False
    applied = Applied.load(archive.home)
    if not ids.keys() <= applied.tombstones:
        return True
    own = f"{machine.named(archive.home)}/"
    for name, stamp in archive.stamps(originals=originals).items() if look else ():
        old = applied.files.get(name)
        # What this machine appends is checked as it is parsed.
        appended = not old or (old[0] == stamp[0] and old[1] < stamp[1])
        if stamp != old and not (appended and name.startswith(own) and name.count(".") == 1):
            return True
    return False


def _tombstones(index: Index) -> dict[str, int]:
    return dict(Scope().of_type("tombstone").rows(index, "id, n"))
