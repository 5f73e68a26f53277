"""The exact values that a learner is estimating, and its distance from them over the run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agents.description import Value
from agents.learners.base import Learner
from agents.planners.base import Among, Planner
from agents.planners.policy_evaluation import PolicyEvaluation
from agents.planners.ties import best_actions, ending_soonest, shared_among
from agents.planners.value_iteration import ValueIteration
from agents.policies import POLICY_SETTING
from agents.settings import EPSILON, GAMMA, explores_by_softmax
from training.engine.jobs import Job, Progress
from training.engine.learning import Learning
from training.engine.loop import FOREVER, Loop, Step, Watch
from training.engine.planning import Planning
from training.engine.sheets import as_array
from worlds.errors import InputError
from worlds.finite import World

POINTS = 200


class SoftValueIteration(ValueIteration):
    """The values of the best ε-greedy policy, which at ε = 0 are the optimal ones. Sutton and Barto, section 5.4."""

    epsilon = 0.0

    @cached_property
    def uniform(self) -> np.ndarray:
        return shared_among(self.offered)

    def back_up(self, Q: np.ndarray, states: Among) -> np.ndarray:
        best = super().back_up(Q, states)
        if not self.epsilon:
            return best
        return (1 - self.epsilon) * best + self.epsilon * self.expected(self.uniform, Q, states)

    def drop_empty_promises(self) -> None:
        if not self.epsilon:  # an agent that explores cannot wait for ever
            super().drop_empty_promises()


class Exact(NamedTuple):
    values: np.ndarray  # shaped like the learner's estimate
    best: np.ndarray  # [s, a] → whether the action is one of the best, as a planner's arrows show them
    as_good: np.ndarray  # the same, but at γ = 1 with every longer way that ties, which is no worse


@dataclass(frozen=True)
class ExactTarget:
    """Which exact values a learner is after. On-policy learners are not after Q*, since they go on exploring."""

    world: World
    gamma: float
    epsilon: float
    policy: Value | None = None  # that a predictor follows
    by_state: bool = False  # whether the learner estimates V, and not Q
    only_a_bound: bool = False  # a softmax policy's own values need not be unique, so the optimal ones stand in

    @classmethod
    def of(cls, world: World, learner: type[Learner], settings: Mapping[str, Value]) -> "ExactTarget":
        known = {"gamma": GAMMA.default, "epsilon": EPSILON.default, **learner.fixed_settings, **settings}
        if "policy" in settings:
            return cls(world, float(known["gamma"]), 0.0, settings["policy"])
        by_state, only_a_bound = learner.tables[0].by == "state", learner.on_policy and explores_by_softmax(known)
        return cls(world, float(known["gamma"]), learner.lasting_epsilon(known), None, by_state, only_a_bound)

    @property
    def name(self) -> str:
        if self.policy:
            return f"the true values, {POLICY_SETTING.shown(self.policy)}"
        if self.only_a_bound:
            return "Q*, not softmax's own values"
        return f"best Q at ε = {self.epsilon:g}" if self.epsilon else "V*" if self.by_state else "Q*"

    def solve(self) -> Job[Exact]:
        planner: Planner
        if self.policy:
            planner = PolicyEvaluation(self.world, {"gamma": self.gamma, "policy": self.policy})
        else:
            planner = SoftValueIteration(self.world, {"gamma": self.gamma})
            planner.epsilon = self.epsilon
        planning = Planning(planner, self.world, 0)
        while not planner.converged:
            if planning.halted:
                raise InputError(planning.halted)
            planning.advance(FOREVER)
            yield Progress("Working out the exact values", planning.sweeps)
        best, by_state = ending_soonest(self.world, planner.Q, self.gamma), self.world.by_state
        as_good = best_actions(planner.Q, tolerance=1e-8) if self.gamma == 1 else best
        values = planner.V if self.policy or self.by_state else planner.Q
        return Exact(by_state(values), by_state(best) > 0, by_state(as_good) > 0)


class ExactError:
    """Observes a run, noting the root-mean-square error at evenly spaced steps."""

    def __init__(self, side: Learning, target: ExactTarget, exact: Exact, steps: int) -> None:
        self.side, self.target, self.exact = side, target, exact
        self.counted = target.world.offered if exact.values.ndim == 2 else target.world.acts_in
        self.covered = 0
        self.stride = 1 << (steps // POINTS).bit_length()
        self.points = [(0, self.size_of_error(np.full(exact.values.shape, side.agent.initial_value)))]

    def errors(self, estimate: np.ndarray) -> np.ndarray:
        return np.subtract(estimate, self.exact.values, out=np.zeros(estimate.shape), where=self.counted)

    def size_of_error(self, estimate: np.ndarray) -> float:
        return float(np.sqrt(np.mean(self.errors(estimate)[self.counted] ** 2)))

    def wrong_states(self, Q: np.ndarray) -> np.ndarray:
        """Where an action that the learner counts as greedy is not one of the best. A table V has none."""
        if Q.ndim == 1:
            return np.zeros(len(Q), bool)
        greedy = Q.max(axis=1, keepdims=True) == Q
        return (greedy & ~self.exact.as_good).any(axis=1) & self.target.world.acts_in

    def watcher(self, side: Loop) -> Watch | None:
        comparable = side.world.numbered_like(self.target.world)

        def watch(step: Step) -> None:
            if step.number == self.covered + 1:
                self.covered = step.number
                if step.number % self.stride == 0 and comparable:
                    estimate = as_array(getattr(side.agent, side.agent.tables[0].attribute))
                    self.points.append((step.number, self.size_of_error(estimate)))
                    if len(self.points) > 2 * POINTS:
                        self.stride *= 2
                        self.points = [point for point in self.points if point[0] % self.stride == 0]

        return watch if side is self.side else None

    def forget_after(self, step: int) -> None:
        self.points = [point for point in self.points if point[0] <= step]
        self.covered = min(self.covered, step)
