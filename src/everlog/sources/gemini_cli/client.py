"""Declares Gemini CLI."""

import json
import re
from itertools import count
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
from everlog.sources.wiring import COMMENTS, Hooks, Server, Switch, Wiring

_EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd", "AfterTool")
_WINDOW = 1_048_576
_SERVER = "the MCP server"


def _folders() -> list[Path]:
    home = folder("GEMINI_CLI_HOME", "~")
    return [home / ".gemini", home / ".cache/.gemini"]  # under the macOS sandbox


def _wiring() -> Wiring:
    root = _folders()[0]
    settings = root / "settings.json"
    return Wiring(
        root,
        Hooks(
            settings,
            _EVENTS,
            fields={"name": "everlog", "type": "command"},
            matchers={"AfterTool": "run_shell_command"},
        ),
        Server(settings, allowing_field=("trust", True)),
        accepts=(COMMENTS,),
        switches=(
            Switch(settings, ("hooksConfig", "enabled"), False, "all hooks"),
            Switch(settings, ("hooksConfig", "disabled"), "everlog", "Everlog's hooks"),
            Switch(settings, ("mcp", "excluded"), "everlog", _SERVER),
            Switch(settings, ("mcp", "allowed"), "everlog", _SERVER, unless_listed=True),
            Switch(root / "mcp-server-enablement.json", ("everlog", "enabled"), False, _SERVER),
        ),
        manual="Gemini CLI connects to MCP servers only in folders that you have trusted.",
    )


def _read(payload: Json) -> Json:
    match payload:
        case {"tool_response": {"llmContent": str(output)}}:
            return payload | {"error": output}
    return payload


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"tokens": {"total": int(tokens)}}:
            return Usage(tokens, _WINDOW, False)
    return None


def _place(original: PurePath, root: Path, cwd: Path) -> Path | None:
    """It looks only among the sessions of the project in which it is started."""
    rest = below(original, ("chats", "tool-outputs"))
    return root / "tmp" / _project(root, cwd) / rest if rest else None


def _project(root: Path, cwd: Path) -> str:
    """The name that Gemini CLI has given a working folder, or will give it."""
    try:
        names = dict(json.loads((root / "projects.json").read_bytes())["projects"])
    except (OSError, ValueError, LookupError, TypeError):
        names = {}
    for marker in root.glob("tmp/*/.project_root"):
        names.setdefault(marker.read_text("utf-8", "replace").strip(), marker.parent.name)
    if str(cwd) in names:
        return str(names[str(cwd)])
    base = re.sub(r"[^a-z0-9]+", "-", cwd.name.lower()).strip("-") or "project"
    numbered = (f"{base}-{n}" if n else base for n in count())
    return next(name for name in numbered if name not in names.values())


CLIENT = Client(
    "gemini-cli",
    "Gemini CLI",
    "everlog.sources.gemini_cli.entries:ADAPTER",
    version=2,
    order=55,
    finder="everlog.sources.gemini_cli.files:FINDER",
    programs=("gemini",),
    folders=_folders,
    variables=("GEMINI_CLI_HOME",),
    transcript_pattern=r"tmp/[^/]+/chats/.+",
    wiring=_wiring,
    dialect=Dialect(
        # It fires PreCompress before every request, whether it then compresses or not.
        kinds={
            "SessionStart": "start",
            "SessionEnd": "end",
            "BeforeAgent": "prompt",
            "PreCompress": "request",
            "AfterTool": "failure",
        },
        read=_read,
        usage=UsageLines(b'"tokens"', b'"removeIds"', _usage),
        loses_start_context=True,
        compacts_silently=True,
    ),
    resume=Resume(
        command=lambda session, _: ["gemini", "--resume", session],
        start=lambda prompt, _: ["gemini", "--prompt-interactive", prompt],
        place=_place,
        usual_path=lambda session, start, original, _: (
            f"chats/session-{start:%Y-%m-%dT%H-%M}-{session[:8]}{original.suffix}"
        ),
        expires_after=30,
    ),
)
