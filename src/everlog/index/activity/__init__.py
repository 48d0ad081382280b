"""What tools did: the rows from which files, commits and episodes are reconstructed.

Records may arrive in any order: calls meet their results only when they are read, in the view
`activity`.
"""

import hashlib
import posixpath
import re
import zlib

import apsw

from everlog.index.activity import commands, reads, signs
from everlog.index.activity.commands import Does
from everlog.index.activity.signs import Shows
from everlog.records import Record, micros

__all__ = ["TABLES", "Does", "Shows", "add", "command_of", "full_path", "remove"]

CHANGES = ("write", "edit", "patch", "delete", "move")
TROUBLE = (Shows.ERROR | Shows.FAILURE).value
TABLES = f"""
-- `key` names a call within its session. `does` and `shows` are flags. `wording` is a
-- hash of a command, without the pipe that cuts its output.
CREATE TABLE calls(n INTEGER PRIMARY KEY, key INT, ts INT, does INT, checks TEXT, wording INT);
CREATE INDEX calls_by_key ON calls(key);
CREATE INDEX calls_that_write ON calls(ts) WHERE does & {Does.WRITES | Does.SWEEPS:d};
CREATE INDEX calls_of_git ON calls(n) WHERE does & {Does.GIT | Does.OPENS_PULL:d};
CREATE TABLE results(n INTEGER PRIMARY KEY, key INT, ts INT, shows INT, errors TEXT, process INT);
CREATE INDEX results_by_key ON results(key, ts);
CREATE INDEX results_in_trouble ON results(n) WHERE shows & {TROUBLE};
CREATE INDEX results_with_commits ON results(key) WHERE shows & {Shows.COMMIT:d};
-- A command that is slow to end leaves a `process`, for whose output later calls ask.
CREATE TABLE polls(n INTEGER PRIMARY KEY, key INT, process INT);
CREATE INDEX polls_by_process ON polls(process);
CREATE VIEW activity AS
    SELECT r.*, c.does, c.checks, c.wording, o.n AS result, coalesce(o.ts, r.ts) AS done,
        coalesce(o.shows, 0) AS shows, o.errors
    FROM records r JOIN calls c ON c.n = r.n
    LEFT JOIN results own ON own.n = coalesce(
        (SELECT n FROM results WHERE key = c.key AND ts >= r.ts ORDER BY ts, n LIMIT 1),
        (SELECT max(n) FROM results WHERE key = c.key))
    LEFT JOIN results o ON o.n = coalesce(iif(own.process IS NULL, NULL,
        (SELECT e.n FROM polls p JOIN results e USING (key)
        WHERE p.process = own.process AND e.ts >= own.ts AND e.process IS NULL
        ORDER BY e.ts LIMIT 1)), own.n);

-- Complaints and confirmations, plans, to-do lists and pull requests.
CREATE TABLE signs(n INTEGER PRIMARY KEY, shows INT, errors TEXT);

-- The calls and the client's notices that change or show a file.
CREATE TABLE files(n INTEGER PRIMARY KEY, path TEXT UNIQUE);
CREATE TABLE touches(n INT, file INT, changes INT, PRIMARY KEY(n, file)) WITHOUT ROWID;
CREATE INDEX touches_by_file ON touches(file);
"""
_SIGNS = {"plan": Shows.PLAN, "todo": Shows.TODO}
_PIPE = re.compile(r" ?(?:2>&1|\|).*")
_WORKS = (Does.WORKS | Does.OPENS_PULL).value
_SHELL_TOOL = re.compile(r"bash|shell|exec|command|stdin|terminal|^tool$", re.IGNORECASE)
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_POLL = re.compile(r"write_stdin\n(?:.*\n){0,3}?session_id: (\d+)")
_ROOTED = re.compile(r"/|[A-Za-z]:/")


