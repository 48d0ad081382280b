"""Stored text, made fit for one line of a briefing."""

from everlog import secrets
from everlog.briefing import headline
from everlog.commits import Commit
from everlog.facts.fact import Fact
from everlog.index import Index
from everlog.text import excerpts


def plain(text: str, length: int) -> str:
    """Masked, on one line, and then cut."""
    return excerpts.one_line(secrets.mask(text), length)


def statement(index: Index, fact: Fact, length: int) -> str:
    """A fact is a part of a record, and is masked as it stands there."""
    rows = index.column("SELECT n FROM records WHERE id = ?", fact.record)
    said = (secrets.mask_slice(record.text, *fact.span) for _, record in index.records(rows))
    return plain(next(said, fact.text), length)


def cited(id: str) -> str:
    return f"[{id[:8]}]"


def subject(index: Index, commit: Commit) -> str | None:
    """A commit's first line, unless only git's output gave it: anyone may have written that."""
    first = commit.message.strip().partition("\n")[0]
    rows = index.column("SELECT n FROM records WHERE id = ?", commit.id)
    for _, action in index.records(rows):
        if first and first.replace("\\", "") in action.text.replace("\\", ""):
            return plain(secrets.mask_excerpt(action.text, first), headline.LENGTH)
    return None
