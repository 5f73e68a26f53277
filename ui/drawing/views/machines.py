"""Draws slot machines: each one's estimate or preference, what it paid, and whatever decided the last pull."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from agents.bandits.gradient import Baseline, Gradient
from agents.facts import Bonuses, Draws, Pull, Scores
from training.analysis.frames import AgentFrame
from training.engine.pulling import true_means
from training.engine.record import Record
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix, round_up
from ui.drawing.viewstate import ViewState
from ui.text.numbers import ALMOST_0, brief, compact, precise, short
from worlds.slots import Slots
from worlds.testbed import NormalArms

USUAL_SPREAD = 3  # how far from the testbed's mean the axis reaches at least

Span = tuple[float, float]


class Axis(NamedTuple):
    """A range of values, between two heights on the page."""

    low: float
    high: float
    top: float
    bottom: float

    def y(self, value: float) -> float:
        """A value beyond the range is at its edge."""
        share = (value - self.low) / (self.high - self.low)
        return self.bottom - (self.bottom - self.top) * min(max(share, 0), 1)

    def ticks(self, apart: float) -> list[float]:
        most = min(8.0, max(2.0, (self.bottom - self.top) / apart))
        step = max(0.5, round_up((self.high - self.low) / most))
        ticks = [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]
        return ticks if len(ticks) > 1 else [self.low, self.high]


def _covering(values: Sequence[float], unit: float, down: Span) -> Axis:
    return Axis(floor(min(values) / unit) * unit, ceil(max(values) / unit) * unit, *down)


class MachinesDrawing:
    """One drawing of the row. The gradient bandit's preferences and chances have their own axes, below the rewards."""

    def __init__(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState, slots: Slots) -> None:
        self.sketch, self.tables, self.viewing, self.slots = sketch, frame.tables, viewing, slots
        self.theme, self.colours = sketch.theme, sketch.colours
        record, line = frame.record or Record(slots), sketch.theme.line
        self.pull, self.bonus, self.best = record.first(Pull), record.first(Bonuses), record.first(Scores)
        self.draws, self.baseline = record.first(Draws), record.first(Baseline)
        self.estimates, self.truth = frame.tables.estimate.array[0], true_means(slots, frame.tables)
        self.normal, self.prefers = isinstance(slots, NormalArms), issubclass(frame.algorithm, Gradient)

        top = 1.7 * line
        self.bottom = max(2.0 * line, sketch.height - 3.4 * line)
        if self.prefers:
            gap = min(1.7 * line, (self.bottom - top) / 6)
            third = (self.bottom - top - 2 * gap) / 3
            self.rewards = self._reward_axis((top, top + third))
            reach = ceil(max(1.0, np.abs(self.estimates).max()))
            self.preferences = Axis(-reach, reach, top + third + gap, self.bottom - third - gap)
            self.chances = Axis(0, 1, self.bottom - third, self.bottom)
        else:
            self.rewards = self._reward_axis((top, self.bottom))

    def _reward_axis(self, down: Span) -> Axis:
        """It leaves out the latest reward, or it would jump with every pull."""
        values = [] if self.prefers else [0.0, *self.estimates]
        if self.bonus and self.best:
            values += [*self.best.scores, *(self.best.scores - self.bonus.bonuses)]
        if not isinstance(self.slots, NormalArms):
            return _covering([0, 1, *values], 0.5, down)
        if self.viewing.true_chances:
            values += [*self.truth]
        if self.baseline:
            values.append(self.baseline.level)
        return _covering([self.slots.mean - USUAL_SPREAD, self.slots.mean + USUAL_SPREAD, *values], 1, down)

    def draw(self, shown: range, left: float, width: float) -> None:
        across = left + 2, left + len(shown) * width - 2
        for axis in (self.rewards, self.preferences, self.chances) if self.prefers else (self.rewards,):
            self._draw_axis(axis, across)
        for column, arm in enumerate(shown):
            x0, x1 = left + column * width + 2, left + (column + 1) * width - 2
            inner = x0 + 0.16 * width, x1 - 0.16 * width
            self._draw_body(arm, x0, x1, width)
            if self.prefers:
                self._draw_preference(arm, inner)
            else:
                self._draw_estimate(arm, inner)
            if self.viewing.true_chances:
                y = self.rewards.y(self.truth[arm])
                self.sketch.line(3, (x0, y, x1, y), self.colours.ink, 2, dashed=True)
            if self.pull and self.pull.a == arm:
                self._draw_reward(self.pull.r, x0, x1)
        if self.baseline:
            y = self.rewards.y(self.baseline.level)
            self.sketch.line(2, (across[0], y, across[1], y), self.colours.negative, 3)
        if self.prefers:
            self._draw_heading("preference H", across, (self.rewards.bottom + self.preferences.top) / 2)
            self._draw_heading("chance π", across, (self.preferences.bottom + self.chances.top) / 2)
        self._draw_legend(shown)

    def _draw_heading(self, title: str, across: Span, y: float) -> None:
        half = 0.45 * self.theme.line
        self.sketch.rectangle(2, (across[0], y - half, across[1], y + half), self.colours.rule)
        self.sketch.text(3, sum(across) / 2, y, title, self.colours.ink, self.theme.small, bold=True)

    def _draw_axis(self, axis: Axis, across: Span) -> None:
        sketch, faint = self.sketch, self.colours.faint
        for tick in axis.ticks(1.1 * self.theme.line):
            sketch.text(2, across[0] - 6, axis.y(tick), compact(tick), faint, self.theme.small, "e")
        if axis.low < 0 < axis.high:
            sketch.line(2, (across[0], axis.y(0), across[1], axis.y(0)), faint, 1)

    def _draw_body(self, arm: int, x0: float, x1: float, width: float) -> None:
        sketch, theme, colours, middle = self.sketch, self.theme, self.colours, (x0 + x1) / 2
        pulled = self.pull is not None and self.pull.a == arm
        hovered = self.viewing.hover and self.viewing.hover.action == arm
        edge = colours.ink if pulled else colours.accent if hovered else colours.rule
        body = (x0, 3, x1, self.bottom + 2.1 * theme.line)
        sketch.rectangle(0, body, colours.lit if pulled else colours.floor, edge, 2 if pulled or hovered else 1)
        sketch.rectangle(1, (x0 + 1, 4, x1 - 1, 1.3 * theme.line), colours.wall)
        sketch.text(2, middle, 0.72 * theme.line, str(arm + 1), "#ffffff", theme.size, bold=True)

        size = theme.fitted("−0.000" if self.normal else "0.000", width - 7, theme.size, True)
        number = short(float(self.estimates[arm]))
        if size < theme.small:  # fewer digits, but ones that can be read
            size, number = theme.small, _two_digits(float(self.estimates[arm]))
        if self.prefers:
            number = _percent(self.tables["pi"][0, arm])
        size = theme.fitted(number, width - 3, size, True)
        sketch.text(2, middle, self.bottom + 0.65 * theme.line, number, colours.ink, size, bold=True)
        pulls = float(self.tables["pulls"][0, arm])
        unit = "×" if width < 6 * theme.small else " pull" if pulls == 1 else " pulls"
        count = compact(float(f"{pulls:.3g}")) + unit
        sketch.text(
            2,
            middle,
            self.bottom + 1.55 * theme.line,
            count,
            colours.ink,
            theme.fitted(count, width - 4, min(size, theme.small)),
        )

    def _draw_bar(self, axis: Axis, across: Span, start: float, end: float, colour: str) -> None:
        top, bottom = sorted((axis.y(start), axis.y(end)))
        self.sketch.rectangle(1, (across[0], top, across[1], bottom), colour)

    def _draw_estimate(self, arm: int, across: Span) -> None:
        axis, colours, bonus, best, middle = self.rewards, self.colours, self.bonus, self.best, sum(across) / 2
        if draws := self.draws:
            _beta_curve(self.sketch, draws.alphas[arm], draws.betas[arm], across, (axis.top, axis.bottom))
            self.sketch.icon(3, middle, axis.y(draws.draws[arm]), "dot", self.theme.size, colours.lines[1])
            return
        estimate = best.scores[arm] - bonus.bonuses[arm] if bonus and best else self.estimates[arm]
        self._draw_bar(axis, across, 0, estimate, colours.positive)
        if bonus and best:
            inset = (across[1] - across[0]) / 4 if self.normal else 0  # so that a bar below 0 shows behind its bonus
            self._draw_bar(axis, (across[0] + inset, across[1] - inset), estimate, best.scores[arm], colours.negative)

    def _draw_preference(self, arm: int, across: Span) -> None:
        self._draw_bar(self.preferences, across, 0, self.estimates[arm], self.colours.positive)
        self._draw_bar(self.chances, across, 0, self.tables["pi"][0, arm], self.colours.success)

    def _draw_reward(self, r: float, x0: float, x1: float) -> None:
        sketch, theme, axis = self.sketch, self.theme, self.rewards
        if self.normal or self.prefers:
            middle, y = (x0 + x1) / 2, axis.y(r)
            sketch.icon(4, middle, y, "dot", theme.size, self.colours.footprint)
            beside = y + 0.8 * theme.line if y - axis.top < theme.line else y - 0.8 * theme.line
            text = precise(r, 3) if theme.measure("−0.000", theme.small, True) <= x1 - x0 - 3 else _two_digits(r)
            size = theme.fitted(text, x1 - x0 - 1, theme.small, True)
            sketch.text(4, middle, beside, text, self.colours.ink, size, bold=True)
        elif r:
            sketch.icon(4, x1 - 0.5 * theme.size, 1.3 * theme.line, "goal", 1.5 * theme.size, self.colours.gold)

    def _draw_legend(self, shown: range) -> None:
        sketch, theme, arms = self.sketch, self.theme, len(self.slots.actions)
        if self.prefers:
            parts = ["dot: reward", "orange: baseline"]
        else:
            estimate = f"blue: {self.tables.estimate.table.title}"
            parts = ["blue: belief", "dot: its draw"] if self.draws else [estimate]
            if self.bonus:
                parts.append("orange: bonus")
            parts.append("dot: reward" if self.normal else "star: it paid")
        if self.viewing.true_chances:
            parts.append("dashes: true mean" if self.normal else "dashes: true chance")
        if len(shown) < arms:
            parts.append(f"arms {shown[0] + 1}–{shown[-1] + 1} of {arms:,}")
        legend = " · ".join(parts)
        size = theme.fitted(legend, sketch.width - 8, theme.small)
        sketch.text(2, sketch.width / 2, sketch.height - 0.6 * theme.line, legend, self.colours.faint, size)


