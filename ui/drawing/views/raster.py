"""A large maze as one image, where canvas items would be too slow."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ui.drawing.theme import LEVELS, Palette, mix, rgb
from ui.drawing.views.viewport import Viewport
from worlds.cells import CLIFF, GOAL, HOLE, KIND_NAMES, TRAP, WALL
from worlds.grid import Grid

ARROW, MIDDLE, BORDER, PARTS = 4, 8, 9, 10  # a cell's parts: four wedges, four arrowheads, and these two
DETAILED = 9  # pixels that a cell needs before its wedges can be told apart


def _along_axis(first: int, pixels: int, cell: float, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, its row or column among those on show, and how far into that it lies."""
    index, share = np.divmod((np.arange(pixels) + first + 0.5) / cell, 1)
    return index.clip(0, cells - 1).astype(np.intp), share


@lru_cache(maxsize=4)
def _parts_of_pixels(left: int, top: int, width: int, height: int, cell: float, rows: int, cols: int) -> np.ndarray:
    """For each pixel, the index of its cell's part among those on show."""
    (row, down), (col, across) = _along_axis(top, height, cell, rows), _along_axis(left, width, cell, cols)
    cells, down = row[:, None] * cols + col, down[:, None]
    dy, dx = down - 0.5, across - 0.5
    part = np.where(np.abs(dy) > np.abs(dx), dy > 0, 2 + (dx < 0))
    along, aside = np.maximum(np.abs(dy), np.abs(dx)), np.minimum(np.abs(dy), np.abs(dx))
    part = np.where((along > 0.17) & (along + aside < 0.4), ARROW + part, part)
    part = np.where(np.hypot(dy, dx) <= 0.17, MIDDLE, part)
    return cells * PARTS + np.where((down * cell < 1) | (across * cell < 1), BORDER, part)


@lru_cache(maxsize=4)
def _colour_table(colours: Palette) -> tuple[np.ndarray, dict[str, int]]:
    """The value tints, then the trace tints, then the named colours, whose places are returned too."""
    named = {
        "wall": colours.wall, "goal": colours.gold, "trap": colours.danger, "hole": colours.ink, "ink": colours.ink,
        "cliff": mix(colours.danger, colours.negative, 0.5), "rule": colours.rule, "wrong": colours.footprint,
    }  # fmt: skip
    tints = [*colours.value_tints, *(mix(colours.trace, colours.footprint, n / LEVELS) for n in range(LEVELS + 1))]
    table = np.array([rgb(colour) for colour in (*tints, *named.values())], np.uint8)
    return table, {name: len(tints) + index for index, name in enumerate(named)}


@dataclass(frozen=True)
class Terrain:
    """What is fixed about a map, worked out once."""

    world: Grid

    @cached_property
    def cells(self) -> dict[str, np.ndarray]:
        """By the name of their kind, those that have a colour of their own."""
        return {KIND_NAMES[kind]: np.flatnonzero(self.world.kinds == kind) for kind in (WALL, GOAL, TRAP, HOLE, CLIFF)}


def maze_pixels(
    terrain: Terrain,
    view: Viewport,
    states: np.ndarray,
    levels: np.ndarray,
    arrows: np.ndarray | None,
    footprints: dict[int, int],
    wrong: np.ndarray | None,
    colours: Palette,
) -> tuple[int, int, np.ndarray]:
    """The image's left, top and pixels. `levels` and `arrows` have a row for each of the `states` on show."""
    table, named = _colour_table(colours)
    detailed = view.cell >= DETAILED
    parts = np.empty((terrain.world.size, PARTS if detailed else 1), np.uint8)
    middle = MIDDLE if detailed else 0
    if detailed:
        parts[states, :ARROW] = levels
        parts[states, ARROW:MIDDLE] = levels if arrows is None else np.where(arrows, named["ink"], levels)
        parts[states, MIDDLE] = levels.max(axis=1)
    else:
        parts[states, 0] = levels[:, 0]
    if wrong is not None:
        parts[wrong, middle] = named["wrong"]
    parts[list(footprints), middle] = [2 * LEVELS + 1 + level for level in footprints.values()]
    for kind, cells in terrain.cells.items():
        parts[cells] = named[kind]
    if detailed:
        parts[:, BORDER] = named["rule"]

    x0, y0 = view.point(int(states[0]), 0, 0)
    x1, y1 = view.point(int(states[-1]), 1, 1)
    left, top = max(view.box[0], round(x0)), max(view.box[1], round(y0))
    width, height = max(1, min(view.box[2], round(x1)) - left), max(1, min(view.box[3], round(y1)) - top)
    cut_left, cut_top, rows, cols = left - round(x0), top - round(y0), len(view.rows), len(view.cols)
    painted = table.take(parts.take(states, axis=0).ravel(), axis=0)
    if detailed:
        index = _parts_of_pixels(cut_left, cut_top, width, height, view.cell, rows, cols)
        return left, top, painted.take(index, axis=0)
    # A cell is one colour, so whole rows of pixels can be copied.
    (row, _), (col, _) = _along_axis(cut_top, height, view.cell, rows), _along_axis(cut_left, width, view.cell, cols)
    return left, top, painted.reshape(rows, cols, 3).take(col, axis=1).take(row, axis=0)
