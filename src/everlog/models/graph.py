"""Builds a BERT encoder as an ONNX graph with int8 weights.

It takes one text at a time. Activations are quantised with one scale per tensor, so in a batch
each text's result would depend on the others; alone, it also needs no padding and no mask.
"""

import numpy as np

from everlog.models.network import Affine, Layer, Network
from everlog.models.onnx_writer import Graph
from everlog.models.tensors import quantise

_END = np.iinfo(np.int64).max
# Seven bits: with eight, AVX2's 16-bit sums of two products saturate.
_LARGEST_WEIGHT = 63


def build(network: Network) -> tuple[Graph, str]:
    """Return the graph and the name of its output: a text's pooled vector, or a pair's logit."""
    graph = Graph()
    settings = network.settings
    words = graph.input("words", "float32", [1, "tokens", network.words.shape[1]])
    positions = graph.input("positions", "int64", [1, "tokens"])
    segments = graph.input("segments", "int64", [1, "tokens"])
    pool_from = graph.input("pool_from", "int64", [1])

    def dense(x: str, layer: Affine) -> str:
        columns, scales = quantise(layer.weight.T, _LARGEST_WEIGHT)
        operator = "com.microsoft.DynamicQuantizeMatMul"
        return graph.node(operator, x, columns.T, scales, "", layer.bias)

    def add_and_norm(x: str, residual: str, norm: Affine) -> str:
        # These two nodes are five times as fast as the fused SkipLayerNormalization.
        total = graph.node("Add", x, residual)
        return graph.node("LayerNormalization", total, *norm, epsilon=settings.epsilon)

    def tokens(x: str, start: str | int, end: int) -> str:
        starts = start if isinstance(start, str) else np.array([start])
        return graph.node("Slice", x, starts, np.array([end]), np.array([1]))

    def block(x: str, layer: Layer, *, first_token_only: bool) -> str:
        query, key, value = graph.nodes(3, "Split", dense(x, layer.query_key_value), axis=2)
        if first_token_only:
            x, query = tokens(x, 0, 1), tokens(query, 0, 1)
        operator = "com.microsoft.MultiHeadAttention"
        context = graph.node(operator, query, key, value, num_heads=settings.heads)
        x = add_and_norm(dense(context, layer.attention_output), x, layer.attention_norm)
        inner = graph.node(settings.activation, dense(x, layer.expand))
        return add_and_norm(dense(inner, layer.contract), x, layer.output_norm)

    places = graph.node(
        "Add",
        graph.node("Gather", network.positions, positions),
        graph.node("Gather", network.segments, segments),
    )
    x = add_and_norm(words, places, network.input_norm)
    for layer in network.layers:
        # Work on tokens that the pooling will not read is skipped.
        is_last = layer is network.layers[-1]
        x = block(x, layer, first_token_only=is_last and settings.pooling == "cls")
    if settings.pooling != "cls":
        reduce = "ReduceMax" if settings.pooling == "max" else "ReduceMean"
        x = graph.node(reduce, tokens(x, pool_from, _END), axes=[1])
    for (weight, bias), activation in network.head:
        x = graph.node(activation, graph.node("Add", graph.node("MatMul", x, weight), bias))
    return graph, x
