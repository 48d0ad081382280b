"""The server's life: its process, and a home that changes under it."""

import io
import json
import os
import shutil
import subprocess
import sys

import pytest

from everlog import Memory, disk
from everlog.mcp import handshake, server, synced
from everlog.models.embedder import Embedder


def test_the_process_shakes_hands_with_no_model_and_exits_with_its_stdin(memory):
    memory.add("Grüße 語")
    command = [sys.executable, "-X", "importtime", "-m", "everlog", "--home", memory.home, "mcp"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "tests", "version": "1"}
    with (
        (memory.home / "imports").open("w") as imports,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=imports
        ) as process,
    ):

        def send(method, **fields):
            line = json.dumps({"jsonrpc": "2.0", "method": method} | fields)
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()

        send("initialize", id=1, params=hello)
        assert "`recall`" in json.loads(process.stdout.readline())["result"]["instructions"]
        loaded = (memory.home / "imports").read_text()
        assert "everlog.mcp" in loaded
        assert "onnxruntime" not in loaded
        assert "pydantic" not in loaded  # nor the SDK

        send("notifications/initialized")
        send("tools/call", id=2, params={"name": "search", "arguments": {"text": "語"}})
        assert "Grüße 語" in json.loads(process.stdout.readline())["result"]["content"][0]["text"]

        with disk.lock(memory.home / "lock"):  # so that this call is still waiting at the end
            send("tools/call", id=3, params={"name": "note", "arguments": {"text": "Late"}})
            process.stdin.close()
            assert process.wait(30) == 0


@pytest.mark.parametrize("version", handshake.VERSIONS)
def test_the_early_greeting_says_what_the_sdk_would(memory, version):
    hello = {"protocolVersion": version, "capabilities": {}}
    hello["clientInfo"] = {"name": "tests", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "ping"},
    ]

    def answers(*, early):
        reading, writing = os.pipe()
        lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
        os.write(writing, lines.encode())
        got = []

        class Client(io.StringIO):
            def write(self, line):
                got.append(json.loads(line))
                if len(got) == 3:
                    os.close(writing)

        with os.fdopen(reading) as incoming:
            streams = handshake.Streams(incoming, Client())
            if early:
                assert streams.answer_early()
                assert len(got) == 2
            server.run(synced.SyncedMemory(memory.home, None, lambda: None), memory.home, streams)
        return sorted(got, key=lambda answer: answer["id"])

    assert answers(early=True) == answers(early=False)


def test_a_client_of_the_stateless_protocol_goes_straight_to_the_sdk():
    for name, needs_sdk in [("codex-mcp-client", False), ("tomorrow", True)]:
        meta = {"io.modelcontextprotocol/clientInfo": {"name": name}}
        asked = json.dumps({"id": 0, "method": "server/discover", "params": {"_meta": meta}})
        answered = io.StringIO()
        assert handshake.Streams(io.StringIO(asked), answered).answer_early() == needs_sdk
        assert ("-32601" in answered.getvalue()) != needs_sdk


def test_a_held_lock_gives_an_answer_that_says_it_may_be_behind(call, claude, memory, monkeypatch):
    claude.say("user", "kettle one")
    assert "kettle one" in call("search", text="kettle")
    claude.say("user", "kettle two")
    monkeypatch.setattr(synced, "SYNC_WAIT", 0.1)
    with disk.lock(memory.home / "lock"):
        text = call("search", text="kettle")
    assert ("kettle one" in text, "kettle two" in text) == (True, False)
    assert "still catching up" in text
    monkeypatch.setattr(synced, "SYNC_WAIT", 30)
    assert "kettle two" in call("search", text="kettle")


def test_a_deleted_index_and_changed_settings_are_noticed(call, memory):
    memory.add("kettle one", ts="2026-03-01T10:00Z")
    assert "10:00" in call("search", text="kettle")
    memory.close()
    shutil.rmtree(memory.home / "index")
    with Memory(memory.home) as again:
        again.add("kettle two")
    assert "kettle two" in call("search", text="kettle")

    (memory.home / "config.toml").write_text("timezone = ")
    assert "config.toml" in call("search", text="kettle", fails=True)
    (memory.home / "config.toml").write_text('timezone = "Asia/Tokyo"')
    assert "19:00" in call("search", text="kettle")


def test_the_model_is_loaded_once(call, memory, model_cache, monkeypatch):
    monkeypatch.setenv("EVERLOG_MODELS", str(model_cache))
    with Memory(memory.home) as embedding:
        embedding.add("My automobile would not start this morning.")
        embedding.embed()
    loads, load = [], Embedder.load
    monkeypatch.setattr(Embedder, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    for query in ("car trouble", "broken vehicle"):
        assert "automobile" in call("recall", query=query)
    assert len(loads) == 1
