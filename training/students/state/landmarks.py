"""What a state refers to by name, since every new agent of the same source has it: code, classes, open files."""

import io
import pickle
import queue
import random
from abc import ABC
from collections import Counter, OrderedDict, UserDict, UserList, defaultdict, deque
from enum import Enum
from pathlib import Path
from types import CellType, CodeType, FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any, Generic

import cloudpickle
import numpy as np

from agents.facts import Reason

# Python's own classes that a state can hold objects of. A subclass comes before its base.
BASES = (defaultdict, OrderedDict, dict, list, deque, set, frozenset, tuple, random.Random, SimpleNamespace, object)
ORDINARY = (Counter, UserDict, UserList, queue.Queue, queue.LifoQueue, queue.PriorityQueue, ABC, Generic)
FACTORIES = (int, float, bool, str, np.zeros, np.ones, np.full)
SHARED_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
HAVE_METHODS = (random.Random, np.random.RandomState, np.random.Generator, dict, list, deque, set)


def is_ours(kind: type) -> bool:
    return kind.__module__.startswith("agents.")


def slots_of(kind: type) -> dict[str, MemberDescriptorType]:
    return {
        name: member
        for ancestor in kind.__mro__
        if "__slots__" in vars(ancestor)
        for name, member in vars(ancestor).items()
        if isinstance(member, MemberDescriptorType)
    }


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Landmarks:
    """Objects that are never copied, by names that are the same in every process."""

    def __init__(self, agent: object) -> None:
        self.agent = agent
        self.modules: dict[str, ModuleType] = {}  # the student's
        self.by_name: dict[str, Any] = {}
        self.holders: list[str] = []  # those that hold data of the student's, which is put back in place
        self.files: list[io.IOBase] = []
        self.first_pickles: dict[str, bytes] = {}  # of libraries' objects, which a state can name while unchanged
        self._names: dict[int, str] = {}
        self._counts: Counter[str] = Counter()
        self._bases: dict[type, type | None] = {}
        for known in (agent, *BASES, *ORDINARY, *FACTORIES, *SHARED_GENERATORS, *Reason):
            self.add(known)

    def name_of(self, thing: object) -> str | None:
        return self._names.get(id(thing))

    def add(self, thing: Any) -> str:
        if name := self.name_of(thing):
            return name
        name = self._names[id(thing)] = self._file_under_new_name(thing)
        if thing is self.agent or isinstance(thing, CellType) or self.is_their_code(thing):
            self.holders.append(name)
        if isinstance(thing, io.IOBase):
            self.files.append(thing)
        return name

    def add_foreign(self, thing: Any) -> None:
        """An object of a library's is copied if it can be. A lock or a csv writer cannot, and stays as it is."""
        if (pickled := self.try_pickle(thing)) is None:
            self.add(thing)
        else:
            self.first_pickles[self._file_under_new_name(thing)] = pickled

    def _file_under_new_name(self, thing: Any) -> str:
        if isinstance(thing, type | FunctionType):
            label = thing.__qualname__
        elif isinstance(thing, CodeType):
            label = f"code of {thing.co_qualname}"
        elif isinstance(thing, ModuleType):
            label = f"module {thing.__name__}"
        else:
            label = f"a {type(thing).__name__}"
        self._counts[label] += 1
        name = f"{label} {self._counts[label]}"
        self.by_name[name] = thing
        return name

    def is_their_code(self, thing: Any) -> bool:
        if isinstance(thing, FunctionType):
            return any(thing.__code__.co_filename == vars(module).get("__file__") for module in self.modules.values())
        if isinstance(thing, type):
            return thing.__module__ in self.modules and not issubclass(thing, Enum)
        return isinstance(thing, ModuleType) and self.modules.get(thing.__name__) is thing

    def base_of(self, kind: type) -> type | None:
        """The one of BASES that makes objects of this class, unless they hold more than it and their attributes do."""
        if kind not in self._bases:
            base = next(base for base in BASES if issubclass(kind, base))
            understood = kind is not object and all(
                ancestor in (*base.__mro__, *ORDINARY)
                or ancestor.__module__ == "collections.abc"
                or is_ours(ancestor)
                or self.is_their_code(ancestor)
                for ancestor in kind.__mro__
            )
            self._bases[kind] = base if understood else None
        return self._bases[kind]

    def pickle(self, thing: object) -> bytes:
        buffer = io.BytesIO()
        _Pickler(buffer, self).dump(thing)
        return buffer.getvalue()

    def try_pickle(self, thing: object) -> bytes | None:
        try:
            return self.pickle(thing)
        except Exception:  # a library's __reduce__ may raise anything
            return None

    def unpickle(self, pickled: bytes) -> Any:
        return _Unpickler(io.BytesIO(pickled), self).load()


def reopen(name: str, mode: str, encoding: str | None, position: int | None) -> Any:
    """A file as it was while open. What has been written to it stays."""
    file = Path(name).open(mode.replace("w", "a").replace("x", "a"), encoding=encoding)  # noqa: SIM115
    if position is not None:
        file.seek(position)
    return file


def reading_position(file: Any) -> int | None:
    return file.tell() if not file.closed and file.seekable() and not file.writable() else None


def _closed_file() -> io.StringIO:
    with io.StringIO() as file:
        return file


class _Pickler(cloudpickle.Pickler):
    """Pickles landmarks as their names, and other open files as a way to open them again."""

    def __init__(self, file: io.BytesIO, landmarks: Landmarks) -> None:
        super().__init__(file)
        self.landmarks = landmarks

    def persistent_id(self, thing: object) -> str | None:
        return self.landmarks.name_of(thing)

    def reducer_override(self, thing: Any) -> Any:
        if not isinstance(thing, io.IOBase) or not isinstance(name := getattr(thing, "name", None), str):
            return super().reducer_override(thing)
        if thing.closed:
            return _closed_file, ()
        return reopen, (name, getattr(thing, "mode", "r"), getattr(thing, "encoding", None), reading_position(thing))


class _Unpickler(pickle.Unpickler):
    """Finds landmarks by their names."""

    def __init__(self, file: io.BytesIO, landmarks: Landmarks) -> None:
        super().__init__(file)
        self.landmarks = landmarks

    def persistent_load(self, name: str) -> Any:
        return self.landmarks.by_name[name]
