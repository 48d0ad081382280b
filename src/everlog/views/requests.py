"""What the hooks ask of the worker. One file for each request, which needs no locking."""

import os
from pathlib import Path
from typing import NamedTuple

from everlog.views import files


class Request(NamedTuple):
    """The default asks for everything."""

    thorough: bool = True  # otherwise a turn has ended, and only its transcript has to be read
    client: str | None = None
    transcript: str | None = None
    cwd: str | None = None


def add(home: Path, request: Request) -> None:
    files.write(home / files.REQUESTS / f"{os.urandom(8).hex()}.json", {"request": request})


def take(home: Path) -> set[Request]:
    """All that wait. If there is none, as after a `forget` or on a full disk, the default."""
    found = set()
    for path in (home / files.REQUESTS).glob("[!.]*"):
        found.add(Request(*files.read(path).get("request", ())))
        path.unlink(missing_ok=True)
    return found or {Request()}
