"""What the adapters cost: other clients' transcripts, large exports, and syncs with little to do.

python benchmarks/exports.py [clients] [export] [transcript] [sync] [--megabytes N]

Exports and long transcripts are generated, with words drawn from a Zipf distribution.
"""

import argparse
import json
import random
import string
import time
import uuid
import zipfile
from datetime import UTC, datetime
from itertools import accumulate, count
from pathlib import Path

import measure
from measure import MB

from everlog import Memory

START = 1_700_000_000
_letters = random.Random(0)
WORDS = [
    "".join(_letters.choices(string.ascii_lowercase, k=_letters.randint(2, 9)))
    for _ in range(30_000)
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
SENTENCES = [" ".join(_letters.choices(WORDS, cum_weights=WEIGHTS, k=12)) for _ in range(50_000)]


def prose(chance, sentences):
    return ". ".join(chance.choices(SENTENCES, k=sentences))


def new_id(chance):
    return str(uuid.UUID(int=chance.getrandbits(128)))


def conversation(number, turns=20):
    """As ChatGPT exports one, with the usual share of metadata."""
    chance, mapping, parent = random.Random(number), {}, None
    id, begun = new_id(chance), START + number * 3600
    for turn in range(turns):
        name, role = new_id(chance), ("user", "assistant")[turn % 2]
        cited = [
            {"title": prose(chance, 1), "snippet": prose(chance, 3)} for _ in range(turn % 2 * 8)
        ]
        message = {
            "id": name,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": begun + turn * 30.5,
            "content": {"content_type": "text", "parts": [prose(chance, 25 if turn % 2 else 3)]},
            "status": "finished_successfully",
            "metadata": {"request_id": new_id(chance), "search_result_groups": cited},
            "recipient": "all",
        }
        mapping[name], parent = {"id": name, "message": message, "parent": parent}, name
    about = {"id": id, "title": prose(chance, 1), "create_time": begun, "current_node": parent}
    return json.dumps(about | {"mapping": mapping}).encode()


def write_export(path, conversations):
    size = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        for number, data in enumerate(conversations):
            size += file.write((b", " if number else b"[") + data)
        file.write(b"]")
    return size


def claude_lines(chance, session):
    """Endless lines of a Claude Code session, mostly tool output."""
    parent = None
    for n in count():
        result = [{"type": "tool_result", "tool_use_id": f"t{n}", "content": prose(chance, 40)}]
        entry = {
            "type": "user",
            "parentUuid": parent,
            "uuid": (parent := new_id(chance)),
            "sessionId": session,
            "cwd": "/work/shop",
            "timestamp": datetime.fromtimestamp(START + n, UTC).isoformat(),
            "message": {"content": result if n % 10 else prose(chance, 2)},
            "toolUseResult": prose(chance, 120) if n % 10 else None,
        }
        yield json.dumps(entry).encode() + b"\n"


def ingest(home, path):
    cost = measure.run(measure.everlog(home, "ingest", "--json", path))
    return cost, json.loads(cost.output)


def clients(folder, arguments):
    top = measure.data("transcripts.tar.xz", folder, arguments.transcripts)
    rows = []
    for name in ("claude-code", "codex", "gemini-cli", "cursor", "aider", "chatgpt", "claude-ai"):
        cost, report = ingest(folder / name, top / name)
        rows.append(_client_row(name, top / name, cost, report))
    if (measure.DATA / "client-samples.tar.xz").exists():  # which is not published
        samples = measure.data("client-samples.tar.xz", folder)
        rows.append(_client_row("client samples", samples, *ingest(folder / "home", samples)))
    header = ["Source", "MB", "Records", "Unparsed lines", "% of lines", "CPU s", "MB per CPU s"]
    measure.table(header, rows)


def _client_row(name, path, cost, report):
    lines = sum(file.read_bytes().count(b"\n") for file in measure.files(path))
    size, unparsed = measure.size(path) / MB, report["unparsed"]
    return name, size, report["stored"], unparsed, 100 * unparsed / lines, cost.cpu, size / cost.cpu


def export(folder, arguments):
    """The newer export has 1% more conversations, and has continued 1% of the old ones."""
    total = arguments.megabytes * MB // len(conversation(0))
    old = range(total)[::-1]  # newest first
    newer = [(n, 20) for n in range(total, total + total // 100)]
    newer += [(n, 22) for n in old if n % 100 == 0] + [(n, 20) for n in old if n % 100]
    home, rows = folder / "exports", []
    for name, chosen in (("first", [(n, 20) for n in old]), ("newer", newer)):
        path, before = folder / f"{name}.zip", measure.size(home)
        size = write_export(path, (conversation(*one) for one in chosen))
        cost, report = ingest(home, path)
        added = (measure.size(home) - before) / MB
        rows.append((name, size / MB, report["stored"], added, cost.peak / MB, cost.cpu))
        path.unlink()
    measure.table(["Export", "MB", "New records", "MB added", "Peak MB", "CPU s"], rows)


def transcript(folder, arguments):
    """One long transcript, and a sync after it has grown by a line."""
    lines = claude_lines(random.Random(0), "long")
    path = Path.home() / ".claude/projects/long/long.jsonl"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        while file.tell() < arguments.megabytes * MB // 4:
            file.write(next(lines))
    first = measure.run(measure.everlog(folder / "long", "sync"))
    with path.open("ab") as file:
        file.write(next(lines))
    row = (measure.size(path) / MB, first.peak / MB, first.cpu, _sync_ms(folder / "long"))
    measure.table(["Transcript MB", "Peak MB", "CPU s", "CPU ms to sync one more line"], [row])
    path.unlink()


def sync(folder, arguments):
    chance = random.Random(0)
    for n in range(arguments.files):
        session = new_id(chance)
        path = Path.home() / f".claude/projects/p{n % 30}/{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(next(claude_lines(chance, session)))
    first = _sync_ms(folder / "many")
    row = (arguments.files, first, _sync_ms(folder / "many"))
    measure.table(["Transcripts", "CPU ms, first sync", "CPU ms, nothing new"], [row])


def _sync_ms(home):
    start = time.process_time()
    with Memory(home) as memory:
        memory.sync()
    return round(1000 * (time.process_time() - start))


def main():
    parts = {part.__name__: part for part in (clients, export, sync, transcript)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; all by default")
    parser.add_argument("--megabytes", type=int, default=1000, help="four times the transcript's")
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--transcripts", type=Path, help="a folder with one folder for each client")
    arguments = parser.parse_args()
    print(measure.hardware(), end="\n\n")
    for name in arguments.parts or parts:
        with measure.scratch() as folder:
            parts[name](folder, arguments)


if __name__ == "__main__":
    main()
