"""Reads conversations from OpenCode's live database, which also holds the user's credentials.

Only the tables `session`, `message` and `part` are read. A session comes as JSON lines in the
shapes of `opencode export`: first `{"info": session}`, then `{"info": message, "parts": […]}`.
So that a further turn only adds lines at the end, what OpenCode keeps rewriting is left out: the
session's totals and latest model, each turn's summary of diffs, the note that an old output is no
longer sent to the model, and a reply that is under way.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from everlog.sources import databases, layouts
from everlog.sources.client_folders import Folders
from everlog.sources.contract import Json, Rows
from everlog.sources.fields import dig, json_strings, path_field

_DIRECTORY = path_field(b"directory")
# OpenCode dates a session at each prompt and ends each step with a new part, and its indexes give
# both at once. Rows change in place during a step, so the latest sessions are looked at closely.
_SESSIONS = """
SELECT id, parent_id, time_updated > ?, (SELECT max(rowid) FROM part WHERE session_id = session.id),
    time_updated, length(title), revert IS NULL
FROM session ORDER BY time_updated DESC, id
"""
_CLOSELY = 5
_ACTIVE = 3600  # seconds, after which an unfinished reply counts as broken off
_HAS_COLUMN = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
_TELLING_COLUMNS = (("session", "revert"), ("message", "data"), ("part", "message_id"))
_CHANGES = """
SELECT count(*), total(time_updated), total(octet_length(data)) FROM part WHERE session_id = ?1
UNION ALL
SELECT count(*), total(time_updated), total(octet_length(data)) FROM message WHERE session_id = ?1
"""
_MESSAGES = """
SELECT id,
    CAST(iif(json_type(sound, '$.summary') = 'object', json_remove(sound, '$.summary'), data)
        AS BLOB),
    sound ->> 'role' = 'assistant' AND sound ->> '$.time.completed' IS NULL
FROM (SELECT *, iif(json_valid(data), data, NULL) AS sound FROM message WHERE session_id = ?)
ORDER BY time_created, id
"""
_PARTS = """
SELECT id, message_id,
    CAST(iif(json_valid(data), json_remove(data, '$.state.time.compacted'), data) AS BLOB)
FROM part WHERE session_id = ? ORDER BY id
"""
# A session's columns, with the names that an export has for them. Older versions lack some.
_PLAIN = {"id": "id", "slug": "slug", "project_id": "projectID", "parent_id": "parentID"} | {
    name: name for name in ("directory", "path", "title", "version")
}
_NESTED = ("metadata", "permission", "revert")


def transcripts(known: Folders) -> list[Path]:
    """A build from another channel than the stable one has a database of its own."""
    return [path for root in known["opencode"] for path in sorted(root.glob("opencode*.db"))]


def folders(data: bytes) -> list[str]:
    return json_strings(_DIRECTORY, data)


def conversations(database: Path) -> Iterator[Rows]:
    with closing(databases.read_only(database)) as db, db:
        if not all(db.execute(_HAS_COLUMN, pair).get for pair in _TELLING_COLUMNS):
            return
        sessions: list[Any] = db.execute(_SESSIONS, ((time.time() - _ACTIVE) * 1000,)).fetchall()
        changes = {id: db.execute(_CHANGES, (id,)).fetchall() for id, *_ in sessions[:_CLOSELY]}
    parents = {id: parent for id, parent, *_ in sessions}
    for id, _, active, last_part, *more in sessions:
        if last_part is not None and re.fullmatch(r"[\w-]+", str(id)):
            stamp = f"{active} {last_part} {more} {changes.get(id)}"
            yield Rows(f"{id}.jsonl", 0, stamp, partial(_read, database, id, parents, active))


def export(archived: bytes) -> bytes:
    """What `opencode import` takes, given a session's archived rows or an export of it."""
    cuts = layouts.cut([archived], layouts.DOCUMENT)
    entries = [entry for cut in cuts for entry in layouts.entries(cut, layouts.DOCUMENT)]
    head, *rest = [entry for entry in entries if isinstance(dig(entry, "info"), dict)] or [{}]
    info, messages = dig(head, "info") or {}, dig(head, "messages") or rest
    # It refuses a message that has been forgotten whole, since its ids are blank.
    messages = [m for m in messages if not str(dig(m, "info", "sessionID")).startswith("*")]
    times = [dig(info, "time", "created"), *(dig(m, "info", "time", "created") for m in messages)]
    updated = max((stamp for stamp in times if isinstance(stamp, int)), default=0)
    info["time"] = {"created": times[0], "updated": updated}
    return msgspec.json.encode({"info": info, "messages": messages})


def _read(database: Path, id: str, parents: dict[str, str | None], active: bool) -> bytes:
    with closing(databases.read_only(database)) as db, db:  # one transaction, so one moment
        cursor = db.execute("SELECT * FROM session WHERE id = ?", (id,))
        if (row := cursor.fetchone()) is None:
            return b""
        columns = dict(zip((name for name, _ in cursor.get_description()), row, strict=True))
        cursor.close()
        parts = defaultdict(list)
        for part, message, data in db.execute(_PARTS, (id,)):
            parts[message].append(_object(data, id=part, sessionID=id, messageID=message))
        lines = [_header(columns, parents)]
        messages: list[Any] = db.execute(_MESSAGES, (id,)).fetchall()
        under_way = active and messages and messages[-1][2]
        for message, data, _ in messages[:-1] if under_way else messages:
            lines.append({"info": _object(data, id=message, sessionID=id), "parts": parts[message]})
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def _header(columns: Json, parents: dict[str, str | None]) -> Json:
    info = {key: columns[name] for name, key in _PLAIN.items() if columns.get(name) is not None}
    info |= {name: _object(str(columns[name]).encode()) for name in _NESTED if columns.get(name)}
    info["time"] = {"created": columns.get("time_created")}
    above = [info["id"]]
    while (parent := parents.get(above[-1])) and parent not in above:
        above.append(parent)
    return {"info": info, "rootID": above[-1]} if len(above) > 2 else {"info": info}


def _object(data: bytes | None, **keys: object) -> msgspec.Raw:
    """A row's JSON as it is, with the keys added. What is not JSON becomes a string."""
    text = (data or b"").decode("utf-8", "replace").strip()
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return msgspec.Raw(msgspec.json.encode(text))
    if keys and text.startswith("{") and text[1:-1].strip():
        text = f"{text[:-1]},{msgspec.json.encode(keys).decode()[1:]}"
    return msgspec.Raw(text.encode())
