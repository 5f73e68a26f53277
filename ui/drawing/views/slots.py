"""A row of slot machines, each with its estimate and with whatever decided the last pull."""

from collections.abc import Sequence

import numpy as np

from agents.description import Table
from agents.facts import Bonuses, Draws, Pull, Scores
from training.analysis.frames import AgentFrame
from training.engine.record import Record
from training.engine.sheets import Numbers, Sheet
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme, mix
from ui.drawing.views.base import Point, WorldView
from ui.drawing.viewstate import Spot, ViewState
from ui.text.numbers import compact, counted, precise, short
from worlds.finite import World
from worlds.slots import Slots

NARROWEST = 3.2  # a machine's width, in sizes of text
AXIS = 2.2
SCORE, TRUE_CHANCE = Table("score", "score", "counts"), Table("true", "true", "counts")


class SlotsView(WorldView):
    click_acts = True
    has_history = False

    world: Slots

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._first = 0.0
        self._wanted: int | None = None
        self._shown, self._left, self._width = range(0), 0.0, 1.0

    @classmethod
    def suits(cls, world: World) -> bool:
        return isinstance(world, Slots)

    @property
    def aspect(self) -> float:
        return 2.4

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        return min(4000, max(longest, 60 * len(self.world.chances))), longest * 5 // 9

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        theme, arms = sketch.theme, len(self.world.chances)
        room = max(1.0, sketch.width - AXIS * theme.size - 4)
        count = max(1, min(arms, int(room / (NARROWEST * theme.small))))
        if self._wanted is not None and not 0 <= self._wanted - round(self._first) < count:
            self._first = self._wanted - count // 2
        self._first, self._wanted = max(0, min(self._first, arms - count)), None
        self._shown, self._width = (
            range(round(self._first), round(self._first) + count),
            min(room / count, 10.0 * theme.size),
        )
        self._left = AXIS * theme.size + (room - count * self._width) / 2
        _draw_machines(sketch, frame, viewing, self.world, self._shown, self._left, self._width)

    def more_sheets(self, frame: AgentFrame, viewing: ViewState) -> Sequence[Sheet]:
        ranked = frame.record and frame.record.first(Scores)
        score = Numbers(SCORE, ranked.scores[None] if ranked else np.full((1, len(self.world.chances)), -np.inf))
        return [score, Numbers(TRUE_CHANCE, np.array([self.world.chances]))] if viewing.true_chances else [score]

    def spot_at(self, x: float, y: float) -> Spot | None:
        column = int((x - self._left) // self._width)
        return Spot(0, self._shown[column]) if 0 <= column < len(self._shown) else None

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        return Spot(0, ((spot.action or 0) + down + right) % len(self.world.chances))

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        pulls, wins, mean = (frame.tables[name][0, spot.action or 0] for name in ("pulls", "wins", "mean"))
        return (
            f"Arm {(spot.action or 0) + 1}: {counted(int(wins), 'win')} in {counted(int(pulls), 'pull')}. "
            f"With one pretend pull that paid 1, its mean is {wins + 1:,.0f} / {pulls + 1:,.0f} = {precise(mean, 10)}."
            " Click to pull it."
        )

    def follow(self, spot: Spot) -> None:
        self._wanted = spot.action

    def wheel(self, notches: float, at: Point) -> None:
        self._first -= 3 * notches


def _draw_machines(
    sketch: Sketch, frame: AgentFrame, viewing: ViewState, slots: Slots, shown: range, left: float, width: float
) -> None:
    theme, colours, record = sketch.theme, sketch.colours, frame.record or Record(slots)
    pull, bonus, draw, best = record.first(Pull), record.first(Bonuses), record.first(Draws), record.first(Scores)
    top, bottom = 1.7 * theme.line, max(2.0 * theme.line, sketch.height - 3.4 * theme.line)
    highest = float(np.ceil(2 * best.scores.max()) / 2) if bonus and best else 1.0

    def y_of(value: float) -> float:
        return bottom - (bottom - top) * min(value / highest, 1)

    for tick in (0, 0.5, 1):
        sketch.text(2, left - 4, y_of(tick), f"{tick:g}", colours.faint, theme.small, "e")
    for column, arm in enumerate(shown):
        x0, x1 = left + column * width + 2, left + (column + 1) * width - 2
        middle, pulled = (x0 + x1) / 2, pull is not None and pull.a == arm
        pulls, mean = float(frame.tables["pulls"][0, arm]), float(frame.tables["mean"][0, arm])
        hovered = viewing.hover and viewing.hover.action == arm
        edge = colours.ink if pulled else colours.accent if hovered else colours.rule
        body = (x0, 3, x1, bottom + 2.1 * theme.line)
        sketch.rectangle(0, body, colours.lit if pulled else colours.floor, edge, 2 if pulled or hovered else 1)
        sketch.rectangle(1, (x0 + 1, 4, x1 - 1, 1.3 * theme.line), colours.wall)
        sketch.text(2, middle, 0.72 * theme.line, str(arm + 1), "#ffffff", theme.size, bold=True)
        if pulled and pull and pull.r:
            sketch.icon(4, x1 - 0.5 * theme.size, 1.3 * theme.line, "goal", 1.5 * theme.size, colours.gold)
        inner = (x0 + 0.16 * width, x1 - 0.16 * width)
        if draw:
            _beta_curve(sketch, draw.alphas[arm], draw.betas[arm], inner, (top, bottom))
            sketch.icon(3, middle, y_of(draw.draws[arm]), "dot", theme.size, colours.lines[1])
        else:
            estimate = best.scores[arm] - bonus.bonuses[arm] if bonus and best else mean
            sketch.rectangle(1, (inner[0], y_of(estimate), inner[1], bottom), colours.positive)
            if bonus and best:
                sketch.rectangle(1, (inner[0], y_of(best.scores[arm]), inner[1], y_of(estimate)), colours.negative)
        if viewing.true_chances:
            y = y_of(slots.chances[arm])
            sketch.line(3, (x0, y, x1, y), colours.ink, 2, dashed=True)
        size = theme.fitted("0.000", width - 7, theme.size, True)
        sketch.text(2, middle, bottom + 0.65 * theme.line, short(mean), colours.ink, size, bold=True)
        count = compact(float(f"{pulls:.3g}")) + (
            "×" if width < 6 * theme.small else " pull" if pulls == 1 else " pulls"
        )
        sketch.text(2, middle, bottom + 1.55 * theme.line, count, colours.ink, min(size, theme.small))

    parts = ["blue: belief", "dot: its draw"] if draw else ["blue: mean", "orange: bonus"] if bonus else ["blue: mean"]
    parts.append("star: it paid")
    if viewing.true_chances:
        parts.append("dashes: true chance")
    if len(shown) < len(slots.chances):
        parts.append(f"arms {shown[0] + 1}–{shown[-1] + 1} of {len(slots.chances):,}")
    legend = " · ".join(parts)
    size = theme.fitted(legend, sketch.width - 8, theme.small)
    sketch.text(2, sketch.width / 2, sketch.height - 0.6 * theme.line, legend, colours.faint, size)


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
