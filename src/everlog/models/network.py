"""Reads a checkpoint's weights into one structure that serves every model family."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from everlog.models.settings import Settings
from everlog.models.tensors import Floats, read_tensors

# Each family's tensor names, rewritten in this order into BERT's.
_RENAMES = (
    (r"^.*?(?=\b(embeddings|encoder\.layer|transformer\.layer|pooler)\.)", ""),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^transformer\.", "encoder."),
    (r"\.q_lin\.", ".self.query."),
    (r"\.k_lin\.", ".self.key."),
    (r"\.v_lin\.", ".self.value."),
    (r"\.out_lin\.", ".output.dense."),
    (r"\.sa_layer_norm\.", ".attention.output.LayerNorm."),
    (r"\.ffn\.lin1\.", ".intermediate.dense."),
    (r"\.ffn\.lin2\.", ".output.dense."),
    (r"\.output_layer_norm\.", ".output.LayerNorm."),
)
_CLASSIFIERS = {
    "bert": (("pooler.dense", "Tanh"), ("classifier", "Identity")),
    "roberta": (("classifier.dense", "Tanh"), ("classifier.out_proj", "Identity")),
    "distilbert": (("pre_classifier", "Relu"), ("classifier", "Identity")),
}


class Affine(NamedTuple):
    """A dense layer, its weight shaped (inputs, outputs), or a layer norm."""

    weight: Floats
    bias: Floats


class Layer(NamedTuple):
    query_key_value: Affine
    attention_output: Affine
    attention_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


@dataclass(frozen=True)
class Network:
    settings: Settings
    words: Floats
    positions: Floats
    segments: Floats
    input_norm: Affine
    layers: list[Layer]
    # Applied to the pooled vector: dense layers, each with its activation.
    head: list[tuple[Affine, str]]


def read_network(folder: Path, settings: Settings) -> Network:
    tensors = {_bert_name(name): tensor for name, tensor in read_tensors(folder).items()}
    words = tensors["embeddings.word_embeddings.weight"]
    positions = tensors["embeddings.position_embeddings.weight"][settings.first_position :]
    segments = tensors.get("embeddings.token_type_embeddings.weight", np.zeros_like(words[:1]))
    if settings.is_reranker:
        head = [(_affine(tensors, name), then) for name, then in _CLASSIFIERS[settings.family]]
    else:
        head = [(_affine(read_tensors(at), "linear"), then) for at, then in settings.projections]
    return Network(
        settings=settings,
        words=words,
        positions=positions[: settings.max_tokens],
        # Only BERT tells the two texts of a pair apart; the others get one row twice.
        segments=segments[[0, min(1, len(segments) - 1)]],
        input_norm=_affine(tensors, "embeddings.LayerNorm"),
        layers=[_layer(tensors, f"encoder.layer.{n}") for n in range(settings.layers)],
        head=head,
    )


def _bert_name(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name, count=1)
    return name


def _affine(tensors: dict[str, Floats], name: str) -> Affine:
    weight = tensors[f"{name}.weight"]
    return Affine(weight.T, tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32)))


def _layer(tensors: dict[str, Floats], name: str) -> Layer:
    parts = [_affine(tensors, f"{name}.attention.self.{p}") for p in ("query", "key", "value")]
    return Layer(
        Affine(np.hstack([p.weight for p in parts]), np.hstack([p.bias for p in parts])),
        _affine(tensors, f"{name}.attention.output.dense"),
        _affine(tensors, f"{name}.attention.output.LayerNorm"),
        _affine(tensors, f"{name}.intermediate.dense"),
        _affine(tensors, f"{name}.output.dense"),
        _affine(tensors, f"{name}.output.LayerNorm"),
    )
