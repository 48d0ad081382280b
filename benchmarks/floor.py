"""The least that makes transcripts searchable: parse each line, zstd the bytes, fill FTS5.

`keeping.py` runs this beside `everlog ingest`. It shares no code with Everlog.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import apsw
import msgspec
import zstandard

# Labels and sealed or binary data, which nobody would search.
_NOT_TEXT = {
    *("type", "role", "status", "id", "tool_use_id", "call_id", "caller"),
    *("signature", "source", "data", "image_url", "encrypted_content"),
}


def texts(data: bytes) -> Iterator[str]:
    """The text of each block in a Claude Code or Codex transcript."""
    for line in data.splitlines():
        try:
            entry = msgspec.json.decode(line)
        except ValueError:
            continue
        match entry:
            case {"type": "user" | "assistant", "message": {"content": content}}:
                blocks = content if isinstance(content, list) else [content]
            case {"type": "response_item", "payload": payload}:
                blocks = [payload]
            case _:
                continue
        yield from filter(None, ("\n".join(_strings(block)) for block in blocks))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _NOT_TEXT:
                yield from _strings(item)


def main(source: Path, target: Path) -> None:
    target.mkdir()
    db = apsw.Connection(str(target / "words.db"))
    db.execute("CREATE VIRTUAL TABLE words USING fts5(text, content='')")
    compressor = zstandard.ZstdCompressor(level=3)
    with db, (target / "bytes.zst").open("wb") as packed:
        for path in sorted(source.rglob("*.jsonl")):
            data = path.read_bytes()
            packed.write(compressor.compress(data))
            db.executemany("INSERT INTO words VALUES (?)", zip(texts(data), strict=True))
    db.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
