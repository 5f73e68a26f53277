"""Where a move ends on a grid, after walls and wind."""

import numpy as np

from worlds.cells import Direction


def landings(walls: np.ndarray, wind: tuple[int, ...], direction: Direction) -> tuple[np.ndarray, np.ndarray]:
    """For each cell: the cell that a move from it ends in, and whether that was a bump into a wall or the edge."""
    height, width = walls.shape
    blocked = np.pad(walls, 1, constant_values=True)
    rows, cols = np.divmod(np.arange(height * width), width)
    push = np.array(wind or [0] * width)[cols]
    faces_a_wall = blocked[rows + direction.down + 1, cols + direction.right + 1]

    fall = direction.down - push  # move and wind add up before any wall stops them, as in the book
    row, col = rows, np.where(blocked[rows + 1, cols + direction.right + 1], cols, cols + direction.right)
    if direction.down and direction.right:
        # A diagonal passes between two walls. One that is blocked goes nowhere, unless the wind carries it along.
        first = rows + np.sign(fall)
        is_open = ~blocked[first + 1, cols + direction.right + 1]
        stuck = ~is_open & (push == 0)
        row = np.where(is_open, first, rows)
        col = np.where(is_open, cols + direction.right, np.where(stuck, cols, col))
        fall = np.where(stuck, 0, fall - (row - rows))
        faces_a_wall = ~is_open  # the wind may have turned it toward another cell than the one it faced
    for distance in range(np.abs(fall).max()):
        ahead = row + np.sign(fall) * (np.abs(fall) > distance)
        row = np.where(blocked[ahead + 1, col + 1], row, ahead)
    return row * width + col, faces_a_wall & (row == rows) & (col == cols)
