"""The daily log: plain JSONL, one checksummed record a line, append-only."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from everlog import disk
from everlog.records import EPOCH, Record

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.jsonl")
_ID_FIELD = re.compile(rb'"id": ?"([^"]*)"')
_CRC_FIELD = b',"crc32":"%08x"}\n'
_CRC_FIELD_SIZE = len(_CRC_FIELD % 0)
# JSON allows these bare, but many tools end a line at them.
_LINE_BREAKS = {mark: b"\\u%04x" % ord(mark) for mark in "\x85\u2028\u2029"}
_decoder = msgspec.json.Decoder(Record)
NOTHING = Record(
    ts=EPOCH, actor="", role="system", type="meta", text="", model=None, session=None,
    id="", client="", withdrawn=True,
)  # fmt: skip


class Line(NamedTuple):
    start: int
    data: bytes

    @property
    def length(self) -> int:
        return len(self.data)

    @property
    def record(self) -> Record | None:
        """None where the line is damaged. Each use decodes it again."""
        return decode(self.data)

    @property
    def id(self) -> str:
        """Its record's id, without decoding. No text can fake the field: its quotes are escaped."""
        found = _ID_FIELD.search(self.data)
        return found[1].decode(errors="replace") if found else ""


def encode(record: Record, size: int = 0) -> bytes:
    """Spaces make the line up to `size`: one that replaces another must move no later line."""
    body = msgspec.json.encode(record)[:-1]
    for mark, escaped in _LINE_BREAKS.items():
        if mark in record.text:
            body = body.replace(mark.encode(), escaped)
    body = body.ljust(size - _CRC_FIELD_SIZE)
    return body + _CRC_FIELD % zlib.crc32(body)


def filler(size: int) -> bytes:
    """A line that says nothing, to stand where one was forgotten or set aside."""
    line = encode(NOTHING, size)
    return line if len(line) == size else b"\n".rjust(size)


def decode(line: bytes) -> Record | None:
    if line[-_CRC_FIELD_SIZE:] != _CRC_FIELD % zlib.crc32(line[:-_CRC_FIELD_SIZE]):
        return NOTHING if line.startswith(b" ") and line.isspace() else None
    return _decoder.decode(line)


class Log:
    """A day file is named by its path below the archive: `<machine>/log/<day>.jsonl`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def sizes(self) -> dict[str, int]:
        """Every machine's day files and their sizes, oldest day first."""
        found = []
        for folder in self._root.glob("*/log/"):
            with os.scandir(folder) as entries:
                found += [
                    (entry.name, folder.parent.name, entry.stat().st_size)
                    for entry in entries
                    if _DAY_FILE.fullmatch(entry.name)
                ]
        return {f"{machine}/log/{day}": size for day, machine, size in sorted(found)}

    def append(
        self, machine: str, records: Iterable[Record], encoded: Mapping[int, bytes] = {}
    ) -> list[str]:
        """Write each record to the file of its UTC day, and name those files.

        `encoded` has the lines that are ready, by the `id()` of their records.
        """
        days = defaultdict(list)
        for record in records:
            days[f"{machine}/log/{record.ts.date()}.jsonl"].append(record)
        for name, batch in days.items():
            disk.append(self._root / name, (encoded.get(id(r)) or encode(r) for r in batch))
        return sorted(days)

    def lines(self, name: str, start: int = 0) -> Iterator[Line]:
        """Whole lines only: the rest of the last one may still be on its way."""
        with (self._root / name).open("rb") as file:
            file.seek(start)
            for line in file:
                if line.endswith(b"\n"):
                    yield Line(start, line)
                    start += len(line)

    def checksum(self, name: str) -> tuple[int, int]:
        """A day file's size and CRC-32."""
        size = crc = 0
        for data in disk.chunks(self._root / name):
            size, crc = size + len(data), zlib.crc32(data, crc)
        return size, crc

    def read(self, name: str, start: int, length: int) -> Record | None:
        with open(f"{self._root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (hot path)
            file.seek(start)
            return decode(file.read(length))

    def drop_torn_line(self, name: str, start: int) -> None:
        """Cut what a crash left of an append. Its records come again from the originals."""
        disk.truncate(self._root / name, start)
