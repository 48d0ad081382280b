"""Write records out as Markdown or JSONL."""

import re
from collections.abc import Iterable, Iterator
from datetime import tzinfo

from everlog import display, origin
from everlog.archive import log
from everlog.records import Record


def jsonl(records: Iterable[Record]) -> Iterator[str]:
    """The log's own lines, which `ingest` takes back under the same ids."""
    return (log.encode(record).decode() for record in records)


def markdown(records: Iterable[Record], zone: tzinfo) -> Iterator[str]:
    """A heading for each session and each record, with the text in a code block."""
    session: object = object()
    for record in records:
        if record.session != session:
            session = record.session
            yield f"# Session {_plain(record.session or '(none)')}\n\n"
        said = record.ts.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S %Z")
        if record.ts_inferred:
            said += " (inferred)"
        title = display.joined(" · ", said, *display.labels(record), record.agent, record.id)
        yield f"### {_plain(title)}\n\n"
        if asked := origin.about(record):
            yield f"In response to:\n\n{_fenced(asked)}\n\n"
        yield f"{_fenced(record.text)}\n\n"


def _fenced(text: str) -> str:
    """Stored text stays text: no tag, image or heading in it can act on the page."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*<>\[\]#&]", r"\\\g<0>", " ".join(text.split()))
