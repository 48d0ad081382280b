"""Read from the end of a live transcript how full the context is, and if it was compressed."""

import json
import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

_TAIL = 2 << 20  # bytes
_TRIES = 8
# What stands in a line with token counts, and in one after which they no longer hold.
# Quotes inside a JSON string are escaped, so no message's text matches.
_MARKS = {
    "claude-code": (b'"cache_read_input_tokens"', b'"compact_boundary"'),
    "codex": (b'"last_token_usage"', b'"replacement_history"'),
    "gemini-cli": (b'"tokens"', b'"removeIds"'),
}
_WINDOW, _LONG_WINDOW = 200_000, 1_000_000  # Claude's, and the guess for Codex
_GEMINI_WINDOW = 1_048_576


class Usage(NamedTuple):
    tokens: int
    window: int
    stated: bool  # the transcript names the window; otherwise it is the client's usual one


def usage(client: str, path: str | None) -> Usage | None:
    """The token count of the latest request, unless the context was compressed since."""
    if client not in _MARKS:
        return None
    counts, boundary = _MARKS[client]
    with _mapped(path) as data:
        end = len(data)
        start = max(end - _TAIL, 0)
        for _ in range(_TRIES):
            at = data.rfind(counts, start, end)
            if at < 0 or data.find(boundary, at) >= 0:
                break
            end = data.rfind(b"\n", 0, at) + 1
            try:
                found = _usage(json.loads(data[end : data.find(b"\n", at)]))
            except ValueError:  # the client is still writing this line
                continue
            if found and found.tokens:
                return found
    return None


def compressed(path: str | None, since: int) -> tuple[bool, int]:
    """Whether Gemini CLI has dropped messages past an offset, and the offset to ask with next."""
    with _mapped(path) as data:
        return data.find(_MARKS["gemini-cli"][1], min(since, len(data))) >= 0, len(data)


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"isSidechain": True}:
            return None
        case {"type": "assistant", "message": {"usage": dict(counts)}}:
            tokens = sum(
                count
                for name, count in counts.items()
                if name.endswith("put_tokens") and isinstance(count, int)
            )
            return Usage(tokens, _WINDOW if tokens <= _WINDOW else _LONG_WINDOW, False)
        case {"payload": {"info": {"last_token_usage": {"total_tokens": int(tokens)}} as info}}:
            window = info.get("model_context_window")
            stated = isinstance(window, int) and window > 0
            return Usage(tokens, window if stated else _WINDOW, stated)
        case {"tokens": {"total": int(tokens)}}:
            return Usage(tokens, _GEMINI_WINDOW, False)
    return None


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
