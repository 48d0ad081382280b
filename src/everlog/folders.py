"""How the folders of projects are spelled and compared.

Hooks use this, so it needs only the standard library. `index.projects` builds on it.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

# Stand-ins for a project's root folder.
EVERYTHING = "*"
GLOBAL = ""  # the records that belong to no project

# Where clients and people keep worktrees: inside the repository, beside it, or in Codex's home.
WORKTREE = re.compile(r"(?<!/\.codex)(?:/(?:\.claude/|\.)|(?<=[^/])[.-])worktrees/.*")
_CODEX_WORKTREE = re.compile(r"(.*/\.codex/worktrees/[^/]+/[^/]+)/.*")
_SHARED = re.compile(r"(?:\w:)?(?:/(?:home|Users)(?:/[^/]+)?|/root|(?:/private)?/tmp|/?)")


def project_name(root: str, remote: str | None = None) -> str:
    """The last part of the remote, as the folder spells it; without a remote, the folder's name."""
    folder = root.rpartition("/")[2] or root
    name = remote.rpartition("/")[2] if remote else folder
    return folder if name.casefold() in ("", folder.casefold()) else name


def is_placed(cwd: str | None) -> bool:
    """Whether a working directory names a folder. "." and ".." do not say which one they mean."""
    return bool(cwd) and posixpath.basename(full_path(cwd or "", None)) not in (".", "..")


def project_at(cwd: str | None, known: Mapping[str, str]) -> str:
    """The root of the project that holds a folder. An unknown one is a project yet to be synced."""
    if not cwd:
        return EVERYTHING
    start = portable(cwd)
    for folder in upwards(start):
        if folder in known:
            return known[folder]
        if root := repository(folder):
            return known.get(root, root)
    return start


def upwards(folder: str) -> Iterator[str]:
    """A folder, and then each folder above it that could be the root of its project.

    That leaves out home folders and `/tmp`: a chat or a repository of dotfiles there does not
    make one project of everything below it.
    """
    yield folder
    user = portable(os.path.expanduser("~"))  # noqa: PTH111 (hot path)
    while (folder := folder.rpartition("/")[0]) != user and not _SHARED.fullmatch(folder):
        yield folder


def canonical(path: str, moved: Mapping[str, str] | None = None) -> str:
    """A folder as projects are compared: outside its worktree, and where it is now."""
    path = full_path(path, None)
    if "worktrees/" in path:
        path = WORKTREE.sub("", _CODEX_WORKTREE.sub(r"\1", path)) or "/"
    if not moved:
        return path
    moves = {portable(_expanded(old)): portable(_expanded(new)) for old, new in moved.items()}
    # A project may have moved more than once.
    while old := max((old for old in moves if within(path, old)), key=len, default=None):
        path = moves.pop(old) + path[len(old) :]
    return path


def repository(top: str) -> str | None:
    """The repository whose top this folder is. A worktree belongs to its main checkout."""
    git = Path(top, ".git")
    try:
        if git.is_file():
            target = portable(git.read_text("utf-8", "replace").removeprefix("gitdir:").strip())
            main, found, _ = target.partition("/.git/worktrees/")
            return Path(top, main).resolve().as_posix() if found else top
        return top if git.exists() else None
    except OSError:
        return None


def portable(path: str) -> str:
    """A path with forward slashes, and none at its end."""
    return path.replace("\\", "/").rstrip("/") or "/"


def within(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")


def _expanded(path: str) -> str:
    return str(Path.home()) + path[1:] if path[:2] in ("~", "~/", "~\\") else path


@lru_cache(maxsize=1024)
def full_path(path: str, cwd: str | None) -> str:
    """One spelling for a path of any system: from the root, with forward slashes."""
    path = path.replace("\\", "/")
    if cwd and not is_rooted(path):
        path = posixpath.join(cwd.replace("\\", "/"), path)
    path = posixpath.normpath(path)
    return path[0].upper() + path[1:] if path[1:2] == ":" else path


def is_rooted(path: str) -> bool:
    return path[:1] == "/" or path[1:3] == ":/"
