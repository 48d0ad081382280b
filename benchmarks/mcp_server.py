"""The MCP server on the shared transcripts: its schema, its start and its replies."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import measure

from everlog import Memory

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def calls(memory: Memory) -> dict[str, list[dict[str, Any]]]:
    """Arguments from the memory itself, each asking for more than a reply holds."""
    sessions = sorted(memory.sessions(limit=500), key=lambda session: -session.records)[:8]
    most = {"limit": 100}
    projects = [{"project": name} for name in {s.project for s in sessions if s.project}]
    paths = [{"path": f.path} for p in projects for f in memory.status(**p).files[:3]]
    return {
        "recall": [{"query": s.opening[:100]} | most for s in sessions if s.opening],
        "search": [{"text": text, "context": 2} | most for text in ("error", "TODO", "git push")],
        "read": [{"session": s.id, "everything": True} | most for s in sessions],
        "sessions": [most, {"projects": True}],
        "now": [project | {"briefing": True} for project in projects],
        "facts": [project | most for project in projects],
        "status": projects,
        "episodes": [project | most for project in projects],
        "commits": [project | most for project in projects],
        "replay": paths,
        "history": [path | most for path in paths],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="transcripts")
    with measure.scratch() as folder:
        with Memory(folder / "home") as memory:
            memory.ingest(measure.data("transcripts.tar.xz", folder, parser.parse_args().path))
            planned = calls(memory)
        bare = min(measure.run([sys.executable, "-c", "pass"]).wall for _ in range(5))
        command = list(map(str, measure.everlog(folder / "home", "mcp")))
        start = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

            def send(method: str, **fields: object) -> None:
                line = json.dumps({"jsonrpc": "2.0", "method": method} | fields)
                server.stdin.write(f"{line}\n".encode())
                server.stdin.flush()

            def ask(method: str, **params: object) -> tuple[Any, float]:
                asked = time.perf_counter()
                send(method, id=1, params=params)
                return json.loads(server.stdout.readline())["result"], time.perf_counter() - asked

            ask("initialize", **HELLO)
            send("notifications/initialized")
            tools = ask("tools/list")[0]["tools"]
            ready = time.perf_counter() - start
            first = ask("tools/call", name="sessions", arguments={})[1]
            rows = []
            for name, several in planned.items():
                done = [ask("tools/call", name=name, arguments=one) for one in several]
                sizes = [len(result["content"][0]["text"].encode()) for result, _ in done]
                failed = sum(result["isError"] for result, _ in done)
                median = statistics.median(seconds for _, seconds in done)
                rows.append([name, len(done), failed, max(sizes), median])

    print(measure.hardware())
    print(f"{len(tools)} tools in {len(json.dumps(tools)):,} bytes of schema.")
    print(f"Tools listed after {ready:.2f} s, {ready / bare:.0f} times a bare interpreter.")
    print(f"The first call, which loads the SDK, took {first:.2f} s.\n")
    measure.table(["Tool", "Calls", "Errors", "Largest reply (bytes)", "Median (s)"], rows)


if __name__ == "__main__":
    main()
