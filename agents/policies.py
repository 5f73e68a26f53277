"""The policy that a predictor follows, or that a planner evaluates: uniform, optimal, or the user's own."""

import json
from collections.abc import Mapping
from functools import lru_cache
from math import fsum

import numpy as np

from agents.description import Setting, Value
from agents.planners.ties import shared_among
from agents.planners.value_iteration import ValueIteration
from worlds.errors import InputError
from worlds.finite import World

UNIFORM, OPTIMAL = "uniform", "optimal"
OwnPolicy = dict[str, dict[str, float]]  # a state's label → an action's name → its chance


class PolicySetting(Setting):
    """A policy of the user's own is its chances, as JSON, so that a saved run needs no other file."""

    @property
    def allowed(self) -> str:
        return f"{UNIFORM}, {OPTIMAL}, or a CSV file shaped like q.csv that holds chances"

    def shown(self, value: Value) -> str:
        return f"{value if value in self.choices else 'own'} policy"

    def read(self, given: object) -> Value:
        if not (isinstance(given, dict) or str(given).startswith("{")):
            return super().read(given)
        try:
            rows = given if isinstance(given, dict) else json.loads(str(given))
            own = {str(s): {str(a): float(chance) for a, chance in row.items()} for s, row in rows.items()}
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError("A policy gives each state a chance for each of its actions.") from error
        for state, row in own.items():
            if not (all(0 <= chance <= 1 for chance in row.values()) and abs(fsum(row.values()) - 1) < 1e-6):
                raise InputError(f"The policy's chances in {state[:30]} must be from 0 to 1, and add up to 1.")
        return json.dumps(own, separators=(",", ":"), ensure_ascii=False)


POLICY_SETTING = PolicySetting(
    "policy", "π", UNIFORM, "The policy whose values are wanted: uniform, optimal, or a CSV file of chances.",
    choices=(UNIFORM, OPTIMAL), in_form=False,
)  # fmt: skip


def chances_of(world: World, policy: Value, gamma: float) -> np.ndarray:
    """π[a, s], where s counts through `world.states`. Do not write to it."""
    return _chances(world, str(policy), gamma if policy == OPTIMAL else 0.0)


@lru_cache(maxsize=4)
def _chances(world: World, policy: str, gamma: float) -> np.ndarray:
    offered = world.offered[world.acts_in].T
    if policy == OPTIMAL:
        return ValueIteration(world, {"gamma": gamma}).solve().final_policy
    weights = offered.astype(float)
    if policy != UNIFORM:
        # A state that the policy leaves out, such as a cell added since, has all its actions alike.
        own: OwnPolicy = json.loads(policy)
        for i, s in enumerate(world.states):
            if row := own.get(world.label(s)):
                given = offered[:, i] * [row.get(name, 0.0) for name in world.actions]
                weights[:, i] = given if given.any() else offered[:, i]
    return shared_among(weights)


def own_policy(world: World, chances: np.ndarray) -> Value:
    """The setting's value for these chances, π[a, s]."""
    uniform = chances_of(world, UNIFORM, 0.0)
    rows: Mapping[str, Mapping[str, float]] = {
        world.label(world.states[i]): {name: p for name, p in zip(world.actions, chances[:, i].tolist()) if p}
        for i in np.flatnonzero((chances != uniform).any(axis=0)).tolist()
    }
    return POLICY_SETTING.read(rows) if rows else UNIFORM


def painted(world: World, chances: np.ndarray, s: int, a: int, alone: bool) -> np.ndarray:
    """With this action alone in its state; or else with it added to, or taken from, those that share the state."""
    chances, i = chances.copy(), world.columns[s]
    taken = np.zeros(len(chances), bool) if alone else chances[:, i] > 0
    taken[a] = not taken[a]
    chances[:, i] = shared_among(taken if taken.any() else world.offered[s])
    return chances
