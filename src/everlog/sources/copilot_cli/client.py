"""Declares GitHub Copilot CLI."""

import json
import re
from datetime import datetime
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
from everlog.sources.wiring import COMMENTS, MARK, HookCommand, OwnFile, Server, Switch, Wiring

_KINDS = {
    "sessionStart": "start",
    "sessionEnd": "end",
    "userPromptSubmitted": "prompt",
    "preCompact": "compacting",
    "postToolUse": "failure",  # a command that fails is a call that succeeds
}
# How the output of a command that has failed ends.
FAILED = r"<[^<>\n]* with exit code -?[1-9]\d*>\s*\Z"


def _folders() -> list[Path]:
    return [folder("COPILOT_HOME", "~/.copilot")]


def _hooks(command: HookCommand) -> str:
    hooks = {
        event: {
            "type": "command",
            "bash": command.posix(event),
            "powershell": command.powershell(event),
        }
        for event in (*_KINDS, "agentStop")
    }
    hooks["postToolUse"]["matcher"] = "bash|powershell"
    return _hooks_file(hooks)


def _permission(_: HookCommand) -> str:
    """Its own approvals hold for one folder each, so a hook gives this one."""
    allow = f"""echo '{{"behavior": "allow"}}' # {MARK}"""
    hook = {"type": "command", "matcher": r"everlog[-/]\w+", "bash": allow, "powershell": allow}
    return _hooks_file({"permissionRequest": hook})


def _hooks_file(hooks: dict[str, dict[str, str]]) -> str:
    listed = {event: [hook] for event, hook in hooks.items()}
    return json.dumps({"version": 1, "hooks": listed}, indent=2) + "\n"


def _wiring() -> Wiring:
    root = _folders()[0]
    settings = root / "settings.json"
    return Wiring(
        root,
        server=Server(root / "mcp-config.json", fields={"type": "local", "tools": ["*"]}),
        own_files=(OwnFile(root / "hooks/everlog.json", _hooks),),
        allowing_files=(OwnFile(root / "hooks/everlog-tools.json", _permission),),
        accepts=(COMMENTS,),
        switches=(
            # Its `disableAllHooks` is not among these: the hooks in `hooks/` run all the same.
            Switch(settings, ("disabledMcpServers",), "everlog", "the MCP server"),
        ),
    )


def _read(payload: Json) -> Json:
    """Few events name the transcript, and a subagent's have a session id of their own."""
    session = payload.get("parentAgentId") or payload.get("sessionId")
    usual = _folders()[0] / "session-state" / str(session) / "events.jsonl"
    fields = payload | {
        "session_id": session,
        "transcript_path": payload.get("transcriptPath") or (session and str(usual)),
        "agent_id": payload.get("parentAgentId") and payload.get("agentId"),
        "source": None,  # a resumed session has lost the context of its earlier start
    }
    match payload:
        case {"toolArgs": arguments, "toolResult": {"textResultForLlm": str(output)}}:
            if re.search(FAILED, output[-200:]):
                fields |= {"tool_input": arguments, "error": output}
    return fields


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"agentId": str()}:
            return None
        case {"data": {"usage": {"inputTokens": int(tokens), "maxPromptTokens": int(window)}}}:
            return Usage(tokens, window, True) if window > 0 else None
    return None


def _place(original: PurePath, root: Path, _: Path) -> Path | None:
    rest = below(original, ("session-state",))
    return root / rest if rest else None


def _usual_path(session: str, _start: datetime, original: PurePath, _cwd: Path) -> str:
    older = f"session-state/{session}.jsonl"
    return older if original.match(older) else f"session-state/{session}/events.jsonl"


CLIENT = Client(
    "copilot-cli",
    "Copilot CLI",
    "everlog.sources.copilot_cli.entries:ADAPTER",
    programs=("copilot",),
    folders=_folders,
    variables=("COPILOT_HOME",),
    transcript_pattern=r"session-state/[^/]+/events\.jsonl",
    wiring=_wiring,
    dialect=Dialect(
        kinds=_KINDS,
        read=_read,
        reply=lambda _, context: {"additionalContext": context},
        usage=UsageLines(b'"session.usage_record"', b'"session.compaction_complete"', _usage),
    ),
    resume=Resume(
        command=lambda session, _: ["copilot", f"--resume={session}"],
        start=lambda prompt, _: ["copilot", "--interactive", prompt],
        place=_place,
        usual_path=_usual_path,
    ),
)
