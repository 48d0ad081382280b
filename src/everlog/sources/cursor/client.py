"""Declares Cursor, from its documentation."""

from pathlib import Path

from everlog.sources.declaration import Client, Dialect, Json, folder
from everlog.sources.wiring import BYTE_ORDER_MARK, COMMAS, COMMENTS, Hooks, Server, Wiring

_EVENTS = ("sessionStart", "beforeSubmitPrompt", "stop", "preCompact", "sessionEnd")
_KINDS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preCompact": "compacting",
    "sessionEnd": "end",
}


def _folders() -> list[Path]:
    editors = [
        Path.home() / "Library/Application Support",
        folder("XDG_CONFIG_HOME", "~/.config"),
        folder("APPDATA", "~/AppData/Roaming"),
    ]
    return [*(settings / "Cursor" for settings in editors), Path.home() / ".cursor"]


def _wiring() -> Wiring:
    root = Path.home() / ".cursor"
    return Wiring(
        root,
        Hooks(root / "hooks.json", _EVENTS, fields={}, flat=True, required={"version": 1}),
        Server(root / "mcp.json"),
        accepts=(COMMENTS, COMMAS, BYTE_ORDER_MARK),
    )


def _read(payload: Json) -> Json:
    renamed = {"session_id": payload.get("conversation_id") or payload.get("session_id")}
    match payload:
        case {"workspace_roots": [str(root), *_]} if not payload.get("cwd"):
            renamed["cwd"] = root[1:] if root[:1] == "/" and root[2:3] == ":" else root  # /c:/work
    return payload | renamed


def _reply(name: str, context: str) -> Json:
    reply: Json = {"additional_context": context}
    return reply | {"continue": True} if _KINDS.get(name) == "prompt" else reply


CLIENT = Client(
    "cursor",
    "Cursor",
    "everlog.sources.cursor.entries:ADAPTER",
    version=2,
    order=56,
    programs=("cursor", "cursor-agent"),
    folders=_folders,
    variables=("XDG_CONFIG_HOME",),
    transcript_pattern=r"projects/[^/]+/agent-transcripts/.+",
    wiring=_wiring,
    dialect=Dialect(_KINDS, _read, _reply),
)
