"""Read, add and mark the standing facts of a home."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec.structs import asdict

from everlog.errors import BadInput, NotFound
from everlog.facts import cache
from everlog.facts.fact import Fact
from everlog.facts.marks import Mark, Op
from everlog.facts.standing import Standing
from everlog.home import Home
from everlog.index import Index, projects
from everlog.index.filters import Time
from everlog.paths import StrPath
from everlog.records import encodable, micros

_LONGEST_FACT = 1000
_BETWEEN_EXTRACTIONS = 300  # seconds; one briefing reads the facts several times
_next_extraction: WeakKeyDictionary[Home, float] = WeakKeyDictionary()


@contextmanager
def standing(
    home: Home,
    project: str | None = None,
    cwd: StrPath | None = None,
    now: Time | None = None,
    *,
    only_global: bool = False,
) -> Iterator[Standing]:
    with home.reading() as index, cache.opened(index) as db:
        known = projects.by_place(index)
        keys = set() if only_global else _project_keys(index, known, project, cwd)
        cache.catch_up(db, index, known)
        db.execute("BEGIN")  # one view, which closing ends
        yield Standing(db, index, known, keys, micros(home.now(now)))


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
        known = projects.by_place(index)
        keys = _project_keys(index, known, project, cwd) or set()
        if project and len(keys) > 1:
            raise BadInput(f"Several projects are called {project!r}; give the folder.")
        # A folder that is known to be the project's puts the fact there on every machine.
        folders = [
            folder
            for place, folder in index.rows("SELECT n, cwd FROM places")
            if place in known and known[place].key in keys
        ]
    folder = min(folders, key=len, default=cwd)
    return _find(home, home.add("fact", text.strip(), cwd=folder, role=role, session=session).id)


def mark(home: Home, op: Op, id: str) -> Fact:
    fact = _find(home, id)
    home.add("fact", "", role="user", data=asdict(Mark(op, fact.record, fact.span)))
    fact.pinned, fact.dismissed = op == "pin", op == "dismiss"
    return fact


def extract(home: Home) -> None:
    """Give the language model one batch of messages. No lock is held while it answers."""
    from everlog.facts import extractor

    if not home.language_model.enabled or time.monotonic() < _next_extraction.get(home, 0):
        return
    _next_extraction[home] = time.monotonic() + _BETWEEN_EXTRACTIONS
    with home.reading() as index, cache.opened(index) as db:
        cache.catch_up(db, index, projects.by_place(index))
        batch = extractor.waiting(db, index, micros(home.now()))
    if batch and (claims := extractor.ask(home.language_model, batch)) is not None:
        with home.guarded(), cache.opened(index) as db:
            extractor.keep(db, batch, claims)


def _find(home: Home, id: str) -> Fact:
    record, _, start = id.strip().lower().partition(":")
    with standing(home) as facts:
        valid = record and (not start or (start.isdecimal() and len(start) < 12))
        rows = facts.rows_of(record, int(start) if start else None) if valid else []
        if len(rows) > 1:
            raise BadInput(f"Several facts' ids start with {id!r}; give more of it.")
        if fact := rows and facts.fact(rows[0]):
            return fact
    raise NotFound(f"No fact has the id {id!r}; `everlog facts` lists them.")


def _project_keys(
    index: Index, known: dict[int, projects.Project], project: str | None, cwd: StrPath | None
) -> set[str] | None:
    if project:
        return {known[place].key for place in projects.places(index, encodable(project))}
    if cwd:
        folders = {Path(cwd).as_posix(), Path(cwd).expanduser().resolve().as_posix()}
        return projects.containing(index, known, folders)
    return None
