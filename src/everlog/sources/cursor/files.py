"""Where Cursor keeps conversations, and how they are read from its live database."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from everlog.sources import databases
from everlog.sources.client_folders import Folders
from everlog.sources.contract import Rows
from everlog.sources.fields import dig, embedded, json_strings, listed, local_path

_WORKSPACE = re.compile(
    rb'"(?:workspaceUris": ?\[|workspaceIdentifier":.{0,200}?"fsPath": ?)'
    rb'"((?:[^"\\\x00-\x1f]|\\\\){1,4096})"'
)
# Sizes and row numbers show a change without a value being read.
_SIZES = """
SELECT id, total(size), count(*), max(n) FROM (
    SELECT substr(key, 14) AS id, octet_length(value) AS size, rowid AS n
    FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
    UNION ALL
    SELECT substr(key, 10, instr(substr(key, 10), ':') - 1), octet_length(value), rowid
    FROM cursorDiskKV WHERE key > 'bubbleId:' AND key < 'bubbleId;')
GROUP BY id HAVING total(size) > 0
"""
_ROWS = """
SELECT key, CAST(value AS BLOB) FROM cursorDiskKV WHERE value IS NOT NULL AND (
    key = 'composerData:' || ?1
    OR key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';')
ORDER BY rowid
"""


def transcripts(known: Folders) -> list[Path]:
    roots = known["cursor"]
    databases = [root / "User/globalStorage/state.vscdb" for root in roots]
    agents = [p for root in roots for p in root.glob("projects/*/agent-transcripts/**/*.jsonl")]
    return [*filter(Path.is_file, databases), *agents]


def workspace(transcript: Path) -> str | None:
    """The folder that a project's slug was made from, if it still exists."""
    slugs = (p.parent.name for p in transcript.parents if p.name == "agent-transcripts")
    return next((_unslug(Path(transcript.anchor), slug) for slug in slugs), None)


def _unslug(folder: Path, slug: str) -> str | None:
    slug = slug.removeprefix(f"{_slug(folder.drive)}-") if folder == folder.parent else slug
    try:
        names = sorted(entry.name for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return None
    for name in names:
        own = _slug(name)
        if own == _slug(slug):
            return str(folder / name)
        inner = own and _slug(slug).startswith(f"{own}-")
        if inner and (found := _unslug(folder / name, _slug(slug)[len(own) + 1 :])):
            return found
    return None


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def folders(data: bytes) -> list[str]:
    return [local_path(uri) for uri in json_strings(_WORKSPACE, data)]


def conversations(database: Path) -> Iterator[Rows]:
    with closing(databases.read_only(database)) as db:
        found: list[Any] = (
            db.execute(_SIZES).fetchall() if db.table_exists("main", "cursorDiskKV") else []
        )
    for id, size, *changes in found:
        if re.fullmatch(r"[\w-]+", id):
            yield Rows(f"{id}.json", int(size), f"{size} {changes}", partial(_read, database, id))


def _read(database: Path, id: str) -> bytes:
    """Return a conversation as JSON lines: its own row, then its messages in order."""
    with closing(databases.read_only(database)) as db:
        rows: dict[str, bytes] = dict(db.execute(_ROWS, (id,)))
    first = f"composerData:{id}"
    composer = embedded(rows.get(first, b"").decode("utf-8", "replace"))
    headers = listed(dig(composer, "fullConversationHeadersOnly"))
    order = [first, *(f"bubbleId:{id}:{dig(header, 'bubbleId')}" for header in headers), *rows]
    return b"".join(_line(key, rows[key]) for key in dict.fromkeys(order) if key in rows)


def _line(key: str, value: bytes) -> bytes:
    try:
        msgspec.json.decode(value, type=msgspec.Raw)
    except (ValueError, msgspec.DecodeError, RecursionError):
        value = json.dumps(value.decode("utf-8", "replace")).encode()
    return b'{"key":%s,"value":%s}\n' % (json.dumps(key).encode(), value)
