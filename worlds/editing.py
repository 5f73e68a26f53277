"""Changes to a map. Each gives a new world, which need not be fit to run until it is `checked`."""

from dataclasses import replace
from random import Random

from worlds.errors import InputError
from worlds.grid import FLOOR, GOAL, START, WALL, Cell, World, check_size


def paint(world: World, state: int, cell: Cell) -> World:
    row, col = world.place(state)
    painted = (*world.grid[row][:col], cell, *world.grid[row][col + 1 :])
    return replace(world, grid=(*world.grid[:row], painted, *world.grid[row + 1 :]))


def resize(world: World, rows: int, cols: int) -> World:
    """Cut the map at its bottom and right, or extend it there with floor."""
    check_size(rows, cols)
    grid = tuple((*row, *[FLOOR] * cols)[:cols] for row in (*world.grid, *[()] * rows)[:rows])
    wind = world.rules.wind and (*world.rules.wind, *[0] * cols)[:cols]
    return replace(world, grid=grid, rules=replace(world.rules, wind=wind))


def random_maze(rows: int, cols: int, seed: int) -> World:
    """A maze carved by a depth-first walk, so that every floor cell, and with it the goal, can be reached."""
    check_size(rows, cols)
    if rows * cols < 2:
        raise InputError("a maze needs two cells, for its start and its goal.")
    random = Random(seed).random
    grid = [[WALL] * cols for _ in range(rows)]
    grid[0][0] = START
    path = [(0, 0)]
    while path:
        row, col = path[-1]
        rooms = [(row - 2, col), (row + 2, col), (row, col + 2), (row, col - 2)]
        closed = [(r, c) for r, c in rooms if 0 <= r < rows and 0 <= c < cols and grid[r][c] == WALL]
        if not closed:
            path.pop()
            continue
        r, c = closed[int(random() * len(closed))]
        grid[r][c] = grid[(row + r) // 2][(col + c) // 2] = FLOOR
        path.append((r, c))
    # Rooms lie on even rows and columns. An even side leaves a spare line, which gets an alcove by each room.
    for row in range(rows):
        for col in range(cols):
            if (row == rows - 1 and row % 2 and col % 2 == 0) or (col == cols - 1 and col % 2 and row % 2 == 0):
                grid[row][col] = FLOOR
    grid[-1][-1] = GOAL
    return World(tuple(map(tuple, grid)), name=f"random {rows}×{cols}, seed {seed}")
