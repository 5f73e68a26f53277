"""Policy iteration: evaluate a policy, then make it greedy. Sutton and Barto, section 4.3."""

from collections.abc import Mapping

import numpy as np

from agents.description import Line, Setting, Value
from agents.planners.base import OUTCOMES, WALK, Planner
from agents.planners.model import Model, best_actions, settled
from agents.settings import GAMMA

EVALUATION_SWEEPS = Setting(
    "evaluation-sweeps", "sweeps", 100, "The most sweeps spent on a policy before it is improved.", low=1, high=100_000
)


class PolicyIteration(Planner):
    name = "policy-iteration"
    title = "Policy iteration"
    summary = "Works out what its policy is worth, then improves the policy, in turns."
    settings = (GAMMA, EVALUATION_SWEEPS)
    pseudocode = (
        OUTCOMES,
        Line("backup", "V(s) ← Σ π(a|s)·Q(s,a)", "{old} → {new}"),
        Line("sweep", "sweep until Δ < 1e-10, or the limit", "Δ = {change}"),
        Line("improve", "π ← greedy; stop if nothing gains", "{changed} cells changed; best gain {gain}"),
        WALK,
    )

    evaluation_sweeps: int

    def __init__(self, states: int, settings: Mapping[str, Value]) -> None:
        super().__init__(states, settings)
        self.policy = np.full((4, states), 0.25)
        self.evaluated = 0

    def chances(self, Q: np.ndarray) -> np.ndarray:
        return super().chances(Q) if self.converged else self.policy

    def back_up(self, Q: np.ndarray) -> np.ndarray:
        return (self.policy * Q).sum(axis=0)

    def end_sweep(self, change: float) -> None:
        self.evaluated += 1
        self.improvement_due = settled(change, self.V) or self.evaluated >= self.evaluation_sweeps

    def improve(self, model: Model) -> None:
        old = self.policy
        if self.gamma == 1:  # undiscounted, never ending is worth 0, which no single step of lookahead reveals
            self.V[model.idle] = np.maximum(self.V[model.idle], 0)
        self.Q = model.action_values(self.V, self.gamma)
        best = best_actions(self.Q, tolerance=1e-15)
        self.policy = best / best.sum(axis=0)
        # Stopping on the gain, not on an unchanged policy, keeps ties that come and go from making it cycle.
        gain = float(np.abs(self.Q.max(axis=0) - self.V).max())
        self.converged = settled(gain, self.V)
        self.improvement_due, self.evaluated = False, 0
        self.improvements += 1
        if self.note:
            self.note("improve", changed=int((self.policy != old).any(axis=0).sum()), gain=gain)

    def start_over(self) -> None:
        super().start_over()
        if self.policy.shape != self.Q.shape:
            self.policy = np.full(self.Q.shape, 0.25)
