"""Colours and type. Values run from orange to blue, which every common kind of colour blindness can tell apart."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from math import ceil, floor, log10

import numpy as np

LEVELS = 24  # tints on each side of zero


def rgb(colour: str) -> tuple[int, int, int]:
    return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:7], 16)


@lru_cache(maxsize=4096)
def mix(under: str, over: str, share: float) -> str:
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in zip(rgb(under), rgb(over)))


@dataclass(frozen=True)
class Palette:
    page: str = "#ffffff"
    floor: str = "#f6f7f9"
    ink: str = "#1b2330"
    faint: str = "#5f6b7a"
    rule: str = "#d3d9e0"
    wall: str = "#4a5563"
    positive: str = "#4f9ee8"
    negative: str = "#f28e38"
    trace: str = "#c48ad8"
    footprint: str = "#6a1f8a"
    accent: str = "#0b5ed7"
    lit: str = "#fff1b8"
    gold: str = "#f7c325"
    danger: str = "#a3400a"
    alarm: str = "#d6246e"
    success: str = "#1f9d55"
    lines: tuple[str, ...] = ("#0b66c3", "#e06c00", "#7b3294", "#009e73", "#555555", "#c9508f", "#56b4e9", "#a08400")

    @cached_property
    def value_tints(self) -> list[str]:
        """From the most negative to the most positive. Ink is readable on all of them."""
        side = [0.08 + 0.92 * level / LEVELS for level in range(1, LEVELS + 1)]
        negatives = [mix(self.floor, self.negative, share) for share in reversed(side)]
        return [*negatives, self.floor, *(mix(self.floor, self.positive, share) for share in side)]

    def scale(self, colour: str) -> list[str]:
        return [mix(self.floor, colour, level / LEVELS) for level in range(LEVELS + 1)]


LIGHT = Palette()
DARK = Palette(
    page="#212529", floor="#2b3036", ink="#f1f3f5", faint="#a6b0bb", rule="#454d56", wall="#7d8896",
    positive="#1c68b8", negative="#b4560c", trace="#8544a0", footprint="#e9b8ff", accent="#74b3ff", lit="#54491a",
    danger="#ffab6b", lines=("#74b3ff", "#ffa94d", "#d79cf0", "#38d9a9", "#ced4da", "#f783ac", "#99e9f2", "#ffe066"),
)  # fmt: skip


def palette(dark: bool, strong: bool) -> Palette:
    if not strong:
        return DARK if dark else LIGHT
    if dark:
        return replace(DARK, ink="#ffffff", faint="#dde2e7", rule="#6c7682")
    return replace(LIGHT, ink="#000000", faint="#2b333d", rule="#9aa4b0", wall="#2f3742")


@dataclass(frozen=True)
class Theme:
    colours: Palette = LIGHT
    size: int = 13  # of ordinary text, in pixels
    # The width of a text at a size, bold or not. The window measures its own font.
    measure: Callable[[str, int, bool], float] = field(default=lambda text, size, bold: 0.62 * size * len(text))

    @property
    def small(self) -> int:
        return round(self.size * 0.87)

    @property
    def line(self) -> int:
        return round(self.size * 1.42)

    def fitted(self, text: str, width: float, size: int, bold: bool = False) -> int:
        """The largest size, up to this one, at which the text fits."""
        while size > 8 and self.measure(text, size, bold) > width:
            size -= 1
        return size

    def cut(self, text: str, width: float, size: int, bold: bool = False) -> str:
        """As much of the text as fits."""
        if self.measure(text, size, bold) <= width:
            return text
        text = text[: int(width / (0.2 * size))]
        while len(text) > 1 and self.measure(f"{text}…", size, bold) > width:
            text = text[:-1]
        return f"{text}…"


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20, …, which keeps a scale still while the values creep."""
    power = 10.0 ** floor(log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


def value_limit(values: np.ndarray) -> float:
    """The size that gets the strongest tint. A few terrible actions, such as those into a cliff, lie beyond it."""
    if values.ndim == 2 and values.size:
        best = reduce(np.maximum, values.T)  # several times quicker than max(axis=1) on a large map
        usual = 2 * max(best.max(), -best.min())
        sample = values[:: 1 + len(values) // 500]
        sizes = np.sort(np.abs(sample[np.isfinite(sample) & (sample != 0)]))
        usual = max(usual, sizes[int(0.85 * len(sizes))] if len(sizes) else 0.0)
    else:
        usual = np.inf
    lowest = values.min(initial=0.0)
    lowest = values[np.isfinite(values)].min(initial=0.0) if lowest == -np.inf else lowest
    largest = min(usual or np.inf, max(values.max(initial=0.0), -lowest))
    return round_up(largest) if 1e-300 < largest < 1e300 else 1.0


def tint_levels(values: np.ndarray, limit: float) -> np.ndarray:
    """Indexes into `value_tints`. The square root keeps small values visible, and only 0 itself is untinted."""
    shares = np.sqrt(np.fmin(np.abs(values), limit) / limit)
    return LEVELS + np.copysign(np.ceil(shares * LEVELS), values).astype(np.intp)


def share_level(share: float) -> int:
    """The index into a `scale` for a trace or a chance."""
    return min(LEVELS, ceil(share * LEVELS)) if 0 < share < 1e300 else 0
