"""Declares OpenCode."""

import re
from itertools import chain
from pathlib import Path

from everlog.sources import plugins
from everlog.sources.declaration import Client, Resume, folder
from everlog.sources.wiring import BYTE_ORDER_MARK, COMMAS, COMMENTS, Server, Switch, Wiring

_SETTINGS = ("opencode.jsonc", "opencode.json", "config.json")


def _wiring() -> Wiring:
    root = folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
    # It merges all three, and itself edits the first that exists. An entry stays where it is.
    files = [root / name for name in _SETTINGS]
    settings = next(chain(filter(_has_entry, files), filter(Path.is_file, files)), files[1])
    return Wiring(
        root,
        server=Server(
            settings,
            "mcp",
            fields={"type": "local"},
            command=lambda words: {"command": words},
            environment="environment",
        ),
        own_files=(
            plugins.plugin(root / "plugins/everlog.js", Path(__file__).with_name("plugin.js")),
        ),
        accepts=(COMMENTS, COMMAS, BYTE_ORDER_MARK),
        switches=tuple(
            Switch(file, keys, False, "the MCP server")
            for file in files
            for keys in (("mcp", "everlog", "enabled"), ("tools", "everlog_*"))
        ),
    )


def _has_entry(settings: Path) -> bool:
    try:
        return bool(re.search(rb'"everlog"\s*:\s*\{[^{}]*"command"', settings.read_bytes()))
    except OSError:
        return False


def _export(archived: bytes) -> bytes:
    from everlog.sources.opencode import database

    return database.export(archived)


CLIENT = Client(
    "opencode",
    "OpenCode",
    "everlog.sources.opencode.entries:ADAPTER",
    order=40,
    programs=("opencode",),
    folders=lambda: [folder("XDG_DATA_HOME", "~/.local/share") / "opencode"],
    variables=("XDG_DATA_HOME", "XDG_CONFIG_HOME"),
    wiring=_wiring,
    dialect=plugins.DIALECT,
    resume=Resume(
        command=lambda session, _: ["opencode", "--session", session],
        start=lambda prompt, _: ["opencode", "--prompt", prompt],
        export=_export,
        import_command=lambda file: ["opencode", "import", str(file)],
    ),
)
