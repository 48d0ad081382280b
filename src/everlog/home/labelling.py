"""Rename, star and tag a session. `index/labels.py` describes the records."""

from collections.abc import Iterator
from datetime import timedelta

from everlog.errors import BadInput, NotFound
from everlog.home import Home
from everlog.index import Index, labels, sessions
from everlog.index.scope import Scope, session_number
from everlog.index.sessions import Session
from everlog.records import LABEL, encodable

LONGEST_NAME = 200  # characters
LONGEST_TAG = 50
_TICK = timedelta(microseconds=1)

Change = tuple[str, bool, str]  # what, whether it is on, and the record's text


def change(
    home: Home, session: str, name: str | None, star: bool | None, tag: list[str], untag: list[str]
) -> Session:
    """Store what differs from the session's labels as they are, and give the session."""
    if not session:
        raise BadInput("Give a session's id; `everlog sessions` lists them.")
    name = name if name is None else _checked("name", name, 0, LONGEST_NAME)
    added, removed = (
        {labels.key(one): one for one in (_checked("tag", text, 1, LONGEST_TAG) for text in given)}
        for given in (tag, untag)
    )
    if both := added.keys() & removed.keys():
        raise BadInput(f"The tag {added[min(both)]!r} cannot be both added and removed.")
    with home.reading() as index:
        number = session_number(index, session)
        id, old = _session(index, number, session).id, labels.of_session(index, number)
    ts = old.changed
    for what, on, text in _changes(old, name, star, added, removed):
        # The last change may come from a machine whose clock is ahead.
        ts = max(home.moment(None), ts + _TICK)
        home.add(LABEL, text, ts=ts, role="user", session=id, data={"what": what, "on": on})
    with home.reading() as index:
        return _session(index, session_number(index, session), session)


def _checked(what: str, text: str, shortest: int, longest: int) -> str:
    if not isinstance(text, str):
        raise BadInput(f"A {what} must be a string.")
    text = labels.tidy(encodable(text))
    if not shortest <= len(text) <= longest:
        raise BadInput(f"A {what} must have from 1 to {longest} characters.")
    return text


def _session(index: Index, number: int, wanted: str) -> Session:
    for found in sessions.latest(index, Scope().among("session", [number]), 1, 0):
        return found
    raise NotFound(f"The session {wanted!r} has no records.")


def _changes(
    old: labels.Labels,
    name: str | None,
    star: bool | None,
    added: dict[str, str],
    removed: dict[str, str],
) -> Iterator[Change]:
    if name is not None and name != (old.name.text if old.name else ""):
        yield "name", bool(name), name or "Name removed"
    if star is not None and star != old.starred:
        yield "star", bool(star), "Starred" if star else "Star removed"
    yield from (("tag", True, text) for key, text in added.items() if key not in old.tags)
    yield from (("tag", False, old.tags[key]) for key in removed if key in old.tags)
