"""Declares Qwen Code."""

import os
import re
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

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")
_SERVER = "the MCP server"


def _folders() -> list[Path]:
    """Its transcripts can be moved away from its settings."""
    settings = folder("QWEN_HOME", "~/.qwen")
    return list(dict.fromkeys([folder("QWEN_RUNTIME_DIR", str(settings)), settings]))


def _wiring() -> Wiring:
    settings = _folders()[-1] / "settings.json"
    return Wiring(
        settings.parent,
        Hooks(
            settings,
            (*_EVENTS, "PostToolUseFailure"),
            matchers={"PostToolUseFailure": "run_shell_command"},
            allowing_rule="mcp__everlog",
        ),
        Server(settings),
        accepts=(COMMENTS,),
        switches=(
            Switch(settings, ("disableAllHooks",), True, "all hooks"),
            Switch(settings, ("permissions", "deny"), "mcp__everlog", "Everlog's tools"),
            Switch(settings, ("mcp", "excluded"), "everlog", _SERVER),
            Switch(settings, ("mcp", "allowed"), "everlog", _SERVER, unless_listed=True),
        ),
    )


def _read(payload: Json) -> Json:
    return payload | {
        # `prompt` is what goes to the model, with the files that it names.
        "prompt": payload.get("submitted_prompt") or payload.get("prompt"),
        "source": None,  # a resumed session has lost the context of its earlier start
    }


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"usageMetadata": {"totalTokenCount": int(tokens)}, "contextWindowSize": int(window)}:
            return Usage(tokens, window, True) if window > 0 else None
    return None


def _place(original: PurePath, root: Path, cwd: Path) -> Path | None:
    """It looks only among the sessions of the project in which it is started."""
    project = re.sub(r"[^a-zA-Z0-9]", "-", str(cwd).lower() if os.name == "nt" else str(cwd))
    rest = below(original, ("chats", "subagents"))
    return root / "projects" / project / rest if rest else None


CLIENT = Client(
    "qwen-code",
    "Qwen Code",
    "everlog.sources.qwen_code.entries:ADAPTER",
    order=45,
    finder="everlog.sources.qwen_code.files:FINDER",
    programs=("qwen",),
    folders=_folders,
    variables=("QWEN_HOME", "QWEN_RUNTIME_DIR"),
    transcript_pattern=r"projects/[^/]+/chats/[^/]+",
    wiring=_wiring,
    dialect=Dialect(
        read=_read,
        usage=UsageLines(b'"usageMetadata"', b'"chat_compression"', _usage),
        repeats_prompt_event=True,
    ),
    resume=Resume(
        command=lambda session, _: ["qwen", "--resume", session],
        start=lambda prompt, _: ["qwen", "--prompt-interactive", prompt],
        place=_place,
        usual_path=lambda session, *_: f"chats/{session}.jsonl",
        needs_its_folder=True,
    ),
    mcp_name="qwen-cli-mcp-client",
)
