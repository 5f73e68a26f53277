"""What a run needs from anything that takes steps."""

import pickle
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple

import numpy as np

from agents.description import Algorithm, Table, Value
from training.engine.episodes import EpisodeLog
from training.engine.record import Record, recording

FOREVER = 1 << 62
DRIVEN = "driven"
WORTH_PACKING = 600_000  # bytes; smaller snapshots fit the history's budget as they are

# Called after each step with (step, s, a, r, s′, δ, why a was chosen, how the episode ended or None).
# Anything true that it returns stops the run on that step.
Watch = Callable[[int, int, int, float, int, float, str, str | None], Any]
Watcher = Callable[[Any], Watch | None]  # makes the Watch for one side of a process, as that side now stands


class Words(NamedTuple):
    """What the controls call things."""

    episodes: str
    goal: str


@dataclass(frozen=True)
class Tables:
    """A copy of what an agent knows. Arrays have a row for each cell of the map, or for each arm."""

    Q: np.ndarray
    panels: Sequence[tuple[Table, Any]] = ()
    traces: dict[tuple[int, int], float] = field(default_factory=dict)
    V: np.ndarray | None = None
    policy: np.ndarray | None = None  # given where the arrows are not simply the greedy actions

    def dense_traces(self) -> Any:
        dense = np.zeros(self.Q.shape)
        for pair, trace in self.traces.items():
            dense[pair] = trace
        return dense


class Loop:
    words: Words
    saved: ClassVar[tuple[str, ...]] = ()  # the attributes that a snapshot holds, besides the agent and the world

    agent: Any
    world: Any
    step = 0
    finished = 0  # episodes that have ended
    began = 0  # the step after which the current episode began
    halted: str | None = None  # why no further step can be taken
    at_milestone = False  # whether playing should pause here

    def __init__(self, agent: Algorithm, world: Any) -> None:
        self.agent, self.world = agent, world
        self.log = EpisodeLog()
        self.forced: dict[int, int] = {}  # step → the action that a person chose for it

    @property
    def sides(self) -> Sequence["Loop"]:
        return [self]

    @property
    def may_stall(self) -> bool:
        """Whether a single step, or a snapshot, could now take long enough for a user to notice."""
        return False

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> Any:
        """Take steps, at most up to step `until` or the end of `last_episode`. Return what stopped it, if a watch."""
        raise NotImplementedError

    def tables(self) -> Tables:
        raise NotImplementedError

    def row(self, s: int) -> Sequence[float]:
        """Q(s,·), as it is now."""
        raise NotImplementedError

    def trace(self, s: int, a: int) -> float:
        return 0.0

    def position(self) -> str:
        """Where the run stands, in a few words."""
        raise NotImplementedError

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        self.agent.change(name, value)

    def change_world(self, world: Any) -> None:
        raise NotImplementedError

    def recording(self, record: Record) -> AbstractContextManager[None]:
        return recording(self.agent, record, [], self.tables)

    def snapshot(self) -> tuple[Any, int]:
        """The state, and its size in bytes."""
        own = pickle.dumps({name: getattr(self, name) for name in ("step", "finished", "began", "halted", *self.saved)})
        agent = self.agent.snapshot()
        if packed := len(agent) > WORTH_PACKING:
            agent = zlib.compress(agent, 1)
        return (self.world, own, agent, packed), len(own) + len(agent)

    def restore(self, snapshot: Any) -> None:
        self.world, own, agent, packed = snapshot
        for name, value in pickle.loads(own).items():
            setattr(self, name, value)
        self.agent.restore(zlib.decompress(agent) if packed else agent)

    def fingerprint(self) -> str:
        """A hash of where the run stands and what it has learned. Saved runs hold it, so it must never change."""
        digest = sha256()
        for side in self.sides:
            digest.update(f"{side.step} {side.finished} {side.began}".encode())
            digest.update((side.tables().Q + 0.0).astype("<f8").tobytes())  # adding 0.0 turns −0.0 into 0.0
        return digest.hexdigest()[:32]
