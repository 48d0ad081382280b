"""Where the home is, and the names of the files in it. `stores` lists the disposable ones.

Hooks import this, so it loads next to nothing.
"""

import os
from pathlib import Path, PurePosixPath, PureWindowsPath

from everlog.errors import BadInput

StrPath = str | os.PathLike[str]

CONFIG = "config.toml"
ARCHIVE = "archive"
MACHINE = "machine"  # the name of this machine's folder in the archive
MACHINE_PROOF = "machine.proof"  # tells the home from a copy of it
LOCK = "lock"  # the write lock
REWRITING = "rewriting.json"  # the files of a rewrite that is under way
ANCHORS = "anchors"  # hard links that protect this machine's files from stale copies
DAMAGED = "damaged"  # the bytes that a repair has set aside
LOST = "lost.json"  # the records that this machine's log once had
EXCHANGE = "exchange"  # the mirror of a remote archive, during `sync --with`
EXCHANGE_LOCK = "exchange.lock"
FAILURES = "failures.jsonl"  # what went wrong in hooks and the worker
POSTPONED = "postponed"  # the sessions whose briefing waits for a tombstone to be applied
CLIENT_FOLDERS = "client-folders"  # those that `sync` or a hook has seen
WORKER_WANTED = "worker.wanted"
WORKER_LOCK = "worker.lock"
USERS = "users"  # a whole home for each of an app's users
USER_ID = "user.json"  # in such a home, whose it is
_HASH_LENGTH = 32

INDEX = "index"  # the disposable databases, and scratch files
WRITING = "index/writing"  # outlives a writer that did not finish
RESTORING = "index/restoring"  # a backup, while it is unpacked
VIEWS = "views"
# A language model's command runs here. If that is a client, it writes a transcript like any other,
# and this working folder keeps it from being ranked as memory.
MODEL_WORKDIR = "views/everlog-llm"


def find_home(given: StrPath | None) -> Path:
    if chosen := given or os.environ.get("EVERLOG_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_data_path("everlog", appauthor=False).resolve()


def user_home(home: Path, id: str) -> Path:
    """Named by a hash, so that ids which differ only in case, or hold `../`, stay apart."""
    import hashlib

    if host_of(home):
        raise BadInput("A user's memory has no users of its own; ask the app's memory.")
    if not isinstance(id, str):
        raise BadInput(f"A user's id must be a string, not {id!r}.")
    digest = hashlib.sha256(id.encode("utf-8", "surrogatepass"))
    return home / USERS / digest.hexdigest()[:_HASH_LENGTH]


def host_of(home: Path) -> Path | None:
    """The app's home, if this is the home of one of its users."""
    name = home.name
    is_hash = len(name) == _HASH_LENGTH and not name.strip("0123456789abcdef")
    return home.parents[1] if is_hash and home.parent.name == USERS else None


def outermost(home: Path) -> Path:
    """The home that holds the settings: this one, or for a user's, the app's."""
    return host_of(home) or home


def user_homes(home: Path) -> list[Path]:
    return sorted(filter(host_of, home.glob(f"{USERS}/*")))


def is_model_workdir(cwd: str | None) -> bool:
    """Whether a folder is the `MODEL_WORKDIR` of any home, on any machine."""
    return f"/{MODEL_WORKDIR}/" in f"{cwd}/".replace("\\", "/")


def is_foreign(folder: StrPath) -> bool:
    """Whether a path is absolute only on another system, as one from Windows is on Linux."""
    anywhere = PureWindowsPath(folder).is_absolute() or PurePosixPath(folder).is_absolute()
    return anywhere and not Path(folder).is_absolute()


def resolved(folder: StrPath | None) -> Path | None:
    """A folder as the user typed it, made absolute."""
    return Path(folder).expanduser().resolve() if folder else None
