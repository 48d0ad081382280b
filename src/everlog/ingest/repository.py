"""Note which git repository a folder is in, while the folder still exists."""

import re
from pathlib import Path

from everlog.archive.originals import Repository
from everlog.sources.fields import remote

_ORIGIN = re.compile(r'\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)


def find(cwd: str) -> Repository | None:
    folder = Path(cwd)
    try:
        if folder.is_absolute() and folder.is_dir():
            for top in (folder, *folder.parents):
                if (top / ".git").exists():
                    return _repository(top)
    except (OSError, ValueError):
        pass  # a folder that cannot be read is like one that is gone: it stands for itself
    return None


def _repository(top: Path) -> Repository:
    git = top / ".git"
    if git.is_file():  # a worktree or a submodule
        git = (top / _text(git).removeprefix("gitdir:").strip()).resolve()
        if (git / "commondir").is_file():
            git = (git / _text(git / "commondir").strip()).resolve()
            top = git.parent if git.name == ".git" else git
    origin = _ORIGIN.search(_text(git / "config")) if (git / "config").is_file() else None
    return Repository(str(top), remote(origin[1]) if origin else None)


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace")
