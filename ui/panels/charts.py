"""Charts side by side, below their legend."""

import tkinter as tk
from collections.abc import Callable, Sequence
from typing import Any

from ui.drawing.chart import Chart, HeatMap, Hit, Plot, draw_charts
from ui.drawing.sketch import Sketch
from ui.panels.canvas import SketchCanvas, View


class ChartPanel(SketchCanvas):
    def __init__(
        self,
        parent: tk.Misc,
        view: View,
        charts: Callable[[], Sequence[Chart | HeatMap]],
        empty: str = "",
        legend: bool = True,
    ) -> None:
        super().__init__(parent, view)
        self.charts, self.empty, self.legend = charts, empty, legend
        self.on_click: Callable[[float], None] = lambda x: None
        self.on_pick: Callable[[Hit], None] = lambda hit: None
        self._plots: list[Plot] = []
        self.bind("<Button-1>", self._clicked)

    def paint(self, sketch: Sketch) -> None:
        charts, self._plots = self.charts(), []
        if not charts:
            sketch.paragraph(8, 8, self.empty, sketch.colours.faint, sketch.theme.size)
            return
        count, height = len(charts), sketch.height
        stacked = sketch.width / count < 0.8 * height and height / count >= 6 * sketch.theme.line
        self._plots = draw_charts(sketch, charts, 1 if stacked else count, self.legend)

    def hit(self, x: float, y: float) -> Hit | None:
        """The curve and the point nearest to a pixel, in the chart that lies there."""
        plot = self._plot_at(x, y)
        return plot.nearest(x, y) if plot else None

    def _plot_at(self, x: float, y: float) -> Plot | None:
        return next((p for p in self._plots if p.box[0] <= x < p.box[2] and p.box[1] <= y < p.box[3]), None)

    def _clicked(self, event: tk.Event) -> None:
        plot, hit = self._plot_at(event.x, event.y), self.hit(event.x, event.y)
        if plot:
            self.on_click(plot.x_at(event.x))
        if hit:
            self.on_pick(hit)

    def _item_options(self, kind: str, style: tuple[Any, ...]) -> tuple[Any, ...]:
        options = super()._item_options(kind, style)
        if kind == "line" and isinstance(style[2], tuple):
            return *options, "-dash", style[2]
        return options
