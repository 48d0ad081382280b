"""The index as it stood at one moment, divided by project. Projects go by their root folder."""

from datetime import datetime
from functools import cached_property
from pathlib import Path

from everlog import folders
from everlog.index import Index, stamps
from everlog.index.projects import Projects
from everlog.index.scope import Scope
from everlog.records import micros


class Snapshot:
    def __init__(self, index: Index, moment: datetime) -> None:
        self.index, self.moment, self.zone = index, moment, moment.tzinfo or index.zone
        self.past = Scope().until(moment)
        self.projects = Projects(index)
        self.folders = self.projects.roots_by_folder()

    def _places(self, root: str) -> list[int]:
        known = self.projects
        return known.global_places() if root == folders.GLOBAL else known.places_at(root)

    def root_of(self, place: int) -> str:
        return self.projects.root_of(place) or folders.GLOBAL

    def name(self, root: str) -> str:
        return self.projects.names.get(root) or folders.project_name(root)

    def project(self, name: str | None, cwd: Path | None) -> str:
        """The project with this name, or at this folder. Outside every project, everything."""
        if name:
            return self.projects.best(name, cwd, self.moment).root
        root = folders.project_at(str(cwd) if cwd else None, self.folders)
        talk = Scope().among("place", self._places(root)).dialogue()
        return root if talk.exists(self.index) else folders.EVERYTHING

    def owning(self, cwd: Path | None, name: str | None = None) -> str | None:
        """The folder to note on a new record: None unless it is in a project or a repository."""
        if name:
            return self.projects.folder_of(self.projects.exactly(name, inside=True))
        if cwd is None:
            return None
        root = folders.project_at(str(cwd), self.folders)
        if folders.repository(root):
            return str(cwd)
        # The root itself, since a subfolder outside git would pass for a project of its own.
        return root if root in self.projects.names else None

    def scope(self, project: str, *, with_global: bool = False) -> Scope:
        if project == folders.EVERYTHING:
            return self.past
        chosen = {project, folders.GLOBAL} if with_global else {project}
        return self.past.among("place", [n for root in chosen for n in self._places(root)])

    def timed(self, scope: Scope) -> Scope:
        """Leave out the undated records, which would pass for the latest, unless they are all."""
        return scope.dated() if scope.dated().dialogue().exists(self.index) else scope

    @cached_property
    def stamps(self) -> dict[str, tuple[int, int]]:
        """For each project, the time of its last record and a checksum of all its records."""
        found: dict[str, tuple[int, int]] = {folders.GLOBAL: (0, 0)}
        for place, ts, checksum in stamps.by_place(self.index, micros(self.moment)):
            for project in (self.root_of(place), folders.EVERYTHING):
                last, total = found.get(project, (0, 0))
                found[project] = (max(last, ts), total + checksum)
        return found

    @cached_property
    def global_own(self) -> int:
        """How many notes and facts belong to no project, and so to every briefing."""
        scope = self.scope(folders.GLOBAL)
        return sum(scope.of_type(type).count(self.index) for type in ("note", "fact"))
