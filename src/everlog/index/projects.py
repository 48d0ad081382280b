"""Which project a record belongs to: its repository, or failing that its folder."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from everlog import config
from everlog.errors import NotFound
from everlog.index import Index
from everlog.records import Record

# Where clients and people keep worktrees: inside the repository, beside it, or in Codex's home.
_WORKTREE = re.compile(r"(?<!/\.codex)(?:/(?:\.claude/|\.)|(?<=[^/])[.-])worktrees/.*")
_CODEX_WORKTREE = re.compile(r"(.*/\.codex/worktrees/[^/]+/[^/]+)/.*")
# A repository of dotfiles here, or a chat, must not claim every folder below it.
_HOME = re.compile(r"(?:\w:)?(?:/(?:home|Users)(?:/[^/]+)?|/root|/tmp|/?)")


class Project(NamedTuple):
    key: str  # the remote where there is one, which joins clones and machines
    root: str

    @property
    def name(self) -> str:
        return self.root.rpartition("/")[2] or self.root


def name(record: Record) -> str | None:
    """A record's project, for display. From the record alone, so it costs no query."""
    place = record.repo or record.cwd
    if record.remote and not record.repo:
        return record.remote.rpartition("/")[2]
    return Project("", folder(place)).name if place else None


def folder(path: str, moved: Mapping[str, str] | None = None) -> str:
    """A folder as projects are compared: outside its worktree, and where it is now."""
    path = _WORKTREE.sub("", _CODEX_WORKTREE.sub(r"\1", _slashed(path))) or "/"
    moves = {
        _slashed(_expanded(old)): _slashed(_expanded(new)) for old, new in (moved or {}).items()
    }
    # A project may have moved more than once.
    while old := max((old for old in moves if _within(path, old)), key=len, default=None):
        path = moves.pop(old) + path[len(old) :]
    return path


def by_place(index: Index) -> dict[int, Project]:
    """Places with no working directory are global, and are left out."""
    moved = config.load(index.path.parent.parent).projects.moved
    rows = index.rows("SELECT n, session, cwd, repo, remote FROM places WHERE cwd != ''")
    return _by_place(tuple(rows), tuple(moved.items()))


@lru_cache(maxsize=1)
def _by_place(
    rows: tuple[tuple[int, int, str, str, str], ...], moves: tuple[tuple[str, str], ...]
) -> dict[int, Project]:
    moved = dict(moves)
    now = {path: folder(path, moved) for path in {path for row in rows for path in row[2:4]}}
    known: dict[str, Project] = {}  # the folders that are known to lie in a repository
    visited = defaultdict(set)
    for _, session, cwd, repo, remote in rows:
        visited[session].add(now[cwd])
        if repo and (remote or now[repo] not in known):
            known[now[repo]] = Project(remote or now[repo], now[repo])
    # Outermost first, so that a subfolder finds its repository known.
    for _, _, cwd, repo, remote in sorted(rows, key=lambda row: (len(now[row[2]]), not row[4])):
        above = _enclosing(now[cwd], known)
        if repo:
            known.setdefault(now[cwd], known[now[repo]])
        elif remote and not (above and above.key == remote):
            root = above.root if above and above.key == above.root == now[cwd] else now[cwd]
            known[root] = Project(remote, root)
        elif not above and _WORKTREE.search(_slashed(cwd)):
            known[now[cwd]] = Project(now[cwd], now[cwd])

    projects = {}
    for n, session, cwd, repo, remote in rows:
        # Where the repository was not at hand, a session that went into a subfolder stayed in it.
        top = min((other for other in visited[session] if _within(now[cwd], other)), key=len)
        found = known[now[repo]] if repo else _enclosing(now[cwd], known) or Project(top, top)
        projects[n] = found._replace(key=remote or found.key)
    return projects


def places(index: Index, wanted: str) -> list[int]:
    """The places of the projects that a name, a remote or a path stands for."""
    projects = by_place(index)
    ending = folder(wanted).casefold()
    keys = {
        project.key
        for project in projects.values()
        if any(f"/{text}".casefold().endswith(f"/{ending}") for text in project)
    }
    if not keys and (wanted.startswith((".", "~")) or re.search(r"[/\\]", wanted)):
        folders = {folder(wanted), folder(str(Path(wanted).expanduser().resolve()))}
        keys = containing(index, projects, folders)
    if not keys:
        raise NotFound(f"No project is called {wanted!r}; `everlog stats` lists them.")
    return [n for n, project in projects.items() if project.key in keys]


def containing(index: Index, projects: dict[int, Project], folders: set[str]) -> set[str]:
    """The keys of the innermost projects that hold one of these folders."""
    cwds = dict(index.rows("SELECT n, cwd FROM places"))
    depths = [
        (len(top), project.key)
        for cwd, project in {(cwds[n], project) for n, project in projects.items()}
        for top in (project.root, folder(cwd))
        if top in folders or (not _HOME.fullmatch(top) and any(_within(f, top) for f in folders))
    ]
    deepest = max(depths, default=(0, ""))[0]
    return {key for depth, key in depths if depth == deepest}


def _enclosing(path: str, known: dict[str, Project]) -> Project | None:
    return known.get(path) or next((known[top] for top in _parents(path) if top in known), None)


def _parents(path: str) -> Iterator[str]:
    while (path := path.rpartition("/")[0]) and not _HOME.fullmatch(path):
        yield path


def _expanded(path: str) -> str:
    return str(Path.home()) + path[1:] if path[:2] in ("~", "~/", "~\\") else path


def _slashed(path: str) -> str:
    return path.replace("\\", "/").rstrip("/") or "/"


def _within(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")
