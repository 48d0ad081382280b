"""Builds a BERT encoder as an ONNX graph with int8 weights.

It takes one text at a time. Activations are quantised with one scale per tensor, so in a batch
each text's result would depend on the others; alone, it also needs no padding and no mask.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from everlog.models.network import Affine, Layer, Network
from everlog.models.tensors import quantise

_IR_VERSION = 8
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
# Larger tensors go into a second file, which onnxruntime maps instead of parsing.
_INLINE_BYTES = 1 << 14
_END = np.iinfo(np.int64).max
# Seven bits: with eight, AVX2's 16-bit sums of two products saturate.
_LARGEST_WEIGHT = 63


class Graph:
    """Builds an ONNX graph. Values go by name, and arrays among the inputs become constants."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="encoder")

    def input(self, name: str, kind: int, shape: list[int | str]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node and return its output. `operator` may start with a domain and a dot."""
        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"v{len(self._graph.node)}"
        node = helper.make_node(kind, names, [output], domain=domain, **attributes)
        self._graph.node.append(node)
        return output

    def split(self, value: str, count: int, axis: int) -> list[str]:
        outputs = [f"{value}.{n}" for n in range(count)]
        self._graph.node.append(helper.make_node("Split", [value], outputs, axis=axis))
        return outputs

    def save(self, path: Path, weights_name: str, output: str) -> None:
        """Write the model to `path`, and its large constants to a file beside it."""
        self._graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        model = helper.make_model(self._graph, ir_version=_IR_VERSION, opset_imports=_OPSETS)
        path.with_name(weights_name).touch()  # The cache expects it even of a tiny model.
        for tensor in model.graph.initializer:
            if len(tensor.raw_data) > _INLINE_BYTES:
                external_data_helper.set_external_data(tensor, weights_name)
        onnx.save(model, path)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def build(network: Network) -> tuple[Graph, str]:
    """Return the graph and the name of its output: a text's pooled vector, or a pair's logit."""
    graph = Graph()
    settings = network.settings
    words = graph.input("words", TensorProto.FLOAT, [1, "tokens", network.words.shape[1]])
    positions = graph.input("positions", TensorProto.INT64, [1, "tokens"])
    segments = graph.input("segments", TensorProto.INT64, [1, "tokens"])
    pool_from = graph.input("pool_from", TensorProto.INT64, [1])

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
        query, key, value = graph.split(dense(x, layer.query_key_value), 3, axis=2)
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
