"""Checkpoints of every supported shape, from a folder."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from models.float_reference import FloatModel, cosines
from models.tiny_models import WIDTH, WORDS, tiny_model, write_json
from safetensors.numpy import load_file, save_file

from everlog.models import DEFAULT_EMBEDDER, is_ready, resolve
from everlog.models.embedder import Embedder
from everlog.models.reranker import Reranker

TEXTS = ["a cat", "The Dog sat", "zebras graze by night", "far too long " * 30]
FAMILIES = ["bert", "roberta", "xlm-roberta", "distilbert"]


@pytest.fixture
def folder(tmp_path):
    return tiny_model(tmp_path / "tiny")


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def assert_close(found, expected):
    assert cosines(found, expected).min() > 0.998


def reference(folder):
    is_roberta = "roberta" in (folder / "config.json").read_text()
    return FloatModel(folder, max_tokens=64 if is_roberta else 66)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_embeds(family, tmp_path, cache):
    folder = tiny_model(tmp_path / "tiny", family)
    assert_close(Embedder.load(str(folder), cache).passages(TEXTS), reference(folder).embed(TEXTS))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_reranks(family, tmp_path, cache):
    folder = tiny_model(tmp_path / "tiny", family, reranker=True)
    expected = [reference(folder).logit("who", text) for text in TEXTS]
    assert Reranker.load(str(folder), cache).scores("who", TEXTS) == pytest.approx(
        expected, abs=0.06
    )


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True}, lambda x: x.max(0)),
        ({"pooling_mode": "cls"}, lambda x: x[0]),
    ],
)
def test_the_stated_pooling_is_used(config, pool, folder, cache):
    write_json(folder / "1_Pooling" / "config.json", config)
    expected = reference(folder).embed(TEXTS, pool)
    assert_close(Embedder.load(str(folder), cache).passages(TEXTS), expected)


def test_a_dense_module_follows_the_pooling(folder, cache):
    weight = np.random.default_rng(1).normal(0, 0.3, (8, WIDTH)).astype(np.float32)
    write_json(folder / "modules.json", [{"path": "2_Dense", "type": "models.Dense"}])
    write_json(folder / "2_Dense" / "config.json", {"activation_function": "torch.nn.Tanh"})
    save_file({"linear.weight": weight}, folder / "2_Dense" / "model.safetensors")
    embedder = Embedder.load(str(folder), cache)
    assert embedder.dimensions == 8
    expected = reference(folder).embed(TEXTS, lambda x: np.tanh(weight @ x.mean(0)))
    assert_close(embedder.passages(TEXTS), expected)


@pytest.mark.parametrize(("include_prompt", "skipped"), [(True, 0), (False, 5)])
def test_stated_prompts_are_used(include_prompt, skipped, folder, cache):
    prompts = {"query": "ask: ", "document": "doc: "}
    write_json(folder / "config_sentence_transformers.json", {"prompts": prompts})
    write_json(folder / "1_Pooling" / "config.json", {"include_prompt": include_prompt})
    embedder = Embedder.load(str(folder), cache)
    expected = reference(folder).embed(["ask: hi", "doc: hi"], lambda x: x[skipped:].mean(0))
    assert_close([embedder.query("hi"), *embedder.passages(["hi"])], expected)


def test_a_folder_named_for_e5_gets_its_prefixes(tmp_path, cache):
    folder = tiny_model(tmp_path / "my-e5-tuned")
    expected = reference(folder).embed(["query: hi"])
    assert_close(Embedder.load(str(folder), cache).query("hi"), expected)


def as_float16(folder, weights):
    save_file({n: w.astype(np.float16) for n, w in weights.items()}, folder / "model.safetensors")


def as_bfloat16(folder, weights):
    path = folder / "model.safetensors"
    save_file({n: (w.view(np.uint32) >> 16).astype(np.uint16) for n, w in weights.items()}, path)
    data = path.read_bytes()
    body = 8 + int.from_bytes(data[:8], "little")
    header = data[8:body].replace(b'"U16"', b'"BF16"')
    path.write_bytes(len(header).to_bytes(8, "little") + header + data[body:])


def with_old_names(folder, weights):
    def old(name):
        return "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    save_file({old(name): w for name, w in weights.items()}, folder / "model.safetensors")


def in_shards(folder, weights):
    (folder / "model.safetensors").unlink()
    for n in range(2):
        save_file(dict(list(weights.items())[n::2]), folder / f"model-{n + 1}-of-2.safetensors")


def with_a_word_list(folder, weights):
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(WORDS) + "\n")


def with_an_added_word(folder, weights):
    """Such a tokenizer allows no shortlist."""
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    tokenizer["added_tokens"] = [{"id": 0, "content": "[PAD]", **flags}]
    write_json(folder / "tokenizer.json", tokenizer)


@pytest.mark.parametrize(
    "rewrite",
    [as_float16, as_bfloat16, with_old_names, in_shards, with_a_word_list, with_an_added_word],
)
def test_how_a_checkpoint_is_stored_makes_no_difference(rewrite, folder, cache):
    expected = reference(folder).embed(TEXTS)
    rewrite(folder, {n: w.copy() for n, w in load_file(folder / "model.safetensors").items()})
    embedder = Embedder.load(str(folder), cache)
    assert_close(embedder.query(TEXTS[1]), expected[1])
    assert_close(embedder.passages(TEXTS), expected)


def test_a_folder_is_converted_once_and_again_when_it_changes(folder, cache):
    assert not is_ready(str(folder), cache)
    first = Embedder.load(str(folder), cache)
    written = {path: path.stat().st_mtime_ns for path in cache.rglob("*")}
    assert is_ready(str(folder), cache)
    assert Embedder.load(str(folder), cache, fetch=True).fingerprint == first.fingerprint
    assert {path: path.stat().st_mtime_ns for path in cache.rglob("*")} == written

    tiny_model(folder, seed=1)
    os.utime(folder / "model.safetensors", (1, 1))  # the clock may be too coarse to have moved
    assert not is_ready(str(folder), cache)
    second = Embedder.load(str(folder), cache)
    assert second.fingerprint != first.fingerprint
    assert_close(second.passages(TEXTS), reference(folder).embed(TEXTS))


def test_processes_may_convert_at_once_and_write_nothing_else(folder, cache, user_home):
    script = (
        "import pathlib, sys\n"
        "from everlog.models.embedder import Embedder\n"
        "print(Embedder.load(sys.argv[1], pathlib.Path(sys.argv[2])).query('hi').tolist())\n"
    )
    command = [sys.executable, "-c", script, folder, cache]
    # Without the variable that this process has set, so that each child must set it itself.
    environment = {name: value for name, value in os.environ.items() if "ORT_DISABLE" not in name}
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for _ in range(3)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert len([path for path in cache.iterdir() if path.is_dir()]) == 1
    assert list(user_home.iterdir()) == []


def test_names_resolve_to_hub_names_or_absolute_folders(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    for decoy in ("default", DEFAULT_EMBEDDER):
        (folder.parent / decoy).mkdir(parents=True)
        assert resolve(decoy) == DEFAULT_EMBEDDER
    assert resolve("multilingual").endswith("/paraphrase-multilingual-MiniLM-L12-v2")
    assert resolve("tiny") == resolve(str(folder)) == str(folder.resolve())
    for name in ("someone/model", "", "x" * 5000, "a\x00b"):
        assert resolve(name) == name
