"""Which project a record belongs to: its repository, or failing that its folder."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from everlog.errors import NotFound
from everlog.index import Index

_WORKTREE = re.compile(r"/(?:\.claude/|\.)worktrees/.*")


class Project(NamedTuple):
    key: str  # the remote where there is one, which joins clones and machines
    root: str

    @property
    def name(self) -> str:
        return self.root.rpartition("/")[2]


def by_place(index: Index) -> dict[int, Project]:
    """Places with no working directory are global, and are left out."""
    query = "SELECT n, session, cwd, repo, remote FROM places WHERE cwd != ''"
    places = index.rows(query)
    known = {
        _folder(cwd): Project(remote or _folder(repo), _folder(repo))
        for _, _, cwd, repo, remote in places
        if repo
    }
    visited = defaultdict(set)
    for _, session, cwd, _, _ in places:
        visited[session].add(_folder(cwd))

    projects = {}
    for n, session, cwd, repo, remote in places:
        folder = _folder(cwd)
        if repo:
            projects[n] = Project(remote or _folder(repo), _folder(repo))
        else:
            # The repository was not at hand. A session that went into a subfolder stayed in it.
            top = min((other for other in visited[session] if _within(folder, other)), key=len)
            projects[n] = known.get(folder) or known.get(top) or Project(top, top)
    return projects


def places(index: Index, wanted: str) -> list[int]:
    """The places of the projects that a name, a remote or a path stands for."""
    projects = by_place(index)
    name = _folder(wanted).casefold()
    keys = {
        project.key
        for project in projects.values()
        if any(f"/{text}".casefold().endswith(f"/{name}") for text in project)
    }
    if not keys and (wanted.startswith((".", "~")) or re.search(r"[/\\]", wanted)):
        folders = {_folder(wanted), _folder(str(Path(wanted).expanduser().resolve()))}
        keys = containing(index, projects, folders)
    if not keys:
        raise NotFound(f"No project is called {wanted!r}; `everlog stats` lists them.")
    return [n for n, project in projects.items() if project.key in keys]


def containing(index: Index, projects: dict[int, Project], folders: set[str]) -> set[str]:
    """The keys of the innermost projects that hold one of these folders."""
    cwds = dict(index.rows("SELECT n, cwd FROM places"))
    depths = [
        (len(top), project.key)
        for n, project in projects.items()
        for top in (project.root, _folder(cwds[n]))
        if any(_within(folder, top) for folder in folders)
    ]
    deepest = max(depths, default=(0, ""))[0]
    return {key for depth, key in depths if depth == deepest}


def _folder(path: str) -> str:
    return _WORKTREE.sub("", path.replace("\\", "/")).rstrip("/") or "/"


def _within(folder: str, top: str) -> bool:
    return folder == top or folder.startswith(f"{top}/")
