"""Find the shell commands that may have changed a file, which no edit then records."""

from typing import NamedTuple

from everlog.folders import full_path
from everlog.index import Index
from everlog.index.activity import Does, Shows, calls, shell
from everlog.records import Record, command_of
from everlog.sources import quirks


class Suspect(NamedTuple):
    ts: int
    id: str
    removes: bool  # it succeeded, and left no file at the path


def suspects(index: Index, path: str, sessions: set[int], start: int, end: int) -> list[Suspect]:
    """Commands that ended in this time, and that name the file or may change any file."""
    name = path.rpartition("/")[2]
    found = []
    for call in calls.that_write(index, path, sessions, start, end):
        record = None if call.does & Does.SWEEPS else index.record(call.n)
        if record is None or name in command_of(record):
            succeeded = call.result and not call.shows & Shows.ERROR
            removes = bool(succeeded and record and _removes(record, path))
            found.append(Suspect(call.done, call.id, removes))
    return found


def _removes(record: Record, path: str) -> bool:
    """Only a command whose last program is a plain `rm` or `mv` of this very file."""
    programs = shell.programs(command_of(record))
    if not programs or any(p.words[0] in ("cd", "pushd") or p.after == "||" for p in programs):
        return False
    verb, *words = programs[-1].git or programs[-1].words
    names = [word for word in words if word != "-f"]
    if verb not in ("rm", "mv") or any(name.startswith("-") for name in names):
        return False
    removed = names if verb == "rm" else names[:-1]
    return any(full_path(name, quirks.working_folder(record)) == path for name in removed)
