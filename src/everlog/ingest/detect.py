"""Tell from its content what a file is, before any of it is stored."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from everlog.ingest.report import Skipped
from everlog.ingest.source import SourceFile
from everlog.sources import layouts, tables
from everlog.sources.contract import Adapter
from everlog.sources.registry import ADAPTERS

_HEAD_BYTES = 64 << 10
_ENTRIES = 200
_SEARCHED_BYTES = 256 << 20  # room for an entry of the longest kind
# A title, a fence or a torn line may come first. JSON further down is an example in some text.
_LEAD = rb"(?:\s*+[^\n]*+\n){0,3}?\s*+"
# One object, as against one on each line.
_OBJECT = re.compile(rb'\s*\{\s*"(?![^\n]*+(?:(?<=\})|(?<=\}\r))\n\{)')
_SHAPES = {
    # An array, or an object that goes on past its first line.
    layouts.DOCUMENT: re.compile(rb"(?:(?:```|//)[^\n]*\n)?\s*(?:\[|\{[^\n]*?(?<=[{\[,])[ \r]*\n)"),
    layouts.LINES: re.compile(_LEAD + rb'\{\s*"'),
}


class Detected(NamedTuple):
    adapter: Adapter[Any]
    layout: str = layouts.LINES
    cwd: str | None = None


def detect(source: SourceFile) -> Detected | None:
    """A file's adapter, layout and working directory. None if it is no conversation."""
    if source.adapter and source.sidecar:
        return Detected(source.adapter)
    found = _recognise(source)
    if found is None:
        return None
    with source.reading():
        cwd = found.adapter.workspace(Path(source.path))
    named = (
        cwd
        for data in islice(source.chunks(_HEAD_BYTES), 128)
        for cwd in found.adapter.folders(data)
    )
    return found._replace(cwd=cwd or next(named, None))


def _recognise(source: SourceFile) -> Detected | None:
    head = next(source.chunks(_HEAD_BYTES), b"").removeprefix(codecs.BOM_UTF8)
    if source.adapter:
        layout = layouts.DOCUMENT if source.path.endswith(".json") else layouts.LINES
        return Detected(source.adapter, source.adapter.layout or layout) if head else None
    text = head.decode("utf-8", "replace")
    for known in ADAPTERS.values():
        if known.recognises_text(text):
            return Detected(known, layouts.TEXT)
    if _OBJECT.match(head) and (nested := next(_recognising(source, layouts.NESTED, 1), None)):
        return Detected(nested, layouts.NESTED)
    for layout, shape in _SHAPES.items():
        if shape.match(head) and (adapter := next(_recognising(source, layout), None)):
            return Detected(adapter, layout)
    table = tables.find_layout(head, source.path)
    return Detected(tables.ADAPTER, table) if table else None


def why_not(source: SourceFile) -> Skipped:
    """Say why a file is not taken for a conversation."""
    head = next(source.chunks(_HEAD_BYTES), b"")
    if not head:
        reason = "empty"
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        reason = "saved as UTF-16 or UTF-32; save it as UTF-8"
    elif source.path.lower().endswith(tables.SUFFIXES):
        reason = "no rows below a header that has the columns `role` and `text`"
    else:
        reason = "no conversation in a known format (UTF-8 JSON or CSV, or Aider's Markdown)"
    return Skipped(source.path, reason)


def _recognising(source: SourceFile, layout: str, most: int = _ENTRIES) -> Iterator[Adapter[Any]]:
    """The adapters that know one of the file's first entries."""
    chunks = islice(source.chunks(_HEAD_BYTES), _SEARCHED_BYTES // _HEAD_BYTES)
    nested = layout == layouts.NESTED
    asked = [one for one in ADAPTERS.values() if (one.layout == layouts.NESTED) == nested]
    for data in islice(layouts.cut(chunks, layout), most):
        for entry in layouts.entries(data, layout):
            if isinstance(entry, dict):
                yield from (adapter for adapter in asked if adapter.recognises(entry))
