"""Everlog beside Longhand, on the same 10 MB of transcripts in one run. Linux only.

Install the peer first, in an environment of its own:

    python -m venv peer && peer/bin/pip install longhand==1.2.3 "tokenizers<1"
    python benchmarks/speed.py peer/bin/longhand
"""

import argparse
import json
import random
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import measure
from huggingface_hub import hf_hub_download
from retrieval.sets import CODING_QUESTIONS

from everlog import Memory

SIZE = 10 * measure.MB
WARM, COLD = 20, 7  # questions
OFFLINE = ["unshare", "--map-root-user", "--net"]
_PEER_MODEL = """onnx/model.onnx config.json special_tokens_map.json tokenizer.json
    tokenizer_config.json vocab.txt""".split()


def sample(source: Path, target: Path) -> None:
    """Whole transcripts in a seeded order, for as long as they fit."""
    paths = sorted(source.glob("*/*.jsonl"))
    random.Random(0).shuffle(paths)
    size = 0
    for path in paths:
        if size + path.stat().st_size <= SIZE:
            size += path.stat().st_size
            (target / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target / path.parent.name)


def seed_peer_model() -> None:
    folder = Path.home() / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    folder.mkdir(parents=True)
    for name in _PEER_MODEL:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / Path(name).name)


def warm(ask, questions: list[str]) -> float:
    """The median time, after a first question that loads the model."""
    times = []
    for question in questions[: WARM + 1]:
        start = time.perf_counter()
        ask(question)
        times.append(time.perf_counter() - start)
    return median(times[1:])


def warm_peer(peer: list, questions: list[str]) -> float:
    """Through its MCP server, which keeps its model loaded."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*peer, "mcp-server"], text=True, **pipes) as server:

        def send(method: str, **more: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", "method": method} | more), file=server.stdin)
            server.stdin.flush()

        def call(method: str, params: dict) -> None:
            send(method, id=1, params=params)
            if (reply := json.loads(server.stdout.readline()))["result"].get("isError"):
                raise SystemExit(f"The peer refused: {reply}")

        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        call("initialize", hello)
        send("notifications/initialized")
        return warm(
            lambda text: call("tools/call", {"name": "recall", "arguments": {"query": text}}),
            questions,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longhand", type=Path, help="the peer's program")
    parser.add_argument("--transcripts", type=Path)
    options = parser.parse_args()
    questions = [json.loads(q)["question"] for q in CODING_QUESTIONS.read_bytes().splitlines()]
    random.Random(0).shuffle(questions)
    peer = [*OFFLINE, options.longhand.absolute()]

    with measure.scratch() as folder:
        source, home = folder / "sample", folder / "home"
        transcripts = measure.data("transcripts.tar.xz", folder, options.transcripts)
        sample(transcripts / "claude-code", source)
        seed_peer_model()
        measure.run(measure.everlog(folder / "empty", "embed"))  # fetches the model

        def cold(*command: object) -> float:
            return median(measure.run([*command, text]).wall for text in questions[:COLD])

        theirs = measure.run([*peer, "ingest", source])
        ours = [measure.run(measure.everlog(home, *c)) for c in (["ingest", source], ["embed"])]
        with Memory(home) as memory:
            warm_ours = warm(memory.recall, questions)
        cold_peer, recall = cold(*peer, "recall"), measure.everlog(home, "recall", "--mode")
        rows = [
            ("warm hybrid recall", warm_ours, warm_peer(peer, questions), 30),
            ("cold hybrid recall", cold(*recall, "hybrid"), cold_peer, 4),
            ("cold words recall", cold(*recall, "words"), cold_peer, 15),
            ("ingest until embedded", sum(cost.wall for cost in ours), theirs.wall, 5),
            ("the same in CPU time", sum(cost.cpu for cost in ours), theirs.cpu, 5),
        ]
        print(f"{measure.hardware()}; {measure.size(source) / measure.MB:.1f} MB\n")
    measure.table(
        ["", "Everlog, s", "Longhand, s", "times faster", "target"],
        [(name, one, other, f"{other / one:.1f}", target) for name, one, other, target in rows],
    )


if __name__ == "__main__":
    main()
