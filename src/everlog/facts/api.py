"""Read, add and mark the standing facts of a home."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import asdict

from everlog.errors import BadInput, NotFound
from everlog.facts import bearing, cache
from everlog.facts.combined import Combined
from everlog.facts.fact import Fact, Facts
from everlog.facts.marks import Mark, Op
from everlog.facts.standing import Standing
from everlog.home import Home
from everlog.index import Index
from everlog.index.filters import Time
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.paths import StrPath
from everlog.records import micros, parser_version
from everlog.text import language

_LONGEST_FACT = 1000
_LANGUAGE_SAMPLE = 30  # prompts


@contextmanager
def standing(
    home: Home,
    project: str | None = None,
    cwd: StrPath | None = None,
    now: Time | None = None,
    *,
    only_global: bool = False,
) -> Iterator[Combined]:
    """The global facts, and those of `project`, of the project at `cwd`, or else of all."""
    with home.reading() as index, cache.opened(index) as db:
        known = Projects(index)
        chosen = set(known.by_place.values())
        if only_global:
            chosen = set()
        elif project:
            chosen = known.matching(project)
        elif cwd:
            chosen = known.at(str(cwd))
        cache.catch_up(db, index, known.by_place)
        cache.begin_reading(db)
        moment = micros(home.now(now))
        picked = Standing(db, index, known.by_place, chosen, moment)
        yield Combined(picked, index, known.by_place, chosen, moment)


def answering(
    home: Home, known: Combined, question: str, part: slice, *, dismissed: bool, explain: bool
) -> Facts:
    """A page of the facts or, given a question, of those that bear on it."""
    found = known.page(slice(None) if question else part, dismissed=dismissed, explain=explain)
    if question:
        bears = bearing.select(home.models, found.facts, question)
        found.facts, found.total = bears[part], len(bears)
        if not home.models.compares():
            found.notices.append("Matched by words only; `everlog embed` adds matching by meaning.")
    found.notices += notices(home.index)
    return found


def notices(index: Index) -> list[str]:
    """Says so if the rules cannot read what the user has lately been writing."""
    latest = Scope().prompts().latest(index, _LANGUAGE_SAMPLE)
    return [language.NO_FACTS] if language.much_is_unsupported(r.text for r in latest) else []


def add(
    home: Home,
    text: str,
    project: str | None,
    cwd: StrPath | None,
    *,
    role: str,
    session: str | None,
) -> Fact:
    if not isinstance(text, str) or not any(map(str.isalnum, text)):
        raise BadInput("A fact needs some words.")
    if len(text) > _LONGEST_FACT:
        raise BadInput(f"A fact has at most {_LONGEST_FACT:,} characters; write a note.")
    with home.reading() as index:
        known = Projects(index)
        chosen = known.at(str(cwd)) if cwd else set()
        if project:
            chosen = {known.exactly(project, inside=True)}
    folder = min(map(known.folder_of, chosen), key=len, default=cwd)
    return find(home, home.add("fact", text.strip(), cwd=folder, role=role, session=session).id)


def mark(home: Home, op: Op, id: str) -> Fact:
    fact = find(home, id)
    with home.reading() as index:
        record = index.by_id(fact.record)
    parser = parser_version(record.revision) if record else None
    home.add("fact", "", role="user", data=asdict(Mark(op, fact.record, fact.span, parser)))
    fact.pinned, fact.dismissed = op == "pin", op == "dismiss"
    return fact


def find(home: Home, id: str) -> Fact:
    """The fact, standing or not, whose id starts so."""
    record, _, start = id.strip().lower().partition(":")
    with standing(home) as facts:
        valid = record and (not start or (start.isdecimal() and len(start) < 12))
        rows = facts.rows_of(record, int(start) if start else None) if valid else []
        if len(rows) > 1:
            raise BadInput(f"Several facts' ids start with {id!r}; give more of it.")
        if fact := rows and facts.fact(rows[0]):
            return fact
    raise NotFound(f"No fact has the id {id!r}; `everlog facts` lists them.")
