"""Work out what tombstones take from a set of files. Reads only.

A tombstone holds no text. Whoever has a copy of what it names learns the text from that copy,
for as long as it takes to find its repeats.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from everlog.archive import Archive, log, originals
from everlog.blanking.history_lines import ForgottenPrompts, is_history
from everlog.blanking.quotes import Quotes
from everlog.blanking.stream import StreamCopy
from everlog.blanking.terms import Terms
from everlog.blanking.texts import Text, Texts, terms_of
from everlog.blanking.transcript import FirstPass, Transcript, latest_id
from everlog.errors import ArchiveDamaged
from everlog.index.tombstones import Tombstone, Tombstones, blanked
from everlog.ingest.ledger import Ledger
from everlog.ingest.source import SourceFile
from everlog.records import Record, Step
from everlog.sources import layouts, own
from everlog.sources.builder import uncut
from everlog.sources.fields import UNIQUE_ID, UUID

_MOST_QUOTES = 300_000  # lines; past that, only those of the dialogue are added
_FREE_TEXT = ("actor", "text", "model", "cwd", "repo", "remote", "branch", "tool", "path", "data")
_IDS = ("session", "agent", "call")
_AT_ONCE = 1 << 16  # bytes of the log that are passed over together
_SHORTEST_ID = 8  # a shorter text is in an id by chance


class Plan:
    """With a `text`, only that is looked for. Otherwise, all that the tombstones name."""

    def __init__(
        self, archive: Archive, ledger: Ledger, tombstones: Tombstones, text: str | None = None
    ) -> None:
        self.archive, self.ledger, self._tombstones = archive, ledger, tombstones
        self.stamps = archive.stamps()  # of every file, before any is read
        self._text_given = text is not None
        self._texts = Texts(tombstones.texts, text)
        self._terms, self._quotes = Terms(), Quotes()
        self._prompts = ForgottenPrompts(tombstones)
        self.streams: list[StreamCopy] = []  # those that change
        self._opened: list[StreamCopy] = []
        self.logs: list[str] = []
        self.found = Tombstone()  # what it found that no tombstone names yet
        self.damage: dict[str, str] = {}  # the files that could not be searched whole, and why
        self._first_passes: dict[Path, FirstPass] = {}
        self._sessions: set[str] = set()  # that lose records
        self._returned: set[str] = set()  # those of them of which a whole new copy has turned up
        self._asked: dict[str, bool] = {}  # for each sidecar, whether a record that stays needs it
        self._users: dict[str, list[Record]] = defaultdict(list)  # and the records that have it
        self._conversations: dict[str, set[str]] = defaultdict(set)  # the sessions in each stream

    def make(
        self,
        names: Iterable[str],
        sources: Mapping[Path, SourceFile | None],
        advance: Callable[[int], None] = lambda _: None,
    ) -> None:
        """Search these files. `sources` has, for some streams, the file that each is a copy of."""
        names, learn = sorted(names), not self._text_given
        logs = [name for name in names if name.split("/")[1] == "log"]
        copies = self._opened = self._open(set(names) - set(logs), sources)
        without_adapter = {copy.name: copy for copy in copies if not copy.adapter}
        with closing(Ledger(self.archive, scratch=True)) as scratch:
            scratch.take_sidecars(self.ledger)
            for name in logs if learn else ():
                for line in self.archive.log.lines(name):
                    if record := line.record:
                        self._learn(record)
                        _note_place(record, without_adapter)
            by_bytes: dict[int, list[Record]] = {}
            for copy in without_adapter.values() if learn else ():
                self._noting_damage(copy, lambda one, at: one.share_logged(by_bytes, at), scratch)
            for copy in copies if learn else ():
                self._noting_damage(copy, self._first_pass, scratch)
            self._terms = terms_of(self._texts.all)
            for copy in copies:
                self._noting_damage(copy, self._blank, scratch)
                advance(1)
        if self._terms or self._sessions:
            self.logs = [name for name in logs if self._changes(name)]
        advance(len(logs))

    def lines(self, name: str, on_change: Callable[[bytes, bytes], None]) -> Iterator[bytes]:
        """A day file's new version. Every line keeps its length, so every index stays valid."""
        with (self.archive.root / name).open("rb") as file:
            for old in file:
                if (new := self._line(old)) != old:
                    on_change(old, new)
                yield new

    def _open(self, names: set[str], sources: Mapping[Path, SourceFile | None]) -> list[StreamCopy]:
        copies = []
        # A history comes last, when the forgotten prompts are known.
        for name in sorted(names, key=lambda name: (is_history(name), name)):
            path = self.archive.root / name
            try:
                if (note := originals.first_note(path)) and note.origin:
                    copies.append(StreamCopy(path, note, note.origin, sources.get(path)))
            except ArchiveDamaged as error:
                self.damage[name] = str(error)
        return copies

    def _noting_damage(
        self, copy: StreamCopy, step: Callable[[StreamCopy, Ledger], None], scratch: Ledger
    ) -> None:
        try:
            step(copy, scratch)
        except ArchiveDamaged as error:
            self.damage[self.archive.name(copy.path)] = str(error)

    def _learn(self, record: Record, copy: StreamCopy | None = None) -> bool:
        """Note what a record shows of forgotten words, and say whether it is gone."""
        self._prompts.add(record)
        if copy and record.id and self._prompts.repeated_by(record):
            self.found.records.append(record.id)
            self._tombstones.records.add(record.id)
            self._sessions.add(record.session or "")
            return True
        if not record.id:
            return True  # and has been blanked
        if self._tombstones.gone(record):
            self._sessions.add(record.session or "")
            if record.type == "text" or len(self._quotes) < _MOST_QUOTES:
                forgotten = self._tombstones.forgotten_at(record)
                self._quotes.add_record(record, forgotten)
                if record.part and self._tombstones.gone(whole := uncut(record)):
                    self._quotes.add_record(whole, forgotten)
            return True
        self._texts.learn_from_record(record, copy)
        return False

    def _first_pass(self, copy: StreamCopy, scratch: Ledger) -> None:
        """Learn the forgotten texts from a stream, and which of its entries lose records."""
        self._texts.learn_from_places(copy)
        if not copy.parsed:
            return
        first_pass = self._first_passes[copy.path] = FirstPass(
            copy.origin.layout, whole=bool(copy.adapter)
        )
        latest = ""
        for entry in copy.entries(scratch):
            latest, data = latest_id(entry, latest), entry.data or b""
            self._texts.learn_from_entry(latest, data)
            records = [(record, self._learn(record, copy)) for record in entry.records]
            self._conversations[copy.name] |= {r.session for r in entry.records if r.session}
            first_pass.add(records)
            for key, text in entry.sidecars.items():
                found = [pair for pair in records if text.strip()[:200] in pair[0].text]
                self._users[key] += (msgspec.structs.replace(r, text="") for r, _ in found)
                users = [gone for _, gone in found]
                if not all(users):
                    self._asked[key] = True
                elif users:
                    self._asked.setdefault(key, False)
            if not copy.source:
                self._returned |= {r.session or "" for r, gone in records if gone and r.id}
        if not first_pass.touched:
            first_pass.entries.clear()
        one_session = copy.origin.layout in (layouts.LINES, layouts.NESTED)
        if one_session and copy.origin.client != own.CLIENT:
            for held in self._texts.held_by({copy.name}, set()):  # a fork has a session of its own
                held.sessions |= self._conversations[copy.name]

    def _texts_in(self, copy: StreamCopy) -> list[Text]:
        """The forgotten texts that this stream held, or another of its conversation."""
        origin, streams = copy.origin, {copy.name}
        if copy.parsed and copy.repeats and origin.layout == layouts.DOCUMENT:
            # Exports share bytes, and have to agree on which of them are blank.
            streams |= {
                other.name for other in self._opened if other.path.parent == copy.path.parent
            }
        sessions = {
            *UUID.findall(origin.path),
            *filter(UNIQUE_ID.fullmatch, self._conversations[copy.name]),
        }
        if origin.layout == layouts.NESTED:
            sessions |= self._sessions_of_document(copy)
        texts = self._texts.held_by(streams, sessions)
        if users := self._users.get(origin.sidecar or ""):
            return [
                text
                for text in self._texts.all
                if any(map(text.reaches if text in texts else text.names, users))
            ]
        return texts

    def _sessions_of_document(self, copy: StreamCopy) -> set[str]:
        """Its generations share bytes, so all lose the same. One without records goes by name."""
        name = PureWindowsPath(copy.origin.path).name.partition(".")[0]
        return {name, *self._conversations[copy.name]}

    def _blank(self, copy: StreamCopy, scratch: Ledger) -> None:
        """The second pass: choose the stream's blanks."""
        first_pass = self._first_passes.pop(copy.path, None)
        touched = bool(first_pass and first_pass.touched)
        texts = self._texts_in(copy) if self._terms else []
        copy.terms = terms_of(texts)
        found = next(copy.find(copy.terms), None)
        related = touched or self._mentions_session(copy)
        quotes = self._quotes if related and len(self._quotes) else None
        if copy.parsed and (found or related):
            transcript = Transcript(copy, self._tombstones, texts, quotes, scratch)
            transcript.plan(first_pass)
            self.found.records += sorted(transcript.drafts - self._tombstones.records)
            self._tombstones.records |= transcript.drafts
            if transcript.locator:
                latest, locator = transcript.locator
                self.found.entries[latest] = sorted({*self.found.entries.get(latest, ()), locator})
        elif not copy.parsed:
            self._blank_sidecar(copy, quotes)
        if copy.changes():
            self.streams.append(copy)
            if found and (place := self._place(copy)):
                self.found.places[copy.name] = (copy.origin.captured, *place)

    def _place(self, copy: StreamCopy) -> tuple[int, int] | None:
        """The bytes of one whole occurrence."""
        for offset, text in copy.find(copy.terms):
            for start, end in copy.terms.spans(text):
                before, inside = (
                    len(part.encode("utf-8", "surrogateescape"))
                    for part in (text[:start], text[start:end])
                )
                if any(blank.start <= offset + before < blank.end for blank in copy.blanks):
                    return offset + before, offset + before + inside
        return None

    def _mentions_session(self, copy: StreamCopy) -> bool:
        """Subagents and forks have the history of the session that they name."""
        if self._sessions & {*UUID.findall(copy.origin.path)}:
            return True
        if not (self._sessions and copy.parsed):
            return False
        if copy.origin.layout == layouts.NESTED:
            return bool(self._sessions & self._sessions_of_document(copy))
        if not copy.adapter:  # the log does not show which of its lines are copies
            return True
        head = next(copy.windows(0))[1][: 64 << 10].decode("utf-8", "replace")
        return bool(self._sessions & {*UUID.findall(head)})

    def _blank_sidecar(self, copy: StreamCopy, quotes: Quotes | None) -> None:
        origin = copy.origin
        needed = self._asked.get(origin.sidecar or "")
        abandoned = any(
            session in self._returned or origin.modified <= until.timestamp()
            for session in UUID.findall(origin.sidecar or origin.path)
            if (until := self._tombstones.sessions.get(session))
        )
        if needed is False or (abandoned and not needed):
            copy.blanks += copy.everything()
            return
        copy.blanks += copy.matches(copy.terms)
        later = origin.modified > self._quotes.latest.timestamp()
        if quotes and not (needed or later):
            copy.blanks += copy.blanks_where(lambda text: quotes.spans(text, ""))

    def _changes(self, name: str) -> bool:
        changed = False
        with (self.archive.root / name).open("rb") as file:
            while lines := file.readlines(_AT_ONCE):
                if self._sessions or self._terms.may_be_in(b"".join(lines)):
                    changed |= [self._line(line, note=True) for line in lines] != lines
        return changed

    def _line(self, line: bytes, *, note: bool = False) -> bytes:
        if not (self._sessions or self._terms.may_be_in(line)):
            return line
        record = log.decode(line)
        if record is None:
            # Torn or damaged. Its record is in the originals, so nothing is lost with it.
            text = line.decode("utf-8", "replace")
            found = self._terms.spans(text) or any(self._quotes.starts(text))
            return log.filler(len(line)) if found else line
        if self._tombstones.gone(record):
            return log.filler(len(line))
        if record.call in self._quotes.calls and (about := (record.data or {}).get("about")):
            # A refusal or an answer repeats the start of its call.
            record.data = {"about": blanked(about, [(0, len(about))])}
            line = log.encode(record, len(line))
        if record.type == "tombstone" or not self._terms.may_be_in(line):
            return line
        terms = terms_of(text for text in self._texts.all if text.names(record))
        spans = sorted(set(terms.spans(record.text)) - set(self._tombstones.spans(record)))
        clean = _censored(record, terms)
        if note and clean != record and (spans or not self._tombstones.spans(record)):
            named = self.found.spans.setdefault(record.id, [])
            named += (span for a, b in spans if (span := (len(record.text), a, b)) not in named)
        return line if clean == record else log.encode(clean, len(line))


def _note_place(record: Record, copies: Mapping[str, StreamCopy]) -> None:
    stream, _, line = (record.source or "").partition(":")
    if stream in copies and line.isdecimal():
        copies[stream].logged.setdefault(int(line), []).append(record)


def _censored(record: Record, terms: Terms) -> Record:
    changes = {name: _clean(getattr(record, name), terms) for name in (*_FREE_TEXT, "steps")}
    for name in _IDS:
        if value := getattr(record, name):
            spans = [(a, b) for a, b in terms.spans(value) if b - a >= _SHORTEST_ID]
            changes[name] = blanked(value, spans)
    if record.actor == record.role:
        del changes["actor"]
    if record.client == "everlog":  # there it is structure: ids, flags and priorities
        del changes["data"]
    return msgspec.structs.replace(record, **changes)


def _clean(value: Any, terms: Terms) -> Any:
    match value:
        case str():
            return blanked(value, terms.spans(value))
        case list():
            return [_clean(item, terms) for item in value]
        case dict():
            return {key: _clean(item, terms) for key, item in value.items()}
        case Step(op, path, text, old, every):
            return Step(op, _clean(path, terms), _clean(text, terms), _clean(old, terms), every)
    return value
