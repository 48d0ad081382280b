"""Read a JSON line, and save what can be saved of a bad one."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from everlog.records import encodable
from everlog.sources.contract import Json, Problem

_SALVAGE_CHARACTERS = 200 << 20
_SPACE = re.compile(r"[\s,]*")
_LAST_COMMA = re.compile(r",\s*(\}\s*)\Z")
# Not strict: text with a bare tab or escape character is still plain to read.
_lenient = json.JSONDecoder(strict=False)


def entries(line: bytes) -> Iterator[Json | Problem]:
    try:
        entry = msgspec.json.decode(line)
    except RecursionError:
        yield Problem("nested too deeply")
    except (ValueError, msgspec.DecodeError):
        yield from _salvage(line)
    else:
        yield _checked(entry)


def _salvage(line: bytes) -> Iterator[Json | Problem]:
    text = line.decode("utf-8-sig", "replace")
    if text.count("\ufffd") > line.count("\ufffd".encode()):
        yield Problem("invalid UTF-8, read as U+FFFD")
    text = _LAST_COMMA.sub(r"\1", text)  # as in a file written by hand
    # A client that appends to a file with no final newline puts two entries on one line.
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        try:
            entry, end = _lenient.raw_decode(text, space.end())
            written = json.dumps(entry, ensure_ascii=False)
        except (ValueError, RecursionError):
            yield Problem("not valid JSON" if line.endswith(b"\n") else "unfinished last line")
            # After a crash, the client's next entry follows the torn one directly.
            yield from _last_entry(text[end:])
            return
        if (mended := encodable(written)) != written:
            yield Problem("a lone surrogate, read as U+FFFD")
            entry = json.loads(mended)
        yield _checked(entry)


def _last_entry(torn: str) -> Iterator[Json]:
    """The whole object that ends a torn line, if one does. Looks at a bounded number of starts."""
    if not torn.endswith("\n"):
        return  # still being written: what looks like an entry is a part of one
    tries = min(200, _SALVAGE_CHARACTERS // len(torn))
    for start, _ in zip(re.finditer(r'(?<=.)\{"', torn), range(tries), strict=False):
        try:
            entry = msgspec.json.decode(torn[start.start() :])
        except (ValueError, msgspec.DecodeError, RecursionError):
            continue
        yield entry
        return


def _checked(entry: Any) -> Json | Problem:
    return entry if isinstance(entry, dict) else Problem("not a JSON object")
