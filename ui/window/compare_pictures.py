"""The pictures of a figure of values, each drawn by its world's own view."""

import tkinter as tk
from collections.abc import Callable
from math import ceil

import ttkbootstrap as ttk

from ui.drawing.panel_sketches import shared_limit, viewing_of
from ui.drawing.sketch import Sketch
from ui.drawing.views.feature_curve import FeatureCurveView
from ui.drawing.views.feature_grid import FeatureGridView
from ui.drawing.views.registry import view_for
from ui.panels.canvas import SketchCanvas, View
from ui.window.compare_results import Results

# Lines of height that a panel needs beyond its picture's shape: for the title, axes and key, and a curve's second plot.
EXTRA_LINES: dict[type, int] = {FeatureGridView: 7, FeatureCurveView: 14}
USUAL_EXTRA_LINES = 4


class Picture(SketchCanvas):
    """One panel, as far as its run has got."""

    def __init__(self, parent: tk.Misc, view: View, results: Results, index: int) -> None:
        super().__init__(parent, view, cursor="hand2")
        self.results, self.number, self.panel = results, index, results.panels[index]
        self.picture = view_for(self.panel.setup.world)
        self.drawn_at: int | None = None  # the step on show
        self.limit: float | None = None

    def paint(self, sketch: Sketch) -> None:
        if self.number in self.results.frames:
            frame, self.drawn_at = self.results.frames[self.number]
            self.picture.draw(sketch, frame, viewing_of(self.panel, self.limit))


class Pictures(ttk.Frame):
    """All the panels under their titles, in the number of columns that makes them largest."""

    def __init__(self, parent: tk.Misc, view: View, on_new: Callable[[Picture], None]) -> None:
        super().__init__(parent)
        self.view, self.on_new = view, on_new
        self.pictures: list[Picture] = []
        self.bind("<Configure>", lambda _: self._arrange())

    def show(self, results: Results) -> None:
        for cell in self.winfo_children():
            cell.destroy()
        self.pictures = []
        for index, panel in enumerate(results.panels):
            cell = ttk.Frame(self, padding=2)
            ttk.Label(cell, text=panel.title, style="Caption.TLabel").pack()
            self.pictures.append(picture := Picture(cell, self.view, results, index))
            picture.pack(fill="both", expand=True)
            self.on_new(picture)
        self._arrange()

    def redraw(self, only_new: bool = False) -> None:
        if not self.pictures:
            return
        frames = self.pictures[0].results.frames.copy()  # a worker may be adding to them
        limit = shared_limit(frame for frame, _ in frames.values())
        for picture in self.pictures:
            _, step = frames.get(picture.number, (None, None))
            if not only_new or (step, limit) != (picture.drawn_at, picture.limit):
                picture.limit = limit
                picture.redraw()

    def _arrange(self) -> None:
        if not (count := len(self.pictures)):
            return
        picture, line = self.pictures[0].picture, self.view.theme.line
        extra = EXTRA_LINES.get(type(picture), USUAL_EXTRA_LINES) * line

        def height_in(columns: int) -> float:
            """Of a panel. More than its picture fills would part the picture from its title."""
            filled = (self.winfo_width() / columns - 2 * line) / picture.aspect + extra
            return max(1, min(filled, self.winfo_height() / ceil(count / columns)))

        columns = max(range(1, count + 1), key=height_in)
        height = int(height_in(columns))
        top = (self.winfo_height() - ceil(count / columns) * height) // 2
        for index, cell in enumerate(self.winfo_children()):
            row, column = divmod(index, columns)
            assert isinstance(cell, ttk.Frame)
            cell.place(relx=column / columns, y=top + row * height, relwidth=1 / columns, height=height)
