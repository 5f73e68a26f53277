"""Which parts of a picture are taken, so that arrows and labels can be put where there is room."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

CELL = 3  # pixels
AWKWARD = 3  # the cost of a place: 1 for each cell of a line that it covers, and a quarter for each better place


class Box(NamedTuple):
    middle: complex
    half: complex  # half of the width and of the height

    @property
    def edges(self) -> tuple[float, float, float, float]:
        low, high = self.middle - self.half, self.middle + self.half
        return low.real, low.imag, high.real, high.imag

    def holds(self, point: complex) -> bool:
        offset = point - self.middle
        return abs(offset.real) <= self.half.real and abs(offset.imag) <= self.half.imag

    def gaps(self, points: np.ndarray) -> np.ndarray:
        """[point] → how far it is from the box, or 0 if it is inside."""
        offsets = points - self.middle
        return np.hypot(
            np.maximum(0, abs(offsets.real) - self.half.real), np.maximum(0, abs(offsets.imag) - self.half.imag)
        )

    def reach(self, way: complex) -> float:
        """How far the border is from the middle, along a way of length 1."""
        return 1 / max(abs(way.real) / self.half.real, abs(way.imag) / self.half.imag)


def beside(point: complex, way: complex, half: complex) -> Box:
    """The box that touches a point, and lies wholly beyond it in a direction."""
    across, down = (min(1, max(-1, 2.5 * part)) for part in (way.real, way.imag))
    return Box(point + complex(across * half.real, down * half.imag), half)


class Room:
    """A coarse map of a picture. Nothing may cover what is solid, and little should cover a line."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.awkward = 0  # how many boxes had to go far afield, or over lines
        self._boxes = np.zeros(
            (0, 4)
        )  # the edges of what is solid, since rows of labels are closer than cells can tell
        shape = int(height) // CELL + 1, int(width) // CELL + 1
        self._solid, self._lines = np.zeros(shape, bool), np.zeros(shape, np.int8)

    def _under(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, int(edge // CELL)) for edge in box.edges)
        return slice(top, bottom + 1), slice(left, right + 1)

    def _along(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, cols = self._solid.shape
        down, across = (points.imag // CELL).astype(int), (points.real // CELL).astype(int)
        return np.minimum(rows - 1, np.maximum(0, down)), np.minimum(cols - 1, np.maximum(0, across))

    def fill(self, box: Box) -> None:
        self._solid[self._under(box)] = True
        self._boxes = np.vstack([self._boxes, box.edges])

    def free(self, box: Box) -> None:
        self._solid[self._under(box)] = False
        self._boxes = self._boxes[(self._boxes != box.edges).any(axis=1)]

    def _is_free(self, box: Box) -> bool:
        left, top, right, bottom = box.edges
        lefts, tops, rights, bottoms = self._boxes.T
        return not np.count_nonzero((lefts < right + 2) & (rights > left - 2) & (tops < bottom) & (bottoms > top))

    def trace(self, points: np.ndarray, times: int = 1) -> None:
        """Adds a line, or with −1 takes it away."""
        self._lines[self._along(points)] += times

    def hindrance(self, curves: np.ndarray) -> np.ndarray:
        """[curve] → how much lies in its way."""
        cells = self._along(curves)
        outside = (
            (curves.real < 2) | (curves.real > self.width - 2) | (curves.imag < 2) | (curves.imag > self.height - 2)
        )
        return 4 * (self._solid[cells] | outside).sum(axis=1) + np.count_nonzero(self._lines[cells], axis=1)

    @property
    def crossings(self) -> int:
        """About how often lines cross, or run over each other."""
        return int(np.count_nonzero(self._lines > 1)) // 2

    def _inside(self, box: Box) -> bool:
        left, top, right, bottom = box.edges
        return left >= 0 and top >= 0 and right <= self.width and bottom <= self.height

    def take(self, boxes: Iterable[Box], is_clear: Callable[[Box], bool]) -> Box | None:
        """Fills the free and clear box that covers the fewest lines, with a liking for the earlier ones."""
        best, least = None, np.inf
        for rank, box in enumerate(boxes):
            if rank / 4 >= least:
                break
            if self._inside(box) and self._is_free(box):
                cost = rank / 4 + int(np.count_nonzero(self._lines[self._under(box)]))
                if cost < least and is_clear(box):
                    best, least = box, cost
        if best:
            self.fill(best)
            self.awkward += least > AWKWARD
        return best

    def take_anyway(self, boxes: Sequence[Box]) -> Box:
        """For a sign that has to go somewhere."""

        def cost(box: Box) -> float:
            cells = self._under(box)
            covered = int(np.count_nonzero(self._solid[cells]) > 0.4 * self._solid[cells].size)
            covered = 10 * covered + int(np.count_nonzero(self._lines[cells]))
            return covered if self._inside(box) else np.inf

        self.fill(best := min(boxes, key=cost))
        return best
