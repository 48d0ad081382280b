"""Start the worker: one short-lived process that captures, prepares the views and embeds.

A caller first leaves the file `worker.wanted`, then starts a process unless one holds
`worker.lock`. That one looks for the file again after letting go, so no request is lost.
"""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from everlog import paths
from everlog.views import files, requests
from everlog.views.requests import Request

EMBED_SECONDS = 60.0
_MAIN = "everlog.hooks.worker_main"


def start(
    home: str | os.PathLike[str],
    embed_seconds: float = EMBED_SECONDS,
    request: Request | None = None,
) -> None:
    """Returns at once. The process is detached, and outlives the caller."""
    import subprocess  # which most hooks do without

    home = Path(home).absolute()
    files.make_folder(home)
    with suppress(OSError):  # a worker that finds no request does everything
        requests.add(home, request or Request())
    wanted(home).touch(0o600)
    # -P keeps the user's project, which is the working folder, off the import path.
    command = [sys.executable, "-P", "-m", _MAIN, str(home), str(embed_seconds)]
    handle = os.open(lock(home), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            _spawn(command, home, subprocess.DEVNULL, flags | subprocess.IDLE_PRIORITY_CLASS)
        elif try_lock(handle):
            # As its stdin, the lock passes to the new process with no gap.
            _spawn(command, home, handle, 0)
    finally:
        os.close(handle)


def wanted(home: Path) -> Path:
    return home / paths.WORKER_WANTED


def lock(home: Path) -> Path:
    return home / paths.WORKER_LOCK


def try_lock(handle: int) -> bool:
    assert sys.platform != "win32"
    import fcntl

    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _spawn(command: list[str], home: Path, stdin: int, flags: int) -> None:
    import subprocess

    process = subprocess.Popen(
        command,
        cwd=home,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    # A caller that lives on must not collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()
