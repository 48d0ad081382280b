"""The trace that a failed hook or worker leaves for `doctor`: `<home>/failures.jsonl`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from everlog import paths
from everlog.errors import Error
from everlog.views import files

_LARGEST = 64_000  # bytes, at which the older half goes


@contextmanager
def noted(home: Path, where: str) -> Iterator[None]:
    """Catch any error, and write it to the failure log."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        note(home, where, _describe(error))


def note(home: Path, where: str, error: str) -> None:
    path = home / paths.FAILURES
    ts = datetime.now(UTC).isoformat(timespec="seconds")
    line = json.dumps({"ts": ts, "where": where[:60], "error": error[:400]}) + "\n"
    with suppress(OSError):  # on a full disk there is nowhere left to tell
        files.make_folder(home)
        path.touch(0o600)
        with path.open("ab") as file:
            file.write(line.encode())
        if path.stat().st_size > _LARGEST:
            lines = path.read_text("utf-8", "replace").splitlines(keepends=True)
            files.write_text(path, "".join(lines[len(lines) // 2 :]))


def _describe(error: Exception) -> str:
    """Describe an error. An unexpected one may quote the conversation, so give only its place."""
    if isinstance(error, Error | OSError):
        return str(error)
    place, trace = "", error.__traceback__
    while trace:
        module = trace.tb_frame.f_globals.get("__name__", "")
        if module.startswith("everlog"):
            place = f" in {module}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return f"Unexpected {type(error).__name__}{place}."
