"""Use a home on a disk that takes no writes. Run as a script, in a mount namespace of its own.

Arguments: the kind of disk, then homes. For each home, it prints one line of JSON.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
from trust.homes import contents

from everlog import Memory
from everlog.errors import StorageFailed
from everlog.mcp.synced import SyncedMemory

NOW = "2025-05-14T12:00:00+00:00"


def readings(memory, out):
    """What every way of reading gives. `out` is a folder on another disk."""
    verified = memory.verify()
    restored = memory.restore(out / "files").files
    hits = memory.search("deploy").hits
    found = {
        "problems": verified.problems,
        "restore": sorted(contents(Path(file)).decode() for file in restored),
        "search": hits,
        "regex": memory.search("dep.oy", regex=True).hits,
        "recall": memory.recall("how do we deploy", mode="words", now=NOW).hits,
        "show": memory.show(hits[0].id).record,
        "sessions": [session.id for session in memory.sessions() if session.id],
        "stats": memory.stats().turns,
        "replay": memory.replay("deploy.py").content,
        "facts": memory.facts(now=NOW).facts,
        "brief": "deploy" in memory.brief().text and memory.brief(now=NOW).text,
        "export": "".join(memory.export(until=NOW)),
    }
    memory.backup(out / "backup.tar.zst")
    with Memory.from_backup(out / "backup.tar.zst", out / "again", "UTC") as again:
        found["backup"] = "".join(again.export(until=NOW))
    return json.loads(msgspec.json.encode(found))


def refusals(memory):
    messages = []
    for write in (
        lambda: memory.add("More words."),
        lambda: memory.note("More words."),
        lambda: memory.forget(text="deploy"),
        memory.rebuild,
    ):
        try:
            write()
        except StorageFailed as error:
            messages.append(str(error))
    return messages


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


def full(source, disk):
    """The folder for temporary files is on the same disk, as it usually is."""
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
    shutil.copytree(source, disk / "home")
    os.environ["TMPDIR"] = str(disk)
    fill(disk)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def read_only(source, disk):
    shutil.copytree(source, disk / "home")
    mount("--bind", disk, disk)
    mount("-o", "remount,bind,ro", disk)


def forbidden(source, disk):
    shutil.copytree(source, disk / "home")
    for path in (disk / "home").rglob("*"):
        path.chmod(0o500 if path.is_dir() else 0o400)
    (disk / "home").chmod(0o500)


def checksums(home):
    files = (path for path in (home / "archive").rglob("[!.]*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def main(kind, work, *sources):
    for source in map(Path, sources):
        disk, out = Path(work, source.name, "disk"), Path(work, source.name, "out")
        disk.mkdir(parents=True)
        out.mkdir()
        {"full": full, "read-only": read_only, "forbidden": forbidden}[kind](source, disk)
        home = disk / "home"
        before = checksums(home)
        with Memory(home, "UTC") as memory:
            found = {"readings": readings(memory, out), "home": memory.stats().home}
            found["unchanged"] = checksums(home) == before
            if kind == "full":
                fill(disk)
            found["refusals"] = refusals(memory)
        synced = SyncedMemory(home, "UTC", lambda: None)
        with synced.open() as (memory, notices):
            found["mcp"] = [len(memory.search("deploy").hits), *notices]
        synced.close()
        print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
