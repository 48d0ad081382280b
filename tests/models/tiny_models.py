"""Small random checkpoints, laid out as each family's real ones are."""

import json
import string

import numpy as np
from models.float_reference import BERT_LAYER, DISTILBERT_LAYER
from safetensors.numpy import save_file

WIDTH = 32
LETTERS = string.ascii_lowercase + ":"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
HEADS = {
    "bert": ("bert.pooler.dense", "classifier"),
    "roberta": ("classifier.dense", "classifier.out_proj"),
    "distilbert": ("pre_classifier", "classifier"),
}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def update_json(path, **changes):
    write_json(path, json.loads(path.read_text()) | changes)


def tiny_model(folder, model_type="bert", *, reranker=False, seed=0):
    family = model_type.removeprefix("xlm-")
    config = {"model_type": model_type, "max_position_embeddings": 66, "pad_token_id": 1}
    if family == "distilbert":
        config |= {"n_layers": 2, "n_heads": 4, "activation": "gelu"}
    else:
        config |= {"num_hidden_layers": 2, "num_attention_heads": 4, "hidden_act": "gelu"}
    if reranker:
        config |= {"architectures": ["XForSequenceClassification"], "id2label": {"0": "score"}}
    write_json(folder / "config.json", config)
    write_json(folder / "tokenizer.json", _tokenizer())
    save_file(_weights(family, reranker, seed), folder / "model.safetensors")
    return folder


def _weights(family, reranker, seed):
    random = np.random.default_rng(seed)
    prefix = f"{family}." if reranker else ""
    tables = {"word": len(WORDS), "position": 66, "token_type": 2 if family == "bert" else 1}
    if family == "distilbert":
        del tables["token_type"]
    weights = {
        f"{prefix}embeddings.{name}_embeddings.weight": random.normal(size=(rows, WIDTH))
        for name, rows in tables.items()
    }

    def add(name, *shape):
        centre = 1 if len(shape) == 1 else 0
        weights[f"{name}.weight"] = random.normal(centre, 0.15, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])

    add(f"{prefix}embeddings.LayerNorm", WIDTH)
    stem, *names = DISTILBERT_LAYER if family == "distilbert" else BERT_LAYER
    shapes = [*[(WIDTH, WIDTH)] * 4, (WIDTH,), (64, WIDTH), (WIDTH, 64), (WIDTH,)]
    for layer in range(2):
        for name, shape in zip(names, shapes, strict=True):
            add(prefix + stem.format(layer) + name, *shape)
    if reranker:
        add(HEADS[family][0], WIDTH, WIDTH)
        add(HEADS[family][1], 1, WIDTH)
    return {name: weight.astype(np.float32) for name, weight in weights.items()}


def _tokenizer():
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(WORDS)},
        },
    }
