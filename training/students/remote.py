"""A learner that stands in for a student's agent, and passes each call to the process where that agent runs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from pathlib import Path
from threading import Lock
from typing import Any, Self, cast

import numpy as np

from agents.description import Note, Value
from agents.state import Opaque, State
from training.engine.workers import WorkerContext
from training.students.faults import CALL_SECONDS, LOAD_SECONDS, AgentError, SeveralAgents, any_of_numbers
from training.students.foreign import OWN_SEEDS, ForeignLearner
from training.students.modules import ending_with
from training.students.notebook import read_source
from training.students.stored import digest_of
from worlds.finite import World

GRACE_SECONDS = 15.0  # for starting up, and for a child too stuck to report its own time-out
MOST_IDLE = 3  # a comparison goes round its agents, and starting a process takes longer than a short run


def _serve(*arguments: Any) -> None:
    from training.students.host import serve

    serve(*arguments)


def _end(process: BaseProcess) -> None:
    process.kill()
    process.join()


class Child:
    """The process in which one version of a student's file runs."""

    def __init__(self, path: Path, source: bytes, context: Any = None) -> None:
        context = context or WorkerContext()
        self.name, self.path, self.source = path.name, path, source
        self.pipe, their_pipe = context.Pipe()
        lifeline, self._our_end = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(their_pipe, lifeline, path, source), daemon=True)
        self.process.start()
        their_pipe.close()
        lifeline.close()
        # With a priority, it also runs as this process ends, before multiprocessing would wait for a SIGTERM to work.
        self.stop = Finalize(self, _end, (self.process,), exitpriority=0)

    def close(self) -> None:
        """Of one that has been stopped, so that a class's worth of them does not use up the open files."""
        for handle in (self.pipe, self._our_end, self.process):
            handle.close()

    def ask(self, request: str, *arguments: Any, seconds: float = CALL_SECONDS, note: Note | None = None) -> Any:
        self.send(request, *arguments, seconds=seconds)
        return self.answer(seconds + GRACE_SECONDS, note)

    def send(self, request: str, *arguments: Any, seconds: float) -> None:
        with suppress(OSError):  # `answer` then says that it has ended
            self.pipe.send((request, arguments, seconds))

    def answer(self, patience: float, note: Note | None = None) -> Any:
        try:
            while self.pipe.poll(patience):
                kind, reply = self.pipe.recv()
                if kind == "done":
                    return reply
                if kind == "note" and note:
                    key, facts, numbers = reply
                    note(key, *facts, **numbers)
                    self.pipe.send(("resume", (), 0))
                    continue
                if kind == "several":
                    raise SeveralAgents(reply)
                if kind == "stopped":
                    self.stop()
                raise AgentError(reply)
            problem = "It stopped answering, and was ended."
        except (EOFError, OSError):
            problem = "Its process ended without a word, as it does on os._exit() or a crash in a library."
        self.stop()
        raise AgentError(f"{self.name}\n{problem}")


class IdleChildren:
    """Processes that wait for another run: one for each of the latest few files."""

    def __init__(self) -> None:
        self._by_path: dict[Path, Child] = {}
        self._lock = Lock()

    def take(self, path: Path, source: bytes) -> Child:
        with self._lock:
            child = self._by_path.get(path)
            if child and child.source == source and child.process.is_alive():
                return self._by_path.pop(path)
        return Child(path, source)

    def put(self, child: Child) -> None:
        with self._lock:
            if child.path in self._by_path:
                self._by_path.pop(child.path).stop()
            self._by_path[child.path] = child
            if len(self._by_path) > MOST_IDLE:
                self._by_path.pop(next(iter(self._by_path))).stop()


_idle = IdleChildren()


@dataclass(frozen=True)
class AgentFile:
    path: Path
    source: bytes

    def load(self) -> "type[RemoteLearner]":
        return load_agent(self.path, self.source)

    def picking(self, pick: str) -> "AgentFile":
        """With a last line that chooses one of its agents, so that a saved run holds the choice."""
        return AgentFile(self.path, ending_with(self.source, f"AGENT = {pick}")) if pick else self


