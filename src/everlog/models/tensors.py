"""Reads a checkpoint's weights and quantises them."""

from pathlib import Path

import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from everlog.models.runtime import Floats

# Rows at a time, since a multilingual word table is 400 MB as floats.
_BLOCK = 8192


def read_tensors(folder: Path) -> dict[str, Floats]:
    """Read every tensor of the checkpoint in `folder`, as float32."""
    paths = [folder / "model.safetensors"]
    if not paths[0].exists():
        paths = sorted(folder.glob("model-*-of-*.safetensors"))
    if not paths:
        raise ValueError("it has no weights in safetensors format")
    tensors = {}
    for path in paths:
        try:
            tensors.update(load_file(path))
        except SafetensorError as error:
            raise ValueError(f"its {path.name} is damaged") from error
    return {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors.items()}


def quantise(rows: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Scale each row to integers within ±`largest`, and return them with the scales."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / largest
    values = np.empty(rows.shape, np.int8)
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        values[block] = np.rint(rows[block] / scales[block, None])
    return values, scales
