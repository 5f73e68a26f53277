"""A sweep in which each backup reads the new values of the states before it. Sutton and Barto, section 4.1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from worlds.finite import RESTART, World


class Wave(NamedTuple):
    """States that read no new value of each other's, so that they can be backed up together, and their outcomes."""

    states: np.ndarray  # places in V
    pair: np.ndarray  # each outcome's place in the flattened Q[a, state of this wave]
    chance: np.ndarray
    reward: np.ndarray
    worth: np.ndarray  # its place among the new V, the old V, and the end
    restarts: np.ndarray  # which of the outcomes lead to a start
    starts_before: np.ndarray  # for each of those: how many starts the sweep has passed


class InPlace:
    """Gives the values that a loop over the states would, but a wave at a time, which numpy does far sooner."""

    def __init__(self, world: World) -> None:
        count = len(world.states)
        self.lacking = ~world.offered[world.acts_in].T
        starts = world.columns[list(world.starts)]
        self.starts = np.sort(starts)
        self.start_chances = np.array(world.start_weights)[np.argsort(starts)] / sum(world.start_weights)

        s, a, chance, to, reward, terminal = world.entries(world.offered)
        restarts = (to == RESTART) & ~terminal
        here, there = world.columns[s], np.where(terminal | restarts, count, world.columns[to])
        worth = np.where(there < here, there, count + there)
        wave_of = self._wave_numbers(here[there < here], there[there < here], set(here[restarts].tolist()))
        self.waves = []
        for states, rows in zip(_grouped(wave_of), _grouped(wave_of[here])):
            pair = a[rows] * len(states) + np.searchsorted(states, here[rows])
            falls = np.flatnonzero(restarts[rows])
            passed = np.searchsorted(self.starts, here[rows[falls]])
            self.waves.append(Wave(states, pair, chance[rows], reward[rows], worth[rows], falls, passed))

    def _wave_numbers(self, readers: np.ndarray, read: np.ndarray, restarting: set[int]) -> np.ndarray:
        """Each state comes one wave after the latest of the earlier states that it reads."""
        count = self.lacking.shape[1]
        earlier: list[list[int]] = [[] for _ in range(count)]
        for both in np.unique(readers * count + read).tolist():
            earlier[both // count].append(both % count)
        numbers: list[int] = []
        starts, latest_start = set(self.starts.tolist()), -1
        for i in range(count):
            numbers.append(1 + max([latest_start if i in restarting else -1, *(numbers[j] for j in earlier[i])]))
            if i in starts:
                latest_start = max(latest_start, numbers[i])
        return np.array(numbers)

    def sweep(
        self, old: np.ndarray, gamma: float, back_up: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next Q and V."""
        values, Q = np.concatenate((old, old, [0.0])), np.empty(self.lacking.shape)
        for wave in self.waves:
            ahead = values.take(wave.worth)
            if len(wave.restarts):
                ahead[wave.restarts] = self._start_values(values, old).take(wave.starts_before)
            sums = np.bincount(wave.pair, wave.chance * (wave.reward + gamma * ahead), len(Q) * len(wave.states))
            Q[:, wave.states] = of_wave = np.where(self.lacking[:, wave.states], -np.inf, sums.reshape(len(Q), -1))
            values[wave.states] = back_up(of_wave, wave.states)
        return Q, values[: len(old)].copy()

    def _start_values(self, new: np.ndarray, old: np.ndarray) -> np.ndarray:
        """[k] → what a restart is worth when the first k starts have their new values."""
        passed, to_come = (self.start_chances * V.take(self.starts) for V in (new, old))
        return np.append(0.0, passed.cumsum()) + np.append(to_come[::-1].cumsum()[::-1], 0.0)


def _grouped(numbers: np.ndarray) -> list[np.ndarray]:
    """The places that hold 0, those that hold 1, and so on."""
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
