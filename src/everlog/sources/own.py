"""Everlog's own lines: messages from `Memory.add`, and the records of its own types."""

import json
from datetime import datetime

from everlog import paths
from everlog.paths import StrPath
from everlog.records import LABEL, OWN_TYPES, Record
from everlog.sources import formats, generic, messages
from everlog.sources.contract import Adapter, Json, Parsed, Source
from everlog.sources.fields import string

CLIENT = "everlog"
# An older Everlog takes these for notices. They count as the work of a later parser, so that it
# neither replaces them when it parses their lines again nor reports them as damage.
_LATER_TYPES = ("closure", LABEL)


def entry(ts: datetime, cwd: StrPath | None, **labels: object) -> Json:
    """What all lines have. `labels` are a role, an actor, a session and a model."""
    named = {name: None if value is None else str(value) for name, value in labels.items()}
    folder = cwd and str(cwd if paths.is_foreign(cwd) else paths.resolved(cwd))
    return {"ts": ts.isoformat(), **named, "cwd": folder}


def line(entry: Json) -> bytes:
    """Encode an entry as a JSON line. A lone surrogate is escaped, so nothing is lost."""
    text = json.dumps({k: v for k, v in entry.items() if v is not None}, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"


def parse(entry: Json, state: generic.State, source: Source) -> Parsed:
    read = messages.parse if "sent" in entry else generic.parse
    for item in read(entry, state, source):
        if isinstance(item, Record):
            item.cwd, item.data = string(entry.get("cwd")), entry.get("data", item.data)
            if entry.get("type") in OWN_TYPES:
                item.client, item.type, item.kind = CLIENT, entry["type"], None
            if item.type in _LATER_TYPES:
                item.revision += 1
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
