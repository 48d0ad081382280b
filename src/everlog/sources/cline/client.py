"""Declares Cline's command-line client.

Its hook scripts cannot add context to a prompt, so `setup` writes a plugin, which can.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from everlog.sources import plugins
from everlog.sources.cline.wrapping import typed
from everlog.sources.declaration import Client, Json, Resume, below, folder
from everlog.sources.wiring import Server, Switch, Wiring


def _root() -> Path:
    return folder("CLINE_DIR", "~/.cline")


def _data() -> Path:
    return folder("CLINE_DATA_DIR", str(_root() / "data"))


def _wiring() -> Wiring:
    plugin, settings = _root() / "plugins/everlog.js", _data() / "settings"
    servers = folder("CLINE_MCP_SETTINGS_PATH", str(settings / "cline_mcp_settings.json"))
    general = folder("CLINE_GLOBAL_SETTINGS_PATH", str(settings / "global-settings.json"))
    return Wiring(
        _root(),
        # Without a timeout, a server that needs ten seconds to start on a busy machine is dropped.
        server=Server(servers, fields={"timeout": 60}),
        own_files=(plugins.plugin(plugin, Path(__file__).with_name("plugin.js")),),
        switches=(
            Switch(general, ("disabledPlugins",), str(plugin), "Everlog's plugin"),
            Switch(servers, ("mcpServers", "everlog", "disabled"), True, "the MCP server"),
        ),
    )


def _read(payload: Json) -> Json | None:
    """The plugin uses Claude Code's names, and passes a prompt on as Cline has wrapped it."""
    if not isinstance(prompt := payload.get("prompt"), str):
        return payload
    words = typed(prompt)
    return None if words is None else payload | {"prompt": words}


def _place(original: PurePath, root: Path, _: Path) -> Path | None:
    """A session's own files are named by its id, wherever they were copied to."""
    if named := re.match(r"(\d+_[a-z0-9]+)\.", original.name):
        return root / "sessions" / named[1] / original.name
    rest = below(original, ("sessions",))
    return root / rest if rest else None


def _moved(archived: Iterable[bytes], target: Path) -> Iterable[bytes]:
    """`ID.json` has the other files' full paths. With another home's, the session opens empty."""
    if target.stem != target.parent.name:
        return archived

    def here(field: re.Match[bytes]) -> bytes:
        path = target.with_suffix(f".{field[2].decode()}.json")
        return field[1] + json.dumps(str(path), ensure_ascii=False).encode(errors="surrogateescape")

    paths = rb'("(messages|compaction)_path": ?)"(?:[^"\\]|\\.)*"'
    return [re.sub(paths, here, b"".join(archived))]


CLIENT = Client(
    "cline",
    "Cline",
    "everlog.sources.cline.entries:ADAPTER",
    finder="everlog.sources.cline.files:FINDER",
    programs=("cline",),
    mcp_name="@cline/",
    folders=lambda: [_data()],
    variables=("CLINE_DIR", "CLINE_DATA_DIR"),
    transcript_pattern=r"sessions/[^/]+/[^/]+\.json",
    wiring=_wiring,
    dialect=plugins.DIALECT._replace(read=_read),
    resume=Resume(
        command=lambda session, _: ["cline", "--id", session],
        start=lambda prompt, _: ["cline", "--tui", prompt],
        place=_place,
        moved=_moved,
    ),
)
