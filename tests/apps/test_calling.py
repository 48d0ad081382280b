"""`Memory.tools` and `AsyncMemory`."""

import asyncio
import inspect
import json

import pytest

from everlog import AsyncMemory, Memory, quoting
from everlog.errors import BadInput, NotFound
from everlog.mcp.catalogue import described


def test_the_definitions_are_the_mcp_tools_in_each_vendors_shape(app):
    schemas = {tool["name"]: tool["inputSchema"] for tool in described()}
    functions = [tool["function"] for tool in json.loads(json.dumps(app.tools()))]
    assert {tool["name"]: tool["parameters"] for tool in functions} == schemas
    assert {tool["name"]: tool["parameters"] for tool in app.tools("openai-responses")} == schemas
    assert {tool["name"]: tool["input_schema"] for tool in app.tools("anthropic")} == schemas
    with pytest.raises(BadInput, match="anthropic"):
        app.tools("gemini")


def test_calls_reach_only_their_own_user(app):
    app.for_user("bob").add("My locker code word is tamarind.")
    alice = app.for_user("alice")
    alice.add("My locker is the green one.", session="s")
    tools = alice.tools(session="s")
    said = {"statement": "Has the green locker.", "kind": "personal", "quote": "is the green one"}
    assert "Remembered" in tools.call("remember", said)
    assert "green one" in tools.call("recall", '{"query": "locker"}')
    assert "green locker" in tools.call("facts", {"query": "locker"})
    for tool in described():
        values = dict.fromkeys(tool["inputSchema"].get("required", ()), "locker")
        assert "tamarind" not in tools.call(tool["name"], values)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("forget", "{}", "no such tool"),
        ("recall", '{"query": ', "not JSON"),
        ("recall", "[]", "JSON object"),
        ("recall", None, "query"),
    ],
)
def test_a_bad_call_is_told_to_the_model(app, name, arguments, cause):
    assert cause in app.tools().call(name, arguments)


def test_the_async_class_has_every_method_with_the_same_arguments():
    for name, method in inspect.getmembers(Memory, inspect.isroutine):
        if not name.startswith("_"):
            mirror = inspect.signature(getattr(AsyncMemory, name))
            assert list(mirror.parameters) == list(inspect.signature(method).parameters), name


def test_async_calls_run_side_by_side_and_leave_the_loop_free(tmp_path):
    async def use():
        async with AsyncMemory(tmp_path / "home") as app:
            alice = app.for_user("alice")
            with alice.blocking._home.mutex:
                adding = asyncio.gather(*(alice.add(f"note {n}") for n in range(4)))
                await asyncio.sleep(0)
                assert not adding.done()
            await adding
            assert len([record async for record in alice.records()]) == 4
            assert "note 3" in await alice.tools().call("search", {"text": "note 3"})
            assert (await alice.context("note")).text.startswith(quoting.OPEN)
            with pytest.raises(NotFound):
                await app.show("abc")
            await alice.backup(tmp_path / "backup")
        async with await AsyncMemory.from_backup(tmp_path / "backup", tmp_path / "new") as new:
            assert (await new.stats()).records == 4

    asyncio.run(use())
