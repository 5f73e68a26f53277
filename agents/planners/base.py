"""What the planners share: the values V, sweeps over every state, and when to stop."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from agents.description import Algorithm, Line, Setting, Table, Value
from agents.planners.bounds import hopeless_states, idle_states, require_bounded
from agents.planners.in_place import InPlace
from agents.planners.ties import SMALLEST, best_actions, ending_soonest, shared_among
from agents.settings import GAMMA
from agents.state import Opaque, State
from worlds.errors import InputError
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
SWEEP = Setting(
    "sweep",
    "sweep",
    "two-array",
    "A backup reads the values that the last sweep left, or the newest ones.",
    choices=("two-array", "in-place"),
)
MOST_SWEEPS = 200_000
DIGITS = 1e-11

Among = slice | np.ndarray  # some of the states, as places in V

OUTCOMES = Line(
    "outcomes",
    "Q(s,a) ← Σ p·(r + γ·V(s′)), each a",
    "{values:actions}",
    says="Backing up {s:cell}, from the values of what can follow it.",
)
SWEEP_OVER = "The sweep is over. The largest change was {change}."
WALK = Line("move", "when done: walk the policy", "{a:action}: r = {r}, s′ = {s2:cell}")


class Planner(Algorithm):
    """A sweep computes Q from V, and then `back_up` gives the next V.

    Arrays are Q[a, s] and V[s], where s counts through `world.states`. Q is −∞ for an action that the state lacks.
    """

    settings: ClassVar[tuple[Setting, ...]] = (GAMMA, SWEEP, TOLERANCE, TIES)
    tables = (Table("Q", "Action values Q"), Table("V", "V", by="state"), Table("chances", "Policy π(a|s)", "policy"))
    derived: ClassVar[tuple[str, ...]] = ("world", "offered", "idle", "in_place", "final_policy")
    evaluates: ClassVar[bool] = False  # whether its sweeps value a policy other than the greedy one

    gamma: float
    sweep: str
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
            for name in ("idle", "in_place", "final_policy"):
                vars(self).pop(name, None)
            self.world, self.offered = world, np.ascontiguousarray(world.offered[world.acts_in].T)

    @cached_property
    def idle(self) -> np.ndarray:
        """The places in V of the states that can wander for ever at no cost, and so are worth at least 0."""
        return self.world.columns[idle_states(self.world)]

    @cached_property
    def in_place(self) -> InPlace:
        return InPlace(self.world)

    def swept(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and V as the next sweep will leave them."""
        if self.sweep == "in-place":
            return self.in_place.sweep(self.V, self.gamma, self.back_up)
        Q = self.world.look_ahead(self.V, self.gamma)
        return Q, self.back_up(Q, slice(None))

    def take_sweep(self, Q: np.ndarray, V: np.ndarray) -> tuple[np.ndarray, float]:
        """Keep what `swept` gave. Returns how far each value moved, and the most that any did."""
        moved = V - self.V
        change = float(np.abs(moved, out=moved).max())
        self.Q, self.V = Q, V
        self.end_sweep(moved, change)
        return moved, change

    def solve(self) -> Self:
        """Sweep until nothing moves, with no one watching."""
        self.check_bounds()
        for _ in range(MOST_SWEEPS):
            self.take_sweep(*self.swept())
            if self.converged:
                return self
        raise InputError(f"The values still move after {MOST_SWEEPS:,} sweeps. Use a smaller gamma.")

    def check_bounds(self) -> None:
        """Raise InputError if some value is infinite."""
        if self.gamma == 1:
            require_bounded(self.world)

    def back_up(self, Q: np.ndarray, states: Among) -> np.ndarray:
        """The values of some states, from the values of their actions. Q has columns for those states alone."""
        raise NotImplementedError

    def expected(self, policy: np.ndarray, Q: np.ndarray, states: Among) -> np.ndarray:
        """Σ π(a|s)·Q(s,a), where `policy` covers every state."""
        policy, offered = policy[:, states], self.offered[:, states]
        if not offered.all():
            Q = np.where(offered, Q, 0.0)
        total = policy[0] * Q[0]
        for a in range(1, len(Q)):  # a row at a time stays in the processor's cache
            total += policy[a] * Q[a]
        return total

    def end_sweep(self, moved: np.ndarray, change: float) -> None:
        """Decide what comes next, given how far each value moved, and the most that any did."""
        self.converged = self.settled(moved, change)

    def settled(self, moved: np.ndarray, change: float) -> bool:
        if self.tolerance:  # past a size of 10,000, rounding alone can move a value by 1e-10
            return change < self.tolerance or (change < 1e-3 and change < 1e-14 * float(np.abs(self.V).max()))
        # One θ cannot suit every state: 300 steps from the goal, a value is 1e-14 at most, and still points the way.
        if change > DIGITS * max(self.V.max(), -self.V.min(), self.world.largest_rewards[1]) + SMALLEST:
            self.quiet_sweeps = 0
            return False
        # A value on its way to 0 never settles to any digits, so wait only until news has had time to get everywhere.
        self.quiet_sweeps += 1
        if self.quiet_sweeps > 2000 + 10 * len(moved):
            return True
        # Most sweeps fail on a sample, which is quicker to check.
        return all((moved[::n] <= DIGITS * np.abs(self.V[::n]) + SMALLEST).all() for n in (61, 1))

    def improve(self) -> None:
        """Called in place of a sweep while `improvement_due`."""

    def chances(self, Q: np.ndarray) -> np.ndarray:
        """The policy, π[a, s]. Tied actions share the probability."""
        return self.final_policy if self.converged else shared_among(best_actions(Q))

    def greedy(self, V: np.ndarray) -> np.ndarray | None:
        """While a policy is evaluated: the one that is greedy for the values so far, as in the book's figure 4.1."""
        return shared_among(best_actions(self.world.look_ahead(V, self.gamma))) if self.evaluates else None

    @cached_property
    def final_policy(self) -> np.ndarray:
        soonest = self.ties == "soonest"
        return shared_among(ending_soonest(self.world, self.Q, self.gamma) if soonest else best_actions(self.Q))

    def start_over(self) -> None:
        """The world or a setting has changed, so what had settled no longer has."""
        self.converged, self.quiet_sweeps = False, 0
        vars(self).pop("final_policy", None)

    def drop_stale_values(self) -> None:
        """After an edit, a part that is cut off would only fade toward 0, and never settle. So put it there."""
        if self.tolerance:
            return
        if self.V.max() > 0:
            hopeless = self.world.columns[hopeless_states(self.world, self.world.offered)]
            self.V[hopeless] = np.minimum(self.V[hopeless], 0)
        self.lift_idle_values()

    def drop_empty_promises(self) -> None:
        """At γ = 1, waiting keeps alive a reward that an early sweep saw before its price. Undo that, and go on."""
        if self.converged and self.gamma == 1 and not self.tolerance:
            world = self.world
            hopeless = world.columns[hopeless_states(world, world.by_state(best_actions(self.Q)) > 0)]
            if len(empty := hopeless[self.V[hopeless] > DIGITS * max(world.largest_rewards)]):
                self.V[empty], self.converged = 0.0, False

    def lift_idle_values(self) -> None:
        if self.V.min() < 0:
            self.V[self.idle] = np.maximum(self.V[self.idle], 0)

    def restore(self, state: State | Opaque) -> None:
        Q, settings = self.Q, self.current_settings()
        super().restore(state)
        if settings != self.current_settings() or not np.array_equal(Q, self.Q):
            vars(self).pop("final_policy", None)  # only then, since it is slow to work out on a large map
