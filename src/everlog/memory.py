"""The public API. Every surface is a thin layer over `Memory`."""

import json
import os
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

import apsw
import msgspec

from everlog import config, export, models
from everlog.archive import Archive
from everlog.errors import BadInput, ModelUnavailable, StorageFailed
from everlog.index import Index, blocks, browse, schema, update
from everlog.index.browse import Context, Session, Stats
from everlog.index.update import Progress
from everlog.recall import MODES, ORDERS, Recall, Request, listing
from everlog.recall.answer import Answer
from everlog.recall.filters import Filters, Narrowed, Time, narrow, period
from everlog.recall.layers import Layers, mostly_not_english
from everlog.records import TYPES, Record, encodable

if TYPE_CHECKING:
    from everlog.archive.restore import Restored
    from everlog.ingest import Writer
    from everlog.ingest.report import Report

StrPath = str | os.PathLike[str]

LONGEST_QUERY = 100_000  # characters
_LARGEST_COUNT = 2**31


class Embedded(msgspec.Struct):
    embedded: int  # turns, in this run
    waiting: int
    model: str
    notices: list[str]


class Memory:
    """One home: its archive and its index. Safe to share between threads and processes."""

    def __init__(self, home: StrPath | None = None, timezone: str | None = None) -> None:
        self.home = config.find_home(home)
        self._mutex = threading.RLock()
        with self._guarded():
            self._archive = Archive(self.home)
            self._config = config.load(self.home)
            self.zone = config.find_zone(timezone or self._config.timezone)
            self._index = Index(self.home / "index" / "index.db", self._archive.log, self.zone)
        self._layers = Layers(self._index, config.model_cache())
        self._caught_up = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._mutex:
            if "_writer" in self.__dict__:
                self._writer.close()
            self._index.close()

    # Keep

    def ingest(
        self, path: StrPath | Iterable[StrPath], *, progress: Progress | None = None
    ) -> "Report":
        """Store files, folders or zips. Their conversations are searchable on return."""
        from everlog.ingest import files

        paths = [path] if isinstance(path, str | os.PathLike) else path
        with self._guarded(), ExitStack() as zips:
            found = files.named(paths, self.home, zips)
            return self._writer.take(found, progress, trust_stamps=False)

    def sync(self, *, progress: Progress | None = None) -> "Report":
        """Store what is new in the clients' own folders."""
        from everlog.ingest import files

        with self._guarded():
            return self._writer.take(files.of_clients(), progress, trust_stamps=True)

    def add(
        self,
        text: str,
        role: str = "user",
        session: str | None = None,
        *,
        ts: datetime | str | float | None = None,
        actor: str | None = None,
        model: str | None = None,
        type: str | None = None,
    ) -> Record:
        """Store one message. It is on disk, and searchable, on return."""
        from everlog.sources import fields, generic

        said = fields.moment(datetime.now(UTC) if ts is None else ts, self.zone)
        if said is None:
            raise BadInput(f"{ts!r} is not an ISO 8601 or epoch time from 1970 on.")
        if not isinstance(text, str):
            raise BadInput("The text must be a string.")
        _choose("role", role, generic.ROLES)
        _choose("type", type or "text", TYPES)
        entry = {"ts": said.isoformat(), "actor": actor, "role": role, "type": type, "text": text}
        entry |= {"model": model, "session": session}
        # A lone surrogate is written as its JSON escape, so the originals lose nothing.
        line = json.dumps(entry, ensure_ascii=False, default=str).encode(
            "utf-8", "backslashreplace"
        )
        with self._guarded():
            return self._writer.add(line + b"\n")

    def embed(
        self,
        model: str | None = None,
        *,
        limit: int | None = None,
        reranker: bool = False,
        progress: Progress | None = None,
    ) -> Embedded:
        """Catch the vectors up, newest turn first. The only call that may download anything."""
        from everlog.index import vectors

        with self._reading():
            stored = blocks.model(self._index)
            name = model or self._config.model.embedder or (stored[0] if stored else "default")
            embedder = self._layers.embedder(name, fetch=True)
            if reranker:
                self._layers.reranker(fetch=True)
            notices = []
            if embedder.name == models.DEFAULT_EMBEDDER and mostly_not_english(self._index):
                notices.append(
                    "This history is largely not in English: "
                    "`everlog embed --model multilingual` will suit it better."
                )
        with self._guarded():
            done = vectors.embed(self._index, embedder, self._archive.lock, progress, limit)
            return Embedded(done, blocks.waiting(self._index), embedder.name, notices)

    def restore(self, to: StrPath) -> "Restored":
        """Write every ingested file below `to`, byte for byte. Overwrites nothing."""
        from everlog.archive.restore import restore

        with self._guarded():
            return restore(self._archive, Path(to).expanduser())

    def rebuild(self, *, progress: Progress | None = None) -> Stats:
        """Recreate the index from the log alone. Vectors need `embed` afterwards."""
        with self._guarded():
            with self._archive.lock():
                try:
                    update.rebuild(self._index, progress)
                except apsw.CorruptError:
                    self._index.reset()
                    update.rebuild(self._index, progress)
            return self.stats()

    def reparse(self, *, progress: Progress | None = None) -> "Report":
        """Recreate records from the originals, and store those that are new or better."""
        with self._guarded():
            return self._writer.reparse(progress)

    def export(self, format: str = "markdown", **filters: Unpack[Filters]) -> Iterator[str]:
        """The chosen records in time order, as pieces of text to write one after another."""
        _choose("format", format, export.FORMATS)
        return export.FORMATS[format](self.records(**filters), self.zone)

    # Find

    def recall(
        self,
        question: str,
        *,
        now: Time | None = None,
        limit: int = 10,
        offset: int = 0,
        mode: str = "hybrid",
        order: str = "time",
        also: str | Iterable[str] = (),
        cwd: StrPath | None = None,
        explain: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The records that best answer a question, from the time that it names.

        `also` takes other phrasings or a guessed answer. The project at `cwd` gets a nudge.
        """
        _choose("mode", mode, MODES)
        _choose("order", order, ORDERS)
        with self._reading():
            moment = self._now(now)
            request = Request(
                _query(question),
                moment,
                narrow(self._index, filters, moment),
                *_page(limit, offset),
                mode=mode,
                order=order,
                typed=bool(filters.get("type")),
                also=[_query(text) for text in ([also] if isinstance(also, str) else also or ())],
                cwd=Path(cwd).resolve() if cwd else None,
                explain=explain,
            )
            return self._told(Recall(self._index, self._layers, request).answer())

    def search(
        self,
        text: str,
        *,
        limit: int = 10,
        offset: int = 0,
        regex: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The latest records that hold `text`, letter case aside, in time order."""
        with self._reading():
            scope, window, _ = self._narrow(filters)
            answer = listing.search(self._index, _query(text), scope, *_page(limit, offset), regex)
            answer.window = window
            return self._told(answer)

    def timeline(
        self,
        *,
        limit: int = 50,
        offset: int = 0,
        everything: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The dialogue in order, or with `everything`, all records."""
        with self._reading():
            scope, window, _ = self._narrow(filters)
            if not everything and not filters.get("type"):
                scope = scope.dialogue()
            answer = listing.in_order(self._index, scope, *_page(limit, offset))
            answer.window = window
            return self._told(answer)

    def show(self, id: str, *, context: int = 2) -> Context:
        """A whole record, with up to `context` records of its session on each side."""
        with self._reading():
            return browse.context(self._index, _query(id), _page(1, context)[1])

    def sessions(
        self, *, limit: int = 20, offset: int = 0, **filters: Unpack[Filters]
    ) -> list[Session]:
        """The most recently active first."""
        with self._reading():
            return browse.sessions(self._index, self._narrow(filters).scope, *_page(limit, offset))

    def records(self, **filters: Unpack[Filters]) -> Iterator[Record]:
        """Every chosen record, in time order."""
        with self._reading():
            numbers = self._narrow(filters).scope.select(self._index, tail="ORDER BY ts, n")
        return self._stream(numbers)

    def stats(self) -> Stats:
        with self._reading():
            unparsed = self._writer.ledger.problem_count()
            return browse.stats(self._index, self.home, unparsed)

    # Plumbing

    @cached_property
    def _writer(self) -> "Writer":
        from everlog.ingest import Writer

        return Writer(self._archive, self._index, self.zone.key)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """The boundary at which the system's errors become Everlog's."""
        with self._mutex:
            try:
                yield
            except apsw.CorruptError as error:
                raise StorageFailed(
                    "The index is damaged; `everlog rebuild` recreates it."
                ) from error
            except (OSError, apsw.Error) as error:
                raise StorageFailed(
                    f"{self.home} could not be used ({error}); what it holds is safe."
                ) from error

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """One consistent view of the index. A reader never waits for a writer."""
        with self._guarded():
            if not self._caught_up:
                self._catch_up()
            with self._index.db:
                yield

    def _catch_up(self) -> None:
        lag = update.lag(self._index)
        if lag.grown or lag.shrunk:
            with self._archive.lock(wait=False) as held:
                if not held:
                    self._index.notice("Another process is writing, so this may be stale.")
                    return
                self._writer.follow_log()
        self._caught_up = True

    def _stream(self, numbers: list[int]) -> Iterator[Record]:
        for n in numbers:
            with self._guarded():
                record = self._index.record(n, strict=True)
            if record:
                yield record

    def _now(self, given: Time | None) -> datetime:
        clock = datetime.now(self.zone)
        return clock if given is None else period(given, clock).start.astimezone(self.zone)

    def _narrow(self, filters: Filters) -> Narrowed:
        return narrow(self._index, filters, self._now(None))

    def _told(self, answer: Answer) -> Answer:
        answer.notices += self._index.take_notices()
        return answer


def _choose(name: str, value: str, options: Collection[str]) -> None:
    if value not in options:
        raise BadInput(f"The {name} must be one of {', '.join(options)}, not {value!r}.")


def _page(limit: int, offset: int) -> tuple[int, int]:
    if limit < 0 or offset < 0:
        raise BadInput("A limit, offset or count cannot be negative.")
    return min(limit, _LARGEST_COUNT), min(offset, _LARGEST_COUNT)


def _query(text: str) -> str:
    if len(text) > LONGEST_QUERY:
        raise BadInput(f"A query may have up to {LONGEST_QUERY:,} characters.")
    return encodable(text)
