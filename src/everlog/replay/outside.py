"""What may have changed a file behind the record's back."""

from typing import NamedTuple

from everlog.index import Index, numbers
from everlog.index.activity import Does, Shows, command_of, full_path, reads, shell
from everlog.records import Record

_LONGEST_COMMAND = 600_000_000  # microseconds
_MOST = 200


class Suspect(NamedTuple):
    ts: int
    id: str
    removes: bool  # it succeeded, and left no file at the path


def suspects(index: Index, path: str, sessions: set[int], start: int, end: int) -> list[Suspect]:
    """Commands that ended in this time, and that name the file or sweep its project."""
    rows = index.rows(
        f"""SELECT n, id, done, does, result AND NOT shows & {Shows.ERROR:d}
        FROM activity WHERE n IN (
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
    for n, id, done, does, succeeded in reversed(rows):
        record = None if does & Does.SWEEPS else index.record(n)
        if record is None or name in command_of(record):
            found.append(Suspect(done, id, bool(succeeded and record and _removes(record, path))))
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
    return path in [
        full_path(name, reads.folder(record)) for name in (names if verb == "rm" else names[:-1])
    ]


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
