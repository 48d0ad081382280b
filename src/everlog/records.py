"""The record: one block of a conversation, as the log stores it."""

import hashlib
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

import msgspec

SAID_TYPES = ("text", "thinking", "action", "result", "meta")
LABEL = "label"  # a session's name, star or tag, which is no part of what happened in it
# Only Everlog writes these: no ingested file can forge one.
OWN_TYPES = ("note", "mark", "fact", "closure", LABEL, "tombstone")
TYPES = SAID_TYPES + OWN_TYPES
CHANGES = ("write", "edit", "patch", "delete", "move")  # the steps that change a file
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY = 86_400_000_000  # in microseconds, the unit of the index's times
QUARTER_HOUR = DAY // 96  # every zone's days start at a multiple of this

# A span of the record's text or, where the text does not hold it as it is, the string itself.
Value = tuple[int, int] | str
Span = tuple[int, int]


class Step(msgspec.Struct, omit_defaults=True):
    """What a tool call does or a result shows, in the same terms for every client.

    | `op`      | On      | Meaning                                                             |
    |-----------|---------|---------------------------------------------------------------------|
    | `command` | action  | runs the shell command `text`                                       |
    | `write`   | action  | makes `text` the whole content of `path`                            |
    | `edit`    | action  | replaces `old` with `text` in `path`: once, or `every` time         |
    | `patch`   | action  | applies the hunks in `text` (`@@`, ` `, `-`, `+` lines) to `path`   |
    | `delete`  | action  | removes `path`                                                      |
    | `move`    | action  | renames `path` as `text`                                            |
    | `read`    | action  | asks for `path`                                                     |
    | `plan`    | action  | proposes the plan `text`                                            |
    | `todo`    | action  | sets the to-do list: `[ ]`, `[~]` or `[x]` and an item on each line |
    | `before`  | result  | `text` is the whole of `path` just before the call                  |
    | `after`   | result  | `text` is the whole of `path` just after it                         |

    A plan may also stand on the reply that holds it.
    A call took effect unless the result with the same `call` has `error` set.
    """

    op: str
    path: str | None = None
    text: Value | None = None
    old: Value | None = None
    every: bool = False


class Part(msgspec.Struct, array_like=True):
    """The whole text that a record was cut from. What is forgotten of it leaves the record too."""

    id: str
    length: int
    spans: list[Span]  # of the whole; joined with spaces, they are the record's text


class Record(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The seven fields, then those that only some records need.

    The order and names here are the log's format: see docs/storage.md. Fields may be added.
    """

    ts: datetime
    actor: str
    role: str
    type: str
    text: str
    model: str | None
    session: str | None

    id: str
    client: str
    cwd: str | None = None
    repo: str | None = None
    remote: str | None = None
    branch: str | None = None
    agent: str | None = None
    kind: str | None = None
    tool: str | None = None
    call: str | None = None
    steps: list[Step] | None = None
    data: dict[str, Any] | None = None
    path: str | None = None
    lines: tuple[int, int, int] | None = None
    error: bool = False
    echo: bool = False
    ts_inferred: bool = False
    abandoned: bool = False  # on a branch that was rewound, edited or regenerated away
    withdrawn: bool = False
    # Input, output, and input read from the cache. Each request is counted on one record only.
    tokens: tuple[int, int, int] | None = None
    part: Part | None = None
    revision: int = 0
    source: str | None = None

    def value(self, value: Value | None) -> str:
        """The string that a step's `text` or `old` stands for."""
        return self.text[value[0] : value[1]] if isinstance(value, tuple) else value or ""


class Standing(IntEnum):
    """How well a source knows a record. A better standing always wins."""

    UNDATED = 0
    COPY = 1
    FIRST_HAND = 2
    WITHDRAWN = 9


_VERSIONS = 1000
_SIZES = 10**9


def revision(standing: Standing, size: int = 0, version: int = 0) -> int:
    """Order a record's states by standing, then by size in the source, then by parser version.

    Nothing here depends on the order of arrival, so every machine picks the same winner.
    """
    return (standing * _SIZES + min(size, _SIZES - 1)) * _VERSIONS + version


def is_undated(record: Record) -> bool:
    """Whether it is a loose copy with no time but its file's, which says when it was copied."""
    return record.ts_inferred and not record.cwd and record.revision < revision(Standing.COPY)


def demoted(number: int, standing: Standing) -> int:
    """The same revision with another standing."""
    return revision(standing) + number % (_SIZES * _VERSIONS)


def raised(number: int, steps: int = 1) -> int:
    """The revision of a record that a later line has changed, though its text is no longer."""
    return number + steps * _VERSIONS


def parser_version(number: int) -> int:
    return number % _VERSIONS


def same_source(one: int, other: int) -> bool:
    """Whether two revisions differ in the parser's version at most."""
    return one // _VERSIONS == other // _VERSIONS


def digest(record: Record) -> int:
    """A hash of what a record says, which breaks ties between equal revisions.

    It leaves out where the record was found: copies in a fork or on another machine are equal.
    """
    content = msgspec.structs.replace(
        record, session=None, repo=None, remote=None, revision=0, source=None
    )
    return int.from_bytes(hashlib.sha256(msgspec.json.encode(content)).digest()[:7])


def make_id(*parts: object) -> str:
    """An 80-bit id from the parts that name a block."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:20]


def micros(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def from_micros(count: int) -> datetime:
    return EPOCH + timedelta(microseconds=count)


def encodable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which UTF-8, SQLite and models all reject."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def stream_of(record: Record) -> str:
    """The name of the stream in the originals that a record was read from."""
    return (record.source or "").partition(":")[0]


def command_of(record: Record) -> str:
    """The shell commands that a tool call runs, one after another."""
    return "\n".join(record.value(s.text) for s in record.steps or () if s.op == "command")
