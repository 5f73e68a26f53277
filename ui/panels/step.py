"""The step on show: what happened, its formula, and the pseudocode with each line's numbers."""

import tkinter as tk

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.panels.canvas import View
from ui.panels.scrolling import Scrolling
from ui.text.explain import numbers_of, story

WAITING = "Waiting for a′: the update needs the action that you take next."
PAD = 8


class StepPanel(Scrolling):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view)
        self.agent: AgentFrame | None = None
        self.waiting = False

    def show(self, agent: AgentFrame, waiting: bool = False) -> None:
        self.agent, self.waiting = agent, waiting
        self.redraw()

    def paint(self, sketch: Sketch) -> None:
        if (agent := self.agent) is None:
            return
        theme, colours, record = sketch.theme, sketch.colours, agent.record
        by_line = bool(record and record.paused_at is not None and not self.waiting)
        y = 3.0
        if record is None:
            y = sketch.paragraph(PAD, y, agent.algorithm.summary, colours.ink, theme.size, bold=True)
            y = sketch.paragraph(
                PAD, y, "Press Space to play, or the Right key for one step.", colours.faint, theme.size
            )
        elif not by_line:
            told = story(record)
            y = sketch.paragraph(PAD, y, f"{told.happened} {told.why}", colours.ink, theme.size)
            formula = WAITING if self.waiting else told.formula
            size = max(theme.small, theme.fitted(formula, sketch.width - 2 * PAD, theme.size + 2, True))
            parts = [formula]
            if theme.measure(formula, size, True) > sketch.width - 3 * PAD and formula.count(" = ") > 1:
                name, symbols, numbers = formula.split(" = ", 2)
                parts = [f"{name} = {symbols}", f"= {numbers}"]
            for part in parts:
                y = sketch.paragraph(PAD, y + 1, part, colours.accent, size, bold=True)
            y = sketch.paragraph(PAD, y + 1, told.result, colours.ink, theme.size)
        # The pseudocode starts at the same height on most steps, so that it does not jump while playing.
        lines = agent.algorithm.pseudocode_for(agent.settings)
        top = y + 2 if by_line else max(y + 2, min(4.2 * theme.line, sketch.height - 1.4 * theme.small * len(lines)))
        row = max(
            round(1.35 * theme.small), min(round(1.2 * theme.line), int((sketch.height - top) / max(1, len(lines))))
        )
        if top + row > sketch.height:
            self.rows_in_view(1, 1)
        else:
            self._paint_lines(sketch, agent, top, row)

    def _paint_lines(self, sketch: Sketch, agent: AgentFrame, top: float, row: int) -> None:
        theme, colours, record = sketch.theme, sketch.colours, agent.record
        lines = agent.algorithm.pseudocode_for(agent.settings)
        ran = record.latest if record else {}
        keys = [line.key for line in lines]
        current = record.shown[-1].line.key if record and record.paused_at is not None and record.shown else None
        keep = keys.index(current) if current in keys else None
        size = min(theme.size, round(row / 1.35))
        split = min(0.52 * sketch.width, 2 * PAD + max((theme.measure(x.code, size, False) for x in lines), default=0))
        sketch.line(0, (PAD, top - 1, sketch.width - PAD, top - 1), colours.rule)
        for place, index in enumerate(self.rows_in_view(len(lines), int((sketch.height - top) // row), keep)):
            line, y = lines[index], top + (place + 0.5) * row
            if line.key == current:
                sketch.rectangle(0, (2, y - row / 2, sketch.width, y + row / 2), colours.lit)
            ink = colours.ink if line.key in ran else colours.faint
            sketch.text(1, PAD, y, line.code, ink, theme.fitted(line.code, split - PAD, size), "w")
            if record and line.key in ran:
                numbers = numbers_of(ran[line.key], record.world)
                fitted = theme.fitted(numbers, sketch.width - split - PAD, size)
                sketch.text(2, split + PAD, y, numbers, colours.accent, fitted, "w")
