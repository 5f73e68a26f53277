"""The world's transition table as arrays, for backing up every state at once."""

from functools import cached_property
from math import fsum

import numpy as np

from agents.planners.bounds import require_bounded
from worlds.grid import BACK_TO_START, World

TOLERANCE = 1e-10


class Model:
    """Arrays here have one column for each cell that the agent can stand in, in the order of `world.states`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.size = size = len(world.states)
        self.column = np.full(len(world.cells), size)  # column `size` is the end of the episode, worth 0
        self.column[world.states] = np.arange(size)
        to, reward, _ = map(np.array, zip(*world.arrivals))
        landings = world.landings[:, world.states]
        self.reward = reward[landings]
        self.next = np.where(to == BACK_TO_START, size + 1, self.column[to])[landings]
        self.starts = self.column[world.starts]

    @cached_property
    def idle(self) -> np.ndarray:
        """At γ = 1: the columns that can wander for ever at no cost. Raises if some value has no bound."""
        return self.column[sorted(require_bounded(self.world))]

    def start_value(self, V: np.ndarray) -> float:
        return fsum(V[self.starts].tolist()) / len(self.starts)

    def action_values(self, V: np.ndarray, gamma: float) -> np.ndarray:
        """Q[a, s] = Σ p(s′,r|s,a)·(r + γV(s′)). Sutton and Barto, equation 4.6."""
        Q = np.concatenate((gamma * V, (0.0, gamma * self.start_value(V)))).take(self.next)
        Q += self.reward
        if slip := self.world.rules.slip:
            up_or_down, right_or_left = slip / 2 * (Q[0::2] + Q[1::2])
            Q *= 1 - slip
            Q[:2] += right_or_left
            Q[2:] += up_or_down
        return Q

    def by_cell(self, columns: np.ndarray) -> np.ndarray:
        """The same numbers with a row for every cell of the map, 0 where the agent cannot stand."""
        cells = np.zeros((len(self.world.cells), *columns.shape[:-1]))
        cells[self.world.states] = columns.T
        return cells


def settled(change: float, V: np.ndarray) -> bool:
    """Whether values have stopped moving. Past a size of 10,000, rounding alone can move them by the tolerance."""
    return change < TOLERANCE or (change < 1e-3 and change < 1e-14 * np.abs(V).max())


def best_actions(Q: np.ndarray, tolerance: float = 1e-9) -> np.ndarray:
    """[a, s] → whether a is best in s, counting as ties the gaps that sweeps and rounding leave."""
    best = Q.max(axis=0)
    return best - tolerance * np.abs(best) <= Q
