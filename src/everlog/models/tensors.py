"""Reading and quantising weights. (The `safetensors` package cannot give numpy bfloat16.)"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# Rows at a time, since a multilingual word table is 400 MB as floats.
_BLOCK = 8192


def read_tensors(folder: Path) -> dict[str, Floats]:
    """Every floating-point tensor of the checkpoint in `folder`, as float32."""
    paths = [folder / "model.safetensors"]
    if not paths[0].exists():
        paths = sorted(folder.glob("model-*-of-*.safetensors"))
    if not paths:
        raise ValueError("it has no weights in safetensors format")
    tensors = {}
    for path in paths:
        try:
            tensors.update(_read(path))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"its {path.name} is damaged") from error
    return tensors


def quantise(rows: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Scale each row to integers within ±`largest`, and return them with the scales."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / largest
    values = np.empty(rows.shape, np.int8)
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        values[block] = np.rint(rows[block] / scales[block, None])
    return values, scales


def _read(path: Path) -> dict[str, Floats]:
    data = np.memmap(path, np.uint8, "r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if body > len(data):
        raise ValueError("the header is longer than the file")
    header = json.loads(data[8:body].tobytes())
    return {
        name: _tensor(np.asarray(data[body:]), entry)
        for name, entry in header.items()
        if entry.get("dtype") in _TYPES
    }


def _tensor(data: NDArray[np.uint8], entry: dict[str, Any]) -> Floats:
    start, end = entry["data_offsets"]
    values = data[start:end].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
    if entry["dtype"] == "BF16":  # the upper half of a float32
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32, copy=False)
