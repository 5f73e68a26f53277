"""A world as a Gymnasium environment."""

from functools import cached_property

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from worlds.errors import InputError
from worlds.finite import World

Info = dict[str, object]
Transitions = list[tuple[float, int, float, bool]]  # chance, next state, mean reward, whether the episode ends


class WorldEnv(gymnasium.Env[int, int]):
    """Observations are the world's state numbers, and actions are indexes into `world.actions`.

    An action that a state lacks does what its first action does, so a planner that ignores `action_mask` still finds
    the optimal values. A world that changes counts steps across episodes, from the last reset that was given a seed.
    """

    def __init__(self, world: World) -> None:
        self._first_world = self.world = world
        self.observation_space = Discrete(world.size)  # type: ignore[assignment]
        self.action_space = Discrete(len(world.actions))  # type: ignore[assignment]
        self.spec = EnvSpec("tracemaze/World-v0", entry_point=f"{__name__}:WorldEnv", kwargs={"world": world})
        self.s: int | None = None
        self._steps = 0

    @cached_property
    def P(self) -> dict[int, dict[int, Transitions]]:
        """[state][action] → what can follow, in the world as it is now."""
        actions = range(len(self.world.actions))
        return {s: {a: self._transitions(s, a) for a in actions} for s in range(self.world.size)}

    @property
    def initial_state_distrib(self) -> np.ndarray:
        weights = np.bincount(self.world.starts, self.world.start_weights, self.world.size)
        return weights / weights.sum()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self._set_clock(0)
        self.s = self.world.draw_start(self.np_random.random)
        return self.s, self._info(self.s)

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        if self.s is None:
            raise ResetNeeded("Call reset() before the first step.")
        if not self.action_space.contains(action):
            raise InputError(f"An action is a whole number from 0 to {len(self.world.actions) - 1}, not {action!r}.")
        s, reward, terminated = self.s, 0.0, True
        if self.world.acts_in[s]:
            s, reward, terminated = self.world.sample(s, self._taken(s, int(action)), self.np_random.random)
            self._set_clock(self._steps + 1)
        self.s = s
        truncated = not (terminated or self.world.acts_in[s])  # the world has changed under the agent
        return s, reward, terminated, truncated, self._info(s)

    def _set_clock(self, steps: int) -> None:
        self._steps = steps
        if (world := self._first_world.as_of(steps)) is not self.world:
            self.world = world
            vars(self).pop("P", None)

    def _taken(self, s: int, a: int) -> int:
        return a if self.world.offered[s, a] else self.world.actions_of(s)[0]

    def _transitions(self, s: int, a: int) -> Transitions:
        if not self.world.acts_in[s]:
            return [(1.0, s, 0.0, True)]
        return [outcome[:4] for outcome in self.world.outcomes(s, self._taken(s, a))]

    def _info(self, s: int) -> Info:
        return {"action_mask": self.world.offered[s].astype(np.int8)}
