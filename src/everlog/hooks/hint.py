"""When a command fails, say how the same error was solved before."""

from pathlib import Path

from everlog import quoting
from everlog.hooks import settings
from everlog.views import arrivals, files, solved
from everlog.views.solved import Failure as Failure


def answer(home: Path, client: str, failure: Failure) -> str | None:
    """The fenced hint, unless there is none or the session has had one for this error."""
    wanted = settings.load(home, failure.cwd)
    if wanted.excluded or not wanted.inject:
        return None
    state = files.of_session(home, client, failure.session)
    found = solved.match(home, failure, lambda: files.read(state).get("since", 0))
    if not found or arrivals.tombstone_waits(home) or not _is_first(state, found.keys):
        return None
    return quoting.fence(solved.text(found.hint, wanted.zone()))


def _is_first(state: Path, keys: set[int]) -> bool:
    """Note an error's lines as told. Each is a file, since calls that run at once may all fail."""
    return all(files.claim(state.with_suffix(f".{key:x}")) for key in sorted(keys))
