"""Softmax from + and × alone. The last bit of np.exp depends on the processor, and a saved run must replay anywhere."""

from functools import reduce
from math import factorial

import numpy as np

LN_2 = 0.6931471805599453
SERIES = [1 / factorial(power) for power in range(12, -1, -1)]
LOWEST = -700.0  # e to this is still a full float


def softmax(values: np.ndarray) -> np.ndarray:
    """Of each row."""
    weights = _exp(np.maximum(values - values.max(axis=1, keepdims=True), LOWEST))
    return weights / reduce(np.add, weights.T)[:, None]  # np.sum's order of adding depends on the array's shape


def _exp(x: np.ndarray) -> np.ndarray:
    doublings = np.rint(x / LN_2)
    rest, total = x - doublings * LN_2, np.zeros_like(x)
    for coefficient in SERIES:
        total *= rest
        total += coefficient
    return np.ldexp(total, doublings.astype(np.int32))
