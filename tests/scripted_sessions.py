"""Write transcripts as each client does, one call at a time."""

import difflib
import json
import uuid
from datetime import UTC, datetime, timedelta

START = datetime(2025, 5, 13, 15, 0, tzinfo=UTC)
CWD = "/work/shop"


class Session:
    def __init__(self, name="one", start=START, cwd=CWD):
        self.name, self.now, self.cwd = name, start, cwd
        self.lines = []

    def tick(self):
        self.now += timedelta(seconds=10)
        return self.now.isoformat()

    def save(self, folder):
        path = folder / f"{self.name}.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))
        return path


class Claude(Session):
    """`files` is the disk. Change it directly for a change outside the record."""

    def __init__(self, *args, files=None, originals=False, **kwargs):
        super().__init__(*args, **kwargs)
        self.files, self.originals = {} if files is None else files, originals

    def line(self, type, content, **more):
        id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.name} {len(self.lines)}"))
        place = {"sessionId": self.name, "cwd": self.cwd, "gitBranch": "main"}
        message = {"role": type, "content": content}
        self.lines.append(
            {"type": type, "uuid": id, "timestamp": self.tick(), "message": message} | place | more
        )
        return self.now

    def user(self, text):
        return self.line("user", text)

    def say(self, text):
        return self.line("assistant", [{"type": "text", "text": text}])

    def call(self, tool, input, output="ok", details=None, error=False):
        id = f"toolu_{len(self.lines)}"
        self.line("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": input}])
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}
        return self.line("user", [result], toolUseResult=details)

    def run(self, command, output="", code=0):
        output = f"Exit code {code}\n{output}" if code else output
        return self.call("Bash", {"command": command}, output, error=bool(code))

    def write(self, name, content):
        details = {"type": "update" if name in self.files else "create"}
        self.files[name] = content
        return self.call("Write", self._on(name, content=content), details=details)

    def read(self, name, first=1, count=2000):
        lines = self.files[name].split("\n")
        shown = lines[first - 1 : first - 1 + count]
        text = "\n".join(f"{n:6}→{line}" for n, line in enumerate(shown, first))
        file = {"startLine": first, "numLines": len(shown), "totalLines": len(lines)}
        return self.call("Read", self._on(name), text, {"file": file})

    def edit(self, name, old="a", new="b", every=False):
        before = self.files.setdefault(name, old)
        taken = f"{old}\n" if not new and old[-1] != "\n" and f"{old}\n" in before else old
        after = self.files[name] = before.replace(taken, new, -1 if every else 1)
        details = {"originalFile": before if self.originals else None}
        details["structuredPatch"] = list(_hunks(before, after))
        input = self._on(name, old_string=old, new_string=new, replace_all=every)
        return self.call("Edit", input, details=details)

    def _on(self, name, **input):
        return {"file_path": f"{self.cwd}/{name}", **input}


def _hunks(before, after):
    """As the client's diff, this one keeps the longest common start."""
    old, new = before.splitlines(True), after.splitlines(True)
    pairs = enumerate(zip(old, new, strict=False))
    same = next((n for n, (a, b) in pairs if a != b), min(len(old), len(new)))
    matcher = difflib.SequenceMatcher(None, old[same:], new[same:])
    changes = [code[1:] for code in matcher.get_opcodes() if code[0] != "equal"]
    for a, b, c, d in changes:
        yield {"oldStart": same + a + 1, "lines": ["-"] * (b - a) + ["+"] * (d - c)}


class Codex(Session):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.line("session_meta", id=self.name, cwd=self.cwd)

    def line(self, kind, **payload):
        self.lines.append({"timestamp": self.tick(), "type": kind, "payload": payload})
        return self.now

    def call(self, tool, arguments, output):
        id = f"call_{len(self.lines)}"
        given = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.line("response_item", type="function_call", name=tool, call_id=id, arguments=given)
        return self.line("response_item", type="function_call_output", call_id=id, output=output)

    def run(self, command, output="", code=0):
        return self.call("exec_command", {"cmd": command}, self.ended(output, code))

    def ended(self, output, code=0):
        return (
            f"Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        )

    def patch(self, body):
        return self.call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n", "Success.")


class Gemini(Session):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.lines.append({"sessionId": self.name, "projectHash": "0", "startTime": self.tick()})

    def call(self, tool, args, output="ok", display=None):
        id, now = f"call-{len(self.lines)}", self.tick()
        result = [{"functionResponse": {"id": id, "name": tool, "response": {"output": output}}}]
        call = {"id": id, "name": tool, "args": args, "status": "success", "timestamp": now}
        call |= {"result": result, "resultDisplay": display}
        self.lines.append({"id": id, "timestamp": now, "type": "gemini", "toolCalls": [call]})
        return self.now


ERROR = "ValueError: signature mismatch for order 17"
FAILED = f"E   {ERROR}\nFAILED tests/test_hook.py::test_verify\n1 failed in 0.1s"
PASSED = "3 passed in 0.1s"


def debugging():
    """A test fails, one attempt is a dead end, and the next is the fix."""
    session = Claude()
    session.user("make the webhook tests pass")
    session.run("pytest tests/test_hook.py", FAILED, 1)
    session.say("Perhaps the secret is stale.")
    session.edit("config.py")
    session.run("pytest tests/test_hook.py 2>&1 | tail -5", FAILED)
    session.run("pytest tests/test_cart.py", PASSED)
    session.say("Sign the raw body.")
    session.edit("config.py", "b", "a")
    session.edit("hook.py", "dumps(body)", "raw")
    session.run("ruff format . && pytest", PASSED)
    return session
