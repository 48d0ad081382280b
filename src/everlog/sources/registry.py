"""Lists the adapters, by client."""

from typing import Any

from everlog.sources import aider, chatgpt, claude_ai, generic, history, own, tables
from everlog.sources.claude_code import entries as claude_code
from everlog.sources.codex import entries as codex
from everlog.sources.contract import Adapter
from everlog.sources.cursor import entries as cursor
from everlog.sources.gemini_cli import entries as gemini_cli

# The first to recognise an entry takes the file, so the generic one comes after the clients.
_MODULES = (codex, claude_code, gemini_cli, cursor, aider, chatgpt, claude_ai, generic, tables, own)
ADAPTERS: dict[str, Adapter[Any]] = {module.ADAPTER.client: module.ADAPTER for module in _MODULES}
ADAPTERS |= history.ADAPTERS
