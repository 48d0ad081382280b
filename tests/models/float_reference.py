"""The float models in plain numpy, sharing no code with the package."""

import json
import math

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

BERT_LAYER = (
    "encoder.layer.{}.",
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
DISTILBERT_LAYER = (
    "transformer.layer.{}.",
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
# numpy has no erf, so the exact GELU is read from a fine table.
GRID = np.linspace(-8, 8, 16001)
NORMAL_CDF = np.array([(1 + math.erf(point / math.sqrt(2))) / 2 for point in GRID])


def gelu(x):
    return x * np.interp(x, GRID, NORMAL_CDF).astype(np.float32)


class FloatModel:
    def __init__(self, folder, max_tokens=512):
        self.config = json.loads((folder / "config.json").read_text())
        self.family = self.config["model_type"].removeprefix("xlm-")
        weights = load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix(f"{self.family}."): w for name, w in weights.items()}
        self.tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self.truncation = Truncation(max_tokens)

    def linear(self, x, name):
        # Not `@`: on a busy machine BLAS's threads spend far longer waiting than multiplying.
        product = np.einsum("...i,oi->...o", x, self.weights[f"{name}.weight"])
        return product + self.weights[f"{name}.bias"]

    def norm(self, x, name):
        deviation = np.sqrt(x.var(-1, keepdims=True) + self.config.get("layer_norm_eps", 1e-12))
        x = (x - x.mean(-1, keepdims=True)) / deviation
        return x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def states(self, text):
        """The last layer's vector for each token of a text or a pair."""
        tokens = self.tokenizer.encode(text, padding=None, truncation=self.truncation)
        count = len(tokens.ids)
        positions = np.arange(count) + (2 if self.family == "roberta" else 0)
        x = self.weights["embeddings.word_embeddings.weight"][tokens.ids]
        x = x + self.weights["embeddings.position_embeddings.weight"][positions]
        if self.family != "distilbert":
            segments = tokens.type_ids if self.family == "bert" else 0
            x = x + self.weights["embeddings.token_type_embeddings.weight"][segments]
        x = self.norm(x, "embeddings.LayerNorm")

        stem, *names = DISTILBERT_LAYER if self.family == "distilbert" else BERT_LAYER
        heads = self.config.get("n_heads") or self.config["num_attention_heads"]
        for layer in range(self.config.get("n_layers") or self.config["num_hidden_layers"]):
            *projections, out, norm1, up, down, norm2 = (stem.format(layer) + n for n in names)
            q, k, v = (
                self.linear(x, name).reshape(count, heads, -1).swapaxes(0, 1)
                for name in projections
            )
            scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
            attention = np.exp(scores - scores.max(-1, keepdims=True))
            attention /= attention.sum(-1, keepdims=True)
            context = (attention @ v).swapaxes(0, 1).reshape(count, -1)
            x = self.norm(x + self.linear(context, out), norm1)
            x = self.norm(x + self.linear(gelu(self.linear(x, up)), down), norm2)
        return x

    def embed(self, texts, pool=lambda states: states.mean(0)):
        vectors = np.array([pool(self.states(text)) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def logit(self, question, text):
        x = self.states((question, text))[0]
        if self.family == "distilbert":
            return self.linear(np.maximum(self.linear(x, "pre_classifier"), 0), "classifier")[0]
        if self.family == "roberta":
            x = np.tanh(self.linear(x, "classifier.dense"))
            return self.linear(x, "classifier.out_proj")[0]
        return self.linear(np.tanh(self.linear(x, "pooler.dense")), "classifier")[0]


def cosines(a, b):
    return (a * b).sum(-1)