def add(db: apsw.Connection, n: int, record: Record) -> None:
    if record.type == "action" and record.steps:
        _add_call(db, n, record)
    elif record.type == "action" and (poll := _POLL.match(record.text)):
        keys = (_key(record, record.call), _key(record, poll[1]))
        db.execute("INSERT INTO polls VALUES (?, ?, ?)", (n, *keys))
    elif record.type == "result" and record.call:
        _add_result(db, n, record)
    elif record.type == "meta" and record.path and record.kind in ("file-backup", "file"):
        _touch(db, n, full_path(record.path, record.cwd), changes=False)
    if shows := _signs(record):
        errors = signs.fingerprints(record.text) if shows & Shows.COMPLAINT else ""
        db.execute("INSERT INTO signs VALUES (?, ?, ?)", (n, shows, errors))


def remove(db: apsw.Connection, n: int) -> None:
    for table in ("calls", "results", "polls", "signs", "touches"):
        db.execute(f"DELETE FROM {table} WHERE n = ?", (n,))


def full_path(path: str, cwd: str | None) -> str:
    """One spelling for a path of any system: from the root, with forward slashes."""
    path = path.replace("\\", "/")
    if cwd and not _ROOTED.match(path):
        path = posixpath.join(cwd.replace("\\", "/"), path)
    path = posixpath.normpath(path)
    return path[0].upper() + path[1:] if path[1:2] == ":" else path


def command_of(record: Record) -> str:
    return "\n".join(record.value(s.text) for s in record.steps or () if s.op == "command")


def _add_call(db: apsw.Connection, n: int, record: Record) -> None:
    command = command_of(record)
    does, checks = commands.purpose(command) if command else (Does(0), "")
    for step in record.steps or ():
        if step.path:
            changes = step.op in CHANGES
            does |= Does.EDITS if changes else 0
            _touch(db, n, full_path(step.path, record.cwd), changes)
        if step.op == "move":
            _touch(db, n, full_path(record.value(step.text), record.cwd), changes=True)
    if read := reads.through_shell(record, command):
        _touch(db, n, full_path(read.path, read.folder), changes=False)
    checks = "" if record.echo else checks  # a question to Everlog that fails is no episode
    wording = zlib.crc32(_PIPE.sub("", command).encode()) if checks else 0
    row = (n, _key(record, record.call), micros(record.ts), does, checks, wording)
    db.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)", row)


def _add_result(db: apsw.Connection, n: int, record: Record) -> None:
    key = _key(record, record.call)
    # Reading output is the slow part, and most of it comes from calls that only look.
    does = db.execute("SELECT max(does & ?) FROM calls WHERE key = ?", (_WORKS, key)).get
    matters = _SHELL_TOOL.search(record.tool or "") if does is None else does
    shows, errors = signs.of_result(record, read_output=bool(matters))
    running = _RUNNING.search(record.text, 0, 2000) if shows & Shows.PENDING else None
    process = _key(record, running[1] if running else None)
    row = (n, key, micros(record.ts), shows, errors, process)
    db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)


def _touch(db: apsw.Connection, n: int, path: str, changes: bool) -> None:
    db.execute(
        """INSERT OR IGNORE INTO files(path) VALUES (?);
        INSERT INTO touches SELECT ?, n, ? FROM files WHERE path = ?
        ON CONFLICT DO UPDATE SET changes = changes OR excluded.changes""",
        (path, n, changes, path),
    )


def _signs(record: Record) -> int:
    if record.agent or record.echo:
        return 0
    if record.kind == "pull-request":
        return Shows.PULL_REQUEST
    if record.type == "text" and record.role == "user" and record.cwd:
        return signs.of_prompt(record.text)
    return sum({_SIGNS.get(step.op, 0) for step in record.steps or ()})


def _key(record: Record, name: str | None) -> int | None:
    if name is None:
        return None
    digest = hashlib.sha256(f"{record.session} {name}".encode()).digest()
    return int.from_bytes(digest[:6], signed=True)
