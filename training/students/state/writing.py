"""Turns an agent, and the data in its modules, classes and functions, into nodes."""

import inspect
import io
import random
import sys
from collections import OrderedDict, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from types import CellType, CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from agents.description import Line, Setting, Table
from agents.tutorial import SARSALambda
from training.students.seeding import BIT_GENERATORS, RandomState, SeedSequence
from training.students.state.landmarks import (
    HAVE_METHODS,
    SHARED_GENERATORS,
    Landmarks,
    is_ours,
    is_special,
    reading_position,
    slots_of,
)

Node = Any
SCALARS = {type(None), bool, int, float, str}
NUMERIC = "biuf"  # numpy's kinds of dtype
CONSTANTS = (type, ModuleType, Enum, np.ufunc, Line, Setting, Table)


class NotPlain(Exception):
    """Something in the agent cannot be written as plain data."""


class Writer:
    """Writes one state as plain data. An object that can change gets a number, by which later mentions refer to it."""

    def __init__(self, landmarks: Landmarks) -> None:
        self.landmarks = landmarks
        self._numbers: dict[int, int] = {}
        self._alive: list[object] = []  # so that no id is used twice
        self._unchanged = dict(landmarks.first_pickles)

    def state(self) -> dict[str, Any]:
        python, numpy = SHARED_GENERATORS
        # A Surveyor adds to the holders on the way.
        held = [(name, self._held(self.landmarks.by_name[name])) for name in self.landmarks.holders]
        return {"held": held, "random": python.getstate(), "numpy": numpy.get_state(legacy=False)}

    def node(self, thing: Any) -> Node:
        kind = type(thing)
        if kind in SCALARS:
            return thing
        if kind is tuple:
            return "tuple", self._nodes(thing)
        if id(thing) in self._numbers:
            return "same", self._numbers[id(thing)]
        if name := self._name(thing):
            if isinstance(thing, io.IOBase):
                return "file", name, thing.closed, reading_position(thing)
            return "landmark", name
        if isinstance(thing, np.generic) and thing.dtype.kind in NUMERIC:
            return "number", np.array([thing])
        if kind is np.str_:
            return str(thing)
        if kind is range:
            return "range", thing.start, thing.stop, thing.step
        if _is_library_method(thing):
            return "method", self.node(thing.__self__), thing.__name__
        if kind is MethodType:
            return "bound", self.node(thing.__func__), self.node(thing.__self__)
        number = self._numbers[id(thing)] = len(self._alive)
        self._alive.append(thing)
        tag, *parts = self._changeable(thing) or self._foreign(thing)
        return tag, number, *parts

    def _name(self, thing: Any) -> str | None:
        return self.landmarks.name_of(thing)

    def _foreign(self, thing: Any) -> Node:
        """A library's object has no plain form, but a new agent may have one just like it."""
        pickled = self.landmarks.try_pickle(thing)
        for name, first in self._unchanged.items():
            if first == pickled:
                del self._unchanged[name]
                return "unchanged", name
        raise NotPlain

    def _nodes(self, things: Collection[Any]) -> list[Node]:
        return list(things) if SCALARS.issuperset(map(type, things)) else [self.node(thing) for thing in things]

    def _named(self, things: Mapping[str, Any]) -> list[tuple[str, Node]]:
        return [(name, self.node(thing)) for name, thing in list(things.items()) if not is_special(name)]

    def _held(self, holder: Any) -> Node:
        if isinstance(holder, CellType):
            with suppress(ValueError):  # it is empty
                return [self.node(holder.cell_contents)]
            return []
        if isinstance(holder, FunctionType):
            return self.node(holder.__defaults__), self.node(holder.__kwdefaults__), self._named(vars(holder))
        return self._named(vars(holder))

    def _changeable(self, thing: Any) -> Node:
        """The node without its number, or None for an object that is not understood."""
        kind, landmarks = type(thing), self.landmarks
        if kind is list:
            return "list", self._nodes(thing)
        if (base := landmarks.base_of(kind)) and (name := self._name(kind)):
            return "object", name, self._contents(thing, base), self._attributes(thing)
        if kind is np.ndarray:
            return self._array(thing)
        if kind is CellType:
            return "cell", self._held(thing)
        if kind is FunctionType and (code := landmarks.name_of(thing.__code__)):
            module = thing.__globals__["__name__"]
            return "function", code, module, self._nodes(thing.__closure__ or ()), self._held(thing)
        if kind is partial:
            return "partial", self.node(thing.func), self._nodes(thing.args), self._named(thing.keywords)
        if kind is np.random.Generator:
            return "generator", self.node(thing.bit_generator)
        if isinstance(thing, RandomState) and kind.__module__.startswith("numpy."):
            return "random state", thing.get_state(legacy=False)
        if issubclass(kind, tuple(BIT_GENERATORS.values())):
            return "bits", thing.state, self.node(thing.seed_seq)
        if isinstance(thing, SeedSequence):
            return "seeds", self._named(thing.state)
        if pandas := sys.modules.get("pandas"):
            with suppress(NotPlain):
                return self._labelled(thing, pandas)
        return None

    def _contents(self, thing: Any, base: Any) -> Node:
        if base in (dict, defaultdict, OrderedDict):
            factory = self.node(thing.default_factory) if base is defaultdict else None
            return factory, self._nodes(base.keys(thing)), self._nodes(base.values(thing))
        if base in (list, deque, set, frozenset, tuple):
            return thing.maxlen if base is deque else None, self._nodes(list(base.__iter__(thing)))
        return base.getstate(thing) if base is random.Random else None

    def _attributes(self, thing: Any) -> list[tuple[str, Node]]:
        # The DataFrames that SARSALambda has handed out are no part of its state.
        attributes = thing.__getstate__() if isinstance(thing, SARSALambda) else {}
        if not attributes and type(thing).__dictoffset__:
            attributes = dict(vars(thing))
        for name, slot in slots_of(type(thing)).items():
            with suppress(AttributeError):
                attributes[name] = slot.__get__(thing)
        return self._named(attributes)

    def _array(self, array: np.ndarray) -> Node:
        if array.dtype.kind in "OU":
            return "array of things", array.dtype.kind == "U", array.shape, self._nodes(array.ravel().tolist())
        if array.dtype.kind not in NUMERIC:
            return None
        whole = array.base
        if type(whole) is np.ndarray and whole.flags.c_contiguous and whole.dtype == array.dtype and array.size:
            return "view", self.node(whole), array.ctypes.data - whole.ctypes.data, array.shape, array.strides
        return "array", array.copy()

    def _labelled(self, thing: Any, pandas: Any) -> Node:
        kind = type(thing)
        if kind is pandas.DataFrame:
            columns = [self._column(column) for _, column in thing.items()]
            return "frame", self._labels(thing.index), self._labels(thing.columns), columns
        if kind is pandas.Series:
            return "series", self._labels(thing.index), self._column(thing), self.node(thing.name)
        return None

    def _labels(self, index: Any) -> Node:
        levels = [self._column(index.get_level_values(level)) for level in range(index.nlevels)]
        return levels, self._nodes(index.names)

    def _column(self, column: Any) -> Node:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in NUMERIC:
            return "numbers", column.to_numpy(copy=True)
        if str(column.dtype) in ("object", "str"):
            return str(column.dtype), self._nodes(column.tolist())
        raise NotPlain


