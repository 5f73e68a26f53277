"""Plain data as bytes, to the last bit. Unpacking runs no code, so the bytes can go in a file that others open."""

import json
import zlib
from contextlib import suppress
from itertools import chain
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from agents.state import State

WORTH_COMPRESSING = 600_000  # bytes; smaller snapshots fit the history's budget as they are
MOST_BYTES = 500_000_000
SHORT = 8  # a longer list is stored as an array, if it can be
ARRAY_TYPES = {float: "<f8", int: "<i8", bool: "|b1"}


class Packed(NamedTuple):
    """A mark, z if the rest is compressed; one line of JSON; then the bytes of the arrays that the JSON points at."""

    data: bytes


def pack(state: State) -> Packed:
    packer = _Packer()
    tree = json.dumps(packer.node(state), separators=(",", ":")).encode()
    data = b"".join([tree, b"\n", *packer.buffers])
    return Packed(b"z" + zlib.compress(data, 1) if len(data) > WORTH_COMPRESSING else b"-" + data)


def unpack(packed: Packed) -> State:
    """Raises ValueError for bytes that `pack` did not make."""
    try:
        data = packed.data[1:]
        if packed.data[:1] == b"z":
            data = zlib.decompressobj().decompress(data, MOST_BYTES)
        end = data.index(b"\n")
        return dict(_Unpacker(memoryview(data)[end + 1 :]).value(json.loads(data[:end])))
    except (zlib.error, LookupError, TypeError, OverflowError, SyntaxError, RecursionError) as error:
        raise ValueError(f"a stored state cannot be read ({error})") from error


class _Packer:
    def __init__(self) -> None:
        self.buffers: list[bytes] = []
        self.size = 0

    def node(self, value: object) -> object:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return ["array", self._array(value)]
        if isinstance(value, dict):
            return ["dict", self._list(list(value)), self._list(list(value.values()))]
        if isinstance(value, tuple):
            return ["tuple", *map(self.node, value)]
        if isinstance(value, list):
            return self._list(value)
        raise TypeError(f"A {type(value).__name__} is not plain data.")

    def _list(self, items: list[Any]) -> object:
        kinds = set(map(type, items)) if len(items) > SHORT else set()
        kind = kinds.pop() if len(kinds) == 1 else None
        if kind in (list, tuple) and items[0] and len(set(map(len, items))) == 1:
            width = len(items[0])
            if kind is tuple:
                return ["columns", *(self._list(list(map(itemgetter(column), items))) for column in range(width))]
            flat = list(chain.from_iterable(items))
            if set(map(type, flat)) == {float}:
                return ["numbers", self._array(np.fromiter(flat, float, len(flat)).reshape(-1, width))]
        if kind in ARRAY_TYPES:
            with suppress(OverflowError):  # an int past 64 bits stays in the JSON
                return ["numbers", self._array(np.fromiter(items, ARRAY_TYPES[kind], len(items)))]
        return ["list", *map(self.node, items)]

    def _array(self, array: np.ndarray) -> object:
        if array.dtype.kind == "i" and array.size:  # most are small, or the 32-bit words of a generator
            stored = np.result_type(np.min_scalar_type(array.min()), np.min_scalar_type(array.max()))
            stored = stored if stored.kind in "iu" else array.dtype
        else:
            stored = array.dtype
        self.buffers.append(data := array.astype(stored, copy=False).tobytes())
        self.size += len(data)
        return [array.dtype.str, stored.str, array.shape, self.size - len(data)]


class _Unpacker:
    """Arrays are read in the order of their writing, and no byte twice, so a small state cannot swell."""

    def __init__(self, buffers: memoryview) -> None:
        self.buffers, self.used = buffers, 0

    def value(self, node: Any) -> Any:
        if not isinstance(node, list):
            return node
        kind, *parts = node
        if kind in ("array", "numbers"):
            dtype, stored, shape, offset = parts[0]
            if not {np.dtype(dtype).kind, np.dtype(stored).kind} <= set("biuf") or offset != self.used:
                raise ValueError("an array is not one of numbers")
            if min(shape, default=1) < (1 if kind == "numbers" else 0):
                raise ValueError("an array has no such shape")
            array = np.frombuffer(self.buffers, stored, prod(shape), offset).reshape(shape)
            self.used += array.nbytes
            return array.tolist() if kind == "numbers" else array.astype(dtype)
        values = [self.value(part) for part in parts]
        if kind == "dict":
            return dict(zip(*values))
        if kind == "columns":
            return list(zip(*values))
        return tuple(values) if kind == "tuple" else values
