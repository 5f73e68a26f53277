"""Choosing a layout and a size of type, by how well the labels fit the room."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from ui.drawing.theme import Theme
from ui.drawing.views.graph.diagram import Diagram
from ui.drawing.views.graph.figure import SMALLEST_TYPE
from ui.drawing.views.graph.layout import Layout, with_dots
from ui.drawing.views.graph.loosen import loosened
from ui.drawing.views.graph.scene import Needs, Scene

LONG_CHAIN = 10  # states
ROOMY_LINK = 6.2  # in ems: the length of a chain's link at which a node holds its name and its value
FEW_AWKWARD = 3
WINDING_COST = 5  # of lines as long as the picture's diagonal, where an awkward label or a crossing costs 1
MOST_LINES_TRIED, MOST_TRIES = 150, 6  # arrows and stems over all the layouts tried, which bounds the time


def _is_long_chain(layout: Layout) -> bool:
    return len(layout.nodes) >= LONG_CHAIN and not layout.nodes.imag.any() and not layout.listed


def best_layout(diagram: Diagram, tidy: Layout, theme: Theme, size: complex) -> Layout:
    """The tidy one if its labels have good places, and otherwise the best of some that fill the room."""
    if _is_long_chain(tidy):
        return _wrapped(diagram, tidy, size / theme.size)
    tries = min(MOST_TRIES, MOST_LINES_TRIED // (len(diagram.arrows) + len(diagram.actions) + 1))
    if tidy.listed or not tidy.nodes.imag.any() or tries < 2:
        return tidy
    dots = diagram.has_dots
    needs = Needs(state_values=not dots, action_values=dots, state_traces=not dots, action_traces=dots)
    tried: list[tuple[tuple[int, float], Layout]] = []
    for layout in _candidates(diagram, tidy, size / theme.size, tries):
        scene = Scene(diagram, layout, theme, size, needs, 1, 0)
        if layout is tidy and not any(scene.flaws):
            return tidy
        left_out, awkward = scene.flaws
        winding = sum(abs(np.diff(line)).sum() for line in (*scene.stems, *scene.curves)) / abs(size)
        tried.append(((left_out, awkward + scene.tangles + WINDING_COST * winding), layout))
    return min(tried, key=lambda each: each[0])[1]


def _candidates(diagram: Diagram, tidy: Layout, ems: complex, count: int) -> Iterator[Layout]:
    yield tidy
    for turn in np.exp(1j * np.pi * np.arange(count) / count):
        yield loosened(diagram, tidy, turn, ems)


def _wrapped(diagram: Diagram, row: Layout, ems: complex) -> Layout:
    """Winding to and fro, in as few rows as give the links their length."""
    count, wanted = len(row.nodes), ROOMY_LINK * (2 if diagram.has_dots else 1)

    def link(rows: int) -> float:
        return min(wanted, ems.real / ceil(count / rows), ems.imag / rows)

    longest = max(map(link, range(1, count)))
    rows = next(rows for rows in range(1, count) if link(rows) >= 0.85 * longest)
    if rows == 1:
        return row
    columns = ceil(count / rows)
    down, across = np.divmod(row.nodes.real.argsort().argsort(), columns)
    return with_dots(diagram, np.where(down % 2, columns - 1 - across, across) + 1j * down)


def _faults(scene: Scene) -> tuple[int, int]:
    """A few awkward labels are better than small type."""
    left_out, awkward = scene.flaws
    return left_out, max(0, awkward - FEW_AWKWARD)


def fitted_scene(diagram: Diagram, layout: Layout, theme: Theme, size: complex, needs: Needs, noted: bool) -> Scene:
    """In the largest type at which the labels have good places. The top line is kept free for a note, if any."""

    def best(headroom: float) -> Scene:
        tried: list[Scene] = []
        for shrink in (1, 0.87, 0.72):
            tried.append(scene := Scene(diagram, layout, theme, size, needs, shrink, headroom))
            if not any(_faults(scene)) or scene.font <= round(SMALLEST_TYPE * theme.size):
                break
        return min(tried, key=_faults)

    if not noted and not ((scene := best(0)).left_out or scene.notes):
        return scene
    return best(theme.line)
