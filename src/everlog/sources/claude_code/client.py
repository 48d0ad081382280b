"""Declares Claude Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from everlog.sources.declaration import (
    Client,
    Dialect,
    Json,
    Resume,
    Usage,
    UsageLines,
    below,
    folder,
)
from everlog.sources.wiring import BYTE_ORDER_MARK, Hooks, Read, Server, Switch, Wiring

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")
_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
_KEPT_DAYS = 30
# A fork names its parent, or points to long outputs that lie in its parent's folder.
_PARENT = (
    rb'"forkedFrom": ?\{"sessionId": ?"([\w-]+)"'
    rb'|Full output saved to: [^"\n]{0,500}?([0-9a-f-]{36})[/\\]+tool-results'
)


def _folders() -> list[Path]:
    usual = folder("CLAUDE_CONFIG_DIR", "~/.claude")
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return [usual]
    return [
        usual,
        folder("XDG_CONFIG_HOME", "~/.config") / "claude",
        Path.home() / ".config/claude",
    ]


def _wiring() -> Wiring:
    settings = _folders()[0] / "settings.json"
    state = folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"
    return Wiring(
        settings.parent,
        Hooks(
            settings,
            (*_EVENTS, "PostToolUseFailure"),
            matchers={"PostToolUseFailure": "Bash|PowerShell"},
            names_shell=True,
            allowing_rule="mcp__everlog",
        ),
        Server(state, fields={"type": "stdio"}),
        accepts=(BYTE_ORDER_MARK,),
        switches=(
            Switch(settings, ("disableAllHooks",), True, "all hooks"),
            Switch(settings, ("permissions", "deny"), "mcp__everlog", "Everlog's tools"),
            Switch(settings, ("permissions", "deny"), "mcp__everlog__*", "Everlog's tools"),
            Switch(settings, ("deniedMcpServers",), {"serverName": "everlog"}, "the MCP server"),
            Switch(state, ("projects", "*", "disabledMcpServers"), "everlog", "the MCP server"),
        ),
        has_plugin=_has_plugin,
        notices=_retention,
    )


def _has_plugin(read: Read) -> bool:
    plugins = read(_folders()[0] / "settings.json").get("enabledPlugins")
    return isinstance(plugins, dict) and plugins.get("everlog@everlog") is True


def _retention(read: Read) -> Iterator[str]:
    days = read(_folders()[0] / "settings.json").get("cleanupPeriodDays", _KEPT_DAYS)
    if isinstance(days, int) and days > 0:
        period = "1 day" if days == 1 else f"{days:,} days"
        yield f"Claude Code deletes its transcripts after {period}. Everlog now keeps them."


def _read(payload: Json) -> Json | None:
    """Cursor runs Claude Code's hooks besides its own."""
    return None if "cursor_version" in payload or "CURSOR_VERSION" in os.environ else payload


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
    return None


def _place(original: PurePath, root: Path, _: Path) -> Path | None:
    """It finds a session by its id, also in the folder of another project."""
    rest = below(original, ("projects", "file-history"))
    return root / rest if rest else None


CLIENT = Client(
    "claude-code",
    "Claude Code",
    "everlog.sources.claude_code.entries:ADAPTER",
    version=2,
    finder="everlog.sources.claude_code.files:FINDER",
    programs=("claude",),
    folders=_folders,
    variables=("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"),
    transcript_pattern=r"projects/[^/]+/[^/]+",
    wiring=_wiring,
    dialect=Dialect(
        read=_read, usage=UsageLines(b'"cache_read_input_tokens"', b'"compact_boundary"', _usage)
    ),
    resume=Resume(
        command=lambda session, _: ["claude", "--resume", session],
        start=lambda prompt, _: ["claude", prompt],
        place=_place,
        usual_path=lambda session, _, __, cwd: (
            f"projects/{re.sub('[^A-Za-z0-9]', '-', str(cwd))[:200]}/{session}.jsonl"
        ),
        finds_anywhere=True,
        parents=lambda data: ((a or b).decode() for a, b in re.findall(_PARENT, data)),
    ),
)
HISTORY = Client(
    "claude-code-history",
    "Claude Code",
    "everlog.sources.history:CLAUDE_CODE",
    order=95,
    beside="claude-code",
    finder="everlog.sources.claude_code.files:HISTORY",
)
