"""The exact values that a learner is estimating, and its distance from them over the run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agents.description import Value
from agents.learners.base import Learner
from agents.planners.model import Model, best_actions, settled
from agents.settings import EPSILON, GAMMA
from training.engine.jobs import Job, Progress
from training.engine.learning import Learning
from training.engine.loop import Loop, Watch
from training.engine.planning import MOST_SWEEPS
from worlds.errors import InputError
from worlds.grid import World

POINTS = 200


def exact_values(world: World, gamma: float, epsilon: float) -> Job[np.ndarray]:
    """Q[cell, a] of the best ε-greedy policy, which at ε = 0 is Q*. Sutton and Barto, section 5.4."""
    model = Model(world)
    if gamma == 1:
        _ = model.idle
    V = np.zeros(model.size)
    for sweep in range(MOST_SWEEPS):
        Q = model.action_values(V, gamma)
        old, V = V, (1 - epsilon) * Q.max(axis=0) + epsilon * Q.mean(axis=0)
        if settled(float(np.abs(V - old).max()), V):
            return model.by_cell(Q)
        yield Progress("Working out the exact values", sweep)
    raise InputError(f"The exact values still move after {MOST_SWEEPS:,} sweeps. Use a smaller gamma.")


@dataclass(frozen=True)
class ExactTarget:
    """Which exact values a learner is after. On-policy learners are not after Q*, since they go on exploring."""

    world: World
    gamma: float
    epsilon: float

    @classmethod
    def of(cls, world: World, learner: type[Learner], settings: Mapping[str, Value]) -> "ExactTarget":
        known = {
            "gamma": GAMMA.default,
            "epsilon": EPSILON.default,
            **getattr(learner, "fixed_settings", {}),
            **settings,
        }
        return cls(world, float(known["gamma"]), float(known["epsilon"]) if learner.on_policy else 0.0)

    @property
    def name(self) -> str:
        return f"best Q at ε = {self.epsilon:g}" if self.epsilon else "Q*"


class ExactError:
    """Observes a run, noting the root-mean-square error at evenly spaced steps."""

    def __init__(self, side: Learning, question: ExactTarget, Q: np.ndarray, steps: int) -> None:
        self.side, self.question, self.Q = side, question, Q
        self.best = best_actions(Q.T, tolerance=1e-8).T
        self.covered = 0
        self.stride = 1 << (steps // POINTS).bit_length()
        self.points = [(0, self.error(np.full(Q.shape, side.agent.initial_q)))]

    def error(self, Q: np.ndarray) -> float:
        return float(np.sqrt(np.mean((Q - self.Q)[self.question.world.standable] ** 2)))

    def wrong_cells(self, Q: np.ndarray) -> np.ndarray:
        """Where an action that the learner counts as greedy is not one of the best."""
        greedy = Q.max(axis=1, keepdims=True) == Q
        return (greedy & ~self.best).any(axis=1) & self.question.world.standable

    def watcher(self, side: Loop) -> Watch | None:
        comparable = (side.world.rows, side.world.cols) == (self.question.world.rows, self.question.world.cols)

        def watch(step: int, *_: object) -> None:
            if step == self.covered + 1:
                self.covered = step
                if step % self.stride == 0 and comparable:
                    self.points.append((step, self.error(self.side.values())))
                    if len(self.points) > 2 * POINTS:
                        self.stride *= 2
                        self.points = [point for point in self.points if point[0] % self.stride == 0]

        return watch if side is self.side else None

    def forget_after(self, step: int) -> None:
        self.points = [point for point in self.points if point[0] <= step]
        self.covered = min(self.covered, step)
