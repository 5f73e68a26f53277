"""Spreading a layout over a rectangle, so that its crowded parts take room from its empty ones."""

import numpy as np

from ui.drawing.views.graph.diagram import Diagram
from ui.drawing.views.graph.layout import Layout

ROUNDS = 50
MARGINS = 8 + 6j  # in ems
# How hard each thing pushes the others away.
NODE, DOT, LABEL, LINE = 1.3, 1.5, 1.8, 1.0
WALL = 5  # on dots, so that they lie between the states and not in the corners
PULL = 0.6  # of a line on its ends


def loosened(diagram: Diagram, layout: Layout, turn: complex, ems: complex) -> Layout:
    """Turned, and stretched to the room's shape. Then nodes, dots and labels repel each other, and lines pull."""
    count = len(layout.nodes)
    places = np.append(layout.nodes, layout.dots if diagram.has_dots else []) * turn
    shape = max(1, (ems - MARGINS).real) / max(1, (ems - MARGINS).imag)
    width, height = (len(places) * shape) ** 0.5, (len(places) / shape) ** 0.5
    across, down = ((part - part.min()) / (np.ptp(part) + 1e-9) for part in (places.real, places.imag))
    places = width * across + 1j * height * down

    lines, unit = _lines(diagram), np.eye(len(places))
    spans = np.array([unit[head] - unit[tail] for tail, head, _ in lines])
    # A body is a node, a dot or the middle of a line: a blend of places, on which it passes what pushes it.
    blends = np.array([*unit, *((unit[tail] + unit[head]) / 2 for tail, head, _ in lines)])
    charges = np.array([NODE] * count + [DOT] * (len(places) - count) + [charge for *_, charge in lines])
    is_dot = np.arange(len(places)) >= count
    strengths = charges[:, None] * charges
    for stride in np.linspace(0.25, 0.02, ROUNDS):
        bodies = blends @ places
        apart = bodies[:, None] - bodies
        pushes = (apart * (strengths / (apart.real**2 + apart.imag**2 + 0.05) ** 2)).sum(axis=1)
        forces = pushes @ blends - PULL * (spans @ places) @ spans
        forces += WALL * (_from_walls(places.real, width) + 1j * _from_walls(places.imag, height)) * is_dot
        places = places + stride * forces / (abs(forces) + 2)
        places = places.real.clip(0, width) + 1j * places.imag.clip(0, height)
    start = places[diagram.world.starts[0]] - complex(width, height) / 2

    def mirrored(points: np.ndarray) -> np.ndarray:
        """With the start toward the top left."""
        return points.real * (-1 if start.real > 0 else 1) + 1j * points.imag * (-1 if start.imag > 0 else 1)

    nodes = mirrored(places[:count])
    if diagram.has_dots:
        return Layout.around(nodes, mirrored(places[count:]), {})
    owners = [action.node for action in diagram.actions]
    return Layout.around(nodes, nodes[owners] + mirrored((layout.dots - layout.nodes[owners]) * turn), {})


def _from_walls(places: np.ndarray, length: float) -> np.ndarray:
    return np.exp(-3 * places) - np.exp(-3 * (length - places))


def _lines(diagram: Diagram) -> list[tuple[int, int, float]]:
    """The places that each stem and arrow joins, with the dots after the nodes, and how hard its middle pushes."""
    count = len(diagram.states)
    stems = [(action.node, count + i, LINE) for i, action in enumerate(diagram.actions) if diagram.has_dots]
    return stems + [
        (
            count + arrow.action if diagram.has_dots else diagram.ends(arrow)[0],
            arrow.node,
            LABEL if arrow.lines else LINE,
        )
        for arrow in diagram.arrows
    ]