class RemoteLearner(ForeignLearner):
    """A student's agent whose code is running."""

    def __init__(self, world: World, settings: Mapping[str, Value], seed: int) -> None:
        super().__init__(settings)
        theirs = dict(settings)
        mixing = theirs.pop(OWN_SEEDS.name, OWN_SEEDS.default) == "mixed"
        self._creation = world, theirs, seed, mixing
        self._world = world
        self._start()

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world, settings, seed)

    @classmethod
    def source_of(cls) -> AgentFile:
        return AgentFile(cls.path, cls.source)

    def _start(self) -> None:
        self.child, self._closed = _idle.take(self.path, self.source), False
        self._their_world = self._creation[0]
        try:
            self.child.ask("create", *self._creation, seconds=LOAD_SECONDS)
        except AgentError:
            self.child.stop()
            raise

    def fetch(self, attribute: str) -> Any:
        return self.child.ask("read", attribute)

    def _call(self, method: str, *arguments: Any) -> Any:
        def note(*entry: Any, **numbers: Any) -> None:
            self._fetched = {}
            if self.note:
                self.note(*entry, **numbers)

        result, self.reason = self.child.ask("call", method, arguments, self.note is not None, note=note)
        self._fetched = {}
        return result

    def begin_episode(self) -> None:
        self._call("begin_episode")

    def choose(self, s: int) -> int:
        action, world = self._call("choose", s), self._world
        if action not in range(len(world.actions)) or not world.offered[s, int(action)]:
            wanted = f"{any_of_numbers(world.actions_of(s))} in {world.label(s)}"
            raise AgentError(f"{self.name}\nchoose must return {wanted}, and returned {repr(action)[:40]}.")
        return int(action)

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        return self._call("learn", s, a, r, s2, a2, terminal) or 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        return self._call("end_episode", s2, a2, terminal) or 0.0

    def stand_in(self, world: World) -> None:
        self._world = world

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        self._their_world = self._world = world
        self._call("move_to", world, new_number)

    def change(self, name: str, value: Value) -> None:
        super().change(name, value)
        self._call("change", name, value)

    def state(self) -> Opaque:
        return Opaque(self.child.ask("snapshot"))

    def restore(self, state: State | Opaque) -> None:
        """A state that is not opaque is from a file, and only an agent that has taken no step can take it."""
        if self._closed or not self.child.stop.still_active():
            self._start()
        if self._their_world is not self._world:
            self._their_world = self._world
            self._call("stand_in", self._world)
        if isinstance(state, Opaque):
            self.child.ask("restore", state.data)
            self._read_settings()
        else:
            self._take_stored(state)

    def _take_stored(self, stored: State) -> None:
        if not isinstance(plain := stored["plain"], dict):
            raise AgentError(f"{self.name} keeps something that a saved run cannot hold.")
        self.take_plain_state(plain, edited=stored["code"] != digest_of(self.source))
        estimate = self.tables[0].attribute
        if not np.array_equal(self.read(estimate), cast(State, stored["tables"]).get(estimate)):  # type: ignore[arg-type]
            raise AgentError(f"The saved state does not give {self.name} the table that it had.")

    def plain_state(self) -> State | None:
        """All that decides the agent's future, as plain data and numeric arrays. None if it cannot be put so."""
        return self.child.ask("plain_state", seconds=LOAD_SECONDS)

    def take_plain_state(self, state: State, edited: bool = False) -> None:
        """For a new agent, made with the seed and first settings of the one that gave the state."""
        self.child.ask("take_plain_state", state, edited, seconds=LOAD_SECONDS)
        self._read_settings()

    def _read_settings(self) -> None:
        for name, value in self._call("current_settings").items():
            super().change(name, value)

    def close(self) -> None:
        if self.child.stop.still_active() and not self._closed:
            _idle.put(self.child)
        self._closed = True


def load_agent(path: Path, source: bytes | None = None) -> type[RemoteLearner]:
    """Run a student's file, and make a learner that describes itself as their class does."""
    path = path.resolve()
    source = read_source(path) if source is None else source
    child = Child(path, source)
    try:
        description = child.ask("description", seconds=LOAD_SECONDS)
    except AgentError:
        child.stop()
        raise
    _idle.put(child)
    own = {"name": path.name, "path": path, "source": source, "settings": (*description["settings"], OWN_SEEDS)}
    return type("StudentAgent", (RemoteLearner,), description | own)
