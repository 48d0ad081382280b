"""Write the rows of tool activity that a record gives rise to."""

import hashlib
import re
import zlib

import apsw

from everlog.folders import full_path, within
from everlog.index.activity import Does, Shows, commands, outcomes
from everlog.records import CHANGES, Record, Standing, command_of, micros, revision
from everlog.sources import file_reads, quirks

_STEP_FLAGS = {"plan": Shows.PLAN, "todo": Shows.TODO}
_PIPE = re.compile(r" ?(?:2>&1|\|).*")
_WORKS = (Does.WORKS | Does.USES_PULLS).value
_DATED = revision(Standing.COPY)


def add(db: apsw.Connection, n: int, record: Record) -> None:
    if record.type == "action" and record.steps:
        _add_call(db, n, record)
    elif record.type == "action" and (poll := quirks.POLL.match(record.text)):
        keys = (_key(record, record.call), _key(record, poll[1]))
        db.execute("INSERT INTO polls VALUES (?, ?, ?)", (n, *keys))
    elif record.type == "result" and record.call:
        _add_result(db, n, record)
    elif record.type == "meta" and record.path and record.kind in ("file-backup", "file"):
        _touch(db, n, full_path(record.path, record.cwd), changes=False)
    if shows := _flags(record):
        errors = outcomes.fingerprints(record.text) if shows & Shows.COMPLAINT else ""
        db.execute("INSERT INTO signs VALUES (?, ?, ?)", (n, shows, errors))
    if record.tokens:
        db.execute("INSERT INTO usage VALUES (?, ?, ?, ?, ?)", (n, record.model, *record.tokens))
    if record.ts_inferred and record.revision < _DATED and not record.cwd:
        db.execute("INSERT INTO undated VALUES (?)", (n,))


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
    if edited := [step.path for step in record.steps or () if step.path and step.op in CHANGES]:
        does |= commands.of_edited([_in_project(path, record.cwd) for path in edited])
    if read := file_reads.shell_read(record):
        _touch(db, n, full_path(read.path, read.folder), changes=False)
    checks = "" if record.echo else checks  # a question to Everlog that fails is no episode
    wording = zlib.crc32(_PIPE.sub("", command).encode()) if checks else 0
    row = (n, _key(record, record.call), micros(record.ts), does, checks, wording)
    db.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)", row)


def _in_project(path: str, cwd: str | None) -> str:
    """A path from the working folder down, so that the names of those above it mean nothing."""
    whole, top = full_path(path, cwd), full_path(cwd or "", None)
    return f".{whole.removeprefix(top)}" if cwd and within(whole, top) else whole


def _add_result(db: apsw.Connection, n: int, record: Record) -> None:
    key = _key(record, record.call)
    # Reading output is the slow part, and most of it comes from calls that only look.
    does = db.execute("SELECT max(does & ?) FROM calls WHERE key = ?", (_WORKS, key)).get
    matters = quirks.SHELL_TOOL.search(record.tool or "") if does is None else does
    shows, errors = outcomes.of_result(record, read_output=bool(matters))
    running = quirks.RUNNING.search(record.text, 0, 2000) if shows & Shows.PENDING else None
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


def _flags(record: Record) -> int:
    if record.agent or record.echo:
        return 0
    if record.kind == "pull-request":
        return Shows.PULL_REQUEST
    if record.type == "text" and record.role == "user" and record.cwd:
        return outcomes.of_prompt(record.text)
    return sum({_STEP_FLAGS.get(step.op, 0) for step in record.steps or ()})


def _key(record: Record, name: str | None) -> int | None:
    if name is None:
        return None
    digest = hashlib.sha256(f"{record.session} {name}".encode()).digest()
    return int.from_bytes(digest[:6], signed=True)
