"""Takes a student's agent's state, and puts it back."""

import pickle
from collections.abc import Iterator
from importlib import import_module
from types import CellType, ModuleType
from typing import Any

from training.students.modules import StudentModules
from training.students.state.landmarks import Landmarks
from training.students.state.reading import Reader
from training.students.state.writing import Node, NotPlain, SnapshotWriter, Surveyor, Writer
from worlds.errors import InputError


def _is_constant(node: Node) -> bool:
    if type(node) is not tuple:
        return True
    return node[0] in ("landmark", "range", "number") or (node[0] == "tuple" and all(map(_is_constant, node[1])))


class StateKeeper:
    """Belongs to one agent, from the moment that it is created."""

    def __init__(self, agent: object, modules: StudentModules) -> None:
        self.modules, self.landmarks = modules, Landmarks(agent)
        self._first_modules = self._survey_new_modules()

    def _survey_new_modules(self) -> list[str]:
        """The names of the student's modules, which a method may add to by importing."""
        loaded = self.modules.loaded()
        if any(self.landmarks.modules.get(name) is not module for name, module in loaded.items()):
            Surveyor(self.landmarks).survey(loaded)
        return list(loaded)

    def snapshot(self) -> bytes:
        """For rewinding. It may hold pickles, so it is never saved."""
        names = self._survey_new_modules()
        writer = SnapshotWriter(self.landmarks)
        state = writer.state()
        modules = {name: self.landmarks.name_of(self.landmarks.modules[name]) for name in names}
        return pickle.dumps((modules, state, self.landmarks.pickle(writer.foreign)))

    def restore(self, snapshot: bytes) -> None:
        modules, state, foreign = pickle.loads(snapshot)
        for name in modules:
            if name not in self.landmarks.modules:  # this process replaces one that crashed
                import_module(name)
                self._survey_new_modules()
        landmarks = self.landmarks
        for name, mark in modules.items():  # a module that was imported again after a rewind has two versions
            landmarks.modules[name] = landmarks.by_name.get(mark, landmarks.modules[name])
        self.modules.keep_only({name: landmarks.modules[name] for name in modules})
        state["held"] = [(name, held) for name, held in state["held"] if name in landmarks.by_name]
        Reader(landmarks, landmarks.unpickle(foreign)).take(state)

    def plain_state(self) -> dict[str, Any] | None:
        running = any(isinstance(thing, Iterator) and thing not in self.landmarks.files for thing in self._uncopied())
        if running or set(self.landmarks.modules) | set(self.modules.loaded()) != set(self._first_modules):
            return None
        try:
            return Writer(self.landmarks).state()
        except (NotPlain, RecursionError):
            return None

    def take_plain_state(self, state: dict[str, Any], edited: bool) -> None:
        """If the code was edited since, it keeps its own functions and constants, and takes only the data."""
        try:
            if edited:
                state = state | {"held": list(self._data_in(state["held"]))}
            Reader(self.landmarks, keeps_other_names=edited).take(state)
        except Exception as error:  # the data may be anything
            raise InputError(f"The saved state does not fit this agent: {error!r:.100}") from error

    def _data_in(self, held: list[tuple[str, Node]]) -> Iterator[tuple[str, Node]]:
        for name, contents in held:
            holder = self.landmarks.by_name.get(name)
            if holder is self.landmarks.agent or isinstance(holder, CellType):
                yield name, contents
            elif isinstance(holder, type | ModuleType):
                yield name, [(attribute, node) for attribute, node in contents if not _is_constant(node)]

    def flush_files(self) -> None:
        """The process is ended without warning, which would lose what waits in their buffers."""
        for file in self.landmarks.files:
            if not file.closed:
                file.flush()

    def _uncopied(self) -> list[object]:
        return [thing for thing in self.landmarks.by_name.values() if self.landmarks.name_of(thing)]
