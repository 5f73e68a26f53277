"""Lays pictures out under titles: the panels of a figure of values, or agents side by side."""

from collections.abc import Iterable, Sequence
from math import ceil
from unicodedata import east_asian_width

from training.analysis.frames import AgentFrame
from training.analysis.panels import Panel
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme, value_limit
from ui.drawing.views.registry import view_for
from ui.drawing.viewstate import ViewState

LAYERS_OF_VALUES = ("values", "numbers", "arrows")
HEADINGS = 1000  # the layer above every picture's
Box = tuple[float, float, float, float]


def shared_limit(frames: Iterable[AgentFrame]) -> float | None:
    """One colour scale for several panels. A table of zeros has no say in it, and a lone table keeps its own."""
    tables = [frame.tables.estimate.array for frame in frames if frame.tables.sheets]
    return max((value_limit(table) for table in tables if table.any()), default=None) if len(tables) > 1 else None


def viewing_of(panel: Panel, limit: float | None) -> ViewState:
    return ViewState(set(panel.layers or LAYERS_OF_VALUES), limit=limit)


def panels_sketch(panels: Sequence[Panel], frames: Sequence[AgentFrame], theme: Theme) -> tuple[Sketch, list[Box]]:
    """All the panels in rows, under their titles, and the box that each one fills."""
    world, limit = panels[0].setup.world, shared_limit(frames)
    size = view_for(world).export_size(theme, 560 if len(world.states) <= 100 else 720)
    sketches = [Sketch(theme, *size) for _ in frames]
    for sketch, panel, frame in zip(sketches, panels, frames):
        view_for(world).draw(sketch, frame, viewing_of(panel, limit))
    return under_captions(sketches, [panel.title for panel in panels])


def under_captions(
    sketches: Sequence[Sketch], captions: Sequence[str], notes: Sequence[str] = ()
) -> tuple[Sketch, list[Box]]:
    """Sketches of one size in rows, and the box that each one fills. A note is a line under a caption."""
    theme, width, height, count = sketches[0].theme, sketches[0].width, sketches[0].height, len(sketches)
    columns = count if count <= 3 else 2 if count == 4 else 3
    if width > 1.5 * height:
        columns = 1 + count // 4
    heading = (3 if notes else 2) * theme.line
    whole = Sketch(theme, columns * width, ceil(count / columns) * (height + heading))
    boxes: list[Box] = []
    for index, (sketch, caption) in enumerate(zip(sketches, captions)):
        left, top = index % columns * width, index // columns * (height + heading)
        whole.paste(sketch, left, top + heading)
        _heading(whole, left, top + 1.2 * theme.line, width, caption, notes[index] if notes else "", 1.2)
        boxes.append((left, top, left + width, top + heading + height))
    return whole, boxes


def titled(sketch: Sketch, title: str, note: str = "") -> Sketch:
    line = sketch.theme.line
    heading = (3 if note else 2) * line
    whole = Sketch(sketch.theme, sketch.width, sketch.height + heading)
    whole.paste(sketch, 0, heading)
    _heading(whole, 0, line, sketch.width, title, note, 1.4)
    return whole


def _heading(sketch: Sketch, left: int, y: float, width: int, title: str, note: str, scale: float) -> None:
    theme, colours = sketch.theme, sketch.colours
    for text, ink, size, bold in (
        (title, colours.ink, scale * theme.size, True),
        (note, colours.faint, theme.small, False),
    ):
        if text:
            # Bold type is wider than `measure` says, and a Chinese character is as wide as two letters.
            room = 0.88 * width * len(text) / (len(text) + sum(east_asian_width(letter) in "WF" for letter in text))
            fitted = theme.fitted(text, room, round(size), bold)
            sketch.text(HEADINGS, left + width / 2, y, theme.cut(text, room, fitted, bold), ink, fitted, bold=bold)
        y += 1.1 * theme.line
