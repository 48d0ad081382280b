"""The index as it stood at one moment, by project."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path

from everlog import folders
from everlog.index import Index, projects
from everlog.index.scope import Scope
from everlog.records import OWN_TYPES, Record, micros


class Snapshot:
    def __init__(self, index: Index, moment: datetime) -> None:
        self.index, self.moment = index, moment
        self.past = Scope().where("r.ts <= ?", micros(moment))
        known = projects.by_place(index)
        # Clones of one remote are one project, which goes by the root that was seen first.
        roots = {project.key: project.root for _, project in sorted(known.items(), reverse=True)}
        self.project_of: dict[int, str] = {}  # by place
        self.folders: dict[str, str] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, cwd in index.rows("SELECT n, cwd FROM places ORDER BY n"):
            root = roots[known[place].key] if place in known else folders.GLOBAL
            self.project_of[place] = root
            self._places[root].append(place)
            if place in known:
                self.folders.setdefault(folders.portable(cwd), root)
                self.folders[known[place].root] = root

    def project(self, name: str | None, cwd: Path | None) -> str:
        """The project with this name, or at this folder. Outside every project, everything."""
        if name:
            return self._named(name)
        root = folders.project_at(str(cwd) if cwd else None, self.folders)
        talk = Scope().among("place", self._places.get(root, ())).dialogue()
        return root if talk.select(self.index, tail="LIMIT 1") else folders.EVERYTHING

    def _named(self, name: str) -> str:
        """Of several projects with one name, the one that was active last."""
        places = projects.places(self.index, name)
        last = self.past.among("place", places).select(
            self.index, "place", "ORDER BY ts DESC LIMIT 1"
        )
        root = self.project_of[max(last or places)]
        if others := sorted({self.project_of[place] for place in places} - {root}):
            self.index.notice(f"This is {root}; the name also fits {', '.join(others)}.")
        return root

    def owning(self, cwd: Path | None) -> str | None:
        """The folder to note on a new record: None unless it is in a project or a repository."""
        if cwd is None:
            return None
        root = folders.project_at(str(cwd), self.folders)
        # The root itself, since a subfolder outside git would pass for a project of its own.
        return str(cwd) if folders.repository(root) else root if root in self._places else None

    def scope(self, project: str, *, with_global: bool = False) -> Scope:
        if project == folders.EVERYTHING:
            return self.past
        chosen = {project, folders.GLOBAL} if with_global else {project}
        return self.past.among("place", [n for root in chosen for n in self._places.get(root, ())])

    def timed(self, scope: Scope) -> Scope:
        """Without the undated records, which would pass for the latest, unless they are all."""
        return dated(scope) if dated(scope).dialogue().select(self.index, tail="LIMIT 1") else scope

    def latest(self, scope: Scope, limit: int = 1) -> list[Record]:
        """The newest first."""
        numbers = scope.select(self.index, tail=f"ORDER BY ts DESC, n DESC LIMIT {limit:d}")
        return [record for _, record in self.index.records(numbers)]

    @cached_property
    def stamps(self) -> dict[str, tuple[int, int]]:
        """For each project, the time of its last record and a number that changes with any."""
        stamps: dict[str, tuple[int, int]] = {folders.GLOBAL: (0, 0)}
        for place, ts, digest in self.index.rows(
            f"""SELECT place, max(ts), sum(digest % 1000003) FROM records r NOT INDEXED
            WHERE {self.past.sql} GROUP BY place""",
            *self.past.values,
        ):
            for project in (self.project_of[place], folders.EVERYTHING):
                last, total = stamps.get(project, (0, 0))
                stamps[project] = (max(last, ts), total + digest)
        return stamps

    @cached_property
    def global_own(self) -> int:
        """How many notes and facts belong to no project, and so to every briefing."""
        return sum(
            own(type, self.scope(folders.GLOBAL)).count(self.index) for type in ("note", "fact")
        )


def own(type: str, scope: Scope) -> Scope:
    # The first condition lets SQLite use the partial index.
    return scope.where(f"r.type IN {OWN_TYPES} AND r.type = ?", type)


def dated(scope: Scope) -> Scope:
    return scope.where("r.n NOT IN undated")


def prompts(scope: Scope) -> Scope:
    return scope.dialogue().where("r.role = 'user'")
