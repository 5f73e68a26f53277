"""Means and their 95% intervals, without keeping the samples."""

from statistics import NormalDist

import numpy as np

SMALL_T = {1: 12.7062047, 2: 4.3026527, 3: 3.1824463, 4: 2.7764451, 5: 2.5705818, 6: 2.4469119, 7: 2.3646243}


def t_975(freedom: int) -> float:
    """Student's t quantile, from a table or else the series of Abramowitz and Stegun, 26.7.5."""
    if freedom in SMALL_T:
        return SMALL_T[freedom]
    z = NormalDist().inv_cdf(0.975)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


class RunningMean:
    """Welford's method, element by element."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.count = 0
        self.mean = np.zeros(shape)
        self._squares = np.zeros(shape)

    def add(self, sample: np.ndarray) -> None:
        self.count += 1
        gap = sample - self.mean
        self.mean += gap / self.count
        self._squares += gap * (sample - self.mean)

    @classmethod
    def of(cls, samples: np.ndarray) -> "RunningMean":
        """The samples lie along the last axis."""
        made = cls(samples.shape[:-1])
        made.count = samples.shape[-1]
        made.mean, made._squares = samples.mean(axis=-1), made.count * samples.var(axis=-1)
        return made

    def merge(self, other: "RunningMean") -> None:
        """Add all of another's samples, by the formula of Chan, Golub and LeVeque."""
        gap, share = other.mean - self.mean, other.count / (self.count + other.count)
        self._squares += other._squares + gap * gap * self.count * share
        self.mean += gap * share
        self.count += other.count

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean's 95% interval, which is NaN until there are two samples."""
        n = self.count
        half = t_975(n - 1) * np.sqrt(self._squares / (n - 1) / n) if n > 1 else np.nan
        return self.mean - half, self.mean + half
