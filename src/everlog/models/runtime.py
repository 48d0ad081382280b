"""Running a graph on onnxruntime, with its telemetry and its logging off."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from everlog.models.tensors import Floats

# It is read once, on import. Without it onnxruntime stores a device id and uploads events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # type: ignore[import-untyped]
from onnxruntime.capi import onnxruntime_pybind11_state as _native  # type: ignore[import-untyped]

# For Windows, and for a host program that imported onnxruntime first.
onnxruntime.disable_telemetry_events()

# onnxruntime's exceptions have no base class of their own.
FAILURES: tuple[type[Exception], ...] = (
    _native.Fail,
    _native.InvalidArgument,
    _native.InvalidGraph,
    _native.InvalidProtobuf,
    _native.NoSuchFile,
    _native.NotImplemented,
    _native.RuntimeException,
)
_FATAL_ONLY = 4


class Session:
    """Runs a graph made by `graph.build`. Any number of threads may use it at once."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        # The graph is written as it should run, so optimising would only delay the first answer.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Texts run side by side instead, which leaves no pool to start or to spin.
        options.intra_op_num_threads = 1
        # A memory plan is kept for each input shape, and ours keep changing.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            str(path), options, providers=["CPUExecutionProvider"], enable_fallback=False
        )

    def run(self, words: Floats, segments: Sequence[int], pool_from: int = 0) -> Floats:
        """The graph's output for one text, given its tokens' word vectors."""
        inputs = {
            "words": words[None],
            "positions": np.arange(len(words), dtype=np.int64)[None],
            "segments": np.array([segments], np.int64),
            "pool_from": np.array([pool_from], np.int64),
        }
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs[0].ravel()
