"""Turn the filters that every reading call takes into a `Scope`."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple, TypedDict

from everlog import arguments, when
from everlog.errors import BadInput, NotFound
from everlog.index import Index
from everlog.index.past_sessions import PastSessions
from everlog.index.projects import Projects
from everlog.index.scope import Scope, session_number
from everlog.origin import SPOKEN, Origin
from everlog.records import EPOCH, TYPES, encodable
from everlog.when import Window

Time = datetime | date | str


class Filters(TypedDict, total=False):
    since: Time | None  # from the start of this time or period
    until: Time | None  # up to this time, or to the end of this period
    project: str | None  # a name, a remote or a folder
    client: str | None  # such as "codex"
    session: str | None  # an id, or the start of one
    actor: str | None
    type: str | None
    origin: str | None  # such as "human" or "tool": see `Origin`


class Narrowed(NamedTuple):
    scope: Scope
    window: Window | None  # from `since` and `until`
    history: PastSessions  # of the chosen project and client


def narrow(index: Index, filters: Filters, now: datetime) -> Narrowed:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    scope = Scope()
    if project := filters.get("project"):
        known = Projects(index)
        scope = known.scope(known.matching(project))
    if client := filters.get("client"):
        scope = scope.among("place", _places_of(index, encodable(client)))
    history = PastSessions(index, scope, now)
    if session := filters.get("session"):
        scope = scope.among("session", [session_number(index, encodable(session))])
    if actor := filters.get("actor"):
        scope = scope.where("r.actor = ?", encodable(actor).casefold())
    if type := filters.get("type"):
        if type not in TYPES:
            raise BadInput(f"The type must be one of {', '.join(TYPES)}, not {type!r}.")
        scope = scope.of_type(type)
    if origin := filters.get("origin"):
        arguments.choose("origin", origin, tuple(Origin))
        scope = scope.of_origin(Origin(origin))

    since, until = filters.get("since"), filters.get("until")
    if not since and not until:
        return Narrowed(scope, None, history)
    start = period(since, now, history).start if since else EPOCH
    scope = scope.since(start)
    if until:
        end = period(until, now, history).end
        if end < start:
            raise BadInput("`until` lies before `since`.")
        scope = scope.before(end)
    else:
        end = max(period(now.date(), now, history).end, start)
    return Narrowed(scope, Window(start, end), history)


def within_dialogue(filters: Filters) -> bool:
    """Whether a listing with these filters may leave out all but the dialogue."""
    return not filters.get("type") and (filters.get("origin") or Origin.HUMAN) in SPOKEN


def _places_of(index: Index, client: str) -> list[int]:
    found = index.column("SELECT n FROM places WHERE client = ? COLLATE NOCASE", client.strip())
    if not found:
        raise NotFound(
            f"Nothing comes from a client called {client!r}; `everlog stats` lists them."
        )
    return found


def period(given: Time, now: datetime, history: PastSessions | None = None) -> Window:
    """The window that a phrase, date or time stands for, by default in the zone of `now`."""
    if isinstance(given, str):
        return when.period(given, now, history)
    if isinstance(given, datetime):
        moment = given.replace(tzinfo=given.tzinfo or now.tzinfo)
        return Window(moment, moment)
    start = datetime.combine(given, time(), now.tzinfo)
    return Window(start, start + timedelta(days=1))
