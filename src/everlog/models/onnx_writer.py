"""Write an ONNX model, with just enough protobuf.

The `onnx` and `safetensors` packages would save 80 lines. They add 26 MB to every installation,
take 1.3 s to import, and raise a conversion's peak memory from 267 to 322 MB.

The field numbers are those of onnx.proto.
"""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IR_VERSION = 8
_OPSETS = {"": 17, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "int8": 3, "int64": 7}
# Larger tensors go into a second file, which onnxruntime maps instead of parsing.
_INLINE_BYTES = 1 << 14
_ALIGNMENT = 1 << 12

Attribute = int | float | list[int]


class Graph:
    """Values are known by name. Arrays among a node's inputs become constants."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._inputs: list[bytes] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def input(self, name: str, dtype: str, shape: Sequence[int | str]) -> str:
        sizes = b"".join(_field(1, _field(1 if isinstance(n, int) else 2, n)) for n in shape)
        self._inputs.append(_value(name, dtype, _field(2, sizes)))
        return name

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Attribute) -> str:
        return self.nodes(1, operator, *inputs, **attributes)[0]

    def nodes(
        self, count: int, operator: str, *inputs: str | NDArray[Any], **attributes: Attribute
    ) -> list[str]:
        """Add a node with `count` outputs. `operator` may start with a domain and a dot."""
        domain, _, kind = operator.rpartition(".")
        outputs = [f"v{len(self._nodes)}.{n}" for n in range(count)]
        fields = [_field(1, self._name(value)) for value in inputs]
        fields += [_field(2, name) for name in outputs]
        fields += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        self._nodes.append(b"".join([*fields, _field(4, kind), _field(7, domain)]))
        return outputs

    def save(self, path: Path, weights_name: str, output: str) -> None:
        """Write the model to `path`, and its large constants beside it."""
        fields = [_field(1, node) for node in self._nodes]
        with path.with_name(weights_name).open("wb") as weights:
            for name, array in self._constants.items():
                tensor = b"".join(_field(1, size) for size in array.shape)
                tensor += _field(2, _ELEMENT_TYPES[array.dtype.name]) + _field(8, name)
                if array.nbytes <= _INLINE_BYTES:
                    tensor += _field(9, array.tobytes())
                else:
                    weights.write(bytes(-weights.tell() % _ALIGNMENT))
                    tensor += _external(weights_name, weights.tell(), array.nbytes)
                    weights.write(array.tobytes())
                fields.append(_field(5, tensor))
        fields += [_field(2, "encoder"), *(_field(11, value) for value in self._inputs)]
        fields.append(_field(12, _value(output, "float32")))
        opsets = [_field(8, _field(1, name) + _field(2, n)) for name, n in _OPSETS.items()]
        path.write_bytes(b"".join([_field(1, _IR_VERSION), _field(7, b"".join(fields)), *opsets]))

    def _name(self, value: str | NDArray[Any]) -> str:
        if not isinstance(value, np.ndarray):
            return value
        name = f"c{len(self._constants)}"
        self._constants[name] = value
        return name


def _value(name: str, dtype: str, shape: bytes = b"") -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES[dtype]) + shape))


def _external(location: str, offset: int, length: int) -> bytes:
    entries = {"location": location, "offset": str(offset), "length": str(length)}
    fields = [_field(13, _field(1, key) + _field(2, value)) for key, value in entries.items()]
    return b"".join(fields) + _field(14, 1)


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + b"".join(_field(8, n) for n in value) + _field(20, 7)
    number, kind = (3, 2) if isinstance(value, int) else (2, 1)
    return _field(1, name) + _field(number, value) + _field(20, kind)


def _field(number: int, value: int | float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    data = bytearray()
    while value > 0x7F:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*data, value])
