"""What the tombstones say, and whether this home still has to act on them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from everlog.archive import Archive, disk, machine
from everlog.index import Index
from everlog.records import EPOCH, OWN_TYPES, Record

BLANK = "*"
Span = tuple[int, int]
Stamp = tuple[int, int, int]  # inode, size, time of the last change
Witness = tuple[int, int, int, int]  # an entry's size, the CRC of its bytes before a span, the span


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
    entries: dict[str, list[Witness]] = {}
    # What is said after this time is never blanked. By default, the tombstone's own time.
    until: datetime | None = None


class Tombstones:
    """All tombstones together."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.records: set[str] = set()
        self.sessions: dict[str, datetime] = {}
        self.texts: list[Tombstone] = []  # those that blank a text
        self._times: dict[str, datetime] = {}  # when each of `records` was forgotten
        self._witnessed: set[str] = set()
        self._spans: dict[str, list[tuple[int, int, int]]] = defaultdict(list)

    def refresh(self, index: Index) -> bool:
        """Read those that are new, and say whether there are any at all."""
        known = set(self.ids)
        for id, n in _tombstones(index).items():
            if id not in known and (record := index.record(n)):
                stone = msgspec.convert(record.data or {}, Tombstone)
                stone.until = stone.until or record.ts
                self.add(stone)
                self.ids.append(id)
        return bool(self.ids)

    def add(self, stone: Tombstone) -> None:
        self.records.update(stone.records)
        self._times |= dict.fromkeys(stone.records, stone.until or EPOCH)
        for session, until in stone.sessions.items():
            self.sessions[session] = max(until, self.sessions.get(session, until))
        for id, spans in stone.spans.items():
            self._spans[id] += spans
        self._witnessed.update(stone.entries)
        if stone.spans or stone.places or stone.entries:
            self.texts.append(stone)

    def gone(self, record: Record) -> bool:
        if record.id in self.records:
            return True
        until = self.sessions.get(record.session or "")
        return bool(until and record.ts <= until and record.client not in ("generic", "everlog"))

    def forgotten_at(self, record: Record) -> datetime:
        """For a record that is gone."""
        return self._times.get(record.id) or self.sessions.get(record.session or "", EPOCH)

    def has_blanks(self, record: Record) -> bool:
        """Whether a tombstone names a text in it."""
        return record.id in self._spans

    def spans(self, record: Record) -> list[Span]:
        """The forgotten parts of its text that this copy of a record still has."""
        return [
            (start, end)
            for length, start, end in self._spans.get(record.id, ())
            if length == len(record.text) and not is_blank(record.text[start:end])
        ]

    def holds(self, record: Record) -> bool:
        """Whether the record, or the source around it, may have something that was forgotten."""
        return record.id in self._witnessed or self.gone(record) or bool(self.spans(record))

    def censored(self, record: Record) -> Record | None:
        if self.gone(record):
            return None
        return msgspec.structs.replace(record, text=blanked(record.text, self.spans(record)))


def is_blank(text: str) -> bool:
    """Blanking spares line ends, and the marks with which Aider starts a line."""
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
    files: dict[str, Stamp] = {}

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
        return home / "index" / "swept.json"


def pending(archive: Archive, index: Index, *, look: bool, originals: bool = True) -> bool:
    """Whether a tombstone is new or, with `look`, a file has arrived that one may concern."""
    if not (ids := _tombstones(index)):
        return False
    swept = Applied.load(archive.home)
    if not ids.keys() <= swept.tombstones:
        return True
    own = f"{machine.named(archive.home)}/"
    for name, stamp in stamps(archive, originals=originals) if look else ():
        old = swept.files.get(name)
        # What this machine appends is checked as it is parsed.
        appended = not old or (old[0] == stamp[0] and old[1] < stamp[1])
        if stamp != old and not (appended and name.startswith(own) and name.count(".") == 1):
            return True
    return False


def stamps(archive: Archive, *, originals: bool = True) -> Iterator[tuple[str, Stamp]]:
    """Day files and streams, with the conflict copies that a sync tool has made of them."""
    for pattern, suffix in (("*/log/", ".jsonl"), ("*/originals/*/", ".zst"))[: 1 + originals]:
        for folder in archive.root.glob(pattern):
            prefix = archive.name(folder)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if suffix in entry.name and entry.name[0] not in ".~":
                        facts = entry.stat()
                        stamp = (facts.st_ino, facts.st_size, facts.st_mtime_ns)
                        yield f"{prefix}/{entry.name}", stamp


def _tombstones(index: Index) -> dict[str, int]:
    query = f"SELECT id, n FROM records WHERE type IN {OWN_TYPES} AND type = 'tombstone'"
    return dict(index.rows(query))
