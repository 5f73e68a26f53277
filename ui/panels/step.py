"""The panel that explains the step on show."""

import tkinter as tk

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.step import Passage, StepDrawing
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling


class StepPanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view)
        self.agent: AgentFrame | None = None
        self.waiting = False
        self.owner: Passage | None = None
        self._look: object = None
        self._long_lines: list[str] = []

    def show(self, agent: AgentFrame, waiting: bool = False, owner: Passage | None = None) -> None:
        self.agent, self.waiting, self.owner = agent, waiting, owner
        self.redraw()

    def paint(self, sketch: Sketch) -> None:
        if self.agent:
            if (look := (self.agent.algorithm, sketch.width, sketch.theme.size)) != self._look:
                self._look, self._long_lines = look, []
            StepDrawing(sketch, self.agent, self._long_lines, self.waiting, self.owner).draw(self.rows_in_view)
