"""The index's tables. It holds no message text: a row points at its line in the log."""

from contextlib import ExitStack, closing
from enum import IntEnum
from pathlib import Path

import apsw

from everlog import disk, stores
from everlog.index import activity, unwritable
from everlog.origin import is_dialogue
from everlog.paths import is_model_workdir
from everlog.records import LABEL, OWN_TYPES, Record


class Tier(IntEnum):
    DIALOGUE = 0  # what the user and the assistant said to each other
    PROSE = 1  # thinking, subagents' replies, plans and summaries
    TOOL = 2  # calls, results and the client's notices
    ECHO = 3  # Everlog's own output, come back in a transcript: found by search, never ranked


_PROSE_KINDS = ("plan", "summary", "title")


def tier(record: Record) -> Tier:
    own = record.echo or record.kind == "injected" or record.type in (LABEL, "tombstone")
    if own or is_model_workdir(record.cwd):
        return Tier.ECHO
    if is_dialogue(record):
        return Tier.DIALOGUE
    if record.type in ("text", "thinking", *OWN_TYPES) or record.kind in _PROSE_KINDS:
        return Tier.PROSE
    return Tier.TOOL


_WORDS = "fts5(text, content='', contentless_delete=1, tokenize='porter ascii')"
TABLES = f"""
-- How far each day file has been read, and the CRC-32 of those bytes.
CREATE TABLE logs(n INTEGER PRIMARY KEY, name TEXT UNIQUE, size INT, lines INT, crc INT);

-- The winning revision of each record. `n` follows the log, which settles equal times.
CREATE TABLE records(
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, revision INT, digest INT,
    log INT, start INT, length INT,
    ts INT, session INT, place INT, actor TEXT, role TEXT, type TEXT, kind TEXT, tier INT,
    origin TEXT, parse INT);
CREATE INDEX records_own ON records(type, ts) WHERE type IN {OWN_TYPES};
CREATE INDEX records_by_time ON records(ts);
CREATE INDEX records_by_session ON records(session, ts);
CREATE TABLE withdrawn(id TEXT PRIMARY KEY, revision INT, digest INT) WITHOUT ROWID;
-- Where the losing revisions of the user's turns lie, since a pin may point into one.
CREATE TABLE superseded(id TEXT, log INT, start INT, length INT);
CREATE INDEX superseded_by_id ON superseded(id);
-- How many log lines each version of an adapter has made from each stream.
CREATE TABLE parses(
    n INTEGER PRIMARY KEY, stream TEXT, version INT, client TEXT, lines INT,
    UNIQUE(stream, version));

-- Records without a session share the name ''.
CREATE TABLE sessions(n INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE places(
    n INTEGER PRIMARY KEY, session INT, client TEXT, cwd TEXT, repo TEXT, remote TEXT,
    UNIQUE(session, client, cwd, repo, remote));
CREATE TABLE compactions(n INTEGER PRIMARY KEY);

-- Dialogue in order. `block` holds a turn's vectors, if any; it is NULL until it is embedded.
CREATE TABLE turns(
    n INTEGER PRIMARY KEY, session INT, position INT, ts INT, place INT, actor TEXT, role TEXT,
    words INT, traits INT, novelty REAL, block INT, stems TEXT);
CREATE INDEX turns_by_position ON turns(session, position);
CREATE INDEX turns_by_time ON turns(session, ts);
CREATE INDEX turns_to_embed ON turns(ts) WHERE block IS NULL;
-- The dates that a turn refers to: "yesterday", said on 8 May, is 7 May.
CREATE TABLE mentions(n INT, start INT, end INT, PRIMARY KEY(n, start, end)) WITHOUT ROWID;
CREATE INDEX mentions_by_time ON mentions(start);
CREATE TABLE speakers(actor TEXT PRIMARY KEY, turns INT, words INT) WITHOUT ROWID;
-- How many turns hold each stem. FTS5 would have to count them for every question.
CREATE TABLE stems(stem TEXT PRIMARY KEY, turns INT) WITHOUT ROWID;

-- Dialogue has a table of its own, so that tool output does not drown its word counts.
CREATE VIRTUAL TABLE talk USING {_WORDS};
CREATE VIRTUAL TABLE work USING {_WORDS};
INSERT INTO work(work, rank) VALUES ('hashsize', 16000000), ('automerge', 8);
-- Every word, unstemmed: literal search looks here for the words that hold a fragment.
CREATE TABLE vocabulary(word TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE blocks(n INTEGER PRIMARY KEY, stamp INT, owners BLOB, vectors BLOB);
-- Records beyond the dialogue that have a vector, chosen among those up to `embedder.seen`.
-- `wording` is a hash of the embedded text. It is NULL if that was made from several records.
CREATE TABLE highlights(n INTEGER PRIMARY KEY, block INT, wording INT);
CREATE INDEX highlights_by_wording ON highlights(wording);
CREATE TABLE embedder(name TEXT, fingerprint TEXT, seen INT);
{activity.TABLES}
"""


def connect(path: Path, tables: str, version: int = 0, *, keep: bool = False) -> apsw.Connection:
    """Open a disposable database. One that is new, corrupt or of another version starts empty.

    Any change to `tables` makes another version. Raise `version` when only their filling changes.
    With `keep`, one of another version stays as it is.
    """
    version = stores.user_version(tables, version)
    try:
        try:
            return _opened(path, tables, version, keep)
        except (apsw.CorruptError, apsw.NotADBError):
            discard(path)
            return _opened(path, tables, version, keep)
    except (OSError, apsw.Error) as error:
        if why := unwritable.reason(error):
            raise unwritable.refusal(path.parent.parent, why) from error
        raise


def is_current(db: apsw.Connection, tables: str, version: int) -> bool:
    return bool(db.pragma("user_version") == stores.user_version(tables, version))


def empty(tables: str) -> apsw.Connection:
    """A private database with these tables, which is gone when it is closed."""
    db = apsw.Connection("")
    db.execute(tables)
    return db


def discard(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _opened(path: Path, tables: str, version: int, keep: bool) -> apsw.Connection:
    disk.make_folder(path.parent)
    path.touch(0o600)
    with ExitStack() as on_failure:
        db = on_failure.enter_context(closing(apsw.Connection(str(path))))
        _prepare(db, path, tables, version, keep)
        on_failure.pop_all()
    return db


def _prepare(db: apsw.Connection, path: Path, tables: str, version: int, keep: bool) -> None:
    db.set_busy_timeout(60_000)
    # Losing the last commits to a power cut is fine: both databases catch up from the archive.
    db.execute("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000").fetchall()
    db.pragma("fullfsync", 1)  # only macOS has it, and needs it
    found = db.pragma("user_version")
    if found != version and not (keep and found):
        fresh = empty(f"{tables}; PRAGMA user_version = {version}")
        with disk.lock(path.with_suffix(".setup")):
            if db.pragma("user_version") != version:
                db.pragma("journal_mode", "wal")
                copy(fresh, db)
    db.execute("SELECT count(*) FROM sqlite_schema").fetchall()


def copy(source: apsw.Connection, target: apsw.Connection) -> None:
    """Replace all of `target` in one transaction, which its readers see whole or not at all."""
    with target.backup("main", source, "main") as backup:
        backup.step()
