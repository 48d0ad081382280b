"""Prompts on their way to the archive, so that "where we are" need not wait for a sync.

One file for each, which spares hooks and the worker any locking. It holds the masked headline.
"""

import os
from collections.abc import Callable
from pathlib import Path

from everlog.briefing.topics import Prompt, Spooled
from everlog.views import files

_MOST = 100


def add(home: Path, item: Spooled) -> None:
    name = f"{item.prompt.ts:017.6f}-{os.getpid()}.json"
    files.write(home / files.SPOOL / name, item._asdict())


def read(home: Path) -> list[Spooled]:
    """Read this before the views: the worker writes those first, and trims the spool after."""
    return [item for path in _files(home)[-_MOST:] if (item := _load(path))]


def count(home: Path) -> int:
    return len(_files(home))


def trim(home: Path, done: Callable[[Prompt], bool]) -> None:
    for path in _files(home):
        item = _load(path)
        if item is None or done(item.prompt):
            path.unlink(missing_ok=True)


def _files(home: Path) -> list[Path]:
    folder = home / files.SPOOL
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name[0] != "."]  # noqa: PTH208
    except OSError:
        return []


def _load(path: Path) -> Spooled | None:
    view = files.read(path)
    return Spooled(view["cwd"], Prompt(*view["prompt"])) if view else None
