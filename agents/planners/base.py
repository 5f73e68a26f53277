"""What the planners share: the values V, sweeps over every state, and when to stop."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.planners.bounds import require_bounded
from agents.planners.ties import best_actions, ending_soonest, shared_among
from agents.settings import GAMMA
from agents.state import Opaque, State
from worlds.finite import World

TOLERANCE = Setting(
    "tolerance", "θ", 0.0, "Stop when no value moves by this much. At 0, each value must settle to 11 digits.", high=1e9
)
TIES = Setting(
    "ties",
    "ties",
    "soonest",
    "Where the best actions could go round in circles, keep those that end the episode soonest, or all.",
    choices=("soonest", "all"),
)
DIGITS = 1e-11
FAINTEST = 1e-316  # below this, a float times γ may round to itself

OUTCOMES = Line(
    "outcomes",
    "Q(s,a) ← Σ p·(r + γ·V(s′)), each a",
    "{values:actions}",
    says="Backing up {s:cell}, from the values that the last sweep left.",
)
SWEEP_OVER = "The sweep is over. The largest change was {change}."
WALK = Line("move", "when done: walk the policy", "{a:action}: r = {r}, s′ = {s2:cell}")


class Planner(Algorithm):
    """A sweep computes Q from V, and then `back_up` gives the next V.

    Arrays are Q[a, s] and V[s], where s counts through `world.states`. Q is −∞ for an action that the state lacks.
    """

    settings: ClassVar[tuple[Setting, ...]] = (GAMMA, TOLERANCE, TIES)
    tables = (Table("Q", "Action values Q"), Table("V", "V", by="state"), Table("chances", "Policy π(a|s)", "policy"))
    derived = ("world", "offered", "idle", "final_policy")

    gamma: float
    tolerance: float
    ties: str

    def __init__(self, world: World, settings: Mapping[str, Value]) -> None:
        super().__init__(settings)
        self.stand_in(world)
        self.V = np.zeros(len(world.states))
        self.Q = np.where(self.offered, 0.0, -np.inf)
        self.converged = False
        self.improvement_due = False
        self.improvements = 0
        self.quiet_sweeps = 0

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        return cls(world, settings)

    def stand_in(self, world: World) -> None:
        if world is not vars(self).get("world"):
            vars(self).pop("idle", None)
            vars(self).pop("final_policy", None)
            self.world, self.offered = world, np.ascontiguousarray(world.offered[world.acts_in].T)

    @cached_property
    def idle(self) -> np.ndarray:
        """At γ = 1: the states that can wander for ever at no cost. Raises if some value has no bound."""
        return self.world.columns[require_bounded(self.world)]

    def back_up(self, Q: np.ndarray) -> np.ndarray:
        """Each state's value, from the values of its actions."""
        raise NotImplementedError

    def expected(self, policy: np.ndarray, Q: np.ndarray) -> np.ndarray:
        """Σ π(a|s)·Q(s,a)."""
        return (policy * (Q if self.offered.all() else np.where(self.offered, Q, 0.0))).sum(axis=0)

    def end_sweep(self, moved: np.ndarray, change: float) -> None:
        """Decide what comes next, given how far each value moved, and the most that any did."""
        self.converged = self.settled(moved, change)

    def settled(self, moved: np.ndarray, change: float) -> bool:
        if self.tolerance:  # past a size of 10,000, rounding alone can move a value by 1e-10
            return change < self.tolerance or (change < 1e-3 and change < 1e-14 * np.abs(self.V).max())
        # One θ cannot suit every state: 300 steps from the goal, a value is 1e-14 at most, and still points the way.
        if change > DIGITS * max(self.V.max(), -self.V.min(), self.world.largest_rewards[1]):
            self.quiet_sweeps = 0
            return False
        # A value on its way to 0 never settles to any digits, so wait only until news has had time to get everywhere.
        self.quiet_sweeps += 1
        return self.quiet_sweeps > 10 * len(moved) or bool((moved <= DIGITS * np.abs(self.V) + FAINTEST).all())

    def improve(self) -> None:
        """Called in place of a sweep while `improvement_due`."""

    def chances(self, Q: np.ndarray) -> np.ndarray:
        """The policy, π[a, s]. Tied actions share the probability."""
        return self.final_policy if self.converged else shared_among(best_actions(Q))

    @cached_property
    def final_policy(self) -> np.ndarray:
        best = best_actions(self.Q)
        return shared_among(ending_soonest(self.world, best) if self.ties == "soonest" else best)

    def start_over(self) -> None:
        """The world or a setting has changed, so what had settled no longer has."""
        self.converged, self.quiet_sweeps = False, 0
        vars(self).pop("final_policy", None)

    def restore(self, state: State | Opaque) -> None:
        Q, ties = self.Q, self.ties
        super().restore(state)
        if ties != self.ties or not np.array_equal(Q, self.Q):  # it is slow to work out on a large map
            vars(self).pop("final_policy", None)
