"""The one resolver of projects. A project is a repository or, failing that, a folder.

A place is a row of `places`: one session's stay in one working directory.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from everlog import config, folders
from everlog.errors import BadInput, NotFound
from everlog.folders import canonical, portable, project_name, upwards, within
from everlog.index import Index
from everlog.index.scope import NEWEST_FIRST, Scope
from everlog.records import encodable
from everlog.sources import formats

_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_SIMILAR = 0.75  # how like a project's name a misspelling must be
# Places that must have the same project: the first, the last, all of them, and what they share.
# A session matters only if it moved about. Records without one, and Everlog's own, did not.
_ALIKE = """
WITH moving AS MATERIALIZED (
    SELECT session FROM places GROUP BY session
    HAVING min(cwd) != max(cwd) AND (SELECT name FROM sessions WHERE n = session) != '')
SELECT min(n), max(n), json_group_array(n),
    iif(session IN moving AND client != ?, session, 0) AS visit, cwd, repo, remote
FROM places GROUP BY cwd, repo, remote, visit ORDER BY 1"""


class Project(NamedTuple):
    key: str  # the remote where there is one, which joins clones and machines
    root: str

    @property
    def name(self) -> str:
        return project_name(self.root, self.key)


class Projects:
    """The projects in the index now. Each has one name, and one root for all its clones."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._moved = config.load(index.home).projects.moved
        found = _alike(index, index.state())
        placed = set(filter(folders.is_placed, {row[4] for row in found}))
        self._global = [row[2] for row in found if row[4] not in placed]
        found = [row for row in found if row[4] in placed]
        # Of places that are alike, only the first and the last are worked on.
        self._alike: dict[int, str] = {row[0]: row[2] for row in found}
        rows = sorted({(n, *row[3:]) for row in found for n in row[:2]})
        self._cwds: dict[int, str] = {row[0]: row[2] for row in rows}
        self._clones = _by_place(tuple(rows), tuple(self._moved.items()))
        main = _main_clones(list(dict.fromkeys(self._clones.values())))
        self._projects = {place: main[clone.key] for place, clone in self._clones.items()}

    @cached_property
    def by_place(self) -> dict[int, Project]:
        """Places with no working directory are global, and are left out."""
        return {
            place: self._projects[first]
            for first, alike in self._alike.items()
            for place in json.loads(alike)
        }

    def root_of(self, place: int) -> str | None:
        return self.by_place[place].root if place in self.by_place else None

    def name_of(self, id: str) -> str | None:
        """The name of the project of the record with this id."""
        place = self._index.value("SELECT place FROM records WHERE id = ?", id)
        return self.by_place[place].name if place in self.by_place else None

    @cached_property
    def names(self) -> dict[str, str]:
        """The name of the project at each root. Of several that have used it, the newest."""
        return {project.root: project.name for project in dict.fromkeys(self._projects.values())}

    def stays(self) -> set[tuple[str, str, Project]]:
        """Each working directory, with the root of its clone and its project."""
        return {(self._cwds[n], self._clones[n].root, p) for n, p in self._projects.items()}

    def current(self, folder: str) -> str:
        """A folder outside its worktree, and where it is now."""
        return canonical(folder, self._moved)

    def clone_roots(self, places: Collection[int]) -> list[str]:
        """The root of each clone that one of these places lies in."""
        wanted = set(places)
        firsts = (n for n, alike in self._alike.items() if not wanted.isdisjoint(json.loads(alike)))
        return sorted({self._clones[n].root for n in firsts})

    def places(self, projects: Collection[Project]) -> list[int]:
        return _listed(alike for n, alike in self._alike.items() if self._projects[n] in projects)

    def places_at(self, root: str) -> list[int]:
        """Of all the projects that have used this root."""
        return self.places({one for one in self._projects.values() if one.root == root})

    def global_places(self) -> list[int]:
        return _listed(self._global)

    def scope(self, projects: Collection[Project]) -> Scope:
        return Scope().among("place", self.places(projects))

    def roots_by_folder(self) -> dict[str, str]:
        """The project's root for every known folder, as `folders.project_at` takes it."""
        roots: dict[str, str] = {}
        for place, project in self._projects.items():
            roots.setdefault(portable(self._cwds[place]), project.root)
            roots[self._clones[place].root] = project.root
        return roots

    def folder_of(self, project: Project) -> str:
        """A working directory that puts a new record in this project on every machine."""
        return min((self._cwds[n] for n, one in self._projects.items() if one == project), key=len)

    def at(self, folder: str | Path) -> set[Project]:
        """The innermost project that holds a folder. Several, if they have shared that folder."""
        spellings = {portable(str(folder)), _resolved(str(folder))}
        # A worktree in which no session has run yet belongs to its main checkout.
        spellings.add(folders.project_at(_resolved(str(folder)), {}))
        spellings |= {canonical(spelling, self._moved) for spelling in spellings}
        above = {top for spelling in spellings for top in upwards(spelling)}
        holding = [
            (len(top), project)
            for cwd, root, project in self.stays()
            for top in (root, canonical(cwd))
            if top in above
        ]
        deepest = max((depth for depth, _ in holding), default=0)
        return {project for depth, project in holding if depth == deepest}

    def matching(self, wanted: str) -> set[Project]:
        """The projects that a name, remote or path stands for. For calls that only read.

        Part of a name, or a misspelled one, will do. The index then holds a notice of the guess.
        """
        wanted = encodable(wanted)
        if found := self._ending_in(canonical(wanted)) or self._around(wanted):
            return found
        if not (found := self._similar(wanted)):
            raise _unknown(wanted)
        names = ", ".join(sorted({project.name for project in found}))
        self._index.notice(f"No project is called {wanted!r}, so it was read as {names}.")
        return found

    def best(self, wanted: str, cwd: Path | None, now: datetime) -> Project:
        """One of the `matching` projects: the one at `cwd`, or else the one active last."""
        found = self.matching(wanted)
        here = self.at(cwd) if cwd else set()
        return self.latest(found & here or found, now)

    def latest(self, projects: set[Project], now: datetime) -> Project:
        """The project that was active last before `now`. A notice names the others."""
        if len(projects) == 1:
            return min(projects)
        past = self.scope(projects).until(now)
        last = past.select(self._index, "place", f"{NEWEST_FIRST} LIMIT 1")
        project = self.by_place[max(last or self.places(projects))]
        self.say_chosen(project, projects)
        return project

    def say_chosen(self, project: Project, projects: set[Project]) -> None:
        """Leave a notice that one of several projects was taken."""
        labels = _labels(projects)
        chosen = labels.pop(project)
        others = ", ".join(sorted(labels.values()))
        self._index.notice(f"This is {chosen}; the name also fits {others}.")

    def exactly(self, wanted: str, *, inside: bool = False) -> Project:
        """The one project with this name, remote or root. For calls that write or destroy.

        With `inside`, a folder inside a project stands for that project too.
        """
        wanted = encodable(wanted)
        spellings = {portable(wanted)}
        if wanted.startswith((".", "~", "/")):
            spellings.add(_resolved(wanted))
        found = self._called(spellings) or self._ending_in(portable(wanted))
        if not found and _is_path(wanted):
            found = self._called({_resolved(wanted)})
        if not found:
            found = self._ending_in(canonical(wanted)) or self._around(wanted)
            if not found:
                raise _unknown(wanted)
            if not inside:
                raise NotFound(
                    f"{wanted!r} is not a project. It lies in {_roots(found)}; "
                    "name that if you mean all of it."
                )
        if len(found) > 1:
            raise BadInput(
                f"Several projects are called {wanted!r}: {_roots(found)}. Give the folder of one."
            )
        return min(found)

    def _called(self, spellings: set[str]) -> set[Project]:
        return {self._projects[n] for n, clone in self._clones.items() if spellings & {*clone}}

    def _ending_in(self, ending: str) -> set[Project]:
        """The projects whose remote or root ends in these whole parts, in any case."""
        texts = {text for clone in set(self._clones.values()) for text in clone}
        return self._called(
            {t for t in texts if f"/{t}".casefold().endswith(f"/{ending}".casefold())}
        )

    def _around(self, wanted: str) -> set[Project]:
        return self.at(wanted) if _is_path(wanted) else set()

    def _similar(self, wanted: str) -> set[Project]:
        from difflib import get_close_matches

        letters = _letters(wanted)
        if len(letters) < 2 or _is_path(wanted):
            return set()
        names = {
            (project, _letters(name))
            for _, root, project in self.stays()
            for name in (project.name, project_name(root))
        }
        spellings = {name for _, name in names}
        near = [name for name in spellings if letters in name]
        near = near or get_close_matches(letters, spellings, 1, _SIMILAR)
        return {project for project, name in names if name in near}


