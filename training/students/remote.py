"""A learner that stands in for a student's agent, and passes each call to the process where that agent runs."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar

from agents.description import Algorithm, Note, Setting, Value
from agents.learners.base import Learner
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from training.engine.workers import WorkerContext
from training.students.faults import AgentError
from worlds.textfile import read_bytes

CALL_SECONDS = 5.0
LOAD_SECONDS = 15.0
GRACE_SECONDS = 15.0  # for starting up, and for a child too stuck to report its own time-out
MAX_BYTES = 1_000_000
MOST_IDLE = 3  # a comparison goes round its agents, and starting a process takes longer than a short run

OWN_SEEDS = Setting(
    "own-seeds",
    "own seeds",
    "mixed",
    "A seed that your code sets: mixed with the run's, so that runs differ, or kept as it is.",
    choices=("mixed", "kept"),
    live=False,
)


def _serve(*arguments: Any) -> None:
    from training.students.host import serve

    serve(*arguments)


def _end(process: BaseProcess) -> None:
    process.kill()
    process.join()


class Child:
    """The process in which one version of a student's file runs."""

    def __init__(self, path: Path, source: bytes) -> None:
        context = WorkerContext()
        self.name, self.path, self.source = path.name, path, source
        self.pipe, their_pipe = context.Pipe()
        lifeline, self._our_end = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(their_pipe, lifeline, path, source), daemon=True)
        self.process.start()
        self.stop = weakref.finalize(self, _end, self.process)

    def ask(self, request: str, *arguments: Any, seconds: float = CALL_SECONDS, note: Note | None = None) -> Any:
        try:
            self.pipe.send((request, arguments, seconds))
            while self.pipe.poll(seconds + GRACE_SECONDS):
                kind, reply = self.pipe.recv()
                if kind == "done":
                    return reply
                if kind == "note" and note:
                    key, writes, numbers = reply
                    note(key, writes, **numbers)
                    self.pipe.send(("resume", (), 0))
                    continue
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


class RemoteLearner(Learner):
    path: ClassVar[Path]
    source: ClassVar[bytes]  # as it was when loaded, so that editing the file does not change a run under way
    fixed_settings: ClassVar[dict[str, Value]]

    def __init__(self, states: int, settings: Mapping[str, Value], seed: int = 0) -> None:
        self._tables: dict[str, Any] = {}
        for setting in (ALPHA, GAMMA, EPSILON, INITIAL_Q, MAX_STEPS):
            setattr(self, setting.attribute, self.fixed_settings.get(setting.name, setting.default))
        Algorithm.__init__(self, settings)
        self.reason = ""
        theirs = dict(settings)
        mixing = theirs.pop(OWN_SEEDS.name, OWN_SEEDS.default) == "mixed"
        self._creation = states, theirs, seed, mixing
        self._start()

    @classmethod
    def source_of(cls) -> AgentFile:
        return AgentFile(cls.path, cls.source)

    def _start(self) -> None:
        self.child, self._closed = _idle.take(self.path, self.source), False
        try:
            self.child.ask("create", *self._creation, seconds=LOAD_SECONDS)
        except AgentError:
            self.child.stop()
            raise

    def __getattr__(self, attribute: str) -> Any:
        """Tables are fetched when they are read, and not on every step."""
        if attribute != "Q" and attribute not in self.events and all(t.attribute != attribute for t in self.tables):
            raise AttributeError(attribute)
        if attribute not in self._tables:
            self._tables[attribute] = self.child.ask("read", attribute)
        return self._tables[attribute]

    def _call(self, method: str, *arguments: Any) -> Any:
        def note(*entry: Any, **numbers: Any) -> None:
            self._tables = {}
            if self.note:
                self.note(*entry, **numbers)

        result, self.reason = self.child.ask("call", method, arguments, self.note is not None, note=note)
        self._tables = {}
        return result

    def set_shape(self, rows: int, cols: int) -> None:
        self._call("set_shape", rows, cols)

    def begin_episode(self) -> None:
        self._call("begin_episode")

    def choose(self, s: int) -> int:
        action = self._call("choose", s)
        if action not in range(4):
            raise AgentError(f"{self.name}\nchoose must return 0, 1, 2 or 3, and returned {repr(action)[:40]}.")
        return int(action)

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        return self._call("learn", s, a, r, s2, a2, terminal) or 0.0

    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        return self._call("end_episode", s2, a2, terminal) or 0.0

    def renumber(self, new_number: Mapping[int, int], states: int) -> None:
        self._call("renumber", new_number, states)

    def change(self, name: str, value: Value) -> None:
        super().change(name, value)
        self._call("change", name, value)

    def snapshot(self) -> bytes:
        return self.child.ask("snapshot")

    def restore(self, snapshot: bytes) -> None:
        if self._closed or not self.child.stop.alive:
            self._start()
        self.child.ask("restore", snapshot)
        self._read_settings()

    def plain_state(self) -> dict[str, Any] | None:
        """All that decides the agent's future, as plain data and numeric arrays. None if it cannot be put so."""
        return self.child.ask("plain_state", seconds=LOAD_SECONDS)

    def take_plain_state(self, state: dict[str, Any]) -> None:
        """For a new agent, made with the source, seed and first settings of the one that gave the state."""
        self.child.ask("take_plain_state", state, seconds=LOAD_SECONDS)
        self._read_settings()

    def _read_settings(self) -> None:
        for name, value in self._call("current_settings").items():
            super().change(name, value)

    def close(self) -> None:
        if self.child.stop.alive and not self._closed:
            _idle.put(self.child)
        self._closed = True


def load_agent(path: Path, source: bytes | None = None) -> type[RemoteLearner]:
    """Run a student's file, and make a learner that describes itself as their class does."""
    path = path.resolve()
    source = read_bytes(path, MAX_BYTES) if source is None else source
    child = Child(path, source)
    try:
        description = child.ask("description", seconds=LOAD_SECONDS)
    except AgentError:
        child.stop()
        raise
    _idle.put(child)
    own = {"name": path.name, "path": path, "source": source, "settings": (*description["settings"], OWN_SEEDS)}
    return type("StudentAgent", (RemoteLearner,), description | own)
