"""Turns a comparison into charts, and says which runs lie behind each of their curves and points."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from training.analysis.comparison import Comparison, Variant
from training.analysis.labels import labels
from training.analysis.layout import Layout
from ui.drawing.chart import Chart, Curve
from ui.drawing.chart_lines import DASHES

MOST_POINTS = 600
MOST_STYLES = len(DASHES)
MOST_DOTTED = 4  # lines of a study whose points are marked


class Plot(NamedTuple):
    """A chart, and for each of its curves the variants behind it: one for a whole curve, or one for each point."""

    chart: Chart
    behind: list[list[Variant]]

    def variant_at(self, curve: int, x: float) -> Variant:
        variants = self.behind[curve]
        return variants[int(np.abs(self.chart.curves[curve].x - x).argmin()) if len(variants) > 1 else 0]


def plots(comparison: Comparison, layout: Layout | None = None) -> list[Plot]:
    layout = layout or Layout()
    groups = {"": comparison.variants}
    if layout.chart_each_agent:
        names = labels([(spec.algorithm, spec.settings) for spec in comparison.agents], own_titles=comparison.titles)
        groups = {name: [v for v in comparison.variants if v.agent == i] for i, name in enumerate(names)}
    return [
        _plot(comparison, layout, index, variants, name)
        for index, measure in enumerate(comparison.measures)
        if measure.name in layout.show or not layout.show
        for name, variants in groups.items()
    ]


def _plot(comparison: Comparison, layout: Layout, index: int, variants: list[Variant], agent: str) -> Plot:
    measure, (length, unit) = comparison.measures[index], comparison.span
    lines: dict[tuple[Hashable, ...], list[Variant]] = {}
    for variant in variants:
        others = [value for name, value in variant.varied.items() if name != layout.x_of(variant)]
        lines.setdefault((variant.agent, *others), []).append(variant)
    behind, x_names = list(lines.values()), _x_names(comparison, layout)
    if layout.x:
        behind = [line if x_names else sorted(line, key=lambda v: v.varied[layout.x_of(v)]) for line in behind]
        behind = [[variant for variant in line if variant.means.count] or line[:1] for line in behind]
        curves = [_study_curve(comparison, layout, line, index, x_names) for line in behind]
        curves = [replace(curve, dots=len(curves) <= MOST_DOTTED or len(curve.x) == 1) for curve in curves]
        title = f"{measure.title}, mean of {length:,} {unit}s"
        x_label = ", ".join(dict.fromkeys(v.spec.algorithm.setting(layout.x_of(v)).symbol for v in variants))
    else:
        curves = [_learning_curve(line[0], index) for line in behind]
        title, x_label = f"{measure.title}: mean and 95% band", unit
    names = _line_labels(comparison, layout, behind)
    looks, ordered = _looks(list(lines))
    curves = [
        replace(curve, label=name.removeprefix(f"{agent}, "), colour=colour, style=style)
        for curve, name, (colour, style) in zip(curves, names, looks)
    ]
    chart = Chart(
        f"{agent}: {title}" if agent else title,
        x_label,
        curves,
        "linear" if layout.y_limits else fitting_scale(curves, measure.scales),
        x_names=x_names,
        x_scale=layout.x_scale,
        y_limits=layout.y_limits and _range_with_the_best(layout.y_limits, curves, measure.lower_is_better),
        bounds=measure.bounds,
        percent=measure.is_share,
        ordered=ordered,
        best=("lowest" if measure.lower_is_better else "highest") if layout.x else "",
    )
    return Plot(chart, behind)


def _learning_curve(variant: Variant, measure: int) -> Curve:
    mean, (low, high) = variant.curves.mean[measure], variant.curves.interval()
    shown = _worth_showing(mean)
    y = mean[shown] if variant.curves.count else np.full(len(shown), np.nan)
    return Curve(shown + 1, y, band=(low[measure, shown], high[measure, shown]))


def _worth_showing(y: np.ndarray) -> np.ndarray:
    """The ends, and the lowest and highest point of each stretch, so that a spike survives."""
    width = 1 + 2 * len(y) // MOST_POINTS
    stretches = np.pad(y, (0, -len(y) % width), mode="edge").reshape(-1, width)
    starts = width * np.arange(len(stretches))
    return np.unique([0, len(y) - 1, *(starts + stretches.argmin(axis=1)), *(starts + stretches.argmax(axis=1))])


def _range_with_the_best(limits: tuple[float, float], curves: Sequence[Curve], lowest: bool) -> tuple[float, float]:
    """A fixed range may cut off the worst results, but never the best."""
    values = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in curves] + [np.array(limits)])
    return (float(values.min()), limits[1]) if lowest else (limits[0], float(values.max()))


def _study_curve(comparison: Comparison, layout: Layout, line: list[Variant], index: int, x_names: list[str]) -> Curve:
    values = [comparison.shown(variant, layout.x_of(variant)) for variant in line]
    x = np.array([x_names.index(str(value)) + 1 for value in values] if x_names else values, float)
    y = np.array([variant.means.mean[index] if variant.means.count else np.nan for variant in line])
    # A point with a run that diverged lies beyond the chart, on the bad side.
    y[[bool(variant.diverged) for variant in line]] = np.inf if comparison.measures[index].lower_is_better else -np.inf
    low, high = np.array([variant.means.interval() for variant in line])[:, :, index].T
    return Curve(x, y, band=(low, high))


def _x_names(comparison: Comparison, layout: Layout) -> list[str]:
    """The values on the x axis, if they are words."""
    values = [comparison.shown(variant, layout.x_of(variant)) for variant in comparison.variants] if layout.x else []
    return list(dict.fromkeys(map(str, values))) if any(isinstance(value, str) for value in values) else []


def _line_labels(comparison: Comparison, layout: Layout, lines: list[list[Variant]]) -> list[str]:
    firsts = [line[0] for line in lines]
    if not layout.x:
        return [f"{v.label} ({v.diverged:,} diverged)" if v.diverged else v.label for v in firsts]
    return comparison.labels(firsts, layout.x_of)


def _looks(keys: Sequence[tuple[Hashable, ...]]) -> tuple[list[tuple[int, int]], bool]:
    """Each line's colour and style, from its agent and its settings, and whether the colours stand for numbers.

    Colour is for the setting with the most values, and style for the rest, if the lines are all their combinations.
    Otherwise colour is for the agent, and style for its own settings.
    """
    for place in sorted(range(1, min(map(len, keys))), key=lambda place: -len({key[place] for key in keys})):
        values = list(dict.fromkeys(key[place] for key in keys))
        rests = [key[:place] + key[place + 1 :] for key in keys]
        styles = list(dict.fromkeys(rests))
        if len(values) > 1 and len(styles) <= MOST_STYLES and len(values) * len(styles) == len(keys):
            looks = [(values.index(key[place]), styles.index(rest)) for key, rest in zip(keys, rests)]
            return looks, all(isinstance(value, int | float) for value in values)
    agents = [key[0] for key in keys]
    if max(map(agents.count, agents)) <= MOST_STYLES:
        return [(list(dict.fromkeys(agents)).index(a), agents[:i].count(a)) for i, a in enumerate(agents)], False
    return [(colour, 0) for colour in range(len(keys))], False


def fitting_scale(curves: Sequence[Curve], scales: Sequence[str]) -> str:
    """One of these scales if a few huge early values would otherwise flatten the rest."""
    values = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in curves])
    if len(values) and "log" in scales and values.min() > 0 and values.max() > 40 * values.min():
        return "log"
    if len(values) and "symlog" in scales and values.min() < -200 and values.min() < -8 * abs(values.max()):
        return "symlog"
    return "linear"
