"""What an adapter is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePath
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from everlog.records import Record
from everlog.sources.client_folders import Folders

Json = dict[str, Any]
State = TypeVar("State")

# The `ts` of a record whose line names no time. The core infers one and marks it so.
UNDATED = datetime.min.replace(tzinfo=UTC)
_MOST_CALLS = 200


class Problem(NamedTuple):
    """A line that was not understood, or not whole. The reason never quotes the conversation."""

    reason: str


Parsed = Iterator[Record | Problem]


class NoState(msgspec.Struct):
    """The state of an adapter whose entries are each complete in themselves."""


def remember_call(calls: dict[str, Any], id: str, call: object) -> None:
    """Note a tool call in an adapter's state, and drop the oldest to keep the state small."""
    calls[id] = call
    if len(calls) > _MOST_CALLS:
        del calls[next(iter(calls))]


class Source(Protocol):
    """The facts that capture noted beside the bytes. A parser may ask for nothing else."""

    @property
    def path(self) -> str: ...

    @property
    def zone(self) -> tzinfo: ...

    @property
    def cwd(self) -> str | None:
        """The folder in which the conversation began, if capture could tell."""

    @property
    def date_order(self) -> str | None:
        """`dmy` or `mdy`, for dates such as 01/02/2026."""

    def sidecar(self, key: str) -> str | None:
        """An archived sidecar's text. If it arrives or changes later, the source is read again."""

    def occurrence(self, key: str) -> int:
        """How many earlier lines of this source asked with the same key."""

    def abandon(self, key: str) -> None:
        """Mark as abandoned all from the first line that asked `occurrence(key)` up to this one."""

    def branch_from(self, key: str) -> None:
        """Go on from the first line that asked `occurrence(key)`, or else from the start.

        What led to that line is live again, and all else before this one is abandoned.
        """


class Rows(NamedTuple):
    """One conversation of a live database, as JSON lines."""

    name: str
    size: int
    stamp: str  # changes whenever the rows may have
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Adapter(Generic[State]):
    client: str
    # That of its `Client`. Raise it whenever `parse` gives other records for the same bytes.
    version: int
    recognises: Callable[[Json], bool]
    # A msgspec struct for what one line tells the next. The core saves it between reads.
    state: type[State]
    # Pure. An entry that yields nothing is known bookkeeping.
    parse: Callable[[Json, State, Source], Parsed]
    # Where the client keeps its transcripts, given the clients' folders on this machine.
    transcripts: Callable[[Folders], Iterable[Path]] = lambda _: ()
    # The files that belong to a transcript. A sidecar comes with the key by which `parse` asks
    # for it, a subagent's transcript with None.
    companions: Callable[[Path], Iterable[tuple[Path, str | None]]] = lambda _: ()
    # The key of a sidecar that was found without its transcript.
    sidecar_key: Callable[[PurePath], str | None] = lambda _: None
    # The working directories that these bytes name, in order. Capture notes their repositories.
    folders: Callable[[bytes], Iterable[str]] = lambda _: ()
    # The working directory, where the place of a transcript tells it.
    workspace: Callable[[Path], str | None] = lambda _: None
    # For a client that writes plain text: whether a file starts as its files do. Each line then
    # comes to `parse` as `{"line": …}`.
    recognises_text: Callable[[str], bool] = lambda _: False
    # The records of a message that the lines so far leave open. Must not change the state.
    unfinished: Callable[[State, Source], Iterable[Record]] = lambda *_: ()
    # The conversations in a SQLite file, if it is this client's.
    database: Callable[[Path], Iterable[Rows]] = lambda _: ()
    # Whether its documents come again, largely unchanged. What is unchanged is stored once.
    repeats: bool = False
    # `layouts.NESTED`, for a client that rewrites one JSON document as its list of messages grows.
    # `recognises` then gets its first entry, and each message is stored once.
    layout: str | None = None
