"""The view of a grid world: zooming, panning, and which cell and wedge lie under a point."""

from training.analysis.frames import AgentFrame
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme
from ui.drawing.views.base import Point, WorldView
from ui.drawing.views.maze_drawing import MazeDrawing
from ui.drawing.views.raster import Terrain
from ui.drawing.views.viewport import Camera, Viewport
from ui.drawing.views.wedges import action_at, wedges_of
from ui.drawing.viewstate import Spot, ViewState
from ui.text.numbers import signed
from worlds.cells import KIND_NAMES, WALL, kind_of
from worlds.finite import World
from worlds.grid import Grid

MARGIN = 4


class MazeView(WorldView):
    world: Grid

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.camera = Camera()
        self.viewport: Viewport | None = None
        self._terrain = Terrain(self.world)
        self._wanted: int | None = None
        self._agent_at: int | None = None

    @classmethod
    def suits(cls, world: World) -> bool:
        return isinstance(world, Grid)

    def keeps(self, world: World) -> bool:
        return isinstance(world, Grid) and world.numbered_like(self.world)

    @property
    def aspect(self) -> float:
        return self.world.cols / self.world.rows

    def _margins(self, theme: Theme) -> tuple[int, int, int]:
        """Left and top, for the rows' and columns' numbers; and below, for the wind and the legend."""
        digits = theme.measure(str(self.world.rows - 1), theme.small, False)
        return (
            round(digits) + 2 * MARGIN,
            theme.small + MARGIN,
            theme.line * (2 if any(self.world.rules.wind) else 1) + 2,
        )

    def margins(self, theme: Theme) -> tuple[int, int]:
        left, top, below = self._margins(theme)
        return left + MARGIN, top + below

    def export_size(self, theme: Theme, longest: int) -> tuple[int, int]:
        rows, cols, (left, top, below) = self.world.rows, self.world.cols, self._margins(theme)
        cell = max(3, min(140, longest * 3 // 2 // cols, longest // rows))
        return max(480, cols * cell + left + MARGIN), rows * cell + top + below

    def draw(self, sketch: Sketch, frame: AgentFrame, viewing: ViewState) -> None:
        assert isinstance(frame.world, Grid)
        if frame.world is not self.world:
            self.world, self._terrain = frame.world, Terrain(frame.world)
        left, top, below = self._margins(sketch.theme)
        shape, box = (self.world.rows, self.world.cols), (left, top, sketch.width - MARGIN, sketch.height - below)
        self.viewport, self._agent_at = Viewport(shape, box, self.camera), frame.standing.agent_at
        if self._wanted is not None and not self.viewport.shows(self._wanted):
            self._centre_on(self._wanted)
            self.viewport = Viewport(shape, box, self.camera)
        self._wanted = None
        MazeDrawing(sketch, frame, viewing, self.viewport, self._terrain).draw()

    def _centre_on(self, state: int) -> None:
        self.camera.row, self.camera.col = (place + 0.5 for place in self.world.place(state))

    def spot_at(self, x: float, y: float) -> Spot | None:
        if not (found := self.viewport and self.viewport.cell_at(x, y)):
            return None
        s, across, down = found
        return Spot(s, action_at(self.world.directions, self.world.actions_of(s), across, down))

    def point_of(self, spot: Spot) -> Point | None:
        inside = (0.5, 0.5) if spot.action is None else wedges_of(self.world.directions)[spot.action].number_at
        return self.viewport.point(spot.state, *inside) if self.viewport else None

    def beside(self, spot: Spot, down: int, right: int) -> Spot:
        row, col = self.world.place(spot.state)
        if (state := self.world.state_at(row + down, col + right)) is None:
            return spot
        actions = self.world.actions_of(state)
        return Spot(state, spot.action if spot.action in actions else next(iter(actions), None))

    def describe(self, frame: AgentFrame, spot: Spot) -> str:
        world, cell = self.world, self.world.cells[spot.state]
        kind, pays = kind_of(cell), signed(world.rules.reward_of(cell))
        if spot.state in world.jumps:
            return f"Any action here jumps to {world.label(world.jumps[spot.state])}, and pays {pays}."
        if world.acts_in[spot.state] and isinstance(cell, str):
            return ""
        about = f"Cell {world.label(spot.state)}: {KIND_NAMES[kind]}"
        return f"{about}." if kind == WALL else f"{about}, which pays {pays}."

    def follow(self, spot: Spot) -> None:
        self._wanted = spot.state

    def zoom(self, factor: float, about: Point | None = None) -> None:
        view, camera = self.viewport, self.camera
        if view is None:
            return
        before = camera.zoom
        camera.zoom *= factor
        if about:
            row, col = camera.row, camera.col
            Viewport(view.shape, view.box, camera)  # limits the zoom
            share = 1 - before / camera.zoom
            camera.col = col + ((about[0] - view.x) / view.cell - col) * share
            camera.row = row + ((about[1] - view.y) / view.cell - row) * share
        elif self._agent_at is not None:
            self._centre_on(self._agent_at)

    def pan(self, across: float, down: float) -> None:
        if self.viewport:
            self.camera.col -= across / self.viewport.cell
            self.camera.row -= down / self.viewport.cell
