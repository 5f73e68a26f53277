"""The panel that explains the step on show."""

import tkinter as tk

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.step import Passage, StepDrawing, StepNeeds
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling


class StepPanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view)
        self.agent: AgentFrame | None = None
        self.waiting = False
        self.owner: Passage | None = None

    def show(self, agent: AgentFrame, waiting: bool = False, owner: Passage | None = None) -> None:
        self.agent, self.waiting, self.owner = agent, waiting, owner
        self.redraw()

    def paint(self, sketch: Sketch) -> None:
        if self.agent:
            needs = StepNeeds.of([self.agent], sketch.theme, bool(self.owner))
            StepDrawing(sketch, self.agent, needs, self.waiting, self.owner).draw(self.rows_in_view)
