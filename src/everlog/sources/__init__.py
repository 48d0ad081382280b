"""One adapter for each client: a pure function from archived lines to records."""

from itertools import islice
from typing import IO, Any

from everlog.sources import claude_code, generic, jsonl, own
from everlog.sources.contract import Adapter

ADAPTERS: dict[str, Adapter[Any]] = {
    adapter.client: adapter for adapter in (claude_code.ADAPTER, generic.ADAPTER, own.ADAPTER)
}

_SNIFF_LINES = 200
_SNIFF_BYTES = 64 << 20


def recognise(file: IO[bytes]) -> Adapter[Any] | None:
    """The adapter that knows one of the file's first lines."""
    for line in islice(iter(lambda: file.readline(_SNIFF_BYTES), b""), _SNIFF_LINES):
        if b"{" in line[:64]:
            for entry in jsonl.entries(line):
                for adapter in ADAPTERS.values():
                    if isinstance(entry, dict) and adapter.recognises(entry):
                        return adapter
        if file.tell() >= _SNIFF_BYTES:
            break
    return None
