"""Tell which project a file belongs to, and its path within a clone or worktree of it."""

import os
import re
from typing import NamedTuple

from everlog import folders
from everlog.folders import full_path, within
from everlog.index.projects import Project, Projects

# The first folder below a folder of worktrees. Claude Code's names never have more parts.
_WORKTREE_TOP = re.compile(r".*?(?<!/\.codex)(?:/\.claude/|/\.|[^/][.-])worktrees/[^/]+(?=/|$)")


class ProjectFile(NamedTuple):
    """The same for every copy of a file."""

    project: Project
    path: str  # below the top of a checkout


class Checkouts:
    """The top folders of the clones and worktrees in which sessions have run."""

    def __init__(self, projects: Projects) -> None:
        self._tops: dict[str, Project] = {}
        # Outermost first, so that a subfolder finds its checkout known.
        for cwd, root, project in sorted(projects.stays(), key=lambda s: (len(s[0]), s)):
            cwd, root = full_path(cwd, None), full_path(root, None)
            self._tops.setdefault(root, project)
            if top := self._top_of(cwd, root, projects.current(cwd), project):
                self._tops.setdefault(top, project)

    def top(self, path: str) -> str | None:
        """The innermost checkout that holds a file or a folder."""
        known = self._known_top(path)
        below = _WORKTREE_TOP.match(path)
        return below[0] if known and below and len(below[0]) > len(known) else known

    def identify(self, path: str) -> ProjectFile | None:
        """None for a file that lies in no project."""
        known, top = self._known_top(path), self.top(path)
        if not known or not top or top == path:
            return None
        return ProjectFile(self._tops[known], path[len(top) + 1 :])

    def _known_top(self, path: str) -> str | None:
        while path and path not in self._tops:
            path = path.rpartition("/")[0]
        return path or None

    def _top_of(self, cwd: str, root: str, current: str, project: Project) -> str | None:
        """The checkout that a working directory shows, apart from its clone's root.

        `current` is that directory outside its worktree, and after any move of the project.
        """
        worktree = _WORKTREE_TOP.match(cwd)
        if worktree and "/.claude/worktrees/" in worktree[0]:
            return worktree[0]
        if not worktree and within(cwd, root):
            return None
        if not worktree and within(current, root) and cwd.endswith(current[len(root) :]):
            return cwd.removesuffix(current[len(root) :])
        known = self._known_top(cwd)
        if known and known != root and self._tops[known] == project:
            return None
        # A worktree that is gone is taken to start where its outermost session did.
        for folder in folders.upwards(cwd):
            if within(root, folder):
                break
            if os.path.isfile(f"{folder}/.git"):  # noqa: PTH113 (never raises)
                return folder
        return cwd
