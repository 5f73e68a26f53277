"""Policy iteration: evaluate a policy, then make it greedy. Sutton and Barto, section 4.3."""

from collections.abc import Mapping

import numpy as np

from agents.description import Line, Setting, Value
from agents.planners.base import OUTCOMES, SWEEP, SWEEP_OVER, TIES, TOLERANCE, WALK, Among, Planner
from agents.planners.ties import best_actions, shared_among, without_dust
from agents.settings import GAMMA
from worlds.finite import World

EVALUATION_SWEEPS = Setting(
    "evaluation-sweeps", "sweeps", 100, "The most sweeps spent on a policy before it is improved.", low=1, high=100_000
)
IMPROVING = "Improving the policy: each state takes the actions that now look best."


class PolicyIteration(Planner):
    name = "policy-iteration"
    title = "Policy iteration"
    summary = "Works out what its policy is worth, then improves the policy, in turns."
    settings = (GAMMA, EVALUATION_SWEEPS, SWEEP, TOLERANCE, TIES)
    evaluates = True
    pseudocode = (
        OUTCOMES,
        Line("backup", "V(s) ← Σ π(a|s)·Q(s,a)", "was {old}, now {new}").as_headline(),
        Line("sweep", "sweep until Δ < θ, or the limit", "Δ = {change}", says=SWEEP_OVER),
        Line(
            "improve", "π ← greedy; stop if nothing gains", "{changed} changed; best gain {gain}", says=IMPROVING
        ).as_headline(),
        WALK,
    )

    evaluation_sweeps: int

    def __init__(self, world: World, settings: Mapping[str, Value]) -> None:
        super().__init__(world, settings)
        self.policy = shared_among(self.offered)
        self.evaluated = 0

    def chances(self, Q: np.ndarray) -> np.ndarray:
        return self.final_policy if self.converged else self.policy

    def back_up(self, Q: np.ndarray, states: Among) -> np.ndarray:
        return self.expected(self.policy, Q, states)

    def end_sweep(self, moved: np.ndarray, change: float) -> None:
        self.evaluated += 1
        self.improvement_due = self.settled(moved, change) or self.evaluated >= self.evaluation_sweeps

    def improve(self) -> None:
        old = self.policy
        if self.gamma == 1:  # undiscounted, never ending is worth 0, which no single step of lookahead reveals
            self.lift_idle_values()
        self.Q = self.world.look_ahead(self.V, self.gamma)
        ranked = self.Q if self.tolerance else without_dust(self.Q)
        self.policy = shared_among(best_actions(ranked, tolerance=1e-15))
        if self.quiet_sweeps and old[~best_actions(ranked)].any():
            self.quiet_sweeps = 0  # news is still travelling, perhaps only one state with each improvement
        # Stopping on the gain, not on an unchanged policy, keeps ties that come and go from making it cycle.
        gains = np.abs(self.Q.max(axis=0) - self.V)
        self.converged = self.settled(gains, gain := float(gains.max()))
        changed = int((self.policy != old).any(axis=0).sum())
        if not (changed or self.converged or self.tolerance):  # sweeps alone would never bring these all the way to 0
            self.lift_idle_values()
        self.drop_empty_promises()
        self.improvement_due, self.evaluated = False, 0
        self.improvements += 1
        if self.note:
            self.note("improve", changed=changed, gain=gain)

    def start_over(self) -> None:
        super().start_over()
        if self.policy.shape != self.offered.shape or self.policy[~self.offered].any():
            self.policy = shared_among(self.offered)