class SnapshotWriter(Writer):
    """Also takes what has no plain form, and collects it for one pickle."""

    def __init__(self, landmarks: Landmarks) -> None:
        super().__init__(landmarks)
        self.foreign: list[object] = []

    def _foreign(self, thing: Any) -> Node:
        self.foreign.append(thing)
        return "foreign", len(self.foreign) - 1


class Surveyor(Writer):
    """Walks a new agent as a Writer does, to find its landmarks."""

    def survey(self, modules: Mapping[str, ModuleType]) -> None:
        self.landmarks.modules.update(modules)
        for module in modules.values():
            self._name(module)
        for kind in sorted(set(filter(is_ours, _classes_in_modules())), key=lambda c: (c.__module__, c.__qualname__)):
            self._name(kind)
        self.state()

    def _name(self, thing: Any) -> str | None:
        if name := self.landmarks.name_of(thing):
            return name
        if not self._is_landmark(thing):
            return None
        name = self.landmarks.add(thing)
        for part in self._code_within(thing):
            self._name(part)
        return name

    def _is_landmark(self, thing: Any) -> bool:
        if isinstance(thing, (*CONSTANTS, CellType, CodeType)):
            return True
        if self.landmarks.base_of(type(thing)) or isinstance(thing, MethodType | partial) or _is_library_method(thing):
            return False
        if isinstance(thing, io.IOBase):
            return not isinstance(thing, io.StringIO | io.BytesIO)
        return inspect.isroutine(thing) or inspect.isdatadescriptor(thing)

    def _code_within(self, thing: Any) -> list[Any]:
        if isinstance(thing, CodeType):
            return [constant for constant in thing.co_consts if isinstance(constant, CodeType)]
        if isinstance(thing, type) and issubclass(thing, Enum):
            return list(thing)
        if self.landmarks.is_their_code(thing):
            if isinstance(thing, FunctionType):
                return [thing.__code__, *(thing.__closure__ or ())]
            return [*getattr(thing, "__bases__", ()), *vars(thing).values()]
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        return [] if isinstance(thing, CONSTANTS) else [getattr(thing, "__wrapped__", None)]

    def _foreign(self, thing: Any) -> Node:
        # A generator cannot be rewound. In an attribute that is an error, but a module may have one for other uses.
        in_a_module = (thing is value for m in self.landmarks.modules.values() for value in vars(m).values())
        if not isinstance(thing, GeneratorType) or any(in_a_module):
            self.landmarks.add_foreign(thing)
        return ("foreign",)


def _is_library_method(thing: Any) -> bool:
    """Whether this is a method of a generator or a container, as in `self.random = Random(1).random`."""
    if not inspect.isroutine(thing) or not isinstance(owner := getattr(thing, "__self__", None), HAVE_METHODS):
        return False
    return not thing.__name__.startswith("_") and getattr(owner, thing.__name__, None) == thing


def _classes_in_modules() -> Iterator[type]:
    for name, module in list(sys.modules.items()):
        if name.startswith("agents."):
            yield from (value for value in vars(module).values() if isinstance(value, type))