def _two_digits(value: float) -> str:
    """For a narrow machine. Only 0 is written as 0."""
    rounded = round(value, 2)
    if 0 < rounded < 0.1:
        return f"{rounded:.2f}".removeprefix("0")
    return ALMOST_0 if value and not rounded else brief(rounded)


def _percent(chance: float) -> str:
    """A softmax never gives 0 or 1."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def _beta_curve(sketch: Sketch, a: float, b: float, across: tuple[float, float], down: tuple[float, float]) -> None:
    """The density as a shape standing upright, as wide at each probability as that probability is likely."""
    mode = (a - 1) / (a + b - 2) if a + b > 2 else 0.5
    near_mode = mode + np.linspace(-2.5, 2.5, 15) / np.sqrt(a + b)
    p = np.unique(np.concatenate((np.linspace(0, 1, 21), near_mode)).clip(1e-6, 1 - 1e-6))
    log_density = (a - 1) * np.log(p) + (b - 1) * np.log1p(-p)
    half = np.exp(log_density - log_density.max()) * (across[1] - across[0]) / 2
    middle, y = sum(across) / 2, down[1] - (down[1] - down[0]) * p
    outline = np.stack((np.concatenate((middle - half, (middle + half)[::-1])), np.concatenate((y, y[::-1]))), axis=1)
    colours = sketch.colours
    sketch.polygon(2, outline.round(1).ravel().tolist(), mix(colours.floor, colours.positive, 0.7), colours.positive)
