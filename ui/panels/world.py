"""The panel that holds a world's picture, and passes the mouse on to its view."""

import tkinter as tk
from collections.abc import Callable

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.views.base import WorldView
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import Spot, touched
from ui.panels.canvas import SketchCanvas, View

DRAG_PIXELS = 4
STROKE_PIXELS = 2  # a quick stroke skips cells between two events, so it is filled in this finely


class WorldPanel(SketchCanvas):
    picture: WorldView

    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view, takefocus=True)
        self.agent: AgentFrame | None = None
        self.on_click: Callable[[Spot], None] = lambda spot: None
        self.brush: Callable[[int | None], None] | None = None  # gets each state of a stroke, then None
        self._grip: tuple[int, int] | None = None
        self._dragged = False
        self.bind("<Motion>", lambda event: self.hover(self.spot_at(event)))
        self.bind("<Leave>", lambda _: self.hover(None))
        self.bind("<Button-1>", self._pressed)
        self.bind("<B1-Motion>", self._moved)
        self.bind("<ButtonRelease-1>", self._released)
        self.on_wheel(self._wheeled)

    def take(self, agent: AgentFrame) -> None:
        """Get ready to show a frame, so that the layout can ask its picture for its shape."""
        old, self.agent = self.agent, agent
        if old is None or not self.picture.keeps(agent.world):
            self.picture = view_for(agent.world)
        elif old.record is agent.record or self._grip:
            return
        step, at = touched(agent.record), agent.standing.agent_at
        if at is not None:
            self.picture.follow(Spot(at))
        elif step.focus is not None:
            self.picture.follow(Spot(*(step.current or (step.focus, None))))

    def paint(self, sketch: Sketch) -> None:
        if self.agent:
            self.picture.draw(sketch, self.agent, self.view.viewing)

    def spot_at(self, event: tk.Event) -> Spot | None:
        return self.picture.spot_at(event.x, event.y) if self.agent else None

    def zoom(self, factor: float) -> None:
        if self.agent:
            self.picture.zoom(factor)
            self.redraw()

    def _wheeled(self, notches: float, event: tk.Event) -> None:
        self.picture.wheel(notches, (event.x, event.y))
        self.redraw()

    def _pressed(self, event: tk.Event) -> None:
        self.focus_set()
        self._grip, self._dragged = (event.x, event.y), False
        if self.brush:
            self._moved(event)

    def _moved(self, event: tk.Event) -> None:
        if not self._grip:
            return
        across, down = event.x - self._grip[0], event.y - self._grip[1]
        if self.brush:
            count = 1 + max(abs(across), abs(down)) // STROKE_PIXELS
            points = (
                (event.x - across * part / count, event.y - down * part / count) for part in reversed(range(count))
            )
            for state in dict.fromkeys(spot.state for point in points if (spot := self.picture.spot_at(*point))):
                self.brush(state)
            self._grip = event.x, event.y
        elif self._dragged or max(abs(across), abs(down)) > DRAG_PIXELS:
            self._grip, self._dragged = (event.x, event.y), True
            self.picture.pan(across, down)
            self.redraw()

    def _released(self, event: tk.Event) -> None:
        held, self._grip = self._grip, None
        if self.brush:
            self.brush(None)
        elif held and not self._dragged:
            if self.picture.press((event.x, event.y)):
                self.redraw()
            elif spot := self.spot_at(event):
                self.on_click(spot)
