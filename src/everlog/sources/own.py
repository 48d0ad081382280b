"""Everlog's own lines: messages from `Memory.add`, notes, marks, facts, closures and tombstones."""

import json

from everlog.records import OWN_TYPES, Record
from everlog.sources import formats, generic
from everlog.sources.contract import Adapter, Json, Parsed, Source
from everlog.sources.fields import string

CLIENT = "everlog"


def line(entry: Json) -> bytes:
    """Encode an entry as a JSON line. A lone surrogate is escaped, so nothing is lost."""
    text = json.dumps({k: v for k, v in entry.items() if v is not None}, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"


def parse(entry: Json, state: generic.State, source: Source) -> Parsed:
    for item in generic.parse(entry, state, source):
        if isinstance(item, Record):
            item.cwd, item.data = string(entry.get("cwd")), entry.get("data")
            if entry.get("type") in OWN_TYPES:
                item.client, item.type, item.kind = CLIENT, entry["type"], None
        yield item


def _folders(data: bytes) -> list[str]:
    return [cwd for text in data.splitlines() if (cwd := json.loads(text).get("cwd"))]


# No file is ever taken for these lines.
ADAPTER = Adapter(
    CLIENT,
    version=formats.OWN.version,
    recognises=lambda _: False,
    state=generic.State,
    parse=parse,
    folders=_folders,
)
