"""Chances in proportion to exp(value / T). Sutton and Barto, sections 2.8 and 13.1."""

from collections.abc import Callable, Sequence
from math import factorial, fsum, ldexp

LN_2 = 0.6931471805599453
TAYLOR = [1 / factorial(n) for n in range(13, -1, -1)]


def exp(x: float) -> float:
    """For x ≤ 0. The last bit of math.exp differs from system to system, and a saved run must replay on all."""
    if not x > -700:
        return 0.0
    halvings = round(x / LN_2)
    rest, total = x - halvings * LN_2, 0.0
    for coefficient in TAYLOR:
        total = total * rest + coefficient
    return ldexp(total, halvings)


def softmax(values: Sequence[float], temperature: float = 1.0) -> list[float]:
    """At a temperature of 0 the best actions share all the chance."""
    best = max(values)
    weights = [1.0 if q == best else exp((q - best) / temperature) if temperature else 0.0 for q in values]
    total = fsum(weights) or 1.0  # values that have diverged may leave no weight
    return [weight / total for weight in weights]


def draw(chances: Sequence[float], random: Callable[[], float]) -> int:
    left = random()
    for a, chance in enumerate(chances):
        left -= chance
        if left < 0:
            return a
    return chances.index(max(chances))  # rounding left the sum a little short of 1
