"""Random numbers for many runs at once, of which each run gets what it would get alone."""

from __future__ import annotations  # or these would import numpy.random at every start

from collections.abc import Sequence
from math import prod
from typing import Protocol

import numpy as np

CHOICES, PAYOUTS = 1, 2  # the two streams of a bandit run: its strategy's, and its arms'


class Luck(Protocol):
    """The part of numpy's RandomState that bandits draw from."""

    def random_sample(self, size: tuple[int, ...]) -> np.ndarray: ...

    def standard_normal(self, size: tuple[int, ...]) -> np.ndarray: ...


def generator(seed: int, stream: int) -> np.random.RandomState:
    return np.random.RandomState([seed, stream])  # numpy keeps this generator's streams the same for ever


class LuckOfEach:
    """Row i of every draw comes from `generator(seeds[i], stream)`. It draws ahead, so ask it for one kind only."""

    def __init__(self, seeds: Sequence[int], stream: int, ahead: int) -> None:
        self.seeds, self.stream, self.ahead = seeds, stream, ahead
        self._generators: list[np.random.RandomState] = []
        self._drawn = np.empty((len(seeds), 0))
        self._begun = False

    def random_sample(self, size: tuple[int, ...]) -> np.ndarray:
        return self._take("random_sample", size)

    def standard_normal(self, size: tuple[int, ...]) -> np.ndarray:
        return self._take("standard_normal", size)

    def _take(self, kind: str, size: tuple[int, ...]) -> np.ndarray:
        count = prod(size[1:])
        while self._drawn.shape[1] < count:
            more = self._later_block(kind) if self._begun else self._first_block(kind)
            self._drawn, self._begun = np.hstack((self._drawn, more)) if self._drawn.size else more, True
        taken, self._drawn = self._drawn[:, :count], self._drawn[:, count:]
        return taken.reshape(size)

    def _first_block(self, kind: str) -> np.ndarray:
        """Making a generator costs as much as a short run, so one is seeded again and again."""
        shared, block = generator(0, self.stream), np.empty((len(self.seeds), self.ahead))
        for row, seed in zip(block, self.seeds):
            shared.seed([seed, self.stream])
            row[:] = getattr(shared, kind)(self.ahead)
        return block

    def _later_block(self, kind: str) -> np.ndarray:
        if not self._generators:
            self._generators = [generator(seed, self.stream) for seed in self.seeds]
            self._later_block(kind)  # which is the first once more
        return np.array([getattr(own, kind)(self.ahead) for own in self._generators])
