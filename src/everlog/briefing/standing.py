"""The facts that a briefing shows, and the records that it must not quote because of them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from everlog import display, folders
from everlog.briefing import quotes
from everlog.briefing.layout import Piece, cited
from everlog.briefing.snapshot import Snapshot
from everlog.facts import api
from everlog.facts.fact import Fact
from everlog.home import Home
from everlog.index.filters import Time

DECISIONS = "Decisions"
FACTS = "Standing facts, as stated on their dates"
_FACTS = 30  # of the project, and as many global ones
_SECTIONS = {"rule": "Rules", "decision": DECISIONS, "to-do": "Open to-dos"}


class Standing(NamedTuple):
    facts: list[Fact]  # the best of the project, and then the best global ones
    hidden: set[str]  # ids of records with a fact that is dismissed, replaced or out of place
    replaced: set[str]  # those of them whose fact was replaced by one that is shown


def read(home: Home, project: str, now: Time | None = None, most: int | None = _FACTS) -> Standing:
    """A personal fact is out of place in a project, unless the user pinned it."""
    whole = project == folders.EVERYTHING
    cwd, only_global = None if whole else project, project == folders.GLOBAL
    with api.standing(home, None, cwd, now, only_global=only_global) as known:
        found, unwanted = (
            [fact for row in known.ranked(dismissed=dismissed) if (fact := known.fact(row))]
            for dismissed in (False, True)
        )
        # Where there are only chats, a session in any folder is one more of them.
        private = not whole and (not only_global or bool(Snapshot(home.index, home.now()).folders))
    unwanted += [old for fact in found + unwanted for old in fact.overrides if not old.pinned]
    shown: list[Fact] = []
    for fact in found:
        (unwanted if private and fact.personal and not fact.pinned else shown).append(fact)
    everywhere = [fact for fact in shown if fact.scope == "global"][:most]
    own = [fact for fact in shown if fact.scope != "global"][:most]
    hidden = {id for fact in unwanted for id in _records(fact)}
    earlier = (old for fact in shown for old in fact.overrides if not old.dismissed)
    return Standing(
        own + everywhere, hidden, hidden & {i for old in earlier for i in _records(old)}
    )


def _records(fact: Fact) -> list[str]:
    quoted = [fact.quotation.record] if fact.quotation else []
    return [fact.record, *fact.repeats, *quoted]


def pieces(snapshot: Snapshot, project: str, facts: list[Fact]) -> Iterator[Piece]:
    before = Counter[tuple[str, str]]()
    for fact in facts:
        section = (fact.quotation and _SECTIONS.get(fact.kind)) or FACTS
        place = before[section, fact.scope]
        before[section, fact.scope] += 1
        who = "" if fact.actor == "user" else f"({display.masked_line(fact.actor, 30)}) "
        if fact.quotation:
            who = "(the assistant's wording) "
        if fact.project and project == folders.EVERYTHING:
            who = f"(in {display.masked_line(fact.project, 30)}) {who}"
        said = quotes.statement(snapshot.index, fact, 240)
        source = fact.quotation.record if fact.quotation else fact.record
        text = f"- {who}{said} ({fact.ts.astimezone(snapshot.zone):%Y-%m-%d}) {cited(source)}"
        # Pinned and global facts are promised to every briefing, and curated ones are proved.
        first = 0.5 if fact.quotation else 0.8 if fact.scope == "global" else 1
        yield Piece(0.2 if fact.pinned else first + place / 6, section, "", text, source)
