"""The whole run as a line to drag along, with goals above it, traps below, and the user's changes on it."""

import tkinter as tk
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from agents.learners.base import Learner
from training.analysis.frames import Frame
from training.engine.interventions import MapChange, SettingChange
from ui.drawing.sketch import Sketch
from ui.panels.canvas import SketchCanvas, View

KNOB = 1.4  # its width, in sizes of the text
MARK_PIXELS = 3


def map_changes(frame: Frame) -> list[int]:
    """The steps so far after which the map changed: by an edit, or at a set step, which only a learner reaches."""
    edits = [change for change in frame.changes if isinstance(change, MapChange)]
    steps = [edit.step for edit in edits]
    if any(issubclass(agent.algorithm, Learner) for agent in frame.agents):
        for given, until in zip([MapChange(0, frame.setup.world), *edits], [*steps, frame.end]):
            world = given.world.as_of(given.step)
            while (step := world.changes_after) is not None and step <= until:
                steps.append(step)
                world = world.as_of(step)
    return steps


class Timeline(SketchCanvas):
    def __init__(self, parent: tk.Misc, view: View, go_to: Callable[[int], None]) -> None:
        super().__init__(parent, view, cursor="hand2")
        self.frame: Frame | None = None
        self.go_to = go_to
        self.bind("<Button-1>", self._dragged)
        self.bind("<B1-Motion>", self._dragged)

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()

    @property
    def edge(self) -> int:
        """The room at each end for half of the knob."""
        return round(KNOB * self.view.theme.size / 2) + 1

    def _dragged(self, event: tk.Event) -> None:
        if self.frame:
            self.go_to(round((event.x - self.edge) / max(1, self.winfo_width() - 2 * self.edge) * self.frame.end))

    def paint(self, sketch: Sketch) -> None:
        if (frame := self.frame) is None:
            return
        colours, middle, reach = sketch.colours, sketch.height // 2, 0.8 * sketch.theme.size
        edge = self.edge
        per_step = (sketch.width - 2 * edge) / max(1, frame.end)
        here = edge + frame.step * per_step

        def places(steps: ArrayLike, apart: int) -> list[int]:
            return sorted(set((edge + (np.asarray(steps) * per_step / apart).round() * apart).tolist()))

        log = frame.timeline
        for counts, colour, way in ((log.goals, colours.lines[0], -1), (log.traps, colours.lines[1], 1)):
            for x in places(log.last_step[np.diff(counts, prepend=0) > 0], MARK_PIXELS):
                sketch.rectangle(0, (x - 1, middle + 4 * way, x + 1, middle + reach * way), colour)
        sketch.rectangle(1, (edge, middle - 2, sketch.width - edge, middle + 2), colours.rule)
        sketch.rectangle(1, (edge, middle - 2, here, middle + 2), colours.faint)
        for x in places(frame.driven, MARK_PIXELS):
            sketch.rectangle(2, (x - 1, middle - 3, x + 2, middle + 3), colours.footprint)
        settings = [change.step for change in frame.changes if isinstance(change, SettingChange)]
        for edits, steps in ((False, settings), (True, map_changes(frame))):
            for x in places(steps, 2):
                corners = (x - 5, middle - 5, x + 5, middle - 5, x + 5, middle + 5, x - 5, middle + 5)
                diamond = (x, middle - 7, x + 6, middle, x, middle + 7, x - 6, middle)
                sketch.polygon(2, corners if edits else diamond, colours.gold, colours.ink)
        sketch.icon(3, here, middle, "dot", min(KNOB * sketch.theme.size, sketch.height - 2), colours.accent)
