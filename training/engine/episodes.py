"""The learning curve's numbers, in memory that grows only with the logarithm of a very long run."""

from array import array
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

EXACT = 1 << 18  # this many episodes are all kept, then every 2nd of twice as many, every 4th, and so on
WIDTH = 6


class Episodes(NamedTuple):
    """Columns of a sample of the log. The totals run from the start, so means between rows are exact."""

    number: np.ndarray
    last_step: np.ndarray
    value: np.ndarray
    total: np.ndarray
    goals: np.ndarray
    traps: np.ndarray

    def mean_steps(self) -> np.ndarray:
        return np.diff(self.last_step, prepend=0) / np.diff(self.number, prepend=0)

    def mean_values(self) -> np.ndarray:
        counts = np.diff(self.number, prepend=0)
        return np.where(counts == 1, self.value, np.diff(self.total, prepend=0) / counts)


class EpisodeLog:
    """Which episodes are kept depends on their numbers alone, so the log at any step is a prefix of the later ones."""

    def __init__(self) -> None:
        self._rows = array("d")
        self._next = 1

    @property
    def size(self) -> int:
        return len(self._rows) * self._rows.itemsize

    def add(self, number: int, last_step: int, value: float, total: float, goals: int, traps: int) -> None:
        if number == self._next:  # a replay passes earlier numbers again
            self._rows.extend((number, last_step, value, total, goals, traps))
            self._next = number + 1 if number < EXACT else self._after(number)

    @staticmethod
    def _after(number: int) -> int:
        return number + (1 << (number // EXACT + 1).bit_length() - 1)

    def _count_until(self, step: int) -> int:
        return bisect_right(range(len(self._rows) // WIDTH), float(step), key=lambda row: self._rows[row * WIDTH + 1])

    def forget_after(self, step: int) -> None:
        del self._rows[self._count_until(step) * WIDTH :]
        self._next = self._after(int(self._rows[-WIDTH])) if self._rows else 1

    def sample(self, step: int, most: int = 120) -> Episodes:
        """At most about `most` rows, evenly spread over the episodes that had ended by `step`."""
        count = self._count_until(step)
        stride = 1 << (count // most).bit_length()
        rows = [*range(stride - 1, count - 1, stride), count - 1] if count else []
        return Episodes(*np.frombuffer(self._rows).reshape(-1, WIDTH)[rows].T)
