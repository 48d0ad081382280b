"""Which records a `forget` means. In doubt, it takes less or refuses."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from everlog import when
from everlog.errors import BadInput, NotFound
from everlog.index import Index, browse, projects
from everlog.index.filters import Filters, narrow, period
from everlog.index.scope import Scope, session_number
from everlog.records import encodable, micros
from everlog.sources.fields import UUID

_SHORTEST_PREFIX = 6


class Choice(NamedTuple):
    scope: Scope
    since: datetime | None = None
    until: datetime | None = None
    # False where it picks single records, so that the rest of a session is not meant, even unseen.
    takes_sessions: bool = False


def by_ids(index: Index, ids: list[str]) -> Choice:
    numbers = []
    for id in ids:
        record = browse.context(index, id, 0).record
        if len(id.strip()) < _SHORTEST_PREFIX:
            raise BadInput(
                f"To forget a record, give at least {_SHORTEST_PREFIX} characters of its id."
            )
        numbers.append(index.value("SELECT n FROM records WHERE id = ?", record.id))
    return Choice(Scope().among("n", numbers))


def by_filters(index: Index, filters: Filters, now: datetime) -> Choice:
    others = filters.copy()
    first, last = others.pop("since", None), others.pop("until", None)
    project = others.pop("project", None)
    if project:
        others["project"] = project = _project(index, encodable(project)).key
    if session := filters.get("session"):
        _check_session(index, encodable(session))
    scope, _, history = narrow(index, others, now)
    if project:  # another project's name may end as this one's does
        places = [n for n, each in projects.by_place(index).items() if each.key == project]
        scope = scope.among("place", places)

    since = until = None
    if first:
        since = (
            when.latest_start(first, now, history)
            if isinstance(first, str)
            else period(first, now).start
        )
        scope = scope.where("r.ts >= ?", micros(since))
    if last:
        until = (
            when.earliest_end(last, now, history)
            if isinstance(last, str)
            else period(last, now).end
        )
        scope = scope.where("r.ts < ?", micros(until))
    if since and until and micros(until) < micros(since):
        raise BadInput(
            f"In their narrowest reading, `until` ({until:%Y-%m-%d %H:%M}) lies before `since` "
            f"({since:%Y-%m-%d %H:%M}); give dates."
        )
    return Choice(scope, since, until, not (filters.get("actor") or filters.get("type")))


def _project(index: Index, wanted: str) -> projects.Project:
    """The one project that has this name, remote or root. A folder inside a project is none."""
    known = projects.by_place(index)
    candidates = {known[n] for n in projects.places(index, wanted)}
    typed = Path(wanted).expanduser()
    exact = {wanted.replace("\\", "/").rstrip("/")}
    if typed.is_absolute() or wanted.startswith("."):
        exact.add(typed.resolve().as_posix())
    endings = tuple(f"/{form}".casefold() for form in exact)
    named = {each for each in candidates if exact & {*each}} or {
        each for each in candidates if any(f"/{text}".casefold().endswith(endings) for text in each)
    }
    if not named:
        named = {each for each in candidates if each.root == typed.resolve().as_posix()}
    roots = ", ".join(sorted({each.root for each in named or candidates}))
    if not named:
        raise NotFound(
            f"{wanted!r} is not a project. It lies in {roots}; name that to forget all of it."
        )
    if len({each.key for each in named}) > 1:
        raise BadInput(f"Several projects are called {wanted!r}: {roots}. Give the folder of one.")
    return min(named)


def _check_session(index: Index, wanted: str) -> None:
    """Only a random id may be shortened: `chat-1` is not short for `chat-10`."""
    name = index.value("SELECT name FROM sessions WHERE n = ?", session_number(index, wanted))
    if name != wanted and not (len(wanted) >= _SHORTEST_PREFIX and UUID.match(name.lower())):
        raise BadInput(f"No session is called {wanted!r}. To forget {name!r}, give its whole id.")
