"""A learner that stands in for a student's agent, and passes each call to the process where that agent runs."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, ClassVar

from agents.description import Algorithm, Note, Value
from agents.learners.base import Learner
from agents.settings import ALPHA, EPSILON, GAMMA, INITIAL_Q, MAX_STEPS
from training.students.faults import AgentError
from worlds.textfile import read_bytes

CALL_SECONDS = 5.0
LOAD_SECONDS = 15.0
GRACE_SECONDS = 15.0  # for starting up, and for a child too stuck to report its own time-out
MAX_BYTES = 1_000_000


def _serve(*arguments: Any) -> None:
    from training.students.host import serve

    serve(*arguments)


class Child:
    def __init__(self, path: Path, source: bytes) -> None:
        context = get_context("spawn")
        self.name = path.name
        self.pipe, their_pipe = context.Pipe()
        lifeline, self._our_end = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(their_pipe, lifeline, path, source), daemon=True)
        self.process.start()
        self.stop = weakref.finalize(self, self.process.kill)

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
    idle_children: ClassVar[list[Child]]

    def __init__(self, states: int, settings: Mapping[str, Value], seed: int = 0) -> None:
        self._tables: dict[str, Any] = {}
        for setting in (ALPHA, GAMMA, EPSILON, INITIAL_Q, MAX_STEPS):
            setattr(self, setting.attribute, self.fixed_settings.get(setting.name, setting.default))
        Algorithm.__init__(self, settings)
        self.reason = ""
        self._creation = states, dict(settings), seed
        self._start()

    @classmethod
    def source_of(cls) -> AgentFile:
        return AgentFile(cls.path, cls.source)

    def _start(self) -> None:
        self.child = self.idle_children.pop() if self.idle_children else Child(self.path, self.source)
        self.child.ask("create", *self._creation, seconds=LOAD_SECONDS)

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
        if not self.child.stop.alive:
            self._start()
        self.child.ask("restore", snapshot)
        for name, value in self._call("current_settings").items():
            super().change(name, value)

    def close(self) -> None:
        if self.child.stop.alive and not self.idle_children:
            self.idle_children.append(self.child)
        elif self.child not in self.idle_children:
            self.child.stop()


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
    own = {"name": path.name, "path": path, "source": source, "idle_children": [child]}
    return type("StudentAgent", (RemoteLearner,), description | own)
