"""Charts, and how the window draws them. A full matplotlib draw would take most of a frame, so it serves files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, floor, inf

import numpy as np

from ui.drawing.sketch import Sketch
from ui.drawing.theme import LEVELS, Theme, mix, round_up
from ui.text.numbers import compact, precise


@dataclass(frozen=True)
class Curve:
    x: np.ndarray
    y: np.ndarray
    label: str = ""
    band: tuple[np.ndarray, np.ndarray] | None = None
    colour: int = 0
    dots: bool = False  # whether each point is marked
    joined: bool = True
    style: int = 0  # the kind of line, for a second setting; the colour is for the first


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    curves: list[Curve] = field(default_factory=list)
    scale: str = "linear"  # "log", or "symlog" for values that dive far below zero
    cursor: float | None = None
    x_names: Sequence[str] = ()  # for x = 1, 2, …, in place of numbers
    x_scale: str = "linear"  # or "log2", whose ticks read 1/4, 1/2, 1, 2
    y_limits: tuple[float, float] | None = None  # a fixed range; curves beyond it leave the chart
    bounds: tuple[float, float] = (-inf, inf)  # what values are possible: bands and the axis stay within
    percent: bool = False  # whether y is a share from 0 to 1, to be shown as a percentage
    ordered: bool = False  # whether the colours stand for rising values of one setting


@dataclass(frozen=True)
class HeatMap:
    title: str
    row_name: str
    rows: list[str]
    column_name: str
    columns: list[str]
    values: np.ndarray
    missing: list[list[str]]  # what to write where a value is NaN
    lower_is_better: bool = False


Box = tuple[float, float, float, float]
TO_AXIS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda y: y,
    "log": lambda y: np.log10(np.fmax(y, 1e-12)),
    "symlog": lambda y: np.sign(y) * np.log10(1 + np.abs(y)),
}


def _ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    step = max(round_up((high - low) / max(1.0, most)), 1 if whole else 0)
    return [n * step for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]


def draw_chart(sketch: Sketch, chart: Chart, box: Box) -> Callable[[float], float] | None:
    """Returns the way from a pixel's x back to the chart's."""
    theme, colours = sketch.theme, sketch.colours
    size = theme.fitted(chart.title, box[2] - box[0] - 8, theme.small, True)
    sketch.text(3, box[0] + 4, box[1] + theme.line / 2, chart.title, colours.ink, size, "w", True)
    curves = [curve for curve in chart.curves if np.isfinite(curve.y).any()]
    left, right = box[0] + 3.7 * theme.small, box[2] - theme.small
    top, bottom = box[1] + 1.3 * theme.line, box[3] - theme.line
    if right - left < 20 or bottom - top < 10:
        return None
    sketch.line(1, (left, bottom, right, bottom), colours.faint)
    sketch.text(3, right + theme.small - 2, bottom + 0.55 * theme.line, chart.x_label, colours.faint, theme.small, "e")
    if not curves:
        sketch.text(3, (left + right) / 2, (top + bottom) / 2, "nothing yet", colours.faint, theme.small)
        return None

    to_axis = TO_AXIS[chart.scale]
    heights = to_axis(np.concatenate([curve.y[np.isfinite(curve.y)] for curve in curves]))
    low, high = float(heights.min()), float(heights.max())
    margin = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.5 * abs(high) or 0.5
    low, high = low - margin, high + margin
    last = max(4.0, chart.cursor or 0, *(float(curve.x[-1]) + bool(chart.x_names) for curve in curves))

    def pixels(x: np.ndarray, y: np.ndarray) -> list[float]:
        known = np.isfinite(y)
        down = (bottom - (to_axis(y[known]) - low) / (high - low) * (bottom - top)).clip(top, bottom)
        return np.stack((left + x[known] / last * (right - left), down), axis=1).round().ravel().tolist()

    for value in _value_ticks(chart.scale, low, high, (bottom - top) / (1.2 * theme.line)):
        y = pixels(np.zeros(1), np.array([value]))[1]
        sketch.line(0, (left, y, right, y), mix(colours.page, colours.rule, 0.6))
        sketch.text(3, left - 4, y, compact(value), colours.faint, theme.small, "e")
    free = right - theme.measure(chart.x_label, theme.small, False) - theme.small
    for value, name in _x_ticks(chart, last, right - left, theme):
        if (x := left + value / last * (right - left)) < free:
            sketch.text(3, x, bottom + 0.55 * theme.line, name, colours.faint, theme.small)
    for curve in curves:
        colour = colours.lines[curve.colour % len(colours.lines)]
        if curve.band and len(edge := pixels(curve.x, curve.band[0]) + pixels(curve.x[::-1], curve.band[1][::-1])) > 4:
            sketch.polygon(0, edge, mix(colours.page, colour, 0.2))
        points = pixels(curve.x, curve.y)
        if curve.joined and len(points) > 2:
            sketch.line(
                2, points, colour, 2 if len(points) < 160 or curve.band else 1, curve.colour >= len(colours.lines)
            )
        if curve.dots or len(points) == 2:
            reach = 3 if len(points) < 100 else 1.5
            for x, y in zip(points[::2], points[1::2]):
                sketch.rectangle(2, (x - reach, y - reach, x + reach, y + reach), colour)
    if chart.cursor is not None:
        x = left + chart.cursor / last * (right - left)
        sketch.line(2, (x, top, x, bottom), colours.ink, dashed=True)
    return lambda x: (x - left) / (right - left) * last


def _x_ticks(chart: Chart, last: float, width: float, theme: Theme) -> Sequence[tuple[float, str]]:
    if not chart.x_names:
        return [(value, compact(value)) for value in _ticks(0, last, width / (3.5 * theme.small), whole=True)]
    widest = max(theme.measure(name, theme.small, False) for name in chart.x_names) + theme.small / 2
    return [*enumerate(chart.x_names, 1)][:: ceil(widest * last / width)]


def _value_ticks(scale: str, low: float, high: float, most: float) -> list[float]:
    if scale == "linear":
        return _ticks(low, high, most)
    # Round numbers, the roundest first, for as long as they keep clear of each other.
    powers = range(-12, 13) if scale == "log" else range(13)
    sizes = [digit * 10.0**power for digit in (1, 5, 2) for power in powers]
    values = np.array(sizes if scale == "log" else [0, *(sign * size for size in sizes for sign in (1, -1))])
    chosen: dict[float, float] = {}
    for value, height in zip(values.tolist(), TO_AXIS[scale](values).tolist()):
        if low <= height <= high and all(abs(height - other) * most >= high - low for other in chosen.values()):
            chosen[value] = height
    return list(chosen)


def draw_legend(sketch: Sketch, curves: list[Curve], y: float) -> float:
    """The curves' labels, in as many lines as they take. Returns the y below them."""
    theme, x = sketch.theme, 6.0
    labelled = [curve for curve in curves if curve.label]
    for curve in labelled:
        width = theme.measure(curve.label, theme.small, False) + 2.6 * theme.small
        if x + width > sketch.width and x > 6:
            x, y = 6.0, y + theme.line
        colour = sketch.colours.lines[curve.colour % len(sketch.colours.lines)]
        sketch.line(
            2,
            (x, y + theme.line / 2, x + theme.small, y + theme.line / 2),
            colour,
            4,
            curve.colour >= len(sketch.colours.lines),
        )
        sketch.text(3, x + 1.4 * theme.small, y + theme.line / 2, curve.label, sketch.colours.ink, theme.small, "w")
        x += width
    return y + theme.line * bool(labelled)


