"""Charts for files: the window's own drawing, at the size of a slide and in matplotlib's font."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from ui.drawing.chart import Chart, HeatMap, draw_charts
from ui.drawing.sketch import Sketch
from ui.drawing.theme import LIGHT, Theme


@lru_cache(maxsize=4096)
def _measure(text: str, size: int, bold: bool) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return TextToPath().get_text_width_height_descent(text, font, False)[0]


def charts_sketch(charts: Sequence[Chart | HeatMap]) -> Sketch:
    columns = 2 if len(charts) > 3 else len(charts)
    sketch = Sketch(Theme(LIGHT, 16, _measure), max(720, 520 * columns), 430 * ceil(len(charts) / columns))
    draw_charts(sketch, charts, columns, translucent=True)
    return sketch


def set_dashes(figure: Figure, sketch: Sketch) -> None:
    """Gives the lines of a sketch's figure their own patterns."""
    styles = [style for kind, shapes in sketch.in_order() if kind == "line" for _, style in shapes]
    for line, (_, width, dashes, _) in zip(figure.axes[0].lines, styles, strict=True):
        if dashes and isinstance(dashes, tuple):
            line.set_dashes([length / width for length in dashes])  # matplotlib counts in line widths