@lru_cache(maxsize=1)
def _alike(index: Index, state: object) -> list[Any]:
    """One command resolves the projects many times, mostly in one state of the index."""
    return index.rows(_ALIKE, formats.OWN.name)


def _listed(arrays: Iterable[str]) -> list[int]:
    return sorted(place for array in arrays for place in json.loads(array))


def _main_clones(clones: list[Project]) -> dict[str, Project]:
    """The project for each key, from the clones in the order in which they were seen.

    Remotes of one name that have used one folder are one repository, which was moved or forked.
    Its root is the first folder that has the remote's name, or else the first of all.
    """
    groups: dict[str, list[Project]] = {}
    for clone in clones:
        groups.setdefault(clone.key, []).append(clone)
    earlier: dict[tuple[str, str], str] = {}
    for clone in clones:
        other = earlier.setdefault((clone.root, clone.name.casefold()), clone.key)
        if groups[other] is not groups[clone.key]:
            joined = sorted(groups[other] + groups[clone.key], key=clones.index)
            groups |= {member.key: joined for member in joined}
    return {
        key: min(group, key=lambda clone: clone.name != project_name(clone.root))
        for key, group in groups.items()
    }


@lru_cache(maxsize=1)
def _by_place(
    rows: tuple[tuple[int, int, str, str, str], ...], moves: tuple[tuple[str, str], ...]
) -> dict[int, Project]:
    """The project of each place, with the root of the clone that the place lies in."""
    moved = dict(moves)
    now = {path: canonical(path, moved) for path in {path for row in rows for path in row[2:4]}}
    known: dict[str, Project] = {}  # the folders that are known to lie in a repository
    visited = defaultdict(set)
    for _, session, cwd, repo, remote in rows:
        visited[session].add(now[cwd])
        if repo and (remote or now[repo] not in known):
            known[now[repo]] = Project(remote or now[repo], now[repo])
    # Outermost first, so that a subfolder finds its repository known.
    for _, _, cwd, repo, remote in sorted(rows, key=lambda row: (len(now[row[2]]), not row[4])):
        if repo:
            known.setdefault(now[cwd], known[now[repo]])
            continue
        above = _enclosing(now[cwd], known)
        if remote and not (above and above.key == remote):
            root = above.root if above and above.key == above.root == now[cwd] else now[cwd]
            known[root] = Project(remote, root)
        elif not above and folders.WORKTREE.search(portable(cwd)):
            known[now[cwd]] = Project(now[cwd], now[cwd])

    projects = {}
    enclosing = {path: _enclosing(path, known) for path in now.values()}
    for n, session, cwd, repo, remote in rows:
        # Where the repository was not at hand, a session that went into a subfolder stayed in it.
        seen = visited[session] if session else [now[cwd]]
        top = min((other for other in seen if within(now[cwd], other)), key=len)
        found = known[now[repo]] if repo else enclosing[now[cwd]] or Project(top, top)
        projects[n] = found._replace(key=remote or found.key)
    return projects


def _enclosing(path: str, known: dict[str, Project]) -> Project | None:
    return next((known[top] for top in upwards(path) if top in known), None)


def _is_path(text: str) -> bool:
    return text.startswith((".", "~")) or "/" in portable(text)


def _resolved(path: str) -> str:
    """A path as this machine reads it. One that it cannot read, as from Windows, is kept."""
    if _DRIVE.match(path) and not Path(path).is_absolute():
        return portable(path[0].upper() + path[1:])
    with suppress(OSError, RuntimeError, ValueError):
        return Path(path).expanduser().resolve().as_posix()
    return portable(path)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _labels(projects: set[Project]) -> dict[Project, str]:
    """Each project's root, with its remote where several have used that folder."""
    roots = [project.root for project in projects]
    return {
        project: project.root
        if roots.count(project.root) == 1
        else f"{project.root} ({project.key})"
        for project in projects
    }


def _roots(projects: set[Project]) -> str:
    return ", ".join(sorted(_labels(projects).values()))


def _unknown(wanted: str) -> NotFound:
    return NotFound(f"No project is called {wanted!r}; `everlog stats` lists them.")
