"""Stored text, made fit for one line of a briefing."""

from everlog import secrets
from everlog.briefing import headline
from everlog.forensics.commits import Commit
from everlog.index import Index


def plain(text: str, length: int) -> str:
    """Masked, on one line, and then cut."""
    return headline.clip(" ".join(secrets.mask(text).split()), length)


def cited(id: str) -> str:
    return f"[{id[:8]}]"


def subject(index: Index, commit: Commit) -> str | None:
    """A commit's first line, unless only git's output gave it: anyone may have written that."""
    first = commit.message.strip().partition("\n")[0]
    rows = index.column("SELECT n FROM records WHERE id = ?", commit.id)
    for _, action in index.records(rows):
        if first and first.replace("\\", "") in action.text.replace("\\", ""):
            return plain(first, headline.LENGTH)
    return None
