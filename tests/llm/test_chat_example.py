import socket
import subprocess
import sys
from pathlib import Path

CHAT = Path(__file__).parents[2] / "examples/chat.py"


def test_the_example_chat_remembers_each_user_apart(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("EVERLOG_HOME", str(tmp_path))
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{endpoint.server_port}/v1")
    endpoint.answers("Noted.")

    def chat(user, typed):
        assert b"Noted." in subprocess.check_output([sys.executable, CHAT, user], input=typed)
        return [message["content"] for message in endpoint.requests[-1]["messages"]]

    context, *window = chat("alice", b"The gate code is 4711.\nDid you get the gate code?\n")
    assert "4711" not in context
    assert window == ["The gate code is 4711.", "Noted.", "Did you get the gate code?"]
    assert "4711" in chat("alice", b"Which gate code?\n")[0]
    assert "4711" not in chat("bob", b"Which gate code?\n")[0]


def test_the_example_chat_outlives_an_endpoint_that_is_down(tmp_path, monkeypatch):
    monkeypatch.setenv("EVERLOG_HOME", str(tmp_path))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        run = subprocess.run([sys.executable, CHAT], input=b"Hi\nHi\n", capture_output=True)
    assert run.stderr.count(b"gave no answer") == 2
    assert b"Traceback" not in run.stderr
