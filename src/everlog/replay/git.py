"""A file as it was committed. Only reads, and only through git's plumbing."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

_SECONDS = 10
# Nothing that a repository configures may run, and a partial clone must not fetch.
_OPTIONS = ("--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


class Committed(NamedTuple):
    hash: str
    ts: int
    text: str


def committed(path: str, ts: int, branch: str | None) -> Committed | None:
    """The last version committed by then, on the branch if that still exists."""
    if not (place := _in_repository(path)):
        return None
    root, inside = place
    tips = [f"refs/heads/{branch}"] if branch and re.fullmatch(r"[\w./-]+", branch) else []
    for tip in (*tips, "HEAD"):
        options = ("-1", "--timestamp", f"--min-age={ts // 10**6}")
        if found := _git(root, "rev-list", *options, tip, "--", inside):
            return _blob(root, inside, found)
    return None


def in_commit(path: str, hash: str) -> Committed | None:
    """The file in the commit whose hash starts so. `hash` must be hexadecimal."""
    if not (place := _in_repository(path)):
        return None
    found = _git(place[0], "rev-list", "-1", "--timestamp", hash, "--")
    # A branch may have such a name too.
    return _blob(*place, found) if found and f" {hash}" in found else None


def _in_repository(path: str) -> tuple[Path, str] | None:
    """The repository on this machine that holds a file, and the file's path in it."""
    file = Path(path)
    if not file.is_absolute() or path.startswith("//"):  # a network share is never opened
        return None
    root = next((up for up in file.parents if os.path.exists(up / ".git")), None)  # noqa: PTH110
    return None if root is None else (root, file.relative_to(root).as_posix())


def _blob(root: Path, inside: str, listed: str) -> Committed | None:
    """The file in the commit that a line of `rev-list --timestamp` names."""
    seconds, hash = listed.split()
    text = _git(root, "cat-file", "blob", f"{hash}:{inside}")
    return None if text is None else Committed(hash, int(seconds) * 10**6, text)


def _git(root: Path, *arguments: str) -> str | None:
    """None if git is missing, fails, or prints what is not text."""
    if not (program := shutil.which("git")):
        return None
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, "-C", root, *_OPTIONS, *arguments],
            env=inherited | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        return done.stdout.decode()
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
