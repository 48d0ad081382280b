"""Declares pi."""

import os
import re
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any

from everlog.sources import plugins
from everlog.sources.declaration import Client, Resume, Usage, UsageLines, folder
from everlog.sources.wiring import Server, Switch, Wiring

_ROOT, _SESSIONS = "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"
_WINDOW = 200_000  # a guess, until the extension names the model's


def _root() -> Path:
    return folder(_ROOT, "~/.pi/agent")


def _folders() -> list[Path]:
    return [folder(_SESSIONS, ""), _root()] if os.environ.get(_SESSIONS) else [_root()]


def _wiring() -> Wiring:
    root = _root()
    servers, source = root / "mcp.json", Path(__file__).with_name("extension.js")
    return Wiring(
        root,
        # Otherwise only the model's scripts can reach the tools.
        server=Server(servers, fields={"exposure": "direct"}),
        own_files=(plugins.plugin(root / "extensions/everlog.js", source),),
        switches=(
            Switch(servers, ("mcpServers", "everlog", "enabled"), False, "the MCP server"),
            Switch(root / "settings.json", ("extensions",), "-builtin:mcp", "all MCP servers"),
            Switch(
                root / "settings.json",
                ("extensions",),
                "-extensions/everlog.js",
                "Everlog's extension",
            ),
        ),
    )


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"message": {"role": "assistant", "usage": {"totalTokens": int(tokens)}}} if tokens:
            return Usage(tokens, _WINDOW, False)
    return None


def _place(original: PurePath, root: Path, cwd: Path) -> Path:
    """It asks to fork a session that lies among another project's."""
    if root != _root() and os.environ.get(_SESSIONS):
        return root / original.name
    slug = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", str(cwd)))
    return root / "sessions" / f"--{slug}--" / original.name


def _usual_path(session: str, start: datetime, original: PurePath, _: Path) -> str:
    ending = f"_{session}.jsonl"
    named = original.name.endswith(ending)
    return original.name if named else f"{start:%Y-%m-%dT%H-%M-%S}-000Z{ending}"


CLIENT = Client(
    "pi",
    "pi",
    "everlog.sources.pi.entries:ADAPTER",
    order=40,
    programs=("pi",),
    folders=_folders,
    variables=(_ROOT, _SESSIONS),
    transcript_pattern=r"sessions/--[^/]*--/[^/]+",
    wiring=_wiring,
    dialect=plugins.DIALECT._replace(usage=UsageLines(b'"totalTokens"', b'"tokensBefore"', _usage)),
    resume=Resume(
        command=lambda session, _: ["pi", "--session", session],
        start=lambda prompt, _: ["pi", prompt],
        place=_place,
        usual_path=_usual_path,
        needs_its_folder=True,
    ),
)
