"""What an experiment can measure in a run. A new measure is a class here, and a name in the list at the end."""

from functools import lru_cache
from math import dist, inf, sqrt
from typing import ClassVar

import numpy as np

from agents.description import Algorithm
from agents.learners.base import Learner
from training.analysis.exact import Exact, ExactTarget
from training.analysis.greedy import MOST_STATES, greedy_path_length, policy_value
from training.engine.jobs import finish
from training.engine.learning import Learning
from training.engine.loop import Step
from training.engine.sheets import as_array
from worlds.errors import InputError, nearest
from worlds.finite import World

NEARLY_SHORTEST = 1.2


class Quantity:
    """How charts, files and people speak of a measure."""

    name: ClassVar[str]
    title: ClassVar[str]
    bounds: ClassVar[tuple[float, float]] = (-inf, inf)
    is_share: ClassVar[bool] = False
    lower_is_better: ClassVar[bool] = False
    scales: ClassVar[tuple[str, ...]] = ()  # besides linear: those that suit it when it spans a wide range


class Measure(Quantity):
    """Follows one run, and afterwards gives a number for each of its episodes, or for each of its steps."""

    sees_steps: ClassVar[bool] = False

    def __init__(self, loop: Learning) -> None:
        self.loop = loop

    @classmethod
    def require(cls, algorithm: type[Algorithm], world: World) -> None:
        """Raise InputError if it cannot be measured for this agent in this world."""

    def see(self, step: Step) -> None:
        """Called after every step, if `sees_steps` asks for that."""

    def by_episode(self) -> np.ndarray:
        raise NotImplementedError

    def by_step(self) -> np.ndarray:
        """That of the latest episode to have ended, and NaN before the first."""
        ended = np.searchsorted(self.loop.log.listed.last_steps, np.arange(1, self.loop.step + 1), side="right")
        return np.append(np.nan, self.by_episode())[ended]


class Reading(Measure):
    """A measure of the agent as it stands, which is read at each point of the axis."""

    def __init__(self, loop: Learning) -> None:
        super().__init__(loop)
        self.readings: list[float] = []

    def read(self) -> float:
        raise NotImplementedError

    def by_episode(self) -> np.ndarray:
        return np.array(self.readings, float)

    def by_step(self) -> np.ndarray:
        return self.by_episode()


class Return(Measure):
    name, title, scales = "return", "Return", ("symlog",)

    def by_episode(self) -> np.ndarray:
        return np.array(self.loop.log.listed.returns)


class Steps(Measure):
    name, title, scales = "steps", "Steps", ("log",)
    bounds, lower_is_better = (1, inf), True

    def by_episode(self) -> np.ndarray:
        return np.diff(self.loop.log.listed.last_steps, prepend=0)


class Episodes(Reading):
    name, title, bounds = "episodes", "Episodes so far", (0, inf)

    def read(self) -> float:
        return self.loop.finished


class CumulativeReward(Measure):
    name, title, sees_steps = "cumulative-reward", "Reward so far", True

    def __init__(self, loop: Learning) -> None:
        super().__init__(loop)
        self.rewards: list[float] = []

    def see(self, step: Step) -> None:
        self.rewards.append(step.r)

    def by_episode(self) -> np.ndarray:
        return np.cumsum(self.loop.log.listed.returns)

    def by_step(self) -> np.ndarray:
        return np.cumsum(self.rewards)


class BestAction(Measure):
    name, title, sees_steps = "best-action", "First action is optimal", True
    bounds, is_share = (0, 1), True

    def __init__(self, loop: Learning) -> None:
        super().__init__(loop)
        self.was_best: list[bool] = []
        self.world: World | None = None

    def see(self, step: Step) -> None:
        if step.number == self.loop.began + 1:
            if self.loop.world is not self.world:
                self.world, self.as_good = self.loop.world, _optimal(self.loop).as_good
            self.was_best.append(self.as_good[step.s, step.a])

    def by_episode(self) -> np.ndarray:
        return np.array(self.was_best[: self.loop.finished], float)


class OtherAction(BestAction):
    name, title, lower_is_better = "other-action", "First action is not optimal", True

    def by_episode(self) -> np.ndarray:
        return 1 - super().by_episode()


