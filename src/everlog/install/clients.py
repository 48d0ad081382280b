"""Where each client keeps its settings, and how it names things. See docs/clients.md."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from everlog.install.settings import BYTE_ORDER_MARK, COMMAS, COMMENTS

# These move a client's files, and with them its transcripts.
FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")
_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    programs: tuple[str, ...]
    events: tuple[str, ...]
    hooks: Path
    servers: Path
    accepts: tuple[str, ...]  # in its JSON files
    server_table: str = "mcpServers"
    server_fields: dict[str, str] = field(default_factory=dict)
    hook_fields: dict[str, str] = field(default_factory=lambda: {"type": "command"})
    flat: bool = False  # an event lists its hooks directly, not in groups
    names_shell: bool = False  # on Windows, a hook says whether it is for Git Bash or PowerShell
    # What lets the client call Everlog's tools unasked: a field of the server's entry, or a rule
    # in `permissions.allow` beside the hooks.
    allowing_field: tuple[str, str | bool] | None = None
    allowing_rule: str | None = None
    manual: str | None = None  # what only the user can do

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys([self.hooks, self.servers]))

    @property
    def found(self) -> bool:
        """A client that was installed but never started has no folder yet."""
        return self.hooks.parent.is_dir() or any(map(shutil.which, self.programs))


def known() -> list[Client]:
    claude = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    codex = _folder("CODEX_HOME", "~/.codex")
    gemini = _folder("GEMINI_CLI_HOME", "~") / ".gemini" / "settings.json"
    cursor = Path.home() / ".cursor"
    return [
        Client(
            "claude-code",
            "Claude Code",
            programs=("claude",),
            events=_EVENTS,
            hooks=claude / "settings.json",
            servers=_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json",
            accepts=(BYTE_ORDER_MARK,),
            server_fields={"type": "stdio"},
            names_shell=True,
            allowing_rule="mcp__everlog",
        ),
        Client(
            "codex",
            "Codex",
            programs=("codex",),
            events=_EVENTS,
            hooks=codex / "hooks.json",
            servers=codex / "config.toml",
            accepts=(),
            server_table="mcp_servers",
            allowing_field=("default_tools_approval_mode", "approve"),
            manual="Codex runs no hook until you trust it: start `codex` and approve Everlog's.",
        ),
        Client(
            "gemini-cli",
            "Gemini CLI",
            programs=("gemini",),
            events=("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd"),
            hooks=gemini,
            servers=gemini,
            accepts=(COMMENTS,),
            hook_fields={"name": "everlog", "type": "command"},
            allowing_field=("trust", True),
            manual="Gemini CLI connects to MCP servers only in folders that you have trusted.",
        ),
        Client(
            "cursor",
            "Cursor",
            programs=("cursor", "cursor-agent"),
            events=("sessionStart", "beforeSubmitPrompt", "stop", "preCompact", "sessionEnd"),
            hooks=cursor / "hooks.json",
            servers=cursor / "mcp.json",
            accepts=(COMMENTS, COMMAS, BYTE_ORDER_MARK),
            hook_fields={},
            flat=True,
        ),
    ]


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
