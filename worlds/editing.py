"""Changes to a map. Each gives a new world, which need not be fit to run until it is `checked`."""

from dataclasses import replace
from itertools import count
from operator import itemgetter
from random import Random

from worlds.cells import FLOOR, GOAL, START, WALL, Cell, Rows, Rules
from worlds.errors import InputError
from worlds.grid import Grid
from worlds.gridchecks import check_size


def paint(world: Grid, state: int, cell: Cell) -> Grid:
    row, col = world.place(state)
    painted = (*world.grid[row][:col], cell, *world.grid[row][col + 1 :])
    return replace(world, grid=(*world.grid[:row], painted, *world.grid[row + 1 :]))


def grid_after(world: Grid, step: int | None) -> Grid:
    """The map as it is after a step, or now."""
    return world if step is None else world.as_of(step)


def with_grid_after(world: Grid, step: int | None, grid: Rows) -> Grid:
    """With this grid from that step on, up to the next change; or in place of the present one."""
    if step is None:
        return replace(world, grid=grid)
    return replace(world, later=tuple(sorted((dict(world.later) | {step: grid}).items(), key=itemgetter(0))))


def resize(world: Grid, rows: int, cols: int) -> Grid:
    """Cut the map at its bottom and right, or extend it there with floor."""
    check_size(rows, cols)

    def fitted(grid: Rows) -> Rows:
        return tuple((*row, *[FLOOR] * cols)[:cols] for row in (*grid, *[()] * rows)[:rows])

    later = tuple((step, fitted(grid)) for step, grid in world.later)
    wind = world.rules.wind and (*world.rules.wind, *[0] * cols)[:cols]
    return replace(world, grid=fitted(world.grid), rules=replace(world.rules, wind=wind), later=later)


def random_maze(rows: int, cols: int, seed: int) -> Grid:
    """A maze carved by a depth-first walk, so that every floor cell, and with it the goal, can be reached."""
    check_size(rows, cols)
    if rows * cols < 2:
        raise InputError("a maze needs two cells, for its start and its goal.")
    random = Random(seed).random
    grid = [[WALL] * cols for _ in range(rows)]
    grid[0][0] = START
    path, distances = [(0, 0)], {(0, 0): 0}
    while path:
        row, col = path[-1]
        rooms = [(row - 2, col), (row + 2, col), (row, col + 2), (row, col - 2)]
        closed = [(r, c) for r, c in rooms if 0 <= r < rows and 0 <= c < cols and grid[r][c] == WALL]
        if not closed:
            path.pop()
            continue
        r, c = closed[int(random() * len(closed))]
        grid[r][c] = grid[(row + r) // 2][(col + c) // 2] = FLOOR
        distances[r, c] = 2 * len(path)
        path.append((r, c))
    # Rooms lie on even rows and columns. An even side leaves a spare line, which gets an alcove by each room.
    for row in range(rows):
        for col in range(cols):
            if (row == rows - 1 and row % 2 and col % 2 == 0) or (col == cols - 1 and col % 2 and row % 2 == 0):
                grid[row][col] = FLOOR
    grid[-1][-1] = GOAL
    to_goal = distances[(rows - 1) // 2 * 2, (cols - 1) // 2 * 2] + 2
    return Grid(tuple(map(tuple, grid)), Rules(gamma=_discount_for(to_goal)), f"random {rows}×{cols}, seed {seed}")


def _discount_for(steps: int) -> float | None:
    """The first of 0.99, 0.999, … that leaves a goal this far off 1% of its worth, or None if the usual 0.9 does."""
    nines = next(nines for nines in count(1) if (1 - 10.0**-nines) ** steps >= 0.01)
    return round(1 - 10.0**-nines, nines) if nines > 1 else None
