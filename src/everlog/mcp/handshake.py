"""Answer a client's opening questions before the SDK is loaded.

Importing the SDK takes over a second. Codex waits one second for a server, and then starts the
turn without its tools. So the handshake and the list of tools are answered here. The first message
of any other kind goes to the SDK, which hears the handshake again first, and whose answer to
that is dropped.
"""

import json
import os
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NoReturn, Self

from everlog.mcp import catalogue
from everlog.mcp.synced import SyncedMemory

VERSIONS = ("2025-06-18", "2025-11-25")
# These try the newer, stateless protocol first, and are known to fall back on a handshake.
_FALL_BACK = ("claude-code", "codex-mcp-client")
_CLIENT = "io.modelcontextprotocol/clientInfo"
_REPEATED = "everlog-handshake"  # the id of the handshake as the SDK hears it


class Streams:
    """Both directions, as the one text file that the SDK reads and writes."""

    def __init__(self, incoming: IO[str], outgoing: IO[str]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self.idle = False  # offers nothing, since the client has another server of Everlog's
        self._for_sdk: deque[str] = deque()

    @classmethod
    def claim(cls) -> Self:
        """Move the protocol off the standard streams, which a library or a child might use."""
        incoming = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        outgoing = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        return cls(incoming, outgoing)

    def answer_early(self) -> bool:
        """Answer until a message needs the SDK. False if the input ends first."""
        while line := self._incoming.readline():
            if not self._answered(line):
                self._for_sdk.append(line)
                return True
        return False

    def readline(self, *_: object) -> str:
        return self._for_sdk.popleft() if self._for_sdk else self._incoming.readline()

    def write(self, line: str) -> None:
        if _REPEATED not in line or json.loads(line).get("id") != _REPEATED:
            self._outgoing.write(line)

    def flush(self) -> None:
        self._outgoing.flush()

    def _answered(self, line: str) -> bool:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return False
        greeted = bool(self._for_sdk)
        match message:
            case {"method": "server/discover", "id": id, "params": {"_meta": dict(meta)}} if (
                not greeted and _falls_back(meta.get(_CLIENT))
            ):
                self._send(id, error={"code": -32601, "message": "Method not found"})
            case {
                "method": "initialize",
                "id": id,
                "params": {"protocolVersion": version, "capabilities": {}, "clientInfo": {}},
            } if not greeted and version in VERSIONS:
                self._for_sdk.append(json.dumps(message | {"id": _REPEATED}) + "\n")
                self._send(id, result=_server_info(version, self.idle))
            case {"method": "notifications/initialized"} if greeted:
                self._for_sdk.append(line)
            case {"method": "tools/list", "id": id} if greeted:
                self._send(id, result={"tools": [] if self.idle else catalogue.described()})
            case _:
                return False
        return True

    def _send(self, id: object, **outcome: object) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", "id": id} | outcome) + "\n")
        self.flush()


def _falls_back(client: object) -> bool:
    return isinstance(client, dict) and client.get("name") in _FALL_BACK


def _server_info(version: str, idle: bool) -> dict[str, Any]:
    return {
        "protocolVersion": version,
        "capabilities": {"tools": {"listChanged": False}},
        "serverInfo": {"name": catalogue.NAME, "version": catalogue.VERSION},
        "instructions": "" if idle else catalogue.INSTRUCTIONS,
    }


def serve(
    home: Path, timezone: str | None, on_capture: Callable[[], None], *, idle: bool = False
) -> NoReturn:
    """Serve until the input ends. `on_capture` is called after new records were stored."""
    cwd = Path.cwd()  # now, since a worktree may be removed under a running session
    streams = Streams.claim()
    streams.idle = idle
    if streams.answer_early():
        from everlog.mcp import server

        synced = SyncedMemory(home, timezone, on_capture)
        server.run(synced, cwd, streams)
        synced.close()
    # A thread may still be waiting or writing. Whatever it leaves, the next sync repairs.
    os._exit(0)
