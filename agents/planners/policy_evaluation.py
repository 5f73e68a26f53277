"""Iterative policy evaluation: what a given policy is worth. Sutton and Barto, section 4.1."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from agents.description import Line, Value
from agents.planners.base import OUTCOMES, SWEEP, SWEEP_OVER, TIES, TOLERANCE, WALK, Among, Planner
from agents.planners.bounds import require_bounded_under
from agents.policies import POLICY_SETTING, chances_of
from agents.settings import GAMMA
from agents.state import Opaque, State
from worlds.finite import World


class PolicyEvaluation(Planner):
    name = "policy-evaluation"
    title = "Policy evaluation"
    summary = "Sweeps the states, giving each the value of its actions in the shares of a given policy."
    settings = (GAMMA, POLICY_SETTING, SWEEP, TOLERANCE, TIES)
    derived = (*Planner.derived, "given")
    evaluates = True
    pseudocode = (
        OUTCOMES,
        Line("backup", "V(s) ← Σ π(a|s)·Q(s,a)", "was {old}, now {new}").as_headline(),
        Line("sweep", "after a sweep: stop if Δ < θ", "Δ = {change}", says=SWEEP_OVER),
        replace(WALK, code="when done: walk the greedy policy"),
    )

    policy: str

    def __init__(self, world: World, settings: Mapping[str, Value]) -> None:
        super().__init__(world, settings)
        self.read_policy()

    def back_up(self, Q: np.ndarray, states: Among) -> np.ndarray:
        return self.expected(self.given, Q, states)

    def chances(self, Q: np.ndarray) -> np.ndarray:
        return self.given

    def read_policy(self) -> None:
        self.given = chances_of(self.world, self.policy, self.gamma)

    def check_bounds(self) -> None:
        if self.gamma == 1:
            require_bounded_under(self.world, self.world.by_state(self.given) > 0)

    def check_change(self, world: World, settings: Mapping[str, Value]) -> None:
        chances_of(world, settings["policy"], float(settings["gamma"]))  # at γ = 1 there may be no optimal policy

    def start_over(self) -> None:
        super().start_over()
        self.read_policy()

    def restore(self, state: State | Opaque) -> None:
        super().restore(state)
        self.read_policy()
