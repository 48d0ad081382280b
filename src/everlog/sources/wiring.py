"""What `setup` writes for a client, as its declaration states it. `install` carries it out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

# What a client may read in its settings besides plain JSON.
COMMENTS, COMMAS, BYTE_ORDER_MARK = "comments", "trailing commas", "a byte order mark"
# Tells a file of Everlog's from the user's. One that is called `everlog.*` can do without it.
MARK = "Written by everlog setup. Changes to this file are lost."
SERVER = "everlog"  # the MCP server's name
HOOK_SIGN = " -m everlog --home "  # stands in each hook that `setup` writes

Read = Callable[[Path], dict[str, Any]]  # a settings file's content, empty if it is missing


class Hooks(NamedTuple):
    """Entries under `hooks.EVENT` in a settings file that Everlog shares with the user."""

    file: Path
    events: tuple[str, ...]
    fields: Mapping[str, object] = {"type": "command"}  # of each hook, beside its command
    matchers: Mapping[str, str] = {}  # the tools that an event is for
    flat: bool = False  # an event lists its hooks directly, not in groups
    required: Mapping[str, object] = {}  # at the top of the file
    names_shell: bool = False  # on Windows, a hook says whether it is for Git Bash or PowerShell
    allowing_rule: str | None = None  # in `permissions.allow`, to call Everlog's tools unasked
    # Whether the user has approved the hooks, given the keys that lead to each.
    trusted: Callable[[Read, Iterable[Sequence[str | int]]], bool] | None = None


class Server(NamedTuple):
    """The entry `TABLE.everlog` in a JSON or TOML file, which registers the MCP server."""

    file: Path
    table: str = "mcpServers"
    fields: Mapping[str, object] = {}  # beside the command
    # The fields that say what to run, given the program and its arguments.
    command: Callable[[list[str]], dict[str, Any]] = lambda words: {
        "command": words[0],
        "args": words[1:],
    }
    environment: str = "env"  # the field for variables
    allowing_field: tuple[str, object] | None = None  # to call Everlog's tools unasked


class HookCommand(Protocol):
    """`everlog hook CLIENT [EVENT]` for this home. The shells' forms always exit with 0."""

    def words(self, event: str | None = None) -> list[str]: ...

    def posix(self, event: str | None = None) -> str: ...

    def powershell(self, event: str | None = None) -> str: ...


class OwnFile(NamedTuple):
    """A file that is all Everlog's, such as a plugin or a script. See `MARK`."""

    path: Path
    content: Callable[[HookCommand], str]
    executable: bool = False


class Switch(NamedTuple):
    """A setting with which the user turns Everlog's hooks or server off. `doctor` reports it."""

    file: Path
    keys: tuple[str, ...]  # `*` stands for each key, such as each project; then it is a warning
    off: object  # the value that does it, or an item of a list that does
    what: str  # such as "all hooks" or "the MCP server"
    unless_listed: bool = False  # a list does it by lacking the item


class Wiring(NamedTuple):
    folder: Path  # exists once the client has been started
    hooks: Hooks | None = None
    server: Server | None = None
    own_files: tuple[OwnFile, ...] = ()
    accepts: tuple[str, ...] = ()  # COMMENTS, COMMAS, BYTE_ORDER_MARK
    switches: tuple[Switch, ...] = ()
    # Whether Everlog's plugin for this client is on, which does the same without `setup`.
    has_plugin: Callable[[Read], bool] = lambda _: False
    manual: str | None = None  # what only the user can do
    notices: Callable[[Read], Iterable[str]] = lambda _: ()  # what else `setup` tells the user
    allowing_files: tuple[OwnFile, ...] = ()  # to call Everlog's tools unasked

    @property
    def files(self) -> list[Path]:
        """The settings files that Everlog shares with the user."""
        return list(dict.fromkeys(part.file for part in (self.hooks, self.server) if part))
