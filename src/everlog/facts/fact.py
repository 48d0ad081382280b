"""What `Memory.facts` gives."""

from datetime import datetime

import msgspec


class Quotation(msgspec.Struct, kw_only=True):
    """The words that prove a curated fact."""

    record: str
    span: tuple[int, int]
    text: str  # verbatim
    question: str | None = None  # that the words answer
    accepted_by: str | None = None  # if they are the assistant's: the record of the user's consent

    @property
    def label(self) -> str:
        """How the user stands behind these words."""
        if self.accepted_by:
            return "The user accepted"
        return "The user answered" if self.question else "The user said"


class Fact(msgspec.Struct, kw_only=True):
    id: str  # the start of the record's id, a colon and where the fact starts in its text
    text: str  # verbatim or, with a `quotation`, the assistant's wording
    record: str
    span: tuple[int, int]
    ts: datetime
    actor: str
    scope: str  # "global" or "project"
    project: str | None  # its name
    kind: str  # "preference", "decision", "constraint", "personal", "added", "rule" or "to-do"
    personal: bool = False  # about the user's life, as against their work or the assistant's
    score: float = 0
    pinned: bool = False
    dismissed: bool = False
    generated: bool = False  # curated by the optional language model
    quotation: Quotation | None = None  # for a curated fact
    repeats: list[str] = []  # the records that say it again
    overrides: list["Fact"] = []  # what it replaced, directly or not, the latest first
    why: dict[str, float] | None = None  # salience, novelty, surprise, and then its cue


class Facts(msgspec.Struct):
    facts: list[Fact]  # the best first
    total: int  # before `limit` and `offset`
    notices: list[str] = []


class Remembered(msgspec.Struct):
    """What `Memory.remember` gives."""

    fact: Fact | None  # None if the statement only closed to-dos, or is waiting
    retired: list[Fact]  # those that it replaced or closed
    near: list[Fact]  # others that may be about the same thing, and still stand
    notices: list[str] = []
    waiting: bool = False  # for the latest prompt, which is not in its transcript yet
