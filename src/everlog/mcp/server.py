"""The server proper, on the official SDK."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, cast

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from everlog.errors import Error
from everlog.mcp import reply
from everlog.mcp.caller import Caller
from everlog.mcp.catalogue import INSTRUCTIONS, NAME, VERSION, described, parse
from everlog.mcp.handshake import Streams
from everlog.mcp.synced import SyncedMemory
from everlog.mcp.workspace import Workspace
from everlog.sources import registry


def run(synced: SyncedMemory, cwd: Path, streams: Streams) -> None:
    async def serve() -> None:
        server, file = build(synced, cwd), anyio.wrap_file(cast(IO[str], streams))
        async with stdio_server(file, file) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def build(synced: SyncedMemory, cwd: Path) -> Server[Any]:
    workspace, started = Workspace(cwd), datetime.now(UTC)

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, described())))

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        caller = _caller(context, await workspace.folder(context), started)
        text, failed = await anyio.to_thread.run_sync(
            _answer, synced, call, caller, abandon_on_cancel=True
        )
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server(
        NAME,
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _answer(
    synced: SyncedMemory, call: types.CallToolRequestParams, caller: Caller
) -> tuple[str, bool]:
    try:
        tool = parse(call.name, call.arguments or {})
        with synced.open() as (memory, notices):
            answer = tool.run(memory, caller)
            return answer.with_notices([*notices, *memory.take_notices()]).text(), False
    except Error as error:
        return reply.failure(str(error)), True


def _caller(context: ServerRequestContext[Any], cwd: Path, started: datetime) -> Caller:
    known = context.session.client_params
    meta = {key: value for key, value in (context.meta or {}).items() if isinstance(value, str)}
    name = known.client_info.name if known else ""
    renamed = (c.name for c in registry.clients() if c.mcp_name and name.startswith(c.mcp_name))
    # Another client that Claude Code has started inherits its variables.
    inherited = os.environ.get("CLAUDE_CODE_SESSION_ID") if name == "claude-code" else None
    return Caller(
        next(renamed, name),
        cwd,
        started,
        session=meta.get("threadId"),  # Codex
        first_session=inherited,
        call=meta.get("claudecode/toolUseId"),
    )
