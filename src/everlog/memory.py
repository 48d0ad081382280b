"""The public API. Each method checks its arguments, and hands over to the package for the job.

Those packages are imported on first use, since a command should load only what it needs.
"""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from datetime import date, datetime
from functools import cached_property, partial, wraps
from itertools import islice
from pathlib import Path
from typing import (
    IO,
    TYPE_CHECKING,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Self,
    TypeVar,
    Unpack,
    cast,
    overload,
)

from everlog import arguments, paths
from everlog.errors import ArchiveDamaged, BadInput, NotFound
from everlog.home import Home
from everlog.home.fallback import Fallback
from everlog.index import browse
from everlog.index.browse import Context, Stats
from everlog.index.filters import Filters, Time
from everlog.index.scope import session_number
from everlog.index.update import Progress
from everlog.origin import SPOKEN, Origin
from everlog.paths import StrPath
from everlog.recall import MODES, ORDERS, listing
from everlog.recall.answer import Answer, with_notices
from everlog.recall.ask import ask, guess_answer
from everlog.records import Record, micros

if TYPE_CHECKING:
    from everlog.archive.restore import Restored
    from everlog.backup import Backup
    from everlog.briefing.brief import Briefing
    from everlog.briefing.context import TurnContext
    from everlog.briefing.marks import Mark
    from everlog.briefing.recent import Now
    from everlog.commits import Commit
    from everlog.curation.api import Curation
    from everlog.decisions import Decision
    from everlog.embedding import Embedded
    from everlog.episodes.episodes import Episode
    from everlog.facts.fact import Fact, Facts, Remembered
    from everlog.forget.report import Forgotten
    from everlog.home.users import Users
    from everlog.index.overview import Choices, Conversation, KnownFile
    from everlog.index.sessions import Session
    from everlog.index.usage import TokenUse
    from everlog.ingest.report import Report
    from everlog.integrity.verify import Verified
    from everlog.mcp.functions import Tools
    from everlog.recall.commands import Command
    from everlog.replay.files import FileStory
    from everlog.replay.history import History
    from everlog.replay.states import FileDiff, FileState
    from everlog.resume.api import Resumption
    from everlog.secrets.listing import Secret
    from everlog.status import Status

P = ParamSpec("P")
T = TypeVar("T")


