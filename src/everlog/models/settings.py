"""Reads a checkpoint's JSON settings. A `ValueError` says why the model cannot be used."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FAMILIES = {
    "bert": "bert",
    "roberta": "roberta",
    "xlm-roberta": "roberta",
    "camembert": "roberta",
    "distilbert": "distilbert",
}
# As onnxruntime operators.
_ACTIVATIONS = {
    "gelu": "com.microsoft.Gelu",
    "gelu_new": "com.microsoft.FastGelu",
    "gelu_pytorch_tanh": "com.microsoft.FastGelu",
    "relu": "Relu",
}
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
# Attention is quadratic, and no passage comes near this.
_MAX_TOKENS = 512


@dataclass(frozen=True)
class Settings:
    family: str
    layers: int
    heads: int
    epsilon: float
    activation: str
    first_position: int
    max_tokens: int
    lowercase: bool
    is_reranker: bool
    pooling: str
    pool_prompt: bool
    query_prompt: str
    passage_prompt: str
    # Dense layers after the pooling: the folder of each, and its activation.
    projections: list[tuple[Path, str]]


def read_settings(name: str, folder: Path) -> Settings:
    config = read_json(folder / "config.json")
    if not config:
        raise ValueError("it has no config.json")
    family = _FAMILIES.get(config.get("model_type"))
    if family is None:
        raise ValueError(
            f"its architecture is {config.get('model_type')}, "
            "and only BERT, RoBERTa, XLM-RoBERTa and DistilBERT are supported"
        )
    if config.get("position_embedding_type", "absolute") != "absolute" or "auto_map" in config:
        raise ValueError("it is a variant of BERT that is not supported")
    activation = config.get("hidden_act") or config.get("activation", "gelu")
    if activation not in _ACTIVATIONS:
        raise ValueError(f"its activation, {activation}, is not supported")

    # RoBERTa counts positions from just after its padding token's id.
    first_position = config.get("pad_token_id", 1) + 1 if family == "roberta" else 0
    sentence = read_json(folder / "sentence_bert_config.json")
    is_reranker = _is_reranker(config)
    pooling, projections = ({"pooling_mode": "cls"}, []) if is_reranker else _modules(folder)
    query_prompt, passage_prompt = ("", "") if is_reranker else _prompts(name, folder, config)
    return Settings(
        family=family,
        layers=config.get("n_layers") or config["num_hidden_layers"],
        heads=config.get("n_heads") or config["num_attention_heads"],
        epsilon=float(config.get("layer_norm_eps", 1e-12)),
        activation=_ACTIVATIONS[activation],
        first_position=first_position,
        max_tokens=min(
            config["max_position_embeddings"] - first_position,
            sentence.get("max_seq_length") or _MAX_TOKENS,
            _MAX_TOKENS,
        ),
        lowercase=sentence.get("do_lower_case", False),
        is_reranker=is_reranker,
        pooling=_pooling_mode(pooling),
        pool_prompt=bool(pooling.get("include_prompt", True)),
        query_prompt=query_prompt,
        passage_prompt=passage_prompt,
        projections=projections,
    )


def read_json(path: Path) -> Any:
    """The file's content, or an empty mapping if there is no such file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise ValueError(f"its {path.name} is damaged") from error


def _is_reranker(config: dict[str, Any]) -> bool:
    classifies = any("SequenceClassification" in name for name in config.get("architectures") or ())
    return classifies and config.get("num_labels", len(config.get("id2label", ()))) == 1


def _modules(folder: Path) -> tuple[dict[str, Any], list[tuple[Path, str]]]:
    """The pooling configuration and dense layers that sentence-transformers would apply."""
    pooling = read_json(folder / "1_Pooling" / "config.json")
    projections = []
    for module in read_json(folder / "modules.json"):
        kind, place = module["type"].rpartition(".")[2], folder / module["path"]
        if kind == "Pooling":
            pooling = read_json(place / "config.json")
        elif kind == "Dense":
            activation = read_json(place / "config.json")["activation_function"].rpartition(".")[2]
            if activation not in ("Tanh", "Identity"):
                raise ValueError(f"its activation, {activation}, is not supported")
            projections.append((place, activation))
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} module is not supported")
    return pooling, projections


def _pooling_mode(pooling: dict[str, Any]) -> str:
    flags = [
        key.removeprefix("pooling_mode_")
        for key, chosen in pooling.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    modes = pooling.get("pooling_mode") or [_POOLING_FLAGS.get(flag, flag) for flag in flags]
    mode = modes if isinstance(modes, str) else " and ".join(modes) or "mean"
    if mode not in _POOLING_FLAGS.values():
        raise ValueError(f"its pooling, {mode}, is not supported")
    return mode


def _prompts(name: str, folder: Path, config: dict[str, Any]) -> tuple[str, str]:
    stated = read_json(folder / "config_sentence_transformers.json")
    prompts = stated.get("prompts") or {}
    if any(prompts.values()):
        default = prompts.get(stated.get("default_prompt_name"), "")
        passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus")
        return prompts.get("query") or default, passage or default
    # E5 was trained with these prefixes, but says so only in its README.
    names = f"{Path(name).name} {Path(config.get('_name_or_path', '')).name}"
    if re.search(r"(?<![a-z0-9])e5(?![a-z0-9])", names.lower()):
        return "query: ", "passage: "
    return "", ""
