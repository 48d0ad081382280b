"""Look into a home without Everlog's help."""

import io
import json
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing

import apsw
import zstandard

SECRET = "zq7hunter2xk"


def contents(path):
    data = path.read_bytes()
    if ".zst" not in path.name or path.parent.name == "damaged":
        return data
    reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True)
    return data + reader.read()


def traces(home, *texts):
    """The files that hold one of the texts: as it is, escaped once or twice, or in lower case."""
    forms = set()
    for text in texts:
        once = {json.dumps(text, ensure_ascii=ascii)[1:-1] for ascii in (True, False)}
        forms |= {text, text.lower(), *once, *(json.dumps(form)[1:-1] for form in once)}
        forms.add("".join(f"\\u{ord(letter):04x}" for letter in text))
    files = (path for path in home.rglob("*") if path.is_file())
    # A process that closes a database's file loses SQLite's locks on it, so another one copies.
    copy = home.with_name(f"{home.name}-copy")
    script = "import shutil, sys; shutil.copytree(*sys.argv[1:])"
    subprocess.run([sys.executable, "-I", "-S", "-c", script, home, copy], check=True)
    names = [path.relative_to(home) for path in files]
    found = [
        str(name)
        for name, data in ((name, contents(copy / name)) for name in names)
        if any(form.encode() in data for form in forms)
    ]
    shutil.rmtree(copy)
    return sorted(found)


def said(memory):
    """What a memory holds, whichever copy each record was found in."""
    records = (r for r in memory.records() if r.type != "tombstone")
    return sorted((r.id, r.ts, r.type, r.text) for r in records)


def flip(path, at, bits=1):
    data = bytearray(path.read_bytes())
    data[at] ^= bits
    path.write_bytes(data)


def from_originals(memory, folder):
    """What the originals alone give, in another home that has no log."""
    shutil.copytree(memory.home / "archive", folder / "archive", ignore=lambda *_: ["log"])
    with type(memory)(folder, timezone="UTC") as other:
        other.reparse()
        return said(other)


def index_content(memory):
    """The rows of every table of the index, with names in place of the numbers of other rows."""
    named = {
        "session": "SELECT name FROM sessions",
        "place": "SELECT client || cwd FROM places",
        "file": "SELECT path FROM files",
        "log": "SELECT name FROM logs",
        "parse": "SELECT stream FROM parses",
        "n": "SELECT id FROM records",
    }
    numbered = ("sessions", "places", "files", "logs", "parses")
    with closing(apsw.Connection(str(memory.home / "index/index.db"))) as db:
        content = {}
        for _, table, kind, *_ in db.execute("PRAGMA main.table_list").fetchall():
            if kind == "virtual":
                db.execute(f"CREATE VIRTUAL TABLE temp.x USING fts5vocab(main, {table}, instance)")
                query = "SELECT term, id, offset FROM temp.x LEFT JOIN records ON n = doc"
                content[table] = Counter(db.execute(query))
                db.execute("DROP TABLE temp.x")
            elif kind == "table" and not table.startswith("sqlite"):
                columns = [
                    f"({named[name]} WHERE n = t.{name})" if name in named else f'"{name}"'
                    for _, name, *_ in db.execute(f"PRAGMA table_info({table})")
                    if not (name == "n" and table in numbered)
                ]
                content[table] = Counter(db.execute(f"SELECT {', '.join(columns)} FROM {table} t"))
    return content
