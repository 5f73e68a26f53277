"""What a run needs from anything that takes steps."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar, NamedTuple

import numpy as np

from agents.description import Algorithm, Table, Value
from agents.facts import Reason
from agents.state import Opaque, State, restore_attributes, state_of
from training.engine.episodes import EpisodeLog, Episodes
from training.engine.packing import Packed, pack, unpack
from training.engine.record import Record, Recorder, reporting
from training.engine.sheets import Tables, copy_tables
from worlds.errors import InputError
from worlds.finite import World

FOREVER = 1 << 62
NO_ACTION = NO_STATE = -1


class ReplayDiffers(InputError):
    """Replaying did not lead to the state that was noted, so what it shows cannot be trusted."""


@dataclass(slots=True)
class Step:
    """The step just taken. A loop fills the same one in again and again, so copy what you keep."""

    number: int = 0
    s: int = NO_STATE
    a: int = NO_ACTION  # a planner's backup has none
    r: float = 0.0
    s2: int = NO_STATE
    delta: float = 0.0  # the largest error
    reason: Reason = Reason.UNKNOWN
    ending: str | None = None
    around: tuple[float, float, bool] = (0.0, 0.0, False)  # `Learner.values_around`, if a watcher has asked for it


Watch = Callable[[Step], object]  # anything true that it returns stops the run on that step
Watcher = Callable[["Loop"], Watch | None]  # makes the Watch for one side, as that side now stands
Snapshot = tuple[Packed | Opaque, ...]  # for each side, the loop's own state and then its agent's


class Series(NamedTuple):
    """A chart of the log."""

    title: str
    x_label: str
    read: Callable[[Episodes], np.ndarray]
    scales: tuple[str, ...] = ()  # besides linear: those that suit it when it spans a wide range
    averaged_title: str = ""  # once a point stands for several episodes


class Words(NamedTuple):
    """What the controls and the charts call things."""

    episodes: str
    goal: str
    series: tuple[Series, ...]


class Standing(NamedTuple):
    """Where the agent is, and what it has met."""

    agent_at: int | None = None
    next_start: int | None = None  # given between episodes
    met: list[int] | None = None  # in the order of meeting; None where every state is known from the start
    goals: int = 0
    acts_from: int | None = None  # the state in which a person may choose the next action
    path: tuple[int, ...] = ()  # the latest states of the episode
    converged: bool = False


class Loop:
    """One agent at work in one world. The window, the commands and comparisons all call its `advance`."""

    words: Words
    saved: ClassVar[tuple[str, ...]] = ()  # the attributes that a snapshot holds, besides the counts and the agent

    agent: Algorithm
    world: World
    step = 0
    finished = 0  # episodes that have ended
    began = 0  # the step after which the current episode began
    halted: str | None = None  # why no further step can be taken

    def __init__(self, agent: Algorithm, world: World, seed: int) -> None:
        self.agent, self.world, self.seed = agent, world, seed
        self.log = EpisodeLog()
        self.forced: dict[int, int] = {}  # step → the action that a person chose for it

    @classmethod
    def suits(cls, world: World) -> bool:
        raise NotImplementedError

    @property
    def sides(self) -> Sequence["Loop"]:
        return [self]

    @property
    def at_milestone(self) -> bool:
        """Whether playing should pause here."""
        return False

    @property
    def may_stall(self) -> bool:
        """Whether a single step, or a snapshot, could now take long enough for a user to notice."""
        return False

    def advance(self, until: int, last_episode: int = FOREVER, watcher: Watcher | None = None) -> object:
        """Take steps, at most up to step `until` or the end of `last_episode`. Return what stopped it, if a watch."""
        raise NotImplementedError

    def excuse(self, taken: int) -> None:
        """Steps up to this one have been taken before, so nothing may halt the loop short of it."""

    def check_values(self) -> None:
        """Halt if a table holds what no return in this world could be."""

    # Reading

    def tables(self) -> Tables:
        return copy_tables(self.agent, self.agent.tables)

    def row_reader(self, s: int, table: Table | None = None) -> Callable[[], Sequence[float]]:
        """Reads a state's numbers as they then are, in a table of values or else in the estimate."""
        agent, (attribute, by) = self.agent, attrgetter("attribute", "by")(table or self.agent.tables[0])
        if by == "state":
            return lambda: [getattr(agent, attribute)[s]]
        return lambda: getattr(agent, attribute)[s]

    def trace_reader(self, by: str | None = None) -> Callable[[int, int | None], float]:
        """The largest trace that (s, a) has in any table of traces, or in those with these axes if there are any."""
        agent, tables = self.agent, [table for table in self.agent.tables if table.role == "traces"]
        tables = [table for table in tables if table.by == by] or tables

        def read(s: int, a: int | None) -> float:
            largest = 0.0
            for table in tables:
                trace = getattr(agent, table.attribute).get((s, a if table.by == "pair" else None), 0.0)
                if abs(trace) > abs(largest):
                    largest = trace
            return largest

        return read

    def position(self) -> str:
        """Where the run stands, in a few words."""
        raise NotImplementedError

    def standing(self) -> Standing:
        raise NotImplementedError

    def recording(self, record: Record) -> AbstractContextManager[None]:
        return reporting(self.agent, Recorder(self.agent, record, self.tables).note)

    # Changing

    def change_setting(self, name: str, value: Value, side: int = 0) -> None:
        self.agent.change(name, value)

    def change_world(self, world: World) -> None:
        raise InputError(f"{self.world.name} cannot change in the middle of a run.")

    # Rewinding

    def own_state(self) -> State:
        return state_of(self, ("step", "finished", "began", "halted", *self.saved))

    def restore_own(self, state: State) -> None:
        restore_attributes(self, ("step", "finished", "began", "halted", *self.saved), state)

    def snapshot(self) -> Snapshot:
        agent = self.agent.state()
        return pack(self.own_state()), agent if isinstance(agent, Opaque) else pack(agent)

    def restore(self, snapshot: Snapshot, world: World) -> None:
        """`world` is the one that the run began with or was last given, before any change at a set step."""
        own, agent = snapshot
        assert isinstance(own, Packed)
        state = unpack(own)
        self.world = self.in_force(world, state["step"])  # type: ignore[arg-type]
        self.agent.stand_in(self.world)
        self.agent.restore(agent if isinstance(agent, Opaque) else unpack(agent))
        self.restore_own(state)

    def in_force(self, world: World, step: int) -> World:
        """The form of a world that holds after a step. Only a learner's steps count toward its set changes."""
        return world
