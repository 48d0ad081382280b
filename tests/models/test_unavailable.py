"""Whatever keeps a model from loading ends in one clear sentence, and nothing on the terminal."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from models.tiny_models import tiny_model, update_json, write_json

from everlog.errors import ModelUnavailable
from everlog.models import is_ready
from everlog.models.embedder import Embedder
from everlog.models.reranker import Reranker
from everlog.models.store import CachedModel


@pytest.fixture(autouse=True)
def _silent(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def folder(tmp_path):
    return tiny_model(tmp_path / "tiny")


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def refusal_from(port, cache, **variables):
    """What fetching says when the hub is at `port`. The client reads its address on import."""
    script = (
        "import pathlib, sys\n"
        "from everlog.errors import ModelUnavailable\n"
        "from everlog.models.embedder import Embedder\n"
        "try:\n"
        "    Embedder.load('someone/model', pathlib.Path(sys.argv[1]), fetch=True)\n"
        "except ModelUnavailable as error:\n"
        "    print(error)\n"
    )
    environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "no_proxy": "*"}
    return subprocess.check_output(
        [sys.executable, "-c", script, cache], env=environment | variables, text=True
    )


@contextmanager
def hub(status, body=b""):
    """A hub with one answer. Gives its port, and a list of the user agents that have asked."""
    agents = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            agents.append(self.headers["User-Agent"])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_port, agents
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("status", "token", "message"),
    [
        (401, "hf_dummy", "refused HF_TOKEN as expired"),
        (401, "", "check the name"),
        (404, "hf_dummy", "check the name"),
    ],
)
def test_a_refused_token_is_told_from_a_wrong_name(status, token, message, cache):
    with hub(status) as (port, _):
        refusal = refusal_from(port, cache, HF_TOKEN=token)
    assert message in refusal
    assert "dummy" not in refusal


def test_nothing_is_downloaded_or_written_unless_asked(cache):
    with pytest.raises(ModelUnavailable, match="not downloaded; run `everlog embed`"):
        Embedder.load("default", cache)
    assert not is_ready("default", cache)
    assert not cache.exists()


def test_no_network(cache):
    with socket.socket() as deaf:  # bound but not listening, so it refuses connections
        deaf.bind(("127.0.0.1", 0))
        assert "check the network" in refusal_from(deaf.getsockname()[1], cache)


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (404, b"", "has no model someone/model"),
        (503, b"", "HTTP 503"),
        (200, b"<html>Sign in to this network</html>", "check the network"),
        (200, b'{"id": "someone/model", "siblings": []}', "has no config.json"),
    ],
)
def test_a_hub_without_the_model_is_asked_once(status, body, message, cache):
    with hub(status, body) as (port, agents):
        assert message in refusal_from(port, cache)
    assert len(agents) == 1
    assert "agent/" not in agents[0]
    assert not any(path.is_dir() for path in cache.iterdir())


@pytest.mark.parametrize("name", ["", "not a name!", "a/b/c", "\ud800", "./gone", "/gone"])
def test_a_name_that_is_neither_model_nor_folder(name, cache):
    with pytest.raises(ModelUnavailable, match=r"neither a folder nor|no model folder"):
        Embedder.load(name, cache, fetch=True)


def configured(**changes):
    return lambda folder: update_json(folder / "config.json", **changes)


def replaced(file, value):
    return lambda folder: write_json(folder / file, value)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (configured(model_type="mpnet"), "its architecture is mpnet, and only BERT"),
        (configured(position_embedding_type="alibi"), "variant of BERT"),
        (configured(hidden_act="swish"), "activation, swish"),
        (configured(num_hidden_layers=3), "lacks 'encoder.layer.2"),
        (configured(num_attention_heads=5), "wrong for its weights"),
        (replaced("config.json", [1]), "wrong for its weights"),
        (replaced("1_Pooling/config.json", {"pooling_mode_lasttoken": True}), "pooling, lasttoken"),
        (replaced("modules.json", [{"type": "models.LSTM", "path": "1"}]), "LSTM module"),
        (replaced("tokenizer.json", "no"), "tokenizer.json is damaged"),
        (lambda folder: os.truncate(folder / "config.json", 9), "config.json is damaged"),
        (lambda folder: os.truncate(folder / "model.safetensors", 9000), "safetensors is damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no weights in safetensors"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
    ],
)
def test_an_unusable_checkpoint_is_refused_with_the_reason(spoil, message, folder, cache):
    spoil(folder)
    with pytest.raises(ModelUnavailable, match=message):
        Embedder.load(str(folder), cache)
    assert not any(path.is_dir() for path in cache.iterdir())


def test_embedders_and_rerankers_are_not_mixed_up(folder, cache, tmp_path):
    with pytest.raises(ModelUnavailable, match="is an embedder, not a reranker"):
        Reranker.load(str(folder), cache)
    with pytest.raises(ModelUnavailable, match="is a reranker, not an embedder"):
        Embedder.load(str(tiny_model(tmp_path / "other", reranker=True)), cache)


def test_a_cache_that_cannot_be_written(folder, cache):
    cache.write_text("a file")
    with pytest.raises(ModelUnavailable, match="could not be prepared"):
        Embedder.load(str(folder), cache)


def test_damage_to_any_cached_file_is_reported_or_mended(folder, cache):
    texts = ["short", "long enough for the whole vocabulary " * 20]
    expected = Embedder.load(str(folder), cache).passages(texts)
    files = [
        path for path in CachedModel(str(folder), cache).folder.iterdir() if path.stat().st_size
    ]
    assert len(files) > 4
    for path in files:
        path.write_bytes(b"\xff" * path.stat().st_size)
        try:
            found = Embedder.load(str(folder), cache).passages(texts)
        except ModelUnavailable as error:
            assert "damaged; run `everlog embed`" in str(error)
            found = Embedder.load(str(folder), cache, fetch=True).passages(texts)
        assert np.array_equal(found, expected)


def test_fetch_finds_a_flipped_bit(folder, cache):
    Embedder.load(str(folder), cache)
    path = CachedModel(str(folder), cache).folder / "words.npy"
    sound = path.read_bytes()
    path.write_bytes(sound[:-1] + bytes([sound[-1] ^ 1]))
    Embedder.load(str(folder), cache, fetch=True)
    assert path.read_bytes() == sound


def test_what_a_killed_conversion_left_is_cleared(folder, cache):
    entry = CachedModel(str(folder), cache).folder
    write_json(entry.with_name(f"{entry.name}.partial") / "new" / "manifest.json", "torn")
    Embedder.load(str(folder), cache)
    assert [path for path in cache.iterdir() if path.is_dir()] == [entry]
