"""Charts, and their drawing as a sketch, which serves both the window and files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ui.drawing.chart_axes import (
    HUGE,
    TO_AXIS,
    Span,
    Tick,
    doubling_ticks,
    finite,
    named,
    round_ticks,
    value_span,
    value_ticks,
    x_span,
)
from ui.drawing.chart_labels import Entry, clear_spots, draw_legend, heading_parts, spread, widest, without
from ui.drawing.chart_lines import Look, flat, looks, pieces_within, stroke
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LEVELS, Theme, mix
from ui.text.numbers import precise

Box = tuple[float, float, float, float]
MOST_LABELS = 12  # on the lines themselves
LEADER = 24  # pixels from a line's end to its label
FAR = 1e6  # pixels


@dataclass(frozen=True)
class Curve:
    """A line. One whose y ends in NaN or infinity has blown up, so leave out any points that are still to come."""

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
    best: str = ""  # "lowest" or "highest", to label each line at its best point and not at its end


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


class Hit(NamedTuple):
    """A point of a chart, by its place in `chart.curves` and in that curve's x."""

    chart: Chart
    curve: int
    point: int
    distance: float  # in pixels, from the click to the line


class Plot:
    """Where a chart's parts lie in a box. With `names`, one for each curve, it tries to label the lines."""

    def __init__(self, chart: Chart, box: Box, theme: Theme, names: Sequence[str] = ()) -> None:
        self.chart, self.box, self.theme, self.names = chart, box, theme, names
        self.shown = {index: curve for index, curve in enumerate(chart.curves) if finite(curve.y).any()}
        self.looks = looks([(curve.colour, curve.style) for curve in chart.curves], chart.ordered, theme.colours)
        self.roomy = bool(chart.x_label) and box[3] - box[1] > 12 * theme.line  # enough to give x's name a row
        self.top, self.bottom = box[1] + 1.5 * theme.line, box[3] - (2.1 if self.roomy else 1) * theme.line
        self.y_span: Span = (0, 1)
        self.y_ticks: list[Tick] = []
        if self.shown and self.bottom > self.top:
            self.y_span = self._y_span()
            most = (self.bottom - self.top) / (1.2 * theme.line)
            self.y_ticks = named(value_ticks(chart.scale, self.y_span, most), chart.percent)
        self.left = box[0] + max(3.7 * theme.small, widest([name for _, name in self.y_ticks], theme) + 8)
        self.right = box[2] - 1.4 * theme.small
        if names and not chart.best:
            self.right = box[2] - LEADER - widest(names, theme) - 8
        self.fits = self.right - self.left >= 20 and self.bottom - self.top >= 10
        ends = [chart.cursor or 0] if chart.cursor is not None or not self.shown else []
        x = np.concatenate([ends, *(curve.x for curve in self.shown.values())])
        self.whole = bool((x == x.round()).all())
        self.x_span = x_span(x + 1 if chart.x_names else x, chart.x_scale, self.whole)

    def _y_span(self) -> Span:
        chart = self.chart
        if chart.y_limits is None:
            return value_span(
                [y for curve in self.shown.values() for y in _with_its_band(curve)], chart.scale, chart.bounds
            )
        low, high = TO_AXIS[chart.scale](np.clip(chart.y_limits, *chart.bounds)).tolist()
        return low, high if high > low else low + 1

    def across(self, x: np.ndarray) -> np.ndarray:
        low, high = self.x_span
        return self.left + (TO_AXIS[self.chart.x_scale](x).clip(low) - low) / (high - low) * (self.right - self.left)

    def x_at(self, pixel: float) -> float:
        low, high = self.x_span
        x = low + (pixel - self.left) / (self.right - self.left) * (high - low)
        return 2**x if self.chart.x_scale == "log2" else x

    def down(self, y: np.ndarray) -> np.ndarray:
        """NaN stays NaN, and infinity lies far outside."""
        to_axis, (low, high), top, bottom = TO_AXIS[self.chart.scale], self.y_span, self.top, self.bottom
        known, pixels = finite(y), -FAR * np.sign(y)
        with np.errstate(over="ignore"):
            pixels[known] = (bottom - (to_axis(y[known]) - low) / (high - low) * (bottom - top)).clip(-FAR, FAR)
        return pixels.round(3)

    @cached_property
    def points(self) -> dict[int, np.ndarray]:
        """Each curve's pixels. The first NaN of a curve that has blown up lies beyond the edge that it leaves by."""
        points = {}
        for index, curve in self.shown.items():
            y = curve.y.astype(float)
            if np.isnan(y[-1]) and finite(y[last := np.flatnonzero(~np.isnan(y))[-1]]):
                y[last + 1] = self._way_out(y[finite(y)]) * inf
            points[index] = np.stack((self.across(curve.x), self.down(y)), axis=1)
        return points

    def _way_out(self, y: np.ndarray) -> int:
        open_below, open_above = np.isinf(self.chart.bounds)
        if open_below != open_above:
            return 1 if open_above else -1
        return -1 if y[-1] < y[-2:][0] else 1

    @cached_property
    def pieces(self) -> dict[int, list[np.ndarray]]:
        top, bottom = round(self.top, 3), round(self.bottom, 3)
        return {index: pieces_within(points, top, bottom) for index, points in self.points.items()}

    @cached_property
    def label_spots(self) -> dict[int, tuple[float, float]]:
        """The left end of each name that has a place, by its curve's index."""
        theme, count = self.theme, len(self.names)
        if not (self.fits and 0 < count == len(self.shown) <= MOST_LABELS and all(self.pieces.values())):
            return {}
        if self.chart.best:
            widths = [theme.measure(name, theme.small, False) for name in self.names]
            inner = self.left, self.top, self.right, self.bottom
            spots = clear_spots([*self.pieces.values()], widths, theme.small, inner, self.chart.best == "lowest")
            return {index: (x - widths[index] / 2, y) for index, (x, y) in spots.items()}
        ends, gap = np.array([pieces[-1][-1] for pieces in self.pieces.values()]), 1.2 * theme.small
        cramped = self.right - self.left < 0.55 * (self.box[2] - self.box[0]) or count * gap > self.bottom - self.top
        if cramped or ends[:, 0].min() < self.right - LEADER:
            return {}
        heights = spread(ends[:, 1].tolist(), gap, self.top, self.bottom - gap / 2)
        return {index: (self.right + LEADER, y) for index, y in enumerate(heights)}

    def x_ticks(self) -> list[Tick]:
        chart, theme, width = self.chart, self.theme, self.right - self.left
        if chart.x_names:
            ticks: list[Tick] = [*enumerate(chart.x_names, 1)]
        elif chart.x_scale == "log2":
            ticks = doubling_ticks(self.x_span)
        else:
            return named(round_ticks(self.x_span, width / (3.5 * theme.small), self.whole))
        needed = widest([name for _, name in ticks], theme) + theme.small / 2
        return ticks[:: ceil(needed * (self.x_span[1] - self.x_span[0]) / width)]

    def nearest(self, x: float, y: float) -> Hit | None:
        """The line that passes closest to a pixel, and the nearer end of that stretch of it."""
        hits = []
        for index, points in self.points.items():
            if not self.pieces[index]:
                continue
            known = np.flatnonzero(~np.isnan(points[:, 1]))
            starts = points[known]
            steps = np.diff(starts, axis=0, append=starts[-1:]) * self.shown[index].joined
            shares = ((((x, y) - starts) * steps).sum(axis=1) / np.fmax((steps**2).sum(axis=1), 1e-9)).clip(0, 1)
            distances = np.hypot(*(starts + shares[:, None] * steps - (x, y)).T)
            at = int(distances.argmin())
            hits.append(Hit(self.chart, index, int(known[at + round(shares[at])]), float(distances[at])))
        return min(hits, key=lambda hit: hit.distance, default=None)


