"""The range of a chart's axis, and the round numbers along it."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np

from ui.drawing.theme import round_up
from ui.text.numbers import compact, digits_apart, precise

Span = tuple[float, float]
Tick = tuple[float, str]
HUGE = 1e300  # from here on, a value counts as infinite
MOST_TICKS = 10
TO_AXIS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda y: y,
    "log": lambda y: np.log10(np.fmax(y, 1e-12)),
    "log2": lambda y: np.log2(np.fmax(y, 1e-12)),
    "symlog": lambda y: np.sign(y) * np.log10(1 + np.abs(y)),
}


def finite(values: np.ndarray) -> np.ndarray:
    return np.abs(values) < HUGE


def value_span(curves: Sequence[np.ndarray], scale: str, bounds: Span) -> Span:
    """In the axis's units. The last values of a curve that blows up are left out, or they would flatten the rest."""
    known = [y[finite(y)] for y in curves]
    sound = [finite(y[-1:]).all() for y in curves]
    usual = max(np.abs(y if whole else y[: 1 + len(y) // 4]).max(initial=0) for y, whole in zip(known, sound))
    values = np.concatenate(known)
    heights = TO_AXIS[scale](values[np.abs(values) <= 3 * (usual or 1)].clip(*bounds))
    low, high = float(heights.min()), float(heights.max())
    margin = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.5 * abs(high) or 0.5
    least, most = TO_AXIS[scale](np.array(bounds, float)).tolist()
    return max(low - margin, least), min(high + margin, most)


def round_ticks(span: Span, most: float, whole: bool = False) -> list[float]:
    low, high = span
    step = round_up((high - low) / min(max(1.0, most), MOST_TICKS))
    if floor(high / step) - ceil(low / step) < 1:  # one number alone gives no scale
        step = round_up(step / 2.5)
    if whole:
        step = max(step, 1)
    return [n * step for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]


def value_ticks(scale: str, span: Span, most: float) -> list[float]:
    if scale == "linear":
        return round_ticks(span, most)
    low, high = span
    if high - low < 0.7:  # too narrow to hold several of 1, 2, 5, 10
        ends = [10**end if scale == "log" else float(np.sign(end)) * (10 ** abs(end) - 1) for end in span]
        values = round_ticks((ends[0], ends[1]), 0.7 * most)
    else:
        powers = range(-12 if scale == "log" else 0, min(300, ceil(max(-low, high))) + 1)
        sizes = [digit * 10.0**power for digit in (1, 5, 2) for power in powers]
        values = sizes if scale == "log" else [0, *(sign * size for size in sizes for sign in (1, -1))]
    # The roundest first, for as long as they keep clear of each other.
    chosen: dict[float, float] = {}
    gap = (high - low) / min(most, 1.6 * MOST_TICKS)
    for value, height in zip(values, TO_AXIS[scale](np.array(values)).tolist()):
        if low - 1e-9 <= height <= high + 1e-9 and all(abs(height - other) >= gap for other in chosen.values()):
            chosen[value] = height
    return sorted(chosen)


def named(values: Sequence[float], percent: bool = False) -> list[Tick]:
    if percent:
        return [(value, f"{name}%") for value, (_, name) in zip(values, named([100 * value for value in values]))]
    names = [compact(value) if abs(value) >= 0.001 else precise(value) for value in values]
    if len(set(names)) < len(names):
        digits = 1 + max(digits_apart(a, b, 4) for a, b in pairwise(values))
        names = [precise(value, digits) for value in values]
    return list(zip(values, names))


def doubling_ticks(span: Span) -> list[Tick]:
    """For a span of powers of 2."""
    powers = range(ceil(span[0]), floor(span[1]) + 1)
    return [(2.0**power, str(2**power) if power >= 0 else f"1/{2**-power}") for power in powers]


def x_span(x: np.ndarray, scale: str, whole: bool) -> Span:
    """In the axis's units. Counts start at 0, and so do fractions unless they all lie far from it."""
    if scale == "log2":
        powers = np.log2(x[x > 0]) if x.max() > 0 else np.zeros(1)
        return floor(powers.min()) - 0.3, ceil(powers.max()) + 0.3
    low, high = float(x.min()), float(x.max())
    if whole:
        return min(0.0, low), max(4.0, high)
    if high / 2 < low < high:
        step = 10.0 ** floor(log10(high - low))
        return floor(low / step + 1e-9) * step, high
    return min(0.0, low), max(0.0, high) if low or high else 1.0
