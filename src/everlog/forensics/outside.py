"""What may have changed a file behind the record's back."""

from typing import NamedTuple

from everlog.index import Index
from everlog.index.activity import Does, Shows, command_of, full_path

_LONGEST_COMMAND = 600_000_000  # microseconds


class Suspect(NamedTuple):
    ts: int
    id: str


def suspects(index: Index, path: str, sessions: set[int], start: int, end: int) -> list[Suspect]:
    """Commands that ended in this time, and that name the file or sweep its project."""
    rows = index.rows(
        f"""SELECT a.n, a.id, done, does, a.session, cwd FROM activity a
        JOIN places ON places.n = place
        WHERE a.n IN (SELECT n FROM records JOIN calls USING (n) WHERE ts BETWEEN ? AND ?
                AND does & {Does.WRITES | Does.SWEEPS:d})
            AND done > ? AND done <= ? AND NOT shows & {Shows.REFUSED:d} ORDER BY done""",
        *(start - _LONGEST_COMMAND, end, start, end),
    )
    name = path.rpartition("/")[2]
    found = []
    for n, id, done, does, session, cwd in rows:
        if session in sessions or (cwd and path.startswith(f"{full_path(cwd, None)}/")):
            record = None if does & Does.SWEEPS else index.record(n)
            if record is None or name in command_of(record):
                found.append(Suspect(done, id))
    return found


def chances(index: Index, sessions: set[int], start: int, end: int) -> list[int]:
    """The times of any other command, and of prompts: before each, the user had the keyboard."""
    among = ",".join(map(str, sessions))
    return index.column(
        f"""SELECT done FROM activity WHERE session IN ({among}) AND ts > ?1 AND done <= ?2
            AND does & {Does.WORKS:d}
        UNION SELECT ts FROM turns WHERE session IN ({among}) AND ts > ?1 AND ts <= ?2
            AND role = 'user'""",
        start,
        end,
    )
