"""Find the lines of a client's `history.jsonl` that repeat a forgotten prompt.

They have ids of their own, so no tombstone names them, and they may arrive after the `forget`.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from everlog.archive import Archive, originals
from everlog.errors import ArchiveDamaged
from everlog.index.tombstones import Tombstones, is_blank
from everlog.records import Record
from everlog.sources import history

_AT_ONCE = timedelta(seconds=3)  # within which a client writes both lines
_QUEUED = timedelta(hours=1)


def is_history(name: str) -> bool:
    """Whether a file of the archive is the copy of a history."""
    return name.split("/")[-2] in history.ADAPTERS


def evidence(
    archive: Archive, names: set[str], sources: Mapping[Path, object], files: Iterable[str]
) -> set[str]:
    """The streams that have lost prompts, if a history that has no blanks yet is among `names`."""
    found = set()
    if any(is_history(name) and not sources.get(archive.root / name) for name in names):
        for name in (name for name in files if "/originals/" in name):
            with suppress(ArchiveDamaged):  # `verify` reports it
                if (note := originals.first_note(archive.root / name)) and note.renamed:
                    found.add(name)
    return found


class ForgottenPrompts:
    """The prompts of transcripts that are gone or have blanks, in order of time."""

    def __init__(self, tombstones: Tombstones) -> None:
        self._tombstones = tombstones
        self._prompts: list[Record] = []

    def add(self, record: Record) -> None:
        typed = (record.role == "user" or record.kind == "command") and record.kind != history.KIND
        if typed and (self._is_gone(record) or self._tombstones.has_blanks(record)):
            insort(self._prompts, record, key=_time)

    def repeated_by(self, line: Record) -> bool:
        if line.kind != history.KIND or self._tombstones.has_blanks(line):
            return False
        first = bisect_left(self._prompts, line.ts - _QUEUED, key=_time)
        last = bisect_left(self._prompts, line.ts + _QUEUED, key=_time)
        return any(self._repeats(line, said) for said in self._prompts[first:last])

    def _repeats(self, line: Record, said: Record) -> bool:
        at_once = abs(line.ts - said.ts) <= _AT_ONCE
        if line.session != said.session and not history.same_place(line, said):
            return False
        if line.session not in (None, said.session):
            return at_once and bool(history.pairs([line], [said]))
        if is_blank(said.text):  # only its time and its length are left
            return at_once or (len(line.text.encode()) == len(said.text) and line.ts <= said.ts)
        if self._is_gone(said) and history.pairs([line], [said]):
            return line.ts <= said.ts + timedelta(minutes=1)
        return history.blanked_form(line, said) and line.ts <= self._tombstones.latest

    def _is_gone(self, record: Record) -> bool:
        return not record.id or self._tombstones.gone(record)


def _time(record: Record) -> datetime:
    return record.ts
