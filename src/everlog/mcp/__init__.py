"""The MCP server, over standard input and output. docs/mcp.md describes its tools."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from everlog.mcp.desk import Desk
from everlog.mcp.greeting import Wire


def serve(home: Path, timezone: str | None, on_capture: Callable[[], None]) -> NoReturn:
    """Until standard input ends. `on_capture` is called after new records were stored."""
    cwd = Path.cwd()  # now, since a worktree may be removed under a running session
    wire = Wire.claim()
    if wire.greet():
        from everlog.mcp import server

        desk = Desk(home, timezone, on_capture)
        server.run(desk, cwd, wire)
        desk.close()
    # A thread may still be waiting or writing. Whatever it leaves, the next sync mends.
    os._exit(0)
