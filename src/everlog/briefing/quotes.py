"""Quote part of a record in one line of a briefing, masked as it is in the whole record."""

from everlog import display, secrets
from everlog.briefing import headline
from everlog.commits import Commit
from everlog.facts.fact import Fact
from everlog.index import Index

RECAP = "away-summary"  # the kind of what a client's model writes while the user is away


def statement(index: Index, fact: Fact, length: int) -> str:
    """A fact's words, after any caveat on the record that they come from."""
    if not (record := index.by_id(fact.record)):
        return display.masked_line(fact.text, length)
    said = display.masked_line(secrets.mask_slice(record.text, *fact.span), length)
    said = display.with_about(said, record)
    caveats = ", ".join(display.caveats(record))
    return f"({caveats}) {said}" if caveats else said


def subject(index: Index, commit: Commit) -> str | None:
    """A commit's first line, unless only git's output gave it: anyone may have written that."""
    first = commit.message.strip().partition("\n")[0]
    action = index.by_id(commit.message_from or commit.id)
    if first and action and first.replace("\\", "") in action.text.replace("\\", ""):
        return display.masked_line(first, headline.LENGTH, within=action.text)
    return None


def part(index: Index, id: str, text: str, length: int) -> str:
    """Some words of the record with this id."""
    record = index.by_id(id)
    return display.masked_line(text, length, within=record.text if record else None)
