"""What `Memory.facts` gives."""

from datetime import datetime

import msgspec


class Fact(msgspec.Struct, kw_only=True):
    id: str  # the start of the record's id, a colon and where the fact starts in its text
    text: str  # verbatim
    record: str
    span: tuple[int, int]
    ts: datetime
    actor: str
    scope: str  # "global" or "project"
    project: str | None  # its name
    kind: str  # "preference", "decision", "constraint", "personal" or "added"
    personal: bool = False  # about the user's life, as against their work or the assistant's
    score: float = 0
    pinned: bool = False
    dismissed: bool = False
    generated: bool = False  # a language model picked these words; it did not write them
    repeats: list[str] = []  # the records that say it again
    overrides: list["Fact"] = []  # what it replaced, directly or not, the latest first
    why: dict[str, float] | None = None  # the cues that picked it, with their weights


class Facts(msgspec.Struct):
    facts: list[Fact]  # the best first
    total: int  # before `limit` and `offset`
    notices: list[str] = []
