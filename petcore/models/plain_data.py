"""Records of numbers, texts and arrays as JSON and bytes, and back.

Reading is led by the records' own annotations, and builds no type that is not on the list that it is given.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np

from petcore.data.schema import Schema

_NUMBER_TYPES = {
    name: np.dtype(name).newbyteorder("<")
    for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64", "bool")
}
_NOT_FINITE = ("nan", "inf", "-inf")  # JSON has no numbers for these


class RecordType(NamedTuple):
    type: type  # a dataclass or a named tuple
    check: Callable[[Any, Schema], None]  # raises ValueError; the records within it have been checked already


class NotPlainData(Exception):
    """Something of a type that is not on the list."""


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


@cache
def _annotations(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record)
    return {f.name: hints[f.name] for f in fields(record)} if is_dataclass(record) else hints


@dataclass
class Encoder:
    types: Mapping[str, RecordType]
    chunks: list[bytes] = field(default_factory=list)  # the arrays' bytes, in the order in which the JSON has them

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if type(value) in (list, tuple):
            return [self.encode(item) for item in value]
        if type(value) is dict:
            return [[self.encode(key), self.encode(item)] for key, item in value.items()]
        for name, listed in self.types.items():
            keys = _annotations(listed.type)
            if type(value) is listed.type:
                return {"@": name} | {key: self.encode(getattr(value, key)) for key in keys}
        raise NotPlainData(type(value).__name__)

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        """A structured array goes field by field, which leaves out its padding and compresses far better."""
        parts = {name: array[name] for name in array.dtype.names} if array.dtype.names else {"": array}
        if any(part.dtype.name not in _NUMBER_TYPES or part.shape != array.shape for part in parts.values()):
            raise NotPlainData(str(array.dtype))
        self.chunks += [part.astype(_NUMBER_TYPES[part.dtype.name]).tobytes() for part in parts.values()]
        types = [[name, part.dtype.name] for name, part in parts.items()]
        return {"fields": types, "shape": list(array.shape), "frozen": not array.flags.writeable}


@dataclass
class Decoder:
    """Raises ValueError, TypeError, LookupError or ArithmeticError on anything that an `Encoder` did not write."""

    types: Mapping[str, RecordType]
    schema: Schema
    arrays: bytes
    position: int = 0  # in `arrays`
    _depth: int = 0

    def decode(self, raw: Any, expected: Any) -> Any:
        origin, inner = get_origin(expected), get_args(expected)
        if origin in (UnionType, Union) and NoneType in inner:
            (other,) = set(inner) - {NoneType}
            return None if raw is None else self.decode(raw, other)
        if expected is float:
            require(type(raw) in (int, float) or raw in _NOT_FINITE, "a number is not one")
            return float(raw)
        if expected in (int, str, bool):
            require(type(raw) is expected and (expected is not int or abs(raw) < 2**128), "a value has the wrong type")
            return raw
        if expected is np.ndarray:
            return self._array(raw)
        if origin in (list, tuple, dict):
            require(type(raw) is list, "a list is not one")
            if origin is dict:
                return {self.decode(key, inner[0]): self.decode(item, inner[1]) for key, item in raw}
            each = inner[:1] * len(raw) if origin is list or inner[-1] is ... else inner
            return origin(self.decode(item, kind) for item, kind in zip(raw, each, strict=True))
        return self._record(raw, expected)

    def _record(self, raw: Any, expected: Any) -> Any:
        listed = self.types[raw["@"]]
        require(issubclass(listed.type, expected), "a part is in the wrong place")
        require(self._depth < 50, "its parts are nested too deeply")
        annotations = _annotations(listed.type)
        self._depth += 1
        record = listed.type(**{key: self.decode(raw[key], annotations[key]) for key in raw if key != "@"})
        self._depth -= 1
        listed.check(record, self.schema)
        return record

    def _array(self, raw: Any) -> np.ndarray:
        shape = self.decode(raw["shape"], tuple[int, ...])
        types = {name: _NUMBER_TYPES[kind] for name, kind in self.decode(raw["fields"], dict[str, str]).items()}
        require(types and 0 < len(shape) <= 4 and min(shape) >= 0, "an array has no shape")
        size = math.prod(shape)
        needed = size * sum(kind.itemsize for kind in types.values())
        require(needed <= len(self.arrays) - self.position, "an array is cut short")
        native = [(name, np.dtype(kind.name)) for name, kind in types.items()]
        array = np.zeros(shape, native[0][1] if list(types) == [""] else np.dtype(native, align=True))
        for name, kind in types.items():
            part = np.frombuffer(self.arrays, np.uint8 if kind.name == "bool" else kind, size, self.position)
            cells = array[name] if array.dtype.names else array
            cells[...] = part.reshape(shape)
            if kind.kind == "f":
                cells[np.isnan(part).reshape(shape)] = np.nan  # a signalling one would warn wherever it is used
            self.position += part.nbytes
        array.flags.writeable = not raw["frozen"]  # as it was, or the kernels would be compiled a second time
        return array
