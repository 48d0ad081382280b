"""Declares Codex."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from everlog.sources.declaration import (
    CLAUDE_CODE_KINDS,
    Client,
    Dialect,
    Json,
    Resume,
    Usage,
    UsageLines,
    below,
    folder,
)
from everlog.sources.wiring import Hooks, Read, Server, Switch, Wiring

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd", "PostToolUse")
_WINDOW = 200_000  # a guess, where the transcript names none
_PARENT = rb'"(?:forked_from_id"|history_base": ?\{"thread_id"): ?"([\w-]+)"'


def _root() -> Path:
    return folder("CODEX_HOME", "~/.codex")


def _wiring() -> Wiring:
    config = _root() / "config.toml"
    return Wiring(
        _root(),
        Hooks(_root() / "hooks.json", _EVENTS, matchers={"PostToolUse": "Bash"}, trusted=_trusted),
        Server(config, "mcp_servers", allowing_field=("default_tools_approval_mode", "approve")),
        switches=(
            Switch(config, ("features", "hooks"), False, "all hooks"),
            Switch(config, ("mcp_servers", "everlog", "enabled"), False, "the MCP server"),
        ),
        manual="Codex runs no hook until you trust it: start `codex` and approve Everlog's.",
    )


def _trusted(read: Read, hooks: Iterable[Sequence[str | int]]) -> bool:
    """Codex notes its trust under `<file>:<event in snake case>:<group>:<hook>`."""
    match read(_root() / "config.toml"):
        case {"hooks": {"state": dict(state)}}:
            noted = [
                key.rsplit(":", 3)
                for key, entry in state.items()
                if isinstance(entry, dict) and "trusted_hash" in entry
                if entry.get("enabled", True) and key.count(":") >= 3
            ]
        case _:
            return False
    trusted = {
        (event.replace("_", ""), *place)
        for file, event, *place in noted
        if Path(file).resolve() == (_root() / "hooks.json").resolve()
    }
    return all((str(keys[1]).lower(), str(keys[2]), str(keys[4])) in trusted for keys in hooks)


def _read(payload: Json) -> Json:
    """It gives a command's output without the exit code, so any command may have failed."""
    return payload | {"error": payload.get("tool_response")}


def _usage(entry: Any) -> Usage | None:
    match entry:
        case {"payload": {"info": {"last_token_usage": {"total_tokens": int(tokens)}} as info}}:
            window = info.get("model_context_window")
            stated = isinstance(window, int) and window > 0
            return Usage(tokens, window if stated else _WINDOW, stated)
    return None


def _place(original: PurePath, root: Path, _: Path) -> Path | None:
    """An archived session goes back among the others. Any date's folder will do."""
    rest = below(original, ("sessions", "archived_sessions"))
    return root.joinpath("sessions", *rest.parts[1:]) if rest else None


CLIENT = Client(
    "codex",
    "Codex",
    "everlog.sources.codex.entries:ADAPTER",
    version=2,
    order=45,
    finder="everlog.sources.codex.files:FINDER",
    programs=("codex",),
    folders=lambda: [_root()],
    variables=("CODEX_HOME",),
    transcript_pattern=r"(?:archived_)?sessions/(?:\d+/)*[^/]+",
    wiring=_wiring,
    dialect=Dialect(
        kinds={**CLAUDE_CODE_KINDS, "PostToolUse": "failure"},
        read=_read,
        usage=UsageLines(b'"last_token_usage"', b'"replacement_history"', _usage),
    ),
    resume=Resume(
        # Without -C it goes to the recorded folder, even if that is gone.
        command=lambda session, cwd: ["codex", "-C", str(cwd), "resume", session],
        start=lambda prompt, _: ["codex", prompt],
        place=_place,
        usual_path=lambda session, start, *_: (
            f"sessions/{start:%Y/%m/%d}/rollout-{start:%Y-%m-%dT%H-%M-%S}-{session}.jsonl"
        ),
        finds_anywhere=True,
        parents=lambda data: map(bytes.decode, re.findall(_PARENT, data)),
    ),
)
HISTORY = Client(
    "codex-history",
    "Codex",
    "everlog.sources.history:CODEX",
    order=96,
    beside="codex",
    finder="everlog.sources.codex.files:HISTORY",
)