def draw_charts(
    sketch: Sketch, charts: Sequence[Chart | HeatMap], columns: int, legend: bool = True, translucent: bool = False
) -> list[Plot]:
    """Charts in a grid, with their lines named. Only files can show `translucent` bands."""
    theme, rows = sketch.theme, ceil(len(charts) / columns)
    entries = _entries([chart for chart in charts if isinstance(chart, Chart)], theme) if legend else []
    common = heading_parts(entries)

    def boxes(top: float) -> list[Box]:
        width, height = sketch.width / columns, (sketch.height - top) / rows
        corners = [(index % columns * width, top + index // columns * height) for index in range(len(charts))]
        return [(x, y, x + width, y + height) for x, y in corners]

    def plots(top: float, labelled: Callable[[Chart], bool]) -> list[Plot]:
        return [
            Plot(chart, box, theme, [without(curve.label, common) for curve in chart.curves] if labelled(chart) else ())
            for chart, box in zip(charts, boxes(top))
            if isinstance(chart, Chart)
        ]

    top: float = theme.line if common else 0
    laid_out = plots(top, lambda chart: True) if 1 < len(entries) <= MOST_LABELS else []
    if not (laid_out and all(len(plot.label_spots) == len(plot.names) for plot in laid_out)):
        top = draw_legend(sketch, entries, 0)
        laid_out = plots(top, lambda chart: bool(entries and chart.best))  # these labels take no room of their own
    elif common:
        sketch.text(3, 4, theme.line / 2, ", ".join(common), sketch.colours.faint, theme.small, "w")
    for chart, box in zip(charts, boxes(top)):
        if isinstance(chart, HeatMap):
            draw_heat_map(sketch, chart, box)
    return [plot for plot in laid_out if _draw_plot(sketch, plot, translucent)]


def _entries(charts: Sequence[Chart], theme: Theme) -> list[Entry]:
    entries = []
    for chart in charts:
        own = looks([(curve.colour, curve.style) for curve in chart.curves], chart.ordered, theme.colours)
        entries += [Entry(c.label, c.colour, c.style, look) for c, look in zip(chart.curves, own) if c.label]
    return list(dict.fromkeys(entries))


def draw_chart(sketch: Sketch, chart: Chart, box: Box) -> Plot | None:
    """One chart, with no names for its lines. Returns None if it has nothing to show, or no room."""
    plot = Plot(chart, box, sketch.theme)
    return plot if _draw_plot(sketch, plot, translucent=False) else None


def _draw_title(sketch: Sketch, title: str, box: Box) -> None:
    theme = sketch.theme
    size = theme.fitted(title, box[2] - box[0] - 8, theme.small, True)
    sketch.text(3, box[0] + 4, box[1] + theme.line / 2, title, sketch.colours.ink, size, "w", True)


def _draw_plot(sketch: Sketch, plot: Plot, translucent: bool) -> bool:
    theme, colours, chart = sketch.theme, sketch.colours, plot.chart
    _draw_title(sketch, chart.title, plot.box)
    if not plot.fits:
        return False
    _draw_axes(sketch, plot)
    if not plot.shown:
        middle = (plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2
        sketch.text(3, *middle, "nothing yet", colours.faint, theme.small)
        return False
    for index, curve in plot.shown.items():
        _draw_band(sketch, plot, curve, plot.looks[index].colour, translucent)
        _draw_curve(sketch, plot, index)
    for index, (x, y) in plot.label_spots.items():
        colour = plot.looks[index].colour
        sketch.text(3, x, y, plot.names[index], mix(colour, colours.ink, 0.2), theme.small, "w")
        if plot.names[index] and not chart.best:
            end_x, end_y = plot.pieces[index][-1][-1].tolist()
            sketch.line(1, (end_x + 3, end_y, x - 8, y, x - 3, y), mix(colours.page, colour, 0.6))
    if chart.cursor is not None:
        x = float(plot.across(np.array(chart.cursor)))
        sketch.line(2, (x, plot.top, x, plot.bottom), colours.ink, dashed=True)
    return True


def _draw_axes(sketch: Sketch, plot: Plot) -> None:
    theme, faint, name = sketch.theme, sketch.colours.faint, plot.chart.x_label
    left, right, bottom = plot.left, plot.right, plot.bottom
    sketch.line(1, (left, bottom, right, bottom), faint)
    if plot.roomy:
        free = inf
        sketch.text(3, (left + right) / 2, bottom + 1.5 * theme.line, name, sketch.colours.ink, theme.small)
    else:
        free = plot.box[2] - theme.measure(name, theme.small, False) - 6
        sketch.text(3, plot.box[2] - 2, bottom + 0.55 * theme.line, name, faint, theme.small, "e")
    if not plot.shown:
        return
    for y, (_, text) in zip(plot.down(np.array([value for value, _ in plot.y_ticks], float)).tolist(), plot.y_ticks):
        sketch.line(0, (left, y, right, y), mix(sketch.colours.page, sketch.colours.rule, 0.6))
        sketch.text(3, left - 4, y, text, faint, theme.small, "e")
    ticks = plot.x_ticks()
    for x, (_, text) in zip(plot.across(np.array([value for value, _ in ticks])).tolist(), ticks):
        if x + theme.measure(text, theme.small, False) / 2 < free:
            sketch.line(1, (x, bottom, x, bottom + 3), faint)
            sketch.text(3, x, bottom + 0.6 * theme.line, text, faint, theme.small)


def _with_its_band(curve: Curve) -> list[np.ndarray]:
    """Not a band that is wider than the values are large, as those of the first few runs are."""
    return [curve.y, *(edge[np.abs(edge - curve.y) < 0.5 * np.abs(curve.y)] for edge in curve.band or ())]


def _draw_band(sketch: Sketch, plot: Plot, curve: Curve, colour: str, translucent: bool) -> None:
    if not curve.band or (known := finite(curve.band[0]) & finite(curve.band[1])).sum() < 2:
        return
    x = plot.across(curve.x[known])
    y = plot.down(np.append(curve.band[0][known], curve.band[1][known][::-1]).clip(*plot.chart.bounds).astype(float))
    outline = np.stack((np.append(x, x[::-1]), y.clip(plot.top, plot.bottom)), axis=1)
    if translucent:  # the more bands, the fainter, or they would add up to hide the lines
        fill = f"{colour}{ceil(255 * min(0.18, 0.45 / len(plot.shown))):02x}"
    else:
        fill = mix(sketch.colours.page, colour, 0.18 if len(plot.shown) <= 6 else 0.08)
    sketch.polygon(0, flat(outline), fill)


def _draw_curve(sketch: Sketch, plot: Plot, index: int) -> None:
    curve, look, points, pieces = plot.shown[index], plot.looks[index], plot.points[index], plot.pieces[index]
    inside = (points[:, 1] >= plot.top - 0.01) & (points[:, 1] <= plot.bottom + 0.01)
    for piece in pieces:
        if curve.joined and len(piece) > 1:
            stroke(sketch, flat(piece), look, 2 if len(points) < 80 or (curve.band and len(points) < 300) else 1.4)
    reach = 3 if len(points) < 50 else 1.5
    alone = [piece[0].tolist() for piece in pieces if len(piece) == 1]
    for x, y in points[inside].tolist() if curve.dots else alone:
        sketch.rectangle(2, (x - reach, y - reach, x + reach, y + reach), look.colour)
    if pieces and not inside[-1]:
        _draw_exit(sketch, plot, pieces[-1][-1], look)


def _draw_exit(sketch: Sketch, plot: Plot, point: np.ndarray, look: Look) -> None:
    """An arrowhead where a line leaves for good."""
    x, y = point.tolist()
    way = -1 if y < (plot.top + plot.bottom) / 2 else 1
    sketch.polygon(2, (x - 4, y - 4 * way, x + 4, y - 4 * way, x, y + 4 * way), look.colour)


def draw_heat_map(sketch: Sketch, heat: HeatMap, box: Box) -> None:
    theme, colours = sketch.theme, sketch.colours
    _draw_title(sketch, heat.title, box)
    left = box[0] + max(theme.measure(f"{heat.row_name} {row}", theme.small, False) for row in heat.rows) + 12
    top, bottom = box[1] + 1.3 * theme.line, box[3] - 2 * theme.line
    width, height = (box[2] - 6 - left) / len(heat.columns), (bottom - top) / len(heat.rows)
    if width <= 0 or height <= 0:
        return
    tints = colours.value_tints[:: -1 if heat.lower_is_better else 1]
    known = heat.values[finite(heat.values)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 0.0)
    equal = high - low <= 1e-9 * abs(high)
    for row, name in enumerate(heat.rows):
        if row % ceil(theme.small / height) == 0:
            middle = top + (row + 0.5) * height
            sketch.text(3, left - 6, middle, f"{heat.row_name} {name}", colours.ink, theme.small, "e")
        for column, value in enumerate(heat.values[row].tolist()):
            x, y, there = left + column * width, top + row * height, abs(value) < HUGE
            tint = colours.rule
            if there:
                tint = tints[LEVELS if equal else round((value - low) / (high - low) * 2 * LEVELS)]
            text = precise(value, 3) if there else heat.missing[row][column]
            sketch.rectangle(0, (x, y, x + width, y + height), tint, colours.page)
            size = theme.fitted(text, width - 4, min(theme.size, int(height)))
            if size >= 6 and theme.measure(text, size, False) <= width:
                sketch.text(3, x + width / 2, y + height / 2, text, colours.ink, size)
    for column, name in [*enumerate(heat.columns)][:: ceil((widest(heat.columns, theme) + 2) / width)]:
        sketch.text(3, left + (column + 0.5) * width, bottom + 0.55 * theme.line, name, colours.ink, theme.small)
    sketch.text(3, (left + box[2]) / 2, bottom + 1.45 * theme.line, heat.column_name, colours.ink, theme.size)
