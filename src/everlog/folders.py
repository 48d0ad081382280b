"""The folders of projects. Hooks use this, so it needs neither the index nor a library."""

from collections.abc import Mapping
from pathlib import Path

# Stand-ins for a project's root folder.
EVERYTHING = "*"
GLOBAL = ""  # the records that belong to no project


def project_name(root: str) -> str:
    return root.rpartition("/")[2] or root


def project_at(cwd: str | None, known: Mapping[str, str]) -> str:
    """The root of the project that holds a folder. An unknown one is a project yet to be synced."""
    if not cwd:
        return EVERYTHING
    start = portable(cwd)
    here, user = start, portable(str(Path.home()))
    # A chat once held in the user's own folder, or in /tmp, does not make all below it one project.
    while here and (here == start or here not in (user, "/tmp", "/private/tmp")):
        if here in known:
            return known[here]
        if root := repository(here):
            return known.get(root, root)
        here = here.rpartition("/")[0]
    return start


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
    return path.replace("\\", "/").rstrip("/") or "/"
