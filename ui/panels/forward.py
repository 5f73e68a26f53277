"""The forward view's panel: which visit, a λ to try, and the drawing."""

import tkinter as tk
from collections.abc import Callable

import ttkbootstrap as ttk

from training.analysis.forward import Visit
from training.analysis.frames import AgentFrame
from ui.drawing.forward import ForwardDrawing, visit_of
from ui.drawing.forward_path import Box
from ui.drawing.sketch import Sketch
from ui.panels.canvas import View
from ui.panels.root import PANEL_BOLD, PANEL_FONT
from ui.panels.scrolling import Scrolling
from ui.text.forward import visit_name

NO_STEP = "Take a step. The forward view shows what lies ahead of any visit in the episode."


class ForwardPanel(ttk.Frame):
    """Its owner adds buttons to `header`."""

    def __init__(self, parent: tk.Misc, view: View, pick: Callable[[int], None]) -> None:
        super().__init__(parent)
        self.header = ttk.Frame(self, padding=(4, 0, 0, 2))
        self.header.pack(fill="x")
        self.title = ttk.Label(self.header, font=PANEL_BOLD, width=1)
        self.label = ttk.Label(self.header, font=PANEL_FONT, width=10, anchor="e")
        self.scale = ttk.Scale(self.header, length=9 * view.theme.size, command=self._moved)
        ttk.ToolTip(self.scale, text="Try another λ on this path. The run stays as it is.", delay=600)
        for event in ("<Button-1>", "<B1-Motion>"):
            self.scale.bind(event, self._grabbed)
        for key, by in (("<Left>", -0.01), ("<Right>", 0.01), ("<Down>", -0.1), ("<Up>", 0.1)):
            self.scale.bind(key, lambda _, by=by: self._nudged(by))  # type: ignore[misc]
        self.canvas = ForwardCanvas(self, view, pick)
        self.canvas.frame.pack(fill="both", expand=True)
        self._own: float | None = None  # the run's λ, if it has one

    def finish_header(self) -> None:
        self.scale.pack(side="right", padx=(2, 10))
        self.label.pack(side="right")
        self.title.pack(side="left", fill="x", expand=True, padx=6)

    def show(self, agent: AgentFrame, index: int | None) -> None:
        canvas = self.canvas
        if agent.episode is None or index is None:
            canvas.shown = None
            self.title.configure(text="The forward view")
        else:
            if not (canvas.shown and canvas.shown[0].episode is agent.episode and canvas.shown[1] == index):
                canvas.shown = agent, index, visit_of(agent, index)
            name = visit_name(canvas.shown[2], agent.world, agent.tables.estimate.table.attribute)
            self.title.configure(text=f"{name}, visited at step {agent.episode.step[index]:,.0f}")
        own = canvas.shown[2].own_lambda if canvas.shown else float(agent.settings.get("lambda", 1))
        own_now = None if "n" in agent.settings else own
        if own_now != self._own or canvas.tried is None:
            self._own = own_now
            self.try_lambda(None)
        canvas.redraw()

    def try_lambda(self, lambda_: float | None) -> None:
        self.canvas.tried = tried = None if lambda_ == self._own else lambda_
        shown = self._own if tried is None else tried
        self.scale.configure(value=shown or 0.0)
        self.label.configure(
            text="try a λ" if shown is None else f"λ {shown:g}" if tried is None else f"try λ {shown:g}"
        )

    def _moved(self, position: str) -> None:
        self.try_lambda(round(float(position), 2))
        self.canvas.redraw()

    def _grabbed(self, event: tk.Event) -> str:
        self.scale.set(self.scale.get(event.x, event.y))
        return "break"

    def _nudged(self, by: float) -> str:
        self.scale.set(self.scale.get() + by)
        return "break"


class ForwardCanvas(Scrolling):
    def __init__(self, parent: tk.Misc, view: View, pick: Callable[[int], None]) -> None:
        super().__init__(parent, view)
        self.pick = pick  # takes an index into the episode
        self.shown: tuple[AgentFrame, int, Visit] | None = None
        self.tried: float | None = None
        self.visits: list[tuple[Box, int]] = []
        self.bind("<Button-1>", self._clicked)

    def paint(self, sketch: Sketch) -> None:
        if self.shown is None:
            self.visits = []
            self.rows_in_view(1, 1)
            sketch.paragraph(8, 8, NO_STEP, sketch.colours.faint, sketch.theme.size)
            return
        drawing = ForwardDrawing(sketch, *self.shown, self.tried)
        drawing.draw(self.rows_in_view)
        self.visits = drawing.visits

    def _clicked(self, event: tk.Event) -> None:
        for (left, top, right, bottom), index in self.visits:
            if left <= event.x <= right and top <= event.y <= bottom:
                self.pick(index)
