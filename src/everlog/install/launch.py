"""How a client starts Everlog: by absolute path, whatever its PATH and working folder."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple, Self

from everlog import config
from everlog.install import shells
from everlog.install.clients import Client
from everlog.sources import registry
from everlog.sources.wiring import HOOK_SIGN

# With or without a guard against failure at its end, be that ours or the user's.
_HOOK = re.compile(
    HOOK_SIGN + r".+ hook [\w-]+(?: 2>\S+)?(?: \|\| (?:true|:|exit 0)|; exit 0.*)?$",
    re.DOTALL,
)


class Launch(NamedTuple):
    command: list[str]  # up to the name of Everlog's command
    env: dict[str, str]  # for the MCP server, since Codex passes it hardly any of its own

    @classmethod
    def of(cls, home: Path) -> Self:
        moved = {name: os.environ.get(name) for name in _folder_variables()}
        env = {
            name: str(Path(path).expanduser().absolute()) for name, path in moved.items() if path
        }
        if os.environ.get("EVERLOG_MODELS") or os.environ.get("XDG_CACHE_HOME"):
            env["EVERLOG_MODELS"] = str(config.model_cache().absolute())
        # Clients start us in the user's project. With -P, its files cannot shadow a module.
        return cls([_python().as_posix(), "-P", "-m", "everlog", "--home", home.as_posix()], env)

    def hook(self, client: Client) -> dict[str, str]:
        """The fields of a hook's entry that say what to run."""
        names_shell = bool(client.wiring.hooks and client.wiring.hooks.names_shell)
        shell = shells.of(names_shell)
        fields = {"command": shells.guarded([*self.command, "hook", client.name], shell)}
        if shells.WINDOWS and names_shell:
            fields["shell"] = shell
        return fields

    def unguarded_hook(self, client: Client) -> str:
        return shells.unguarded([*self.command, "hook", client.name])


class HookCommand(NamedTuple):
    """What a file of Everlog's own is given to call a client's hook."""

    launch: Launch
    client: str

    def words(self, event: str | None = None) -> list[str]:
        return [*self.launch.command, "hook", self.client, *([event] if event else [])]

    def posix(self, event: str | None = None) -> str:
        return shells.guarded(self.words(event), "bash")

    def powershell(self, event: str | None = None) -> str:
        return shells.guarded(self.words(event), "powershell")


def variables() -> list[str]:
    """Those that `setup` may put into the server's entry."""
    return [*_folder_variables(), "EVERLOG_MODELS"]


def _folder_variables() -> list[str]:
    """These move a client's files, and with them its transcripts."""
    return sorted({name for client in registry.clients() for name in client.variables})


def is_our_hook(hook: object) -> bool:
    """Also one that another installation wrote, or for another home."""
    return isinstance(hook, dict) and bool(_HOOK.search(str(hook.get("command"))))


def is_our_server(server: object) -> bool:
    words = f"{server.get('command')} {server.get('args')}" if isinstance(server, dict) else ""
    return "everlog" in words and "'mcp'" in words


def _python() -> Path:
    """One name for `python` and `python3`: Codex wants new trust for every changed command."""
    running = Path(sys.executable)
    plain = running.with_name("python")
    return plain if plain.exists() and plain.samefile(running) else running
