"""What the planners share: the values V, and synchronous sweeps over every state."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from agents.description import Algorithm, Line, Setting, Value
from agents.planners.model import Model, best_actions, settled
from agents.settings import GAMMA

OUTCOMES = Line("outcomes", "Q(s,a) ← Σ p·(r + γ·V(s′)), each a", "{s:cell}: {values:actions}")
WALK = Line("move", "when done: walk the policy", "{s:cell} {a:action} {s2:cell}, r = {r}")


class Planner(Algorithm):
    """A sweep computes Q from V and then `back_up` gives the next V. Arrays are Q[a, s] and V[s]."""

    settings: ClassVar[tuple[Setting, ...]] = (GAMMA,)
    gamma: float

    def __init__(self, states: int, settings: Mapping[str, Value]) -> None:
        super().__init__(settings)
        self.V = np.zeros(states)
        self.Q = np.zeros((4, states))
        self.converged = False
        self.improvement_due = False
        self.improvements = 0

    def back_up(self, Q: np.ndarray) -> np.ndarray:
        """Each state's value, from the values of its actions."""
        raise NotImplementedError

    def end_sweep(self, change: float) -> None:
        """Decide what comes next, given the most that any value moved."""
        self.converged = settled(change, self.V)

    def improve(self, model: Model) -> None:
        """Called in place of a sweep while `improvement_due`."""

    def chances(self, Q: np.ndarray) -> np.ndarray:
        """The policy, π[a, s]. Tied actions share the probability."""
        best = best_actions(Q)
        return best / best.sum(axis=0)

    def start_over(self) -> None:
        """The world or γ has changed, so what had settled no longer has."""
        self.converged = False
