"""One adapter for each client: a pure function from archived lines to records."""

from typing import Any

from everlog.sources import (
    aider,
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    cursor,
    gemini_cli,
    generic,
    own,
)
from everlog.sources.contract import Adapter

# The first to recognise an entry takes the file, so the generic one comes after the clients.
ADAPTERS: dict[str, Adapter[Any]] = {
    adapter.client: adapter
    for adapter in (
        codex.ADAPTER,
        claude_code.ADAPTER,
        gemini_cli.ADAPTER,
        cursor.ADAPTER,
        aider.ADAPTER,
        chatgpt.ADAPTER,
        claude_ai.ADAPTER,
        generic.ADAPTER,
        own.ADAPTER,
    )
}