def _writes(method: Callable[Concatenate[Memory, P], T]) -> Callable[Concatenate[Memory, P], T]:
    """The method survives a damaged index."""

    @wraps(method)
    def call(self: Memory, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._home.recovering(lambda: method(self, *args, **kwargs))

    return call


def _reads(method: Callable[Concatenate[Memory, P], T]) -> Callable[Concatenate[Memory, P], T]:
    """The method stores nothing. It survives a damaged index, and a full or read-only disk."""

    @wraps(method)
    def call(self: Memory, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def read(home: Home) -> T:
            memory = copy.copy(self)
            memory._home = home
            return home.recovering(lambda: method(memory, *args, **kwargs))

        return self._fallback.answer(read)

    return call


class Memory:
    """One home: its archive and its index. Safe to share between threads and processes."""

    def __init__(self, home: StrPath | None = None, timezone: str | None = None) -> None:
        opened = Home(home, timezone)
        self._use(opened, Fallback(opened))

    def _use(self, home: Home, fallback: Fallback) -> None:
        self._home, self._fallback = home, fallback
        self.home, self.zone = home.path, home.zone

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the files and the models. A user's memory opens again if it is used."""
        if "_users" in vars(self):
            self._users.close()
        self._fallback.close()
        self._home.close()

    # Users

    def for_user(self, id: str) -> Self:
        """The memory of one person, apart from this one and from every other person's.

        Any string is a safe id. It is cheap to ask for each request, and needs no closing.
        """
        home = self._users.home(id)
        memory = object.__new__(type(self))
        memory._use(home, home.fallback)
        return memory

    def users(self) -> list[str]:
        """The ids of the users who have stored something."""
        return self._users.ids()

    def forget_user(self, id: str) -> bool:
        """Destroy all that a user has stored, with no way back. False if there was nothing."""
        return self._users.erase(id)

    @cached_property
    def _users(self) -> Users:
        from everlog.home.users import Users

        return Users(self._home)

    # Keep

    @_writes
    def ingest(
        self,
        path: StrPath | IO[bytes] | Iterable[StrPath | IO[bytes]],
        *,
        date_order: str | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Store files, folders, archives or open binary files. They are searchable on return.

        `date_order`, `dmy` or `mdy`, settles dates such as 01/02/2026 in generic files.
        """
        from everlog.ingest import files
        from everlog.sources import dates

        arguments.choose("date order", date_order or dates.ORDERS[0], dates.ORDERS)
        single = isinstance(path, str | os.PathLike) or hasattr(path, "read")
        named = cast("Iterable[StrPath | IO[bytes]]", [path] if single else path)
        with self._home.guarded(), ExitStack() as zips:
            found = files.named(named, paths.outermost(self.home), zips)
            report = self._home.capture(
                found, progress, trust_stamps=False, date_order=date_order, parallel=True
            )
        if report.stored or report.revised:
            self._expire_views()
        return report

    @_writes
    def sync(self, with_: StrPath | None = None, *, progress: Progress | None = None) -> Report:
        """Store what is new in the clients' own folders.

        `with_` is another home or its archive, a shared folder, or HOST:PATH. Both sides then
        get what they lack, and the report also counts the files `received` and `sent`.
        """
        from everlog.exchange import place, rounds, rsync

        where = None if with_ is None else place.parse(with_)
        place.check_same_person(where, self.home)
        with self._home.guarded():
            rsync.drop_abandoned(self.home)
            report = self._home.capture(progress=progress, parallel=True)
            if report.stored or report.revised:
                self._expire_views()
            return rounds.Exchange(self._home, report, progress).run(where) if where else report

    def catch_up(self) -> str | None:
        """Sync, if this home follows the clients and it can be done quickly.

        Returns a notice if the memory stays behind the clients' files.
        """
        from everlog.integrity import freshness

        return freshness.catch_up(self._home, self.sync)

    @overload
    def add(
        self,
        text: str,
        role: str = ...,
        session: str | None = ...,
        *,
        ts: datetime | str | float | None = ...,
        actor: str | None = ...,
        model: str | None = ...,
        type: str | None = ...,
        cwd: StrPath | None = ...,
        id: str | None = ...,
    ) -> Record: ...

    @overload
    def add(
        self,
        text: Iterable[Any],
        *,
        session: str | None = ...,
        ts: datetime | str | float | None = ...,
        model: str | None = ...,
        cwd: StrPath | None = ...,
        id: str | None = ...,
        ids: Iterable[str] | None = ...,
    ) -> list[Record]: ...

    def add(
        self,
        text: str | Iterable[Any],
        role: str = "user",
        session: str | None = None,
        *,
        ts: datetime | str | float | None = None,
        actor: str | None = None,
        model: str | None = None,
        type: str | None = None,
        cwd: StrPath | None = None,
        id: str | None = None,
        ids: Iterable[str] | None = None,
    ) -> Record | list[Record]:
        """Store one text, or one or more messages. All is on disk, and searchable, on return.

        Messages have OpenAI's or Anthropic's shape, and may hold tool calls and their results.
        With an `id` for the call, `ids` for the messages, or an `id` in each of them, a message
        that comes again with the same id, session and content is stored only once.
        """
        from everlog.home import messages

        given = messages.Given(role, session, ts, actor, model, type, cwd, id, ids)
        return self._home.recovering(lambda: messages.add(self._home, text, given))

    @_reads
    def messages(self, session: str, *, limit: int | None = None) -> list[dict[str, Any]]:
        """A session's messages, or the last `limit` of them, as they were given to `add`.

        A tool call or result is left out if its other half is forgotten or before the limit.
        Dialogue that came another way has only `role` and `content`. Nothing is masked.
        """
        from everlog.home import messages

        return messages.read(self._home, session, limit)

    @_writes
    def rewind(self, session: str, count: int | None = 1) -> list[dict[str, Any]]:
        """Take the last messages, or with None all, out of what `messages` gives, and give them.

        They stay in the memory, where only `forget` destroys them.
        """
        from everlog.home import messages

        return messages.rewind(self._home, session, count)

    @_writes
    def embed(
        self,
        model: str | None = None,
        *,
        limit: int | None = None,
        reranker: bool = False,
        progress: Progress | None = None,
    ) -> Embedded:
        """Catch the vectors up, newest turn first. No other method downloads a model."""
        from everlog import embedding

        return embedding.catch_up(self._home, model, limit, reranker=reranker, progress=progress)

    def _embed_some(self) -> None:
        from everlog import embedding

        embedding.keep_up(self._home)

    @_writes
    def rebuild(self, *, progress: Progress | None = None) -> Stats:
        """Recreate the index from the log alone. Unchanged records keep their vectors."""
        self._home.rebuild_index(progress)
        return self.stats()

    @_writes
    def reparse(self, *, progress: Progress | None = None) -> Report:
        """Recreate records from the originals, and store those that are new or better."""
        with self._home.guarded():
            return self._home.writer.reparse(progress)

    @_reads
    def restore(self, to: StrPath) -> Restored:
        """Write every ingested file below `to`, byte for byte. Overwrites nothing."""
        from everlog.archive.restore import restore

        with self._home.guarded():
            self._home.undo_stale_copies()
            with suppress(ArchiveDamaged):  # which must not stand in the way of a rescue
                self._home.catch_up()  # a tombstone may have arrived
            return restore(self._home.archive, Path(to).expanduser())

    def export(
        self, format: str = "markdown", *, mask: bool | None = None, **filters: Unpack[Filters]
    ) -> Iterator[str]:
        """The chosen records in time order, as pieces of text to write one after another.

        `format` is "markdown", "jsonl" or "html". `mask` hides likely credentials; by default,
        only in HTML.
        """
        from everlog import export
        from everlog.export import api

        arguments.choose("format", format, export.FORMATS)
        records = partial(self.records, **filters)
        sessions = partial(self.sessions, limit=sys.maxsize, **filters)
        return api.pieces(format, mask, records, sessions, self.zone)

    # Find

    @_reads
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
        episodes: bool = True,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The records that best answer a question, from the time that it names.

        The `mode` "auto" is "hybrid" with a quick pass of the reranker, if that has been fetched.
        `also` takes other phrasings or a guessed answer. The project at `cwd` is favoured.
        With `episodes`, the answer also holds those that its best hits are part of.
        """
        arguments.choose("mode", mode, MODES)
        arguments.choose("order", order, ORDERS)
        question = arguments.query(question)
        phrasings = [arguments.query(text) for text in arguments.listed(also or ())]
        if mode == "deep" and not phrasings:
            phrasings += filter(None, [guess_answer(self._home, question)])
        limit, offset = arguments.page(limit, offset)
        if mode != "words":
            self._embed_some()
        with self._home.reading() as index:
            answer = ask(
                self._home,
                question,
                filters,
                now=now,
                limit=limit,
                offset=offset,
                mode=mode,
                order=order,
                also=phrasings,
                cwd=paths.resolved(cwd),
                explain=explain,
            )
            if episodes and any(hit.cwd for hit in answer.hits):
                from everlog.episodes import lookup

                lookup.attach(index, answer)
            return with_notices(answer, index)

    @_reads
    def search(
        self,
        text: str,
        *,
        limit: int = 10,
        offset: int = 0,
        regex: bool = False,
        whole_first: bool = True,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The latest records that hold `text`, letter case aside, in time order.

        With `whole_first`, those that hold it only inside longer words come on the last pages.
        With `regex`, a pattern that is too slow raises `BadInput` after 10 seconds.
        """
        text, page = arguments.query(text), arguments.page(limit, offset)
        with self._home.reading() as index:
            scope, window, _ = self._home.narrow(filters)
            answer = listing.search(index, text, scope, *page, regex, whole_first)
            answer.window = window
            return with_notices(answer, index)

    @_reads
    def commands(
        self,
        query: str = "",
        *,
        looks: bool = False,
        now: Time | None = None,
        limit: int = 5,
        offset: int = 0,
        cwd: StrPath | None = None,
        **filters: Unpack[Filters],
    ) -> list[Command]:
        """How something was run before: the shell commands that match, with variants as one.

        `looks` adds those that only read files. The project at `cwd` is favoured.
        """
        from everlog.recall import commands

        query, (limit, offset) = arguments.query(query), arguments.page(limit, offset)
        page, moment = slice(offset, offset + limit), self._home.now(now)
        with self._home.reading() as index:
            narrowed = self._home.narrow(filters, moment)
            here, models = paths.resolved(cwd), self._home.models
            return commands.matching(
                index, query, narrowed, moment, page, looks=looks, cwd=here, models=models
            )

    @_reads
    def timeline(
        self,
        *,
        limit: int = 50,
        offset: int = 0,
        everything: bool = False,
        **filters: Unpack[Filters],
    ) -> Answer:
        """The dialogue in order, or with `everything`, all records."""
        with self._home.reading() as index:
            scope, window, _ = self._home.narrow(filters)
            spoken = (filters.get("origin") or Origin.HUMAN) in SPOKEN
            if spoken and not everything and not filters.get("type"):
                scope = scope.dialogue()
            answer = listing.in_order(index, scope, *arguments.page(limit, offset))
            answer.window = window
            return with_notices(answer, index)

    @_reads
    def show(self, id: str, *, context: int = 2) -> Context:
        """A whole record, with up to `context` records of its session on each side."""
        with self._home.reading() as index:
            return browse.context(index, arguments.query(id), arguments.page(1, context)[1])

    @_reads
    def records(self, **filters: Unpack[Filters]) -> Iterator[Record]:
        """Every chosen record, in time order."""
        with self._home.reading() as index:
            numbers = self._home.narrow(filters).scope.select(index, tail="ORDER BY ts, n")
        return self._home.stream(numbers)

    # Browse

    @_reads
    def sessions(
        self,
        *,
        starred: bool = False,
        tag: str | Iterable[str] = (),
        limit: int = 20,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Session]:
        """The most recently active first: all, or those that are `starred` and have each `tag`."""
        from everlog.index import labels, sessions

        tags = [arguments.query(one) for one in arguments.listed(tag or ())]
        with self._home.reading() as index:
            scope = labels.narrowed(index, self._home.narrow(filters).scope, starred, tags)
            return sessions.latest(index, scope, *arguments.page(limit, offset))

    @_writes
    def label(
        self,
        session: str,
        *,
        name: str | None = None,
        star: bool | None = None,
        tag: str | Iterable[str] = (),
        untag: str | Iterable[str] = (),
    ) -> Session:
        """Rename, star or tag a session. What is not given stays as it is.

        An empty `name` brings the session's own title back.
        """
        from everlog.home import labelling

        tags = arguments.listed(tag or ()), arguments.listed(untag or ())
        found = labelling.change(self._home, arguments.query(session), name, star, *tags)
        self._expire_views()
        return found

    @_reads
    def tokens(
        self, by: str | Iterable[str] = ("day", "project", "model"), **filters: Unpack[Filters]
    ) -> list[TokenUse]:
        """The tokens that the transcripts report, with each request counted once.

        They are grouped `by` any of "day", "project", "model" and "client"; by none, in one sum.
        """
        from everlog.index import usage

        groups = arguments.listed(by)
        for group in groups:
            arguments.choose("grouping", group, usage.GROUPS)
        with self._home.reading() as index:
            return usage.grouped(index, self._home.narrow(filters).scope, groups)

    @_reads
    def conversation(
        self, session: str = "", *, around: str | None = None, page: int = 1, size: int = 150
    ) -> Conversation:
        """A page of a session's records or, with `around`, the page that holds this record.

        Records that have no session share the one called "".
        """
        from everlog.index import overview

        if page < 1 or size < 1:
            raise BadInput("Pages count from 1, and hold at least one record.")
        with self._home.reading() as index:
            if around is None:
                number = session_number(index, arguments.query(session))
            else:
                record = browse.context(index, arguments.query(around), 0).record
                number, before = overview.position(index, record.id)
                page = before // size + 1
            found = overview.conversation(index, number, page, arguments.page(size, 0)[0])
        if found is None:
            raise NotFound(f"The session {session!r} has no records.")
        return found

    @_reads
    def activity(self, **filters: Unpack[Filters]) -> dict[date, int]:
        """How many turns of dialogue each active day had, in the memory's zone and in order.

        Undated turns belong to no day.
        """
        from everlog.index import overview

        with self._home.reading() as index:
            return overview.days(index, self._home.narrow(filters).scope.dialogue().dated())

    @_reads
    def choices(self) -> Choices:
        """The projects, clients and tags that the memory knows."""
        from everlog.index import overview

        with self._home.reading() as index:
            return overview.choices(index)

    @_reads
    def files(
        self, text: str = "", *, limit: int = 50, offset: int = 0, **filters: Unpack[Filters]
    ) -> list[KnownFile]:
        """The files that conversations changed and whose path holds `text`, the latest first."""
        from everlog.index import overview

        text, page = arguments.query(text), arguments.page(limit, offset)
        with self._home.reading() as index:
            return overview.files(index, self._home.narrow(filters).scope, text, *page)

    @_reads
    def stats(self) -> Stats:
        """How much the memory holds, and how much of it is embedded."""
        with self._home.reading() as index:
            return browse.stats(index, self.home, self._home.writer.ledger.problem_count())

    @_reads
    def take_notices(self) -> list[str]:
        """The notices that no answer has carried yet, such as a guess at a project's name.

        Ask after a call that returns a plain list, as `sessions`, `records` and `files` do.
        """
        with self._home.guarded():
            return self._home.index.take_notices()

    # Reconstruct

    @_reads
    def replay(
        self,
        path: StrPath,
        at: Time | None = None,
        session: str | None = None,
        *,
        lines: tuple[int, int] | str | None = None,
        cwd: StrPath | None = None,
        project: str | None = None,
        masked: bool = False,
    ) -> FileState:
        """A file as it was at a time, a record's id or a commit's hash; by default, as last seen.

        `path` may be relative to `cwd` or to `project`, or just the end of a path. With `session`,
        it is the file as that session last saw it by then. `lines` is (40, 45) or "40-45".
        `masked` hides the credentials that the whole file shows, and keeps its line numbers.
        """
        from everlog.replay.files import RecordedFile

        with self._home.reading():
            file = RecordedFile.find(self._home, path, session, cwd, project)
            return file.state(at, lines, masked=masked)

    @_reads
    def diff(
        self,
        path: StrPath,
        since: Time,
        at: Time | None = None,
        session: str | None = None,
        *,
        cwd: StrPath | None = None,
        project: str | None = None,
        masked: bool = False,
    ) -> FileDiff:
        """How a file differs between two moments, each as `replay` takes it."""
        from everlog.replay.files import RecordedFile

        with self._home.reading():
            file = RecordedFile.find(self._home, path, session, cwd, project)
            return file.diff(since, at, masked=masked)

    @_reads
    def history(
        self,
        path: StrPath,
        at: Time | None = None,
        session: str | None = None,
        *,
        line: int | None = None,
        limit: int = 20,
        offset: int = 0,
        cwd: StrPath | None = None,
        project: str | None = None,
        masked: bool = False,
    ) -> History:
        """The changes to a file up to `at`, the latest first; or the one that wrote `line`.

        They are those in all of the project's clones and worktrees.
        `masked` hides credentials in the diffs and the line. The records stay as they are stored.
        """
        from everlog.replay.files import RecordedFile

        if line is not None and line < 1:
            raise BadInput("Lines count from 1.")
        with self._home.reading():
            file = RecordedFile.find(self._home, path, session, cwd, project)
            if line:
                return file.blame(at, line, masked=masked)
            return file.changes(at, *arguments.page(limit, offset), masked=masked)

    @_reads
    def file_story(self, path: str, at: str | None = None) -> FileStory:
        """`replay` and the whole `history` in one pass. `path` is as `files` gives it."""
        from everlog.replay.files import RecordedFile

        with self._home.reading():
            return RecordedFile.exactly(self._home, arguments.query(path)).story(at)

    @_reads
    def commits(
        self,
        query: str = "",
        *,
        everything: bool = False,
        limit: int = 20,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Commit]:
        """Commits by hash, pull request ("#22") or words of the message, the latest first.

        `everything` adds the other git operations: pushes, merges, checkouts and so on.
        """
        from everlog import commits

        with self._home.reading() as index:
            scope = self._home.narrow(filters).scope
            found = commits.latest(index, scope, arguments.query(query), everything)
            return _page(found, limit, offset)

    @_reads
    def episodes(
        self,
        query: str = "",
        *,
        status: str | None = None,
        everything: bool = False,
        now: Time | None = None,
        limit: int = 10,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Episode]:
        """Problems with their attempts and fixes as they stood at `now`, the latest first.

        `query` is words that an episode must hold, or the id of one of its records. `status` is
        "open", "resolved" or "closed". `everything` adds the routine and the closed ones.
        """
        from everlog.episodes import episodes

        arguments.choose("status", status or "open", episodes.STATUSES)
        with self._home.reading() as index:
            moment = self._home.now(now)
            scope = self._home.narrow(filters, moment).scope
            words = arguments.query(query)
            found = episodes.find(index, scope, words, status, micros(moment), everything)
            return _page(found, limit, offset)

    @_writes
    def close_episode(self, id: str, reason: str = "", *, reopen: bool = False) -> Episode:
        """Close the episode that holds the record with this id or, with `reopen`, open it again."""
        from everlog.episodes import closures, lookup

        with self._home.reading() as index:
            episode = lookup.by_id(index, arguments.query(id))
        closures.write(self._home, episode, arguments.query(reason), closed=not reopen)
        self._expire_views()
        with self._home.reading() as index:
            return lookup.by_id(index, episode.id)

    @_reads
    def episodes_of(self, ids: Iterable[str]) -> dict[str, Episode]:
        """The episode of each of these records that is part of one, by the record's id."""
        from everlog.episodes import lookup

        with self._home.reading() as index:
            return lookup.of_records(index, ids)

    @_reads
    def status(
        self, project: str | None = None, *, cwd: StrPath | None = None, now: Time | None = None
    ) -> Status:
        """Where a project stood at `now`. It is named loosely, or is the one that holds `cwd`."""
        from everlog.status import status

        name, folder = project and arguments.query(project), paths.resolved(cwd) or Path.cwd()
        with self._home.reading() as index:
            found = status(index, name, folder, self._home.now(now))
            found.notices += index.take_notices()
            return found

    # Continue

    @_reads
    def context(
        self,
        prompt: str,
        session: str | None = None,
        *,
        budget: int = 4000,
        window: int | Iterable[Any] | None = None,
        project: str | None = None,
        cwd: StrPath | None = None,
        now: Time | None = None,
    ) -> TurnContext:
        """All that a model should see with this prompt: the time, marks, facts and earlier lines.

        Its `text` is masked, fenced, dated, and at most `budget` bytes long. It leaves out what
        the caller sends anyway: by default all of `session`, or else the `window`, which is a list
        of messages or texts, or the number of the session's last messages.
        """
        from everlog.briefing import context

        if not isinstance(prompt, str):
            raise BadInput("The prompt must be a string.")
        self._curate_some()
        self._embed_some()
        folder = paths.resolved(cwd)
        request = context.Request(prompt, session, window, budget, project, folder, now)
        return context.compose(self._home, request)

    def tools(
        self, format: str = "openai", *, session: str | None = None, cwd: StrPath | None = None
    ) -> Tools:
        """The MCP tools as function definitions. Their `call(name, arguments)` runs one.

        `format` is "openai", "openai-responses" or "anthropic". `session` is the calling one.
        """
        from everlog.mcp.functions import Tools

        return Tools(self, format, session, paths.resolved(cwd))

    @_reads
    def now(
        self, *, project: str | None = None, cwd: StrPath | None = None, now: Time | None = None
    ) -> Now:
        """Where we are in a project, given by name or by a folder in it; otherwise in all."""
        from everlog.briefing import recent
        from everlog.briefing.snapshot import Snapshot
        from everlog.views import spool

        spooled = spool.read(self._home.path)
        with self._home.reading() as index:
            snapshot = Snapshot(index, self._home.now(now))
            root = snapshot.project(project, paths.resolved(cwd))
            return recent.now(self._home, snapshot, root, spooled)

    @_reads
    def brief(
        self,
        *,
        project: str | None = None,
        cwd: StrPath | None = None,
        now: Time | None = None,
        bytes: int | None = None,
    ) -> Briefing:
        """What a fresh session should know of a project, given by name or by a folder in it.

        With neither, or outside every project, it covers the whole conversation.
        """
        from everlog.briefing import brief
        from everlog.briefing.snapshot import Snapshot
        from everlog.views import prepare

        if bytes is not None and bytes < brief.SMALLEST:
            raise BadInput(f"A briefing needs at least {brief.SMALLEST} bytes.")
        with self._home.reading() as index:
            root = Snapshot(index, self._home.now(now)).project(project, paths.resolved(cwd))
        self._curate_some()
        if now is None and bytes is None:
            found = prepare.briefing(self._home, root)
        else:
            found = brief.compose(self._home, root, now, bytes)
        found.notices += index.take_notices()
        return found

    @_writes
    def resume(
        self,
        wanted: str = "",
        *,
        client: str | None = None,
        cwd: StrPath | None = None,
        must_run: bool = False,
    ) -> Resumption:
        """Prepare to continue a session, and give the command that does. It is not started.

        `wanted` is a session's or a record's id, or a question; by default, the last session of
        the project at `cwd`. Files that the session's client has lost are put back. With `client`,
        the command opens a new session there, with a `handoff`. With `must_run`, a client that is
        not installed is an error, and nothing is restored.
        """
        from everlog.resume import api

        folder = paths.resolved(cwd) or Path.cwd()
        behind = self.catch_up()
        found = api.prepare(self._home, arguments.query(wanted), folder, client, must_run=must_run)
        found.notices += filter(None, [behind])
        return found

    @_reads
    def handoff(
        self, wanted: str = "", *, cwd: StrPath | None = None, bytes: int | None = None
    ) -> str:
        """The masked text with which any assistant can carry on a session, chosen as by `resume`.

        `take_notices` then says which session a question has led to.
        """
        from everlog.resume import api

        folder = paths.resolved(cwd) or Path.cwd()
        return api.handoff_text(self._home, arguments.query(wanted), folder, bytes)

    @_reads
    def decisions(
        self, query: str = "", *, limit: int = 20, offset: int = 0, **filters: Unpack[Filters]
    ) -> list[Decision]:
        """What the user answered, refused, approved or accepted, the latest first.

        Curated decisions are among them. `query` is words that a decision must hold.
        """
        from everlog import decisions
        from everlog.facts import api

        with self._home.reading() as index, api.standing(self._home) as standing:
            scope = self._home.narrow(filters).scope
            found = decisions.latest(index, scope, standing.curated(), arguments.query(query))
            return _page(found, limit, offset)

    @_reads
    def marks(self, *, done: bool = False, project: str | None = None) -> list[Mark]:
        """The open topic marks, the most pressing first; with `done`, the finished ones too.

        With `project`, only those that show there.
        """
        from everlog.briefing import marks
        from everlog.briefing.snapshot import Snapshot

        with self._home.reading() as index:
            snapshot = Snapshot(index, self._home.now())
            found = marks.of_project(snapshot, project) if project else marks.read(snapshot)
        return [mark for mark in found if done or not mark.done]

    @_writes
    def mark(
        self,
        topic: str,
        *,
        priority: str | None = None,
        flag: bool | None = None,
        done: bool | None = None,
        cwd: StrPath | None = None,
        literal: bool = False,
    ) -> Mark:
        """Add a topic mark, or change the one with this topic or id.

        A new mark belongs to the project at `cwd`. Outside every project, it shows everywhere.
        With `literal`, `topic` is never taken for an id.
        """
        from everlog.briefing import marks
        from everlog.views import prepare

        arguments.choose("priority", priority or "normal", marks.PRIORITIES)
        mark = marks.write(self._home, topic, priority, flag, done, paths.resolved(cwd), literal)
        prepare.where_we_are(self._home)
        return mark

    @_writes
    def note(
        self,
        text: str,
        *,
        actor: str | None = None,
        role: str = "user",
        session: str | None = None,
        cwd: StrPath | None = None,
        project: str | None = None,
    ) -> Record:
        """Store a handoff note: what was done, where things stand and what is left.

        It belongs to `project`, named exactly, or else to the one at `cwd`.
        """
        from everlog.briefing.snapshot import Snapshot

        arguments.choose("role", role, ("user", "assistant"))
        if isinstance(text, str) and not text.strip():
            raise BadInput("A note needs some text.")
        name = project and arguments.query(project)
        with self._home.reading() as index:
            folder = Snapshot(index, self._home.now()).owning(paths.resolved(cwd), name)
        note = self._home.add("note", text, role=role, actor=actor, session=session, cwd=folder)
        self._expire_views()
        return note

    # Standing facts

    @_reads
    def facts(
        self,
        project: str | None = None,
        cwd: StrPath | None = None,
        now: Time | None = None,
        *,
        question: str = "",
        scope: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        dismissed: bool = False,
        explain: bool = False,
    ) -> Facts:
        """The facts that stand at `now`, best first: the global ones, and those of a project.

        That is `project`, or else the one at `cwd`; with neither, all projects.
        `scope="global"` leaves projects out. With `dismissed`, the dismissed facts are given.
        With a `question`, only the facts that bear on it are given, the closest first.
        """
        from everlog.facts import api

        count, offset = arguments.page(1 if limit is None else limit, offset)
        arguments.choose("scope", scope or "global", ("global",))
        page = slice(offset, None if limit is None else offset + count)
        self._curate_some()
        if question := arguments.query(question).strip():
            self._embed_some()
        with api.standing(self._home, project, cwd, now, only_global=bool(scope)) as known:
            return api.answering(
                self._home, known, question, page, dismissed=dismissed, explain=explain
            )

    @_writes
    def add_fact(
        self,
        text: str,
        project: str | None = None,
        cwd: StrPath | None = None,
        *,
        role: str = "user",
        session: str | None = None,
    ) -> Fact:
        """State a fact of `project`, or else of the one at `cwd`; with neither, a global one."""
        from everlog.facts import api

        arguments.choose("role", role, ("user", "assistant"))
        fact = api.add(self._home, text, project, cwd, role=role, session=session)
        self._expire_views()
        return fact

    @_writes
    def remember(
        self,
        statement: str,
        *,
        kind: str,
        quote: str,
        scope: str | None = None,
        replaces: str | Iterable[str] = (),
        closes: str | Iterable[str] = (),
        project: str | None = None,
        cwd: StrPath | None = None,
        session: str | None = None,
    ) -> Remembered:
        """Store an assistant's one-line statement, if the user typed or accepted `quote`.

        `kind` is "rule", "decision", "preference", "personal" or "to-do". `scope` is "global" or
        "project": that is `project`, or the one at `cwd`, or else the quoted conversation's.
        `replaces` and `closes` take the ids of facts and of to-dos. `session` is searched first.
        """
        from everlog.facts.remember import Request
        from everlog.views import waiting

        request = Request(
            statement=statement,
            kind=kind,
            quote=quote,
            scope=scope,
            replaces=arguments.listed(replaces or ()),
            closes=arguments.listed(closes or ()),
            project=project,
            cwd=str(paths.resolved(cwd)) if cwd else None,
            session=session,
        )
        remembered = waiting.store_or_hold(self._home, request)
        self._expire_views()
        return remembered

    @_writes
    def curate(
        self,
        project: str | None = None,
        session: str | None = None,
        *,
        limit: int | None = None,
        again: bool = False,
        progress: Progress | None = None,
    ) -> Curation:
        """Have the optional language model read finished sessions, the newest first.

        It stops after `limit` sessions, or near the daily token cap. `limit=0` only estimates what
        is waiting. `again` includes the sessions whose reply could not be read.
        """
        from everlog.curation import api

        arguments.page(limit or 1, 0)
        with self._home.reading():
            scope = self._home.narrow({"project": project, "session": session}).scope
        done = api.curate(self._home, scope, limit, progress, again=again)
        if done.stored:
            self._expire_views()
        return done

    def _curate_some(self) -> None:
        """One request now and then, for an app that has a language model and runs no worker."""
        if self._home.language_model.enabled:
            from everlog.curation import api

            if api.curate_some(self._home, 1).stored:
                self._expire_views()

    def pin_fact(self, id: str) -> Fact:
        """Put a fact first, and keep it standing whatever is said later."""
        return self._mark_fact("pin", id)

    def dismiss_fact(self, id: str) -> Fact:
        """Stop showing a fact and its repeats. The words stay in the archive."""
        return self._mark_fact("dismiss", id)

    def reset_fact(self, id: str) -> Fact:
        """Undo a pin or a dismissal."""
        return self._mark_fact("reset", id)

    @_writes
    def _mark_fact(self, op: Literal["pin", "dismiss", "reset"], id: str) -> Fact:
        from everlog.facts import api

        fact = api.mark(self._home, op, arguments.query(id))
        self._expire_views()
        return fact

    # Trust

    @_writes
    def verify(self, *, repair: bool = False, progress: Progress | None = None) -> Verified:
        """Check the originals, the log and the index, each against the one before.

        `repair` recreates what can be derived, and sets damaged bytes aside.
        """
        from everlog.integrity import repair as integrity

        if repair:
            return integrity.check_and_repair(self._home, progress)
        return self._fallback.answer(
            lambda home: home.recovering(lambda: integrity.check(home, progress)), checking=True
        )

    @_writes
    def forget(
        self,
        ids: str | Iterable[str] = (),
        *,
        text: str | None = None,
        preview: bool = False,
        previewed: Forgotten | None = None,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> Forgotten:
        """Destroy records, chosen by id or by filters, or one literal text wherever it stands.

        There is no way back. With `preview`, it only says what would go. Pass that answer as
        `previewed`, and nothing goes that it did not name.
        """
        from everlog.forget.request import forget

        named = arguments.listed(ids)
        found = forget(self._home, named, text, filters, preview, previewed, progress)
        self._expire_views()  # it captures first, also for a preview
        return found

    def secrets(self, **filters: Unpack[Filters]) -> list[Secret]:
        """The likely credentials in the chosen records, masked, with the ids that hold them."""
        from everlog.secrets import listing

        return listing.gather(self.records(**filters))

    @_writes
    def backup(
        self,
        file: StrPath,
        *,
        recipients: str | Iterable[str] = (),
        passphrase: str | None = None,
        progress: Progress | None = None,
    ) -> Backup:
        """Write the archive, its users' and the settings to a new file, encrypted if asked to."""
        from everlog import backup

        target, keys = Path(file).expanduser(), arguments.listed(recipients)
        with self._home.guarded():
            self._home.undo_stale_copies()
            return backup.write(self._home.archive, target, keys, passphrase, progress)

    @classmethod
    def from_backup(
        cls,
        file: StrPath,
        home: StrPath | None = None,
        timezone: str | None = None,
        *,
        identity: StrPath | None = None,
        passphrase: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fill an empty home from a backup, and open it. `identity` is a private key's file."""
        from everlog import backup

        key_file = Path(identity).expanduser() if identity else None
        with Home(home, timezone) as empty, empty.guarded():
            backup.restore(empty.archive, Path(file).expanduser(), key_file, passphrase)
        memory = cls(home, timezone)  # anew, for the settings that have just arrived
        # The backup may have caught a sync between its capture and its parsing.
        memory.reparse(progress=progress)
        return memory

    def _expire_views(self) -> None:
        if (self.home / paths.VIEWS).is_dir():  # which an app's home does not have
            from everlog.views import prepare

            prepare.expire(self._home)


def _page(found: Iterable[T], limit: int, offset: int) -> list[T]:
    limit, offset = arguments.page(limit, offset)
    return list(islice(found, offset, offset + limit))