def draw_heat_map(sketch: Sketch, heat: HeatMap, box: Box) -> None:
    theme, colours = sketch.theme, sketch.colours
    size = theme.fitted(heat.title, box[2] - box[0] - 8, theme.small, True)
    sketch.text(3, box[0] + 4, box[1] + theme.line / 2, heat.title, colours.ink, size, "w", True)
    left = box[0] + max(theme.measure(f"{heat.row_name} {row}", theme.small, False) for row in heat.rows) + 12
    top, bottom = box[1] + 1.3 * theme.line, box[3] - 2 * theme.line
    width, height = (box[2] - 6 - left) / len(heat.columns), (bottom - top) / len(heat.rows)
    tints = colours.value_tints[:: -1 if heat.lower_is_better else 1]
    known = heat.values[np.isfinite(heat.values)]
    low, span = (known.min(), np.ptp(known) or 1.0) if len(known) else (0.0, 1.0)
    for row, name in enumerate(heat.rows):
        sketch.text(3, left - 6, top + (row + 0.5) * height, f"{heat.row_name} {name}", colours.ink, theme.small, "e")
        for column, value in enumerate(heat.values[row].tolist()):
            x, y, there = left + column * width, top + row * height, np.isfinite(value)
            tint = tints[round((value - low) / span * 2 * LEVELS)] if there else colours.rule
            text = precise(value, 3) if there else heat.missing[row][column]
            sketch.rectangle(0, (x, y, x + width, y + height), tint, colours.page)
            sketch.text(3, x + width / 2, y + height / 2, text, colours.ink, theme.fitted(text, width - 4, theme.size))
    for column, name in enumerate(heat.columns):
        sketch.text(3, left + (column + 0.5) * width, bottom + 0.55 * theme.line, name, colours.ink, theme.small)
    sketch.text(3, (left + box[2]) / 2, bottom + 1.45 * theme.line, heat.column_name, colours.ink, theme.size)
