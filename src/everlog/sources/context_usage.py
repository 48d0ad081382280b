"""Read from the end of a live transcript how full the context is, and if it was compressed."""

import json
import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from everlog.sources import registry
from everlog.sources.declaration import Usage, UsageLines

_TAIL = 2 << 20  # bytes
_TRIES = 8


def usage(client: str, path: str | None) -> Usage | None:
    """The token count of the latest request, unless the context was compressed since."""
    if not (lines := _lines(client)):
        return None
    with _mapped(path) as data:
        end = len(data)
        start = max(end - _TAIL, 0)
        for _ in range(_TRIES):
            at = data.rfind(lines.mark, start, end)
            if at < 0 or data.find(lines.compaction, at) >= 0:
                break
            end = data.rfind(b"\n", 0, at) + 1
            try:
                found = lines.read(json.loads(data[end : data.find(b"\n", at)]))
            except ValueError:  # the client is still writing this line
                continue
            if found and found.tokens:
                return found
    return None


def compressed(client: str, path: str | None, since: int) -> tuple[bool, int]:
    """Whether the client has dropped messages past an offset, and the offset to ask with next."""
    if not (lines := _lines(client)):
        return False, 0
    with _mapped(path) as data:
        return data.find(lines.compaction, min(since, len(data))) >= 0, len(data)


def _lines(client: str) -> UsageLines | None:
    declared = registry.client(client)
    return declared.dialect.usage if declared and declared.dialect else None


@contextmanager
def _mapped(path: str | None) -> Iterator[mmap.mmap | bytes]:
    data: mmap.mmap | bytes = b""
    with ExitStack() as stack:
        # A new session's transcript is empty, or not there yet.
        with suppress(OSError, ValueError):
            if path and Path(path).is_file():
                file = stack.enter_context(Path(path).open("rb"))
                data = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        yield data
