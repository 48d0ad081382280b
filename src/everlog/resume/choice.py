"""Choose the session to continue, and the folder to continue it in."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from everlog import display, folders
from everlog.errors import NotFound
from everlog.home import Home
from everlog.index import Index, sessions
from everlog.index.projects import Projects
from everlog.index.scope import (
    Scope,
    record_number,
    session_number,
    session_numbers,
    sessions_called,
)
from everlog.index.sessions import Session
from everlog.index.tombstones import Tombstones
from everlog.recall.ask import ask
from everlog.records import OWN_TYPES
from everlog.sources.fields import UNIQUE_ID

# One word that has a digit, or is too long for a word that happens to be hexadecimal.
_MAY_BE_ID = re.compile(r"(?=.*\d)\S{4,}|\S{8,}")
_IS_ID = re.compile(r"(?i)[0-9a-f]{8}[0-9a-f-]*")
_HITS = 10


class Chosen(NamedTuple):
    session: Session
    scope: Scope  # its records
    notices: list[str]

    @property
    def id(self) -> str:
        return self.session.id or ""


def choose(home: Home, wanted: str, cwd: Path) -> Chosen:
    """The session with this id or record, the one that answers a question, or the last at `cwd`."""
    index, wanted = home.index, wanted.strip()
    if not wanted:
        return _chosen(index, _last(index, cwd), "This project's last session is")
    if number := _by_id(index, wanted):
        return _chosen(index, number)
    return _chosen(index, _by_question(home, wanted, cwd), "The best match is the session")


def _chosen(index: Index, number: int, how: str | None = None) -> Chosen:
    scope = Scope().among("session", [number]).without_labels()
    found = sessions.latest(index, scope, 1, 0)
    if not found or not scope.where(f"r.type NOT IN {OWN_TYPES}").exists(index):
        raise NotFound("That session holds no conversation, so there is nothing to continue.")
    return Chosen(found[0], scope, [f"{how} {_label(index, found[0])}."] if how else [])


def _label(index: Index, session: Session) -> str:
    title = display.masked_line(session.title or "", 80)
    when = display.moment(session.end, index.zone)
    about = display.joined(", ", session.client, session.project, when)
    return f"{session.id or 'without an id'}: “{title}” ({about})"


def _last(index: Index, cwd: Path) -> int:
    projects = Projects(index)
    if here := projects.at(cwd):
        # A helper agent's session, or a line of a client's history, is not where the user was.
        said = projects.scope(here).dialogue()
        for scope in (said.replies().dated(), said):
            for turn in scope.latest(index):
                return session_number(index, turn.session or "")
    raise NotFound(f"No conversation took place in {cwd}; name a session, or ask a question.")


def _by_id(index: Index, wanted: str) -> int | None:
    exact = session_numbers(index, [wanted])
    if exact and Scope().among("session", exact).exists(index):
        return exact[0]
    if not exact and not _MAY_BE_ID.fullmatch(wanted):
        return None
    tombstones = Tombstones()
    tombstones.refresh(index)
    known = exact or any(id.startswith(wanted) for id in tombstones.sessions)
    if known and not Scope().among("session", sessions_called(index, wanted)).exists(index):
        raise NotFound("That session was forgotten, so it cannot be continued.")
    try:
        return session_number(index, wanted)
    except NotFound:
        if n := record_number(index, wanted):  # a subagent's record has its parent's session
            return int(Scope().among("n", [n]).select(index, "session")[0])
        if _IS_ID.fullmatch(wanted) or UNIQUE_ID.fullmatch(wanted):
            raise NotFound(
                f"No session or record has the id {wanted!r}; `everlog sessions` lists them."
            ) from None
    return None


def _by_question(home: Home, question: str, cwd: Path) -> int:
    index = home.index
    answer = ask(home, question, {}, limit=_HITS, mode="hybrid", order="time", cwd=cwd)
    hits = [hit for hit in answer.hits if hit.session and hit.type not in OWN_TYPES]
    if not hits:
        raise NotFound("No session matches that; `everlog sessions` lists them.")
    best = max(hits, key=lambda hit: (hit.best, hit.score, hit.ts))
    number = session_number(index, best.session or "")
    if answer.weak or best.outside:
        closest = _label(index, _chosen(index, number).session)
        raise NotFound(f"No session matches that well. The closest is {closest}; name it to go on.")
    return number


def recorded_folder(index: Index, scope: Scope) -> str | None:
    """The working directory in which a session began."""
    placed = scope.where("r.place IN (SELECT n FROM places WHERE cwd != '')")
    return next((record.cwd for record in placed.first(index, 1)), None)


def folder(index: Index, scope: Scope, cwd: Path) -> tuple[Path, list[str]]:
    """Where the session began or, if that is gone, where its project is now; or else `cwd`."""
    recorded = recorded_folder(index, scope)
    if not recorded or not folders.is_placed(recorded):
        return cwd, []
    if _is_here(recorded):
        return Path(recorded), []
    projects = Projects(index)
    places = scope.select(index, "DISTINCT place")
    own = {projects.by_place[place] for place in places if place in projects.by_place}
    others = [str(cwd)] if own & projects.at(cwd) else []
    others += [projects.current(recorded), *projects.clone_roots(projects.places(own))]
    found = next((Path(other) for other in others if _is_here(other)), cwd)
    return found, [f"The session's folder, {recorded}, is not here, so it continues in {found}."]


def _is_here(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)  # noqa: PTH112, PTH117 - never raise
