"""How a cell is shared out among its actions. Places are in the cell's own square, from 0 to 1."""

from functools import cache
from typing import NamedTuple

from worlds.cells import EXIT, STAY, Direction

Place = tuple[float, float]
WHOLE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


class Wedge(NamedTuple):
    corners: tuple[Place, ...]
    number_at: Place
    footprint_at: Place
    footprint_beside_number: Place


@cache
def wedges_of(directions: tuple[Direction, ...]) -> list[Wedge]:
    """Four moves get triangles, cut short where staying needs the middle. Eight get the squares around the middle."""
    eight = any(way.down and way.right for way in directions)
    return [_wedge(way, eight, STAY in directions) for way in directions]


def _wedge(way: Direction, eight: bool, stays: bool) -> Wedge:
    def at(ahead: float, aside: float = 0.0) -> Place:
        return 0.5 + ahead * way.right - aside * way.down, 0.5 + ahead * way.down + aside * way.right

    if way == EXIT:
        return Wedge(WHOLE, (0.5, 0.84), (0.84, 0.2), (0.84, 0.2))
    if eight or way == STAY:
        (x, y), half = at(1 / 3), 1 / 6
        square = (x - half, y - half), (x + half, y - half), (x + half, y + half), (x - half, y + half)
        return Wedge(square, (x, y), (x, y), (x + 0.09, y - 0.11))
    inner = (at(1 / 6, 1 / 6), at(1 / 6, -1 / 6)) if stays else (at(0),)
    return Wedge(
        (at(0.5, -0.5), at(0.5, 0.5), *inner),
        at(0.36 if way.down else 0.33 if stays else 0.31),
        at(0.33),
        at(0.37, 0.28),
    )


def action_at(directions: tuple[Direction, ...], offered: list[int], across: float, down: float) -> int | None:
    """The offered action whose wedge holds a place."""
    wedges = wedges_of(directions)
    return next((a for a in offered if _inside(wedges[a].corners, across, down)), None)


def _inside(corners: tuple[Place, ...], x: float, y: float) -> bool:
    turns = [
        (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1])
    ]
    return min(turns) >= -1e-9 or max(turns) <= 1e-9
