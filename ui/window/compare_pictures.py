"""The pictures of a figure of values, each drawn by its world's own view."""

import tkinter as tk
from collections.abc import Callable
from math import ceil

import ttkbootstrap as ttk

from ui.drawing.panel_sketches import LAYERS_OF_VALUES
from ui.drawing.sketch import Sketch
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState
from ui.panels.canvas import SketchCanvas, View
from ui.window.compare_results import Results


class Picture(SketchCanvas):
    """One panel, as far as its run has got."""

    def __init__(self, parent: tk.Misc, view: View, results: Results, index: int) -> None:
        super().__init__(parent, view, cursor="hand2")
        self.results, self.number, self.panel = results, index, results.panels[index]
        self.picture = view_for(self.panel.setup.world)
        self.drawn_at: int | None = None  # the step on show

    def paint(self, sketch: Sketch) -> None:
        if self.number in self.results.frames:
            frame, self.drawn_at = self.results.frames[self.number]
            self.picture.draw(sketch, frame, ViewState(set(self.panel.layers or LAYERS_OF_VALUES)))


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
        for picture in self.pictures:
            _, step = picture.results.frames.get(picture.number, (None, None))
            if not only_new or step != picture.drawn_at:
                picture.redraw()

    def _arrange(self) -> None:
        if not (count := len(self.pictures)):
            return
        aspect, heading = self.pictures[0].picture.aspect, 3 * self.view.theme.line

        def width_in(columns: int) -> float:
            return min(self.winfo_width() / columns, aspect * (self.winfo_height() / ceil(count / columns) - heading))

        columns = max(range(1, count + 1), key=width_in)
        rows = ceil(count / columns)
        for index, cell in enumerate(self.winfo_children()):
            row, column = divmod(index, columns)
            assert isinstance(cell, ttk.Frame)
            cell.place(relx=column / columns, rely=row / rows, relwidth=1 / columns, relheight=1 / rows)
