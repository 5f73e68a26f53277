"""What a lesson can read off a run for its answer, such as a value, a count, or which agent has the most."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

import numpy as np

from agents.bandits.base import Strategy
from agents.description import Algorithm
from agents.facts import Error, Move, Pull
from agents.learners.base import Learner
from agents.planners.base import Planner
from training.analysis.greedy import greedy_path_length
from training.analysis.measures import RmsError
from training.engine.learning import Learning
from training.engine.loop import Loop
from training.engine.planning import Planning
from training.engine.pulling import Pulling
from training.engine.record import Record
from training.engine.run import Run
from training.engine.sheets import Numbers, Tables, Traces

BEST = "best"
RECENT_EPISODES = 100


class Actions(NamedTuple):
    """Several, if they tie."""

    names: tuple[str, ...]


class Agents(NamedTuple):
    """Several, if they tie."""

    sides: tuple[int, ...]
    all_tie: bool


Found = float | Actions | Agents | None  # None where there is nothing to read yet


class Count(NamedTuple):
    """A number about one agent, and the kinds of agent that have it."""

    read: Callable[[Loop, Record | None], float | None]
    families: tuple[type[Algorithm], ...] = (Learner,)


def _recent(side: Loop, column: int, episodes: int) -> float | None:
    numbers = side.log.listed.columns(side.finished)[column][-episodes:]
    return float(numbers.mean()) if len(numbers) else None


def _reward(_: Loop, record: Record | None) -> float | None:
    paid = record and (record.first(Move) or record.first(Pull))
    return paid.r if paid else None


def _delta(_: Loop, record: Record | None) -> float | None:
    error = record and record.first(Error)
    return error.delta if error else None


def _tables(side: Loop, record: Record | None) -> Tables:
    """Those on show, which in a step that is half done are not the agent's latest."""
    return record.tables if record and record.tables else side.tables()


def _changed(side: Loop, record: Record | None) -> float:
    assert isinstance(side, Learning)
    estimate, world = _tables(side, record).estimate.array, side.world
    return int(
        np.count_nonzero(estimate[world.offered if estimate.ndim == 2 else world.acts_in] != side.agent.initial_value)
    )


def _path(side: Loop, record: Record | None) -> float | None:
    tables, world = _tables(side, record), side.world
    if tables.chosen is None and tables.estimate.table.by == "state":
        return None
    length = greedy_path_length(world, tables.best(np.arange(world.size)) & world.offered)
    return length if isfinite(length) else None


def _error(side: Loop, record: Record | None) -> float | None:
    return RmsError(side).of(_tables(side, record).estimate.array) if isinstance(side, Learning) else None


COUNTS = {
    "step": Count(lambda side, _: side.step, (Algorithm,)),
    "reward": Count(_reward, (Learner, Strategy)),
    "delta": Count(_delta),
    "episodes": Count(lambda side, _: side.finished),
    "goals": Count(lambda side, _: side.standing().goals, (Learner, Strategy)),
    "steps": Count(lambda side, _: _recent(side, 0, 1)),
    "return": Count(lambda side, _: _recent(side, 1, 1)),
    "mean-return": Count(lambda side, _: _recent(side, 1, RECENT_EPISODES)),
    "changed": Count(_changed),
    "path": Count(_path, (Learner, Planner)),
    "error": Count(_error),
    "sweeps": Count(lambda side, _: side.sweeps if isinstance(side, Planning) else None, (Planner,)),
    "regret": Count(lambda side, _: side.regret if isinstance(side, Pulling) else None, (Strategy,)),
}


@dataclass(frozen=True)
class Reading:
    """One of COUNTS, or with a state: the BEST actions there, or an entry of the table that is named."""

    name: str
    state: int | None = None
    action: int | None = None
    side: int = 0
    pick: Callable[[list[float]], float] | None = None  # max or min, to ask which agent, and not how much

    def read(self, run: Run) -> Found:
        if self.name == BEST:
            side, record = _side_of(run, self.side)
            best = _tables(side, record).best([self.state or 0])[0]
            return Actions(tuple(side.world.actions[a] for a in side.world.actions_of(self.state or 0) if best[a]))
        if not self.pick:
            return self._number(run, self.side)
        numbers = {side: n for side in range(len(run.loop.sides)) if (n := self._number(run, side)) is not None}
        sides = tuple(side for side, number in numbers.items() if number == self.pick([*numbers.values()]))
        return Agents(sides, len(sides) == len(run.loop.sides)) if sides else None

    def _number(self, run: Run, index: int) -> float | None:
        side, record = _side_of(run, index)
        if self.state is None:
            return COUNTS[self.name].read(side, record)
        sheets = (sheet for sheet in _tables(side, record).sheets if isinstance(sheet, Numbers | Traces))
        return next(sheet for sheet in sheets if sheet.table.attribute == self.name).at(self.state, self.action)


def _side_of(run: Run, index: int) -> tuple[Loop, Record | None]:
    return run.loop.sides[index], run.records[index] if run.records else None
