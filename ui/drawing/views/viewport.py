"""Which part of a map is on show, and where its cells fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

LARGEST_CELL = 220


@dataclass
class Camera:
    zoom: float = 1.0  # 1 fits the whole map
    row: float = 0.0  # the point of the map in the middle of the view
    col: float = 0.0


class Viewport:
    def __init__(self, shape: tuple[int, int], box: tuple[int, int, int, int], camera: Camera) -> None:
        self.shape, self.box = shape, box
        (rows, cols), (left, top, right, bottom) = shape, box
        width, height = max(1, right - left), max(1, bottom - top)
        fit = min(width / cols, height / rows, LARGEST_CELL)
        camera.zoom = min(max(1.0, camera.zoom), LARGEST_CELL / fit)
        cell = fit * camera.zoom
        self.cell = cell = floor(cell) if cell >= 12 else cell

        def kept_inside(middle: float, count: int, room: int) -> float:
            half = room / cell / 2
            return count / 2 if 2 * half >= count else min(max(middle, half), count - half)

        camera.row, camera.col = kept_inside(camera.row, rows, height), kept_inside(camera.col, cols, width)
        self.x = round(left + width / 2 - camera.col * cell)
        self.y = round(top + height / 2 - camera.row * cell)
        self.rows = range(max(0, floor((top - self.y) / cell)), min(rows, ceil((bottom - self.y) / cell)))
        self.cols = range(max(0, floor((left - self.x) / cell)), min(cols, ceil((right - self.x) / cell)))

    def point(self, state: int, across: float = 0.5, down: float = 0.5) -> tuple[float, float]:
        row, col = divmod(state, self.shape[1])
        return self.x + (col + across) * self.cell, self.y + (row + down) * self.cell

    def square(self, state: int) -> tuple[float, ...]:
        return *self.point(state, 0, 0), *self.point(state, 1, 1)

    def outline(self, state: int, corners: Sequence[tuple[float, float]]) -> list[float]:
        """A polygon that is given in a cell's own square, from 0 to 1."""
        (x, y), cell = self.point(state, 0, 0), self.cell
        return [place for across, down in corners for place in (x + across * cell, y + down * cell)]

    def shows(self, state: int) -> bool:
        row, col = divmod(state, self.shape[1])
        return row in self.rows and col in self.cols

    def cell_at(self, x: float, y: float) -> tuple[int, float, float] | None:
        """The state under a point, and how far across and down it the point is."""
        (row, down), (col, across) = divmod((y - self.y) / self.cell, 1), divmod((x - self.x) / self.cell, 1)
        if int(row) not in self.rows or int(col) not in self.cols or y > self.box[3]:
            return None
        return int(row) * self.shape[1] + int(col), across, down
