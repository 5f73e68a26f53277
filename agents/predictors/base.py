"""What all predictors share: a table V, and a policy that they follow and never change."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from typing import ClassVar, Self

import numpy as np

from agents.description import Line, Setting, Table, Value
from agents.facts import Reason
from agents.learners.base import Learner
from agents.policies import POLICY_SETTING, chances_of
from agents.settings import ALPHA, GAMMA, INITIAL_V, MAX_STEPS
from agents.state import Opaque, State
from worlds.finite import World

V_TABLE, GIVEN_POLICY = Table("V", "V table", by="state"), Table("chances", "Policy π(a|s)", "policy")
GIVEN_POLICY_UNSEEN = replace(GIVEN_POLICY, shown=False)  # where another table needs its room

FOLLOW = Line("choose", "draw a from π(·|s)", "a = {a:action}")
DELTA = Line("delta", "δ ← r + γ·V(s′) − V(s)", "{r} + {gamma} × {next_v:term} − {v:term} = {delta}")
UPDATE = Line("update", "V(s) ← V(s) + α·δ", "{old} + {alpha} × {delta:term} = {new}")
RETURN_NUMBERS = "{s:cell}: {G} − {v:term} = {delta}"
RETURN_FORMULA = "δ = G − V({s:cell}) = {G} − {v:term} = {delta}"
BY_THE_POLICY = Reason.POLICY


def predictor_settings(*own: Setting) -> tuple[Setting, ...]:
    return ALPHA, GAMMA, *own, POLICY_SETTING, INITIAL_V, MAX_STEPS


class Predictor(Learner):
    """A learner of `V[s]`. Its `learn` is given the actions too, and has no use for them."""

    settings: ClassVar[tuple[Setting, ...]] = predictor_settings()
    tables: ClassVar[tuple[Table, ...]] = (V_TABLE, GIVEN_POLICY)
    derived: ClassVar[tuple[str, ...]] = ("offers", "world", "followed", "chances", "draws")
    keeps_to_itself: ClassVar[tuple[str, ...]] = ("flip", "explore")
    needs_next_action = False

    initial_v: float
    policy: str  # type: ignore[assignment]
    world: World

    @classmethod
    def start_on(cls, world: World, settings: Mapping[str, Value], seed: int) -> Self:
        predictor = cls(world.size, settings, seed, len(world.actions))
        predictor.stand_in(world)
        predictor.follow_policy()
        return predictor

    @property
    def initial_value(self) -> float:
        return self.initial_v

    def begin_estimate(self, states: int) -> None:
        self.V = [self.initial_v] * states
        self.followed: np.ndarray | None = None

    def choose(self, s: int) -> int:
        self.reason = BY_THE_POLICY
        actions, bounds = self.draws[s]
        return actions[bisect(bounds, self.random())] if bounds else actions[0]

    def follow_policy(self) -> None:
        """Make the policy ready to draw from. States with the same chances share one list of them."""
        if (followed := chances_of(self.world, self.policy, self.gamma)) is self.followed:
            return
        self.followed, self.chances = followed, self.world.by_state(followed)
        rows = list(map(tuple, self.chances.tolist()))
        draws = {row: ([a for a, p in enumerate(row) if p], [*accumulate(filter(None, row))][:-1]) for row in set(rows)}
        self.draws = [draws[row] for row in rows]

    def values_around(self, s: int, a: int, s2: int, a2: int) -> tuple[float, float, bool]:
        return self.V[s], self.V[s2], False

    def change(self, name: str, value: Value) -> None:
        super().change(name, value)
        self.follow_policy()

    def check_change(self, world: World, settings: Mapping[str, Value]) -> None:
        chances_of(world, settings["policy"], float(settings["gamma"]))  # at γ = 1 there may be no optimal policy

    def stand_in(self, world: World) -> None:
        self.world = world

    def restore(self, state: State | Opaque) -> None:
        super().restore(state)
        self.follow_policy()

    def move_to(self, world: World, new_number: Mapping[int, int] | None) -> None:
        self.stand_in(world)
        self.follow_policy()
        if new_number is not None:
            old, self.V = self.V, [self.initial_v] * world.size
            for was, now in new_number.items():
                self.V[now] = old[was]
            self.begin_episode()
