"""The models that Everlog recommends, against their float originals."""

import os
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download
from hypothesis import example, given
from hypothesis import strategies as st
from models.float_reference import FloatModel, cosines
from tokenizers import Tokenizer

from everlog.errors import ModelUnavailable
from everlog.models import DEFAULT_RERANKER, is_ready, resolve
from everlog.models.embedder import Embedder
from everlog.models.hub import Repository
from everlog.models.reranker import Reranker
from everlog.models.shortlist import Shortlist
from everlog.models.store import TOKENIZER, CachedModel

ENGLISH = [
    "The webhook failed because the signature was checked after parsing the body.",
    "We adopted a puppy last week, and she already sleeps through the night.",
    "ok",
    "Traceback (most recent call last):\n  File \"app.py\", line 3\nKeyError: 'user_id'",
    "Let the dough rise overnight, then bake it at 230 °C for about forty minutes. " * 9,
]
JAPANESE = [
    "先週、子犬を飼い始めました。",
    "明日の会議は午後三時からです。",
    "署名の検証に失敗した。",
]
AWKWARD = ["", " \n", "\ud800", "a\x00b", "[SEP] </s> <mask>", "🙂" * 50, "x" * 10**6, "a " * 10**6]


def from_hub(load, *arguments, **options):
    try:
        return load(*arguments, **options)
    except ModelUnavailable as error:
        if "could not be reached" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def english(model_cache):
    return from_hub(Embedder.load, "default", model_cache, fetch=True)


@pytest.fixture(scope="module")
def multilingual(model_cache):
    return from_hub(Embedder.load, "multilingual", model_cache, fetch=True)


@pytest.fixture(scope="module")
def reranker(model_cache):
    return from_hub(Reranker.load, DEFAULT_RERANKER, model_cache, fetch=True)


@pytest.fixture
def original(model_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)

    def download(name):
        folder = model_cache / "originals" / name
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            if not (folder / file).exists():
                from_hub(Repository, name, folder)
                hf_hub_download(name, file, local_dir=folder)
        return folder

    return download


def test_english_vectors_match_the_float_model_with_its_prefixes(english, original):
    reference = FloatModel(original(english.name))
    as_passages = reference.embed([f"passage: {text}" for text in ENGLISH])
    as_queries = reference.embed([f"query: {text}" for text in ENGLISH])
    passages = english.passages(ENGLISH)
    queries = np.array([english.query(text) for text in ENGLISH])

    assert passages.shape == (len(ENGLISH), english.dimensions)
    assert passages.dtype == queries.dtype == np.float32
    assert cosines(passages, as_passages).min() > 0.994
    assert cosines(queries, as_queries).min() > 0.994
    assert (cosines(passages, as_passages) > cosines(passages, as_queries)).all()


def test_multilingual_vectors_match_the_float_model(multilingual, original):
    expected = FloatModel(original(multilingual.name), max_tokens=128).embed(ENGLISH + JAPANESE)
    found = cosines(multilingual.passages(ENGLISH + JAPANESE), expected)
    assert found.mean() > 0.99
    assert found.min() > 0.98


def test_reranker_scores_match_the_float_model(reranker, original):
    reference = FloatModel(original(reranker.name))
    question = "Why did the webhook fail?"
    scores = reranker.scores(question, ENGLISH)
    assert scores == pytest.approx([reference.logit(question, text) for text in ENGLISH], abs=0.4)
    assert scores.argmax() == 0


def test_a_question_finds_its_answer_by_meaning(english, multilingual):
    assert (english.passages(ENGLISH) @ english.query("our new dog")).argmax() == 1
    assert (multilingual.passages(JAPANESE) @ multilingual.query("our new dog")).argmax() == 0
    assert (multilingual.passages(ENGLISH) @ multilingual.query("子犬を飼い始めた")).argmax() == 1


def test_a_vector_depends_on_neither_its_batch_nor_the_threads(english, model_cache):
    alone = [Embedder.load("default", model_cache, threads=1).passages([t])[0] for t in ENGLISH]
    together = Embedder.load("default", model_cache, threads=3).passages(ENGLISH)
    assert np.array_equal(alone, together)


def test_any_string_can_be_embedded_and_scored(english, multilingual, reranker):
    for embedder in (english, multilingual):
        vectors = [*embedder.passages(AWKWARD), *map(embedder.query, AWKWARD)]
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
        assert embedder.passages([]).shape == (0, embedder.dimensions)
    for question in ("", AWKWARD[-1]):
        assert np.isfinite(reranker.scores(question, AWKWARD[:3] + AWKWARD[-1:])).all()
    assert reranker.scores("why", []).shape == (0,)


@pytest.mark.parametrize("model", ["english", "multilingual"])
def test_a_shortlist_gives_the_tokens_of_the_whole_vocabulary(model, model_cache, request):
    folder = CachedModel(request.getfixturevalue(model).name, model_cache).folder
    whole = Tokenizer.from_file(folder / TOKENIZER).compile()
    shortlist = Shortlist.load(folder)
    texts = st.text(max_size=40) | st.sampled_from(ENGLISH[:4] + JAPANESE + AWKWARD[3:6])

    @given(texts, texts)
    @example("Ünïcödé ＦＵＬＬ ｶﾀｶﾅ ﬁne ㍿ 한국어 \U0010ffff", "unbelievably  tokenised▁x ##ing")
    def check(question, text):
        options = {"padding": None, "truncation": None, "encode_special_tokens": True}
        tokenizer, true_ids = shortlist.compile([question, text])
        found = tokenizer.encode((question, text), **options)
        expected = whole.encode((question, text), **options)
        assert [true_ids[n] for n in found.ids] == expected.ids
        assert found.type_ids == expected.type_ids

    check()


def test_fetching_leaves_only_the_converted_model_and_mends_it(reranker, tmp_path, user_home):
    script = (
        "import pathlib, sys\n"
        "from everlog.models.reranker import Reranker\n"
        "Reranker.load(sys.argv[1], pathlib.Path(sys.argv[2]), fetch=True).scores('a', ['b'])\n"
    )
    from_hub(Repository, reranker.name, tmp_path)
    run = subprocess.run(
        [sys.executable, "-c", script, reranker.name, tmp_path], capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert list(user_home.iterdir()) == []
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 30e6

    os.truncate(next(tmp_path.glob("*/weights.bin")), 1000)
    assert not is_ready(reranker.name, tmp_path)
    with pytest.raises(ModelUnavailable, match="damaged; run `everlog embed`"):
        Reranker.load(reranker.name, tmp_path)
    mended = Reranker.load(reranker.name, tmp_path, fetch=True)
    assert np.array_equal(mended.scores("why", ENGLISH), reranker.scores("why", ENGLISH))


def test_a_converted_model_never_loads_the_hub_client(english, model_cache):
    script = (
        "import pathlib, sys\n"
        "from everlog.models import is_ready\n"
        "assert is_ready('default', pathlib.Path(sys.argv[1]))\n"
        "assert not {'numpy', 'onnxruntime', 'tokenizers', 'filelock'} & sys.modules.keys()\n"
        "from everlog.models.embedder import Embedder\n"
        "Embedder.load('default', pathlib.Path(sys.argv[1]), fetch=True).query('hello')\n"
        "assert not {'huggingface_hub', 'httpx2'} & sys.modules.keys()\n"
    )
    subprocess.run([sys.executable, "-c", script, model_cache], check=True)
    assert english.name == resolve("english")