class RmsError(Reading):
    name, title = "rms-error", "RMS error"
    bounds, lower_is_better = (0, inf), True

    world: World | None = None

    def read(self) -> float:
        return self.of(_estimate(self.loop.agent))

    def of(self, estimate: np.ndarray) -> float:
        if self.loop.world is not self.world:
            self.world = self.loop.world
            self.counted, self.exact = _counted_values(_target(self.loop))
        return dist(estimate[self.counted].tolist(), self.exact) / sqrt(len(self.exact))


class GreedyReturn(Reading):
    name, title, scales = "greedy-return", "The greedy policy's value", ("symlog",)

    known: tuple[World, bytes] | None = None  # the world and the policy that `value` is of

    @classmethod
    def require(cls, algorithm: type[Algorithm], world: World) -> None:
        _require_action_values(cls, algorithm)
        if (states := len(world.states)) > MOST_STATES:
            raise InputError(f"{cls.name} is limited to {MOST_STATES:,} states, and {world.name} has {states:,}.")

    def read(self) -> float:
        loop, world = self.loop, self.loop.world
        greedy = _greedy(loop)
        if self.known != (world, greedy.tobytes()):
            self.known = world, greedy.tobytes()
            self.value = policy_value(world, greedy, _target(loop).gamma, loop.agent.max_steps or loop.usual_steps)
        return self.value


class Updates(Reading):
    name, title = "updates", "Updates so far"
    bounds, lower_is_better = (0, inf), True

    def read(self) -> float:
        return self.loop.agent.updates


class UpdatesToSolve(Updates):
    """Stops counting once the greedy path is nearly as short as the optimal one."""

    name, title = "updates-to-solve", "Updates until the greedy path is short"

    solved = False

    @classmethod
    def require(cls, algorithm: type[Algorithm], world: World) -> None:
        _require_action_values(cls, algorithm)

    def read(self) -> float:
        if self.solved:
            return self.readings[-1]
        world = self.loop.world
        shortest = greedy_path_length(world, _optimal(self.loop).best)
        self.solved = greedy_path_length(world, _greedy(self.loop)) <= NEARLY_SHORTEST * shortest < inf
        return super().read()


def _require_action_values(measure: type[Measure], algorithm: type[Algorithm]) -> None:
    if algorithm.tables[0].by != "pair":
        raise InputError(f"{algorithm.name} learns no action values, so it has no {measure.name} to measure.")


def _estimate(agent: Learner) -> np.ndarray:
    return as_array(getattr(agent, agent.tables[0].attribute))


def _greedy(loop: Learning) -> np.ndarray:
    """[s, a] → whether the action has its state's highest value."""
    Q = np.where(loop.world.offered, _estimate(loop.agent), -inf)
    return (Q.max(axis=1, keepdims=True) == Q) & loop.world.offered


def _target(loop: Learning) -> ExactTarget:
    return ExactTarget.of(loop.world, type(loop.agent), loop.agent.current_settings())


def _optimal(loop: Learning) -> Exact:
    return _solved(ExactTarget(loop.world, _target(loop).gamma, 0.0))


@lru_cache(maxsize=64)
def _solved(target: ExactTarget) -> Exact:
    return finish(target.solve())


@lru_cache(maxsize=64)
def _counted_values(target: ExactTarget) -> tuple[np.ndarray, list[float]]:
    """Which entries of an estimate count toward its error, and their exact values."""
    values = _solved(target).values
    counted = target.world.offered if values.ndim == 2 else target.world.acts_in
    return counted, values[counted].tolist()


MEASURES: dict[str, type[Measure]] = {
    measure.name: measure
    for measure in (
        Return,
        Steps,
        RmsError,
        BestAction,
        OtherAction,
        GreedyReturn,
        CumulativeReward,
        Episodes,
        Updates,
        UpdatesToSolve,
    )
}


def find_measure(name: str) -> type[Measure]:
    if name not in MEASURES:
        raise InputError(f"There is no measure called {name}. {nearest(name, MEASURES)}")
    return MEASURES[name]
