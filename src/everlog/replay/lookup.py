"""Find the file that a user means, with its copies in the project's clones and worktrees."""

import difflib
import os
from dataclasses import dataclass, field
from pathlib import Path

from everlog import display
from everlog.errors import BadInput
from everlog.folders import full_path, is_rooted
from everlog.index import Index
from everlog.index.activity import touches
from everlog.index.checkouts import Checkouts, ProjectFile
from everlog.index.projects import Project, Projects

_LISTED = 5
_SUGGESTED = 3
_SIMILAR = 0.75  # how like a file's name a misspelling must be


@dataclass
class Located:
    copies: list[str]  # the one that was touched last comes first; never empty
    own: str | None = None  # the copy that the path or the current folder points at
    absolute: bool = False  # the user gave the whole path of `own`
    file: ProjectFile | None = None
    notices: list[str] = field(default_factory=list)


class Lookup:
    """With a `session`, it knows only the files which that session touched."""

    def __init__(self, index: Index, session: int | None) -> None:
        self._index, self._session = index, session
        self.projects = Projects(index)
        self.checkouts = Checkouts(self.projects)

    def find(self, given: str, cwd: Path, project: str | None) -> Located:
        """The file below `cwd` or, if the record has none there, the only one that ends so."""
        if not given.strip():
            raise BadInput("Name a file.")
        given = os.path.expanduser(given)  # noqa: PTH111 (which fails for an unknown user)
        here, tail = full_path(given, str(cwd)), full_path(given, None)
        named = self.projects.matching(project) if project else None
        near = self.projects.at(cwd)
        spellings = [here, full_path(os.path.realpath(here), None)]
        found = touches.matching(self._index, spellings, tail, self._session)

        if named is None or named & near or is_rooted(tail):
            for path in sorted(spellings, key=lambda path: path not in found):
                if copies := self.copies(path):
                    # Who names the project asks about all of it.
                    own = path if named is None or is_rooted(tail) else None
                    return Located(copies, own, is_rooted(tail), self.checkouts.identify(path))
        if named is not None:
            found = self._inside(found, named)
        elif self._session is None:
            own_files = self._inside(found, near)
            # A file that is right here is not some other project's file of the same name.
            if own_files or (tail not in found and os.path.exists(here)):  # noqa: PTH110
                found = own_files
        if tail in found:  # a transcript that names no folder leaves its paths relative
            return Located([tail])
        if found:
            path = self._only(list(found), tail, several_projects=named is not None)
            return Located(self.copies(path), file=self.checkouts.identify(path))

        if named and not named & near:
            here = full_path(given, min(named).root)
        notices = self._suggestions(tail, named or near)
        return Located([here], here, file=self.checkouts.identify(here), notices=notices)

    def copies(self, path: str) -> list[str]:
        """The recorded paths of this file in all checkouts, the one touched last first."""
        file = self.checkouts.identify(path)
        found = touches.matching(
            self._index, [path, path], file.path if file else path, self._session
        )
        return [p for p in found if p == path or (file and self.checkouts.identify(p) == file)]

    def _inside(self, found: dict[str, set[int]], projects: set[Project]) -> dict[str, set[int]]:
        """The files that lie in one of these projects, or that its sessions touched."""
        inside = set(self.projects.places(projects))
        return {
            path: places
            for path, places in found.items()
            if places & inside
            or ((file := self.checkouts.identify(path)) and file.project in projects)
        }

    def _only(self, paths: list[str], tail: str, *, several_projects: bool) -> str:
        """A path of the one file that is meant. `paths` all end in `tail`, the latest first."""
        files: dict[ProjectFile | str, str] = {}
        for path in paths:
            files.setdefault(self.checkouts.identify(path) or path, path)
        whole = [file for file in files if isinstance(file, ProjectFile) and file.path == tail]
        owners = {file.project for file in files if isinstance(file, ProjectFile)}
        if whole and (several_projects or len(owners) == 1):
            if whole[1:]:
                self.projects.say_chosen(whole[0].project, {file.project for file in whole})
            return files[whole[0]]
        if len(files) > 1:
            listed = display.some(list(files.values()), _LISTED)
            raise BadInput(f"{len(files)} files end in {tail!r}; name one of {listed}.")
        return paths[0]

    def _suggestions(self, tail: str, projects: set[Project]) -> list[str]:
        """A notice with the recorded files of a like name, those of `projects` if it has any."""
        by_name: dict[str, list[str]] = {}
        for path in touches.paths(self._index):
            by_name.setdefault(path.rpartition("/")[2].casefold(), []).append(path)
        name = tail.rpartition("/")[2].casefold()
        names = difflib.get_close_matches(name, by_name, 4 * _SUGGESTED, _SIMILAR)
        names += [other for other in by_name if other.partition(".")[0] == name]
        files = {path: self.checkouts.identify(path) for name in names for path in by_name[name]}
        own = {file.path for file in files.values() if file and file.project in projects}
        shown = own or {
            file.path if file and not projects else path for path, file in files.items()
        }

        def likeness(path: str) -> float:
            ending = "/".join(path.split("/")[-tail.count("/") - 1 :])
            return difflib.SequenceMatcher(None, tail.casefold(), ending.casefold()).ratio()

        best = sorted(shown - {tail}, key=lambda path: (-likeness(path), path))[:_SUGGESTED]
        return [f"Did you mean {' or '.join(best)}?"] if best else []
