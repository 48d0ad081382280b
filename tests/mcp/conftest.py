import json
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, types

from everlog import Memory
from everlog.mcp.server import build
from everlog.mcp.synced import SyncedMemory


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "home") as memory:
        yield memory


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    return folder


@pytest.fixture
def connect(memory, project):
    """The SDK's own client, joined to the server in this process."""

    @contextmanager
    def connected(name="tests", cwd=project, **options):
        server = build(SyncedMemory(memory.home, None, lambda: None), cwd)
        info = types.Implementation(name=name, version="1")
        client = Client(server, client_info=info, **options)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

            def call(tool, fails=False, meta=None, **arguments):
                result = portal.call(lambda: client.call_tool(tool, arguments, meta=meta))
                [content] = result.content
                assert result.is_error == fails, content.text
                return content.text

            call.tools = lambda: portal.call(client.list_tools).tools
            yield call

    return connected


@pytest.fixture
def call(connect):
    with connect() as call:
        yield call


@pytest.fixture
def claude(user_home, project):
    """Appends to a transcript in Claude Code's own folder, where only a catch-up finds it."""
    path = user_home / ".claude" / "projects" / "-shop" / "s1.jsonl"
    path.parent.mkdir(parents=True)

    class Transcript:
        count = 0

        def say(self, role, content, ts=None, session="s1", **more):
            self.count += 1
            line = {"type": role, "uuid": f"u{self.count}", "parentUuid": f"u{self.count - 1}"}
            line |= {"sessionId": session, "cwd": str(project), "gitBranch": "main"}
            line["timestamp"] = ts or f"2026-03-01T10:{self.count:02}:00Z"
            line["message"] = {"role": role, "content": content}
            with path.open("a") as file:
                print(json.dumps(line | more), file=file)

        def use(self, tool, output, failed=False, result=None, **arguments):
            id = f"toolu_{self.count}"
            self.say(
                "assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}]
            )
            block = {
                "type": "tool_result",
                "tool_use_id": id,
                "content": output,
                "is_error": failed,
            }
            self.say("user", [block], toolUseResult=result or {})

    return Transcript()
