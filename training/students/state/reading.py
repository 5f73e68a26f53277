"""Builds an agent's state from nodes. They may come from anyone's file, so they can name only landmarks."""

import inspect
import random
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

import numpy as np

from training.students.seeding import BIT_GENERATORS, SeedSequence
from training.students.state.landmarks import HAVE_METHODS, SHARED_GENERATORS, Landmarks, is_special, reopen, slots_of
from training.students.state.writing import NUMERIC, Node


class Reader:
    """Reads one state. An object is remembered before it is filled, since its parts may refer back to it."""

    def __init__(self, landmarks: Landmarks, foreign: Sequence[object] = (), keeps_other_names: bool = False) -> None:
        self.landmarks, self.keeps_other_names = landmarks, keeps_other_names
        self._made: dict[int, Any] = {}
        self._readers: dict[str, Callable[..., Any]] = {
            "same": self._made.__getitem__,
            "landmark": landmarks.by_name.__getitem__,
            "tuple": lambda items: tuple(self._things(items)),
            "number": lambda array: _numbers(array)[0],
            "range": range,
            "file": self._file,
            "method": self._method,
            "bound": lambda function, owner: MethodType(self.thing(function), self.thing(owner)),
            "list": self._list,
            "object": self._object,
            "cell": self._cell,
            "function": self._function,
        }
        # These are made in one go, and remembered afterwards.
        self._makers: dict[str, Callable[..., Any]] = {
            "unchanged": landmarks.by_name.__getitem__,
            "foreign": foreign.__getitem__,
            "array": _numbers,
            "view": self._view,
            "array of things": self._array_of_things,
            "partial": lambda call, given, named: partial(self.thing(call), *self._things(given), **self._named(named)),
            "generator": lambda bits: np.random.Generator(self.thing(bits)),
            "random state": _random_state,
            "bits": self._bits,
            "seeds": lambda state: SeedSequence(**self._named(state)),
            "frame": self._frame,
            "series": self._series,
        }

    def take(self, state: dict[str, Any]) -> None:
        for name, held in state["held"]:
            if name not in self.landmarks.holders:
                raise KeyError(name)
            self._put_back(self.landmarks.by_name[name], held)
        python, numpy = SHARED_GENERATORS
        python.setstate(state["random"])
        numpy.set_state(state["numpy"])

    def thing(self, node: Node) -> Any:
        if type(node) is not tuple:
            return node
        if node[0] in self._readers:
            return self._readers[node[0]](*node[1:])
        kind, number, *parts = node
        made = self._made[number] = self._makers[kind](*parts)
        return made

    def _things(self, nodes: list[Node]) -> list[Any]:
        return [self.thing(node) for node in nodes]

    def _named(self, nodes: list[tuple[str, Node]]) -> dict[str, Any]:
        return {name: self.thing(node) for name, node in nodes if not is_special(name)}

    def _put_back(self, holder: Any, held: Node) -> None:
        if isinstance(holder, CellType):
            for node in held:
                holder.cell_contents = self.thing(node)
            return
        if isinstance(holder, FunctionType):
            defaults, named_defaults, held = held
            holder.__defaults__, holder.__kwdefaults__ = self.thing(defaults), self.thing(named_defaults)
        values, present = self._named(held), vars(holder)
        gone = [] if self.keeps_other_names else [n for n in present if n not in values and not is_special(n)]
        if isinstance(holder, type):
            for name in gone:
                type.__delattr__(holder, name)
            for name, value in values.items():
                type.__setattr__(holder, name, value)
        else:
            for name in gone:
                del present[name]
            present.update(values)

    def _file(self, name: str, closed: bool, position: int | None) -> Any:
        file = self.landmarks.by_name[name]
        if file not in self.landmarks.files:
            raise KeyError(name)
        if file.closed and not closed:
            return reopen(file.name, file.mode, getattr(file, "encoding", None), position)
        if position is not None and not file.writable():
            file.seek(position)
        return file

    def _method(self, node: Node, name: str) -> Any:
        owner = self.thing(node)
        if not isinstance(owner, HAVE_METHODS) or name.startswith("_"):
            raise KeyError(name)
        if not inspect.isroutine(getattr(type(owner), name)):
            raise KeyError(name)
        return getattr(owner, name)

    def _list(self, number: int, items: list[Node]) -> list[Any]:
        made = self._made[number] = []
        made += self._things(items)
        return made

    def _object(self, number: int, name: str, contents: Node, attributes: list[tuple[str, Node]]) -> Any:
        """No constructor of the student's runs."""
        kind = self.landmarks.by_name[name]
        base: Any = self.landmarks.base_of(kind)
        if base is None:
            raise KeyError(name)
        items = [self._things(contents[1])] if base in (tuple, frozenset) else []
        made = self._made[number] = base.__new__(kind, *items)
        if base in (dict, defaultdict, OrderedDict):
            factory, keys, values = contents
            if base is defaultdict:
                base.__init__(made, self.thing(factory))
            for key, value in zip(self._things(keys), self._things(values), strict=True):
                base.__setitem__(made, key, value)
        elif base is deque:
            base.__init__(made, self._things(contents[1]), contents[0])
        elif base in (list, set):
            base.__init__(made, self._things(contents[1]))
        elif base is random.Random:
            base.setstate(made, contents)
        slots = slots_of(kind)
        for attribute, value in self._named(attributes).items():
            if attribute in slots:
                slots[attribute].__set__(made, value)
            else:
                vars(made)[attribute] = value
        return made

    def _cell(self, number: int, held: Node) -> CellType:
        made = self._made[number] = CellType()
        self._put_back(made, held)
        return made

    def _function(self, number: int, code: str, module: str, cells: list[Node], held: Node) -> FunctionType:
        """One that the student's code made during the run, such as the factory of an inner defaultdict."""
        closure = tuple(self.thing(("cell", cell[1], []) if cell[0] == "cell" else cell) for cell in cells)
        namespace = vars(self.landmarks.modules[module])
        made = self._made[number] = FunctionType(self.landmarks.by_name[code], namespace, closure=closure)
        for cell, node in zip(closure, cells):
            if node[0] == "cell":
                self._put_back(cell, node[2])
        self._put_back(made, held)
        return made

    def _view(self, node: Node, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
        whole = _require_numbers(self.thing(node))
        return np.ndarray(shape, whole.dtype, whole, offset, strides)

    def _array_of_things(self, text: bool, shape: tuple[int, ...], items: list[Node]) -> np.ndarray:
        array = np.fromiter(self._things(items), object).reshape(shape)
        return array.astype(str) if text else array

    def _bits(self, state: dict[str, Any], seeds: Node) -> Any:
        bits = BIT_GENERATORS[state["bit_generator"]](self.thing(seeds) or 0)
        bits.state = state
        return bits

    def _frame(self, index: Node, columns: Node, data: list[Node]) -> Any:
        import pandas as pd

        rows, labels = self._labels(index), self._labels(columns)
        frame = pd.DataFrame(dict(enumerate(map(self._column, data))), index=range(len(rows)))
        frame.index, frame.columns = rows, labels
        return frame

    def _series(self, index: Node, data: Node, name: Node) -> Any:
        labels, series = self._labels(index), self._column(data)
        series.index, series.name = labels, self.thing(name)
        return series

    def _labels(self, node: Node) -> Any:
        import pandas as pd

        levels, names = [self._column(level) for level in node[0]], self._things(node[1])
        if len(levels) > 1:
            return pd.MultiIndex.from_arrays(levels, names=names)
        return pd.Index(levels[0], dtype=levels[0].dtype, name=names[0], tupleize_cols=False)

    def _column(self, node: Node) -> Any:
        import pandas as pd

        kind, data = node
        if kind == "numbers":
            return pd.Series(_numbers(data))
        return pd.Series(np.fromiter(self._things(data), object), dtype="str" if kind == "str" else object)


def _require_numbers(array: Any) -> np.ndarray:
    if type(array) is not np.ndarray or array.dtype.kind not in NUMERIC:
        raise TypeError("an array of numbers is missing")
    return array


def _numbers(array: Any) -> np.ndarray:
    return _require_numbers(array).copy()


def _random_state(state: dict[str, Any]) -> Any:
    generator = np.random.RandomState(BIT_GENERATORS[state["bit_generator"]](0))
    generator.set_state(state)
    return generator
