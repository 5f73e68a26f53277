"""Charts side by side, above their legend."""

import tkinter as tk
from collections.abc import Callable, Sequence

from ui.drawing.chart import Box, Chart, HeatMap, draw_chart, draw_heat_map, draw_legend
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
        self._readers: list[tuple[Box, Callable[[float], float]]] = []
        self.bind("<Button-1>", self._clicked)

    def paint(self, sketch: Sketch) -> None:
        charts, self._readers = self.charts(), []
        if not charts:
            sketch.paragraph(8, 8, self.empty, sketch.colours.faint, sketch.theme.size)
            return
        curves = {curve.colour: curve for chart in charts if isinstance(chart, Chart) for curve in chart.curves}
        top = draw_legend(sketch, list(curves.values())[:24], 0) if self.legend else 0
        count, height = len(charts), sketch.height - top
        stacked = sketch.width / count < 0.8 * height and height / count >= 5 * sketch.theme.line
        for index, chart in enumerate(charts):
            start, end = index / count, (index + 1) / count
            box = (sketch.width * start, top, sketch.width * end, top + height)
            if stacked:
                box = (0, top + height * start, sketch.width, top + height * end)
            if isinstance(chart, HeatMap):
                draw_heat_map(sketch, chart, box)
            elif reader := draw_chart(sketch, chart, box):
                self._readers.append((box, reader))

    def _clicked(self, event: tk.Event) -> None:
        for (left, top, right, bottom), reader in self._readers:
            if left <= event.x < right and top <= event.y < bottom:
                self.on_click(reader(event.x))
