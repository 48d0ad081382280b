"""The folder that a client works in. Some start their servers elsewhere, as Cursor does."""

from pathlib import Path
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.shared.message import ServerMessageMetadata

from everlog.sources.fields import local_path

_WAIT = 2.0  # seconds


class Workspace:
    def __init__(self, started_in: Path) -> None:
        self._started_in = started_in
        self._answers = True  # a client that has failed to list its roots is not asked again

    async def folder(self, context: ServerRequestContext[Any]) -> Path:
        """The client's first root, unless it has none or the server was started in one of them."""
        roots = await self._roots(context)
        if not roots or any(self._started_in.is_relative_to(root) for root in roots):
            return self._started_in
        return roots[0]

    async def _roots(self, context: ServerRequestContext[Any]) -> list[Path]:
        """Asked at each call, since a window may open another folder."""
        session = context.session
        offered = session.client_capabilities and session.client_capabilities.roots is not None
        if not (self._answers and offered and session.can_send_request):
            return []
        try:
            found = await session.send_request(
                types.ListRootsRequest(),
                types.ListRootsResult,
                _WAIT,
                ServerMessageMetadata(related_request_id=context.request_id),
            )
        except (MCPError, ValueError):
            self._answers = False
            return []
        return [Path(local_path(str(root.uri))) for root in found.roots]
