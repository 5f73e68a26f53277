"""Draws the panels of a figure of values, each with its world's own view."""

from collections.abc import Iterable, Sequence
from math import ceil

from training.analysis.frames import AgentFrame
from training.analysis.panels import Panel
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme, value_limit
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState

LAYERS_OF_VALUES = ("values", "numbers", "arrows")
Box = tuple[float, float, float, float]


def shared_limit(frames: Iterable[AgentFrame]) -> float | None:
    """One colour scale for several panels. A table of zeros has no say in it, and a lone table keeps its own."""
    tables = [frame.tables.estimate.array for frame in frames if frame.tables.sheets]
    return max((value_limit(table) for table in tables if table.any()), default=None) if len(tables) > 1 else None


def viewing_of(panel: Panel, limit: float | None) -> ViewState:
    return ViewState(set(panel.layers or LAYERS_OF_VALUES), limit=limit)


def panels_sketch(panels: Sequence[Panel], frames: Sequence[AgentFrame], theme: Theme) -> tuple[Sketch, list[Box]]:
    """All the panels in rows, under their titles, and the box that each one fills."""
    world = panels[0].setup.world
    width, height = view_for(world).export_size(theme, 560 if len(world.states) <= 100 else 720)
    columns = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 3
    if width > 1.5 * height:
        columns = 1 + len(panels) // 4
    heading = 2 * theme.line
    whole = Sketch(theme, columns * width, ceil(len(panels) / columns) * (height + heading))
    boxes: list[Box] = []
    limit = shared_limit(frames)
    for index, (panel, frame) in enumerate(zip(panels, frames)):
        left, top = index % columns * width, index // columns * (height + heading)
        sketch = Sketch(theme, width, height)
        view_for(world).draw(sketch, frame, viewing_of(panel, limit))
        for group, shapes in sketch.groups.items():
            whole.groups[group] += [(_moved(points, left, top + heading), style) for points, style in shapes]
        size = theme.fitted(panel.title, width, round(1.2 * theme.size), True)
        whole.text(0, left + width / 2, top + 0.6 * heading, panel.title, theme.colours.ink, size, bold=True)
        boxes.append((left, top, left + width, top + heading + height))
    return whole, boxes


def _moved(points: Sequence[float], across: int, down: int) -> list[float]:
    return [point + (down if index % 2 else across) for index, point in enumerate(points)]
