"""Stand-ins for a language model: an endpoint on loopback, and a command."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from everlog import Memory

COMMAND = """
import json, os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
prompt = sys.stdin.buffer.read().decode()
with open(folder / "calls.jsonl", "a") as calls:
    call = {"prompt": prompt, "cwd": os.getcwd(), "hooks": os.environ.get("EVERLOG_HOOKS")}
    print(json.dumps(call), file=calls)
script = json.loads((folder / "script.json").read_text())
time.sleep(script["delay"])
sys.stdout.buffer.write(script["reply"].encode())
sys.exit(script["fails"])
"""


class Command:
    def __init__(self, folder):
        self.folder = folder
        (folder / "model.py").write_text(COMMAND)
        words = [sys.executable, "-I", "-S", str(folder / "model.py"), str(folder)]
        self.setting = f"command = {json.dumps(words)}"
        self.answers("")

    def answers(self, reply, delay=0, fails=False):
        script = {"reply": reply, "delay": delay, "fails": int(fails)}
        (self.folder / "script.json").write_text(json.dumps(script))

    @property
    def calls(self):
        file = self.folder / "calls.jsonl"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls, self.body, self.closed = [], None, threading.Event()
        # `respond` may be a function from a request to a status, a body and headers.
        self.requests, self.respond = [], None
        self.setting = f'url = "http://127.0.0.1:{self.server_port}/v1"\nmodel = "tiny"'
        self.answers("")

    def answers(self, reply, delay=0, fails=False):
        self.script = reply, delay, fails


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = {"prompt": request["messages"][-1]["content"], "model": request["model"]}
        self.server.calls.append(call | {"path": self.path, "key": self.headers["Authorization"]})
        self.server.requests.append(request)
        if self.server.respond:
            status, body, headers = self.server.respond(request)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())
            return
        reply, delay, fails = self.server.script
        if self.server.closed.wait(delay):
            return
        self.send_response(500 if fails else 200)
        self.end_headers()
        completion = {"choices": [{"message": {"role": "assistant", "content": reply}}]}
        self.wfile.write(self.server.body or json.dumps(completion).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closed.set()
        server.shutdown()


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture(params=["endpoint", "command"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def configured(tmp_path):
    """Open the home with these lines in its `[llm]` section."""
    opened = []

    def configured(*lines):
        (tmp_path / "home").mkdir(exist_ok=True)
        (tmp_path / "home" / "config.toml").write_text("\n".join(["[llm]", *lines]))
        opened.append(Memory(tmp_path / "home", "UTC"))
        return opened[-1]

    yield configured
    for memory in opened:
        memory.close()
