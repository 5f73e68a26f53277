"""A row of slot machines, each with its estimate and with whatever decided the last pull."""

import numpy as np

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix
from ui.drawing.viewstate import ViewState
from ui.text.numbers import compact, short

NARROWEST = 3.2  # a machine's width, in sizes of text
AXIS = 2.2


def arms_in_view(sketch: Sketch, arms: int, first: int) -> tuple[range, float, float]:
    """The arms that fit, the left edge of the first, and the width of each."""
    left = AXIS * sketch.theme.size
    room = max(1.0, sketch.width - left - 4)
    count = max(1, min(arms, int(room / (NARROWEST * sketch.theme.small))))
    first = max(0, min(first, arms - count))
    width = min(room / count, 10.0 * sketch.theme.size)
    return range(first, first + count), left + (room - count * width) / 2, width


def draw_slots(sketch: Sketch, board: AgentFrame, marks: ViewState, first: int = 0) -> None:
    theme, colours, record = sketch.theme, sketch.colours, board.record
    shown, left, width = arms_in_view(sketch, len(board.world.chances), first)
    pull, bonus, draw, best = ((record and record.numbers(key)) or {} for key in ("pull", "bonus", "draw", "best"))
    top, bottom = 1.7 * theme.line, max(2.0 * theme.line, sketch.height - 3.4 * theme.line)
    highest = float(np.ceil(2 * best["scores"].max()) / 2) if bonus and best else 1.0

    def y_of(value: float) -> float:
        return bottom - (bottom - top) * min(value / highest, 1)

    for tick in (0, 0.5, 1):
        sketch.text(2, left - 4, y_of(tick), f"{tick:g}", colours.faint, theme.small, "e")
    for column, arm in enumerate(shown):
        x0, x1 = left + column * width + 2, left + (column + 1) * width - 2
        middle, pulled = (x0 + x1) / 2, pull.get("arm") == arm + 1
        pulls, _, mean = board.tables.Q[arm].tolist()
        hovered = marks.hover and marks.hover[0] == arm
        edge = colours.ink if pulled else colours.accent if hovered else colours.rule
        body = (x0, 3, x1, bottom + 2.1 * theme.line)
        sketch.rectangle(0, body, colours.lit if pulled else colours.floor, edge, 2 if pulled or hovered else 1)
        sketch.rectangle(1, (x0 + 1, 4, x1 - 1, 1.3 * theme.line), colours.wall)
        sketch.text(2, middle, 0.72 * theme.line, str(arm + 1), "#ffffff", theme.size, bold=True)
        if pulled and pull["r"]:
            sketch.icon(4, x1 - 0.5 * theme.size, 1.3 * theme.line, "goal", 1.5 * theme.size, colours.gold)
        inner = (x0 + 0.16 * width, x1 - 0.16 * width)
        if draw:
            _beta_curve(sketch, draw["beta"][0][arm], draw["beta"][1][arm], inner, (top, bottom))
            sketch.icon(3, middle, y_of(draw["draws"][arm]), "dot", theme.size, colours.lines[1])
        else:
            estimate = best["scores"][arm] - bonus["bonuses"][arm] if bonus and best else mean
            sketch.rectangle(1, (inner[0], y_of(estimate), inner[1], bottom), colours.positive)
            if bonus and best:
                sketch.rectangle(1, (inner[0], y_of(best["scores"][arm]), inner[1], y_of(estimate)), colours.negative)
        if marks.true_chances:
            y = y_of(board.world.chances[arm])
            sketch.line(3, (x0, y, x1, y), colours.ink, 2, dashed=True)
        size = theme.fitted("0.000", width - 7, theme.size, True)
        sketch.text(2, middle, bottom + 0.65 * theme.line, short(mean), colours.ink, size, bold=True)
        count = compact(float(f"{pulls:.3g}")) + ("×" if width < 6 * theme.small else " pull" + "s" * (pulls != 1))
        sketch.text(2, middle, bottom + 1.55 * theme.line, count, colours.ink, min(size, theme.small))

    legend = "blue: belief · dot: its draw" if draw else "blue: mean" + " · orange: bonus" * bool(bonus)
    legend += " · star: it paid"
    legend += " · dashes: true chance" * marks.true_chances
    if len(shown) < len(board.world.chances):
        legend += f" · arms {shown[0] + 1}–{shown[-1] + 1} of {len(board.world.chances):,}"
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
