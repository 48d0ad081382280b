"""What `recall`, `search` and `timeline` return."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from everlog.index.projects import Projects
from everlog.origin import origin_of
from everlog.records import Record
from everlog.when import Window

if TYPE_CHECKING:
    from everlog.index import Index


NOTHING_FOUND = "Nothing found."
SHOWING = "Showing"  # opens the notice that says which page this is


class Reference(msgspec.Struct):
    """A date inside a message, resolved against the time when it was said."""

    phrase: str
    window: Window


Outcome = Literal["succeeded", "failed", "stopped", "unknown"]


class Run(msgspec.Struct):
    """One run of a shell command."""

    id: str  # of the record that holds the command
    ts: datetime
    session: str | None
    command: str  # whole
    outcome: Outcome  # "stopped" if it was refused or interrupted
    output: list[str]  # the lines of `result` that say what went wrong, or else its last ones
    result: Record | None


class Hit(Record, kw_only=True):
    score: float
    excerpt: str  # the part of `text` that matters, with "…" where it was cut
    outside: bool  # found by widening: not from the window that was asked for
    earlier: bool = False  # the question asks what holds now, and a later hit speaks of it too
    episode: str | None = None  # the id of the episode that it is part of
    refers: list[Reference] = []
    why: dict[str, float] | None = None  # each feature's part of the score, when asked for
    origin: str = ""  # such as "human" or "tool": see `Origin`
    project: str | None = None  # its name
    best: bool = False  # it ranks first, and the match is not weak
    exchange: str | None = None  # the id of the prompt that it is, or that it follows
    prompt: str | None = None  # the start of the prompt that it follows, masked and on one line
    run: Run | None = None  # if it is a shell command, or the output of one

    @classmethod
    def of(cls, record: Record, excerpt: str, score: float = 0.0, **more: Any) -> "Hit":
        usual = {"outside": False, "origin": origin_of(record).value}
        fields: dict[str, Any] = msgspec.structs.asdict(record) | usual | more
        return cls(**fields, score=score, excerpt=excerpt)


class Answer(msgspec.Struct):
    hits: list[Hit] = []
    window: Window | None = None  # the one asked for, even after widening
    notices: list[str] = []
    next_offset: int | None = None  # where the next page starts, if there is one
    episodes: list[Any] = []  # each `Episode` that one of the best hits is part of
    weak: bool = False  # the hits are probably about something else
    widened: bool = False  # the window held too little, so hits may come from outside it
    stale: bool = False  # the index is behind the log, so the newest records may be missing

    @property
    def exchanges(self) -> list[list[Hit]]:
        """The hits, grouped by exchange: a prompt and all that follows it. Each keeps its order."""
        groups: dict[str, list[Hit]] = {}
        for hit in self.hits:
            groups.setdefault(hit.exchange or hit.id, []).append(hit)
        return list(groups.values())

    @property
    def caveats(self) -> list[str]:
        """The notices, without those that only say how many hits there are."""
        return [one for one in self.notices if not one.startswith((NOTHING_FOUND, SHOWING))]


def with_notices(answer: Answer, index: "Index") -> Answer:
    """Add the names of the hits' projects, what the index has to report, and if it is stale."""
    if any(hit.cwd for hit in answer.hits):
        known = Projects(index)
        for hit in answer.hits:
            hit.project = known.name_of(hit.id)
    answer.stale = index.stale
    answer.notices += index.take_notices()
    return answer
