"""The line under a world's picture that says what its tints and signs mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LEVELS, value_limit
from ui.drawing.viewstate import ViewState
from ui.text.numbers import precise, signed


class Tinted(NamedTuple):
    """The numbers that a picture shows: the estimate, or its distance from the exact values."""

    name: str
    values: np.ndarray  # [s, a], or [s]
    limit: float  # the size that gets the strongest tint


class Sign(NamedTuple):
    icon: str  # empty for words alone
    colour: str
    meaning: str


def tinted(frame: AgentFrame, viewing: ViewState) -> Tinted | None:
    if not frame.tables.sheets:
        return None
    estimate = frame.tables.estimate
    if frame.exact:
        limit = viewing.error_limit or value_limit(frame.exact.error.ravel())
        return Tinted(f"{estimate.table.attribute} − exact", frame.exact.error, limit)
    return Tinted(estimate.table.attribute, estimate.array, viewing.limit or value_limit(estimate.array))


def shows_policy(frame: AgentFrame) -> bool:
    """A predictor has no greedy actions. The policy that it was given is worth showing if it rules some action out."""
    tables = frame.tables
    if tables.estimate.table.by == "pair":
        return True
    return tables.chosen is not None and bool((frame.world.offered & (tables.chosen == 0)).any())


def draw_legend(sketch: Sketch, layer: int, y: float, scale: Tinted, signs: Sequence[Sign], has_tints: bool) -> None:
    """Centred on the sketch. The last signs are left out if there is no room for them."""
    theme, colours = sketch.theme, sketch.colours
    low, high = f"{scale.name}  {precise(-scale.limit)}", signed(scale.limit)
    swatch = round(theme.small * 0.6)
    low_width, high_width = (theme.measure(text, theme.small, False) + 5 for text in (low, high))
    scale_width = low_width + 9 * swatch + high_width if has_tints else 0
    indents = [(2.2 if sign.icon else 0.8) * theme.small for sign in signs]
    widths = [theme.measure(sign.meaning, theme.small, False) + 5 + indent for sign, indent in zip(signs, indents)]
    while widths and scale_width + sum(widths) > sketch.width:
        widths.pop()
    x = max(2, (sketch.width - scale_width - sum(widths)) / 2)
    if has_tints:
        sketch.text(layer, x, y, low, colours.faint, theme.small, "w")
        x += low_width
        for tint in colours.value_tints[:: LEVELS // 4]:
            sketch.rectangle(layer, (x, y - swatch * 0.8, x + swatch, y + swatch * 0.8), tint)
            x += swatch
        sketch.text(layer, x + 5, y, high, colours.faint, theme.small, "w")
        x += high_width
    for sign, indent, width in zip(signs, indents, widths):
        if sign.icon:
            sketch.icon(layer, x + 1.3 * theme.small, y, sign.icon, theme.size + 2, sign.colour)
        sketch.text(layer, x + indent, y, sign.meaning, colours.faint, theme.small, "w")
        x += width
