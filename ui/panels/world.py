"""The maze, or the slot machines, with zooming and panning."""

import tkinter as tk
from collections.abc import Callable
from typing import Any

from training.analysis.frames import AgentFrame
from ui.drawing.maze import MazeDrawing, maze_viewport
from ui.drawing.sketch import Sketch
from ui.drawing.slots import arms_in_view, draw_slots
from ui.drawing.viewport import Camera, Viewport
from ui.drawing.viewstate import Spot, touched
from ui.panels.canvas import SketchCanvas, View
from worlds.slots import Slots

DRAG_PIXELS = 4


class WorldPanel(SketchCanvas):
    def __init__(self, parent: tk.Misc, view: View) -> None:
        super().__init__(parent, view, takefocus=True)
        self.board: AgentFrame | None = None
        self.camera = Camera()
        self.viewport: Viewport | None = None
        self.on_click: Callable[[Spot], None] = lambda spot: None
        self.brush: Callable[[int | None], None] | None = None  # gets each cell of a stroke, then None
        self._first_arm = 0.0
        self._grip: tuple[int, int] | None = None
        self._dragged = False
        self._follow: int | None = None
        self.bind("<Motion>", lambda event: self.hover(self.spot_at(event)))
        self.bind("<Leave>", lambda _: self.hover(None))
        self.bind("<Button-1>", self._pressed)
        self.bind("<B1-Motion>", self._moved)
        self.bind("<ButtonRelease-1>", self._released)
        self.on_wheel(self._wheeled)

    def show(self, board: AgentFrame) -> None:
        old, self.board = self.board, board
        if not old or _size(old) != _size(board):
            self.camera, self._first_arm = Camera(), 0
        elif old.record is not board.record:
            self._follow = touched(board.record).focus if board.agent_at is None else board.agent_at
        self.redraw()

    def keep_in_view(self, state: int) -> None:
        self._follow = state

    def paint(self, sketch: Sketch) -> None:
        board, (follow, self._follow) = self.board, (self._follow, None)
        if board is None:
            return
        if isinstance(board.world, Slots):
            self.viewport = None
            shown = arms_in_view(sketch, len(board.world.chances), round(self._first_arm))[0]
            self._first_arm = shown[0] if follow is None or follow in shown else follow - len(shown) // 2
            draw_slots(sketch, board, self.view.marks, round(self._first_arm))
            return
        self.viewport = maze_viewport(sketch, board.world, self.camera)
        if follow is not None and not self._grip and not self.viewport.shows(follow):
            self.camera.row, self.camera.col = (place + 0.5 for place in board.world.place(follow))
            self.viewport = maze_viewport(sketch, board.world, self.camera)
        MazeDrawing(sketch, board, self.view.marks, self.viewport).draw()

    def spot_at(self, event: Any) -> Spot | None:
        if self.board and isinstance(self.board.world, Slots):
            shown, left, width = arms_in_view(self.new_sketch(), len(self.board.world.chances), round(self._first_arm))
            column = int((event.x - left) // width)
            return (shown[column], None) if 0 <= column < len(shown) else None
        return self.viewport.spot_at(event.x, event.y) if self.viewport else None

    def zoom(self, factor: float, x: float | None = None, y: float | None = None) -> None:
        """About a point, which stays where it is; or else about the agent."""
        view, camera = self.viewport, self.camera
        if view is None or self.board is None:
            return
        before = camera.zoom
        camera.zoom *= factor
        if x is None or y is None:
            if self.board.agent_at is not None:
                camera.row, camera.col = (place + 0.5 for place in self.board.world.place(self.board.agent_at))
        else:
            row, col = camera.row, camera.col
            Viewport(view.shape, view.box, camera)  # limits the zoom
            share = 1 - before / camera.zoom
            camera.col = col + ((x - view.x) / view.cell - col) * share
            camera.row = row + ((y - view.y) / view.cell - row) * share
        self.redraw()

    def _wheeled(self, notches: float, event: Any) -> None:
        if self.viewport:
            self.zoom(1.25**notches, event.x, event.y)
        else:
            self._first_arm -= 3 * notches
            self.redraw()

    def _pressed(self, event: Any) -> None:
        self.focus_set()
        self._grip, self._dragged = (event.x, event.y), False
        if self.brush:
            self._moved(event)

    def _moved(self, event: Any) -> None:
        if not self._grip or not self.viewport:
            return
        across, down = event.x - self._grip[0], event.y - self._grip[1]
        if self.brush:
            # A quick stroke skips cells between two events.
            count = 1 + int(3 * max(abs(across), abs(down)) / self.viewport.cell)
            for part in range(count - 1, -1, -1):
                if spot := self.viewport.spot_at(event.x - across * part / count, event.y - down * part / count):
                    self.brush(spot[0])
            self._grip = event.x, event.y
        elif self._dragged or max(abs(across), abs(down)) > DRAG_PIXELS:
            self._grip, self._dragged = (event.x, event.y), True
            self.camera.col -= across / self.viewport.cell
            self.camera.row -= down / self.viewport.cell
            self.redraw()

    def _released(self, event: Any) -> None:
        held, self._grip = self._grip, None
        if self.brush:
            self.brush(None)
        elif held and not self._dragged and (spot := self.spot_at(event)):
            self.on_click(spot)


def _size(board: AgentFrame) -> tuple[int, ...]:
    world = board.world
    return (len(world.chances),) if isinstance(world, Slots) else (world.rows, world.cols)
