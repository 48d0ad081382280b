"""What may have changed a file behind the record's back."""

from typing import NamedTuple

from everlog.index import Index, numbers
from everlog.index.activity import Does, Shows, command_of

_LONGEST_COMMAND = 600_000_000  # microseconds
_MOST = 200


class Suspect(NamedTuple):
    ts: int
    id: str


def suspects(index: Index, path: str, sessions: set[int], start: int, end: int) -> list[Suspect]:
    """Commands that ended in this time, and that name the file or sweep its project."""
    rows = index.rows(
        f"""SELECT n, id, done, does FROM activity WHERE n IN (
            SELECT c.n FROM calls c JOIN records r USING (n) JOIN places p ON p.n = place
            WHERE c.ts BETWEEN ?1 - {_LONGEST_COMMAND} AND ?2
                AND does & {Does.WRITES | Does.SWEEPS:d} AND (r.session IN {numbers(sessions)}
                    OR cwd != '' AND instr(?3, replace(cwd, '\\', '/') || '/') = 1))
        AND done > ?1 AND done <= ?2 AND NOT shows & {Shows.REFUSED:d}
        ORDER BY done DESC LIMIT {_MOST}""",
        *(start, end, path),
    )
    name = path.rpartition("/")[2]
    found = []
    for n, id, done, does in reversed(rows):
        record = None if does & Does.SWEEPS else index.record(n)
        if record is None or name in command_of(record):
            found.append(Suspect(done, id))
    return found


def chances(index: Index, sessions: set[int], start: int, end: int) -> list[int]:
    """The times of any other command, and of prompts: before each, the user had the keyboard."""
    return index.column(
        f"""SELECT done FROM activity WHERE session IN {numbers(sessions)} AND ts > ?1
            AND done <= ?2 AND does & {Does.WORKS:d}
        UNION SELECT ts FROM turns WHERE session IN {numbers(sessions)} AND ts > ?1 AND ts <= ?2
            AND role = 'user'""",
        start,
        end,
    )
