"""Names for a chart's lines: beside each where there is room, or else in a legend above the charts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ui.drawing.chart_lines import Look, stroke
from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme

Box = tuple[float, float, float, float]
CELL = 3  # pixels, in the map of where lines pass
SAMPLE = 30  # the length of a line in a legend, which holds any pattern of dashes


class Entry(NamedTuple):
    """A line, as a legend knows it."""

    label: str
    colour: int
    style: int
    look: Look


def shared_parts(labels: Sequence[str]) -> list[str]:
    """The parts, between commas, that all the labels have."""
    first, *others = (label.split(", ") for label in labels)
    return [part for part in first if all(part in other for other in others)]


def without(label: str, parts: Sequence[str]) -> str:
    return ", ".join(part for part in label.split(", ") if part not in parts)


def heading_parts(entries: Sequence[Entry]) -> list[str]:
    """What can be said once for all the lines, and still leaves each a name."""
    common = shared_parts([entry.label for entry in entries]) if entries else []
    return common if all(without(entry.label, common) for entry in entries) else []


def spread(wanted: Sequence[float], gap: float, top: float, bottom: float) -> list[float]:
    """Heights near those wanted and in their order, at least `gap` apart."""
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(order))
    slack = np.array(wanted)[order] - steps
    pushed_down, pushed_up = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    heights = np.empty(len(order))
    heights[order] = ((pushed_down + pushed_up) / 2).clip(top, bottom - steps[-1]) + steps
    return heights.tolist()


def clear_spots(
    lines: Sequence[Sequence[np.ndarray]], widths: Sequence[float], height: float, box: Box, lowest: bool
) -> dict[int, tuple[float, float]]:
    """The middle of a label for each line that has room for one: near its best point, over no line or label."""
    corner = np.array(box[:2])
    size = ((np.array(box[2:]) - corner) / CELL).astype(int) + 1
    traces = [(np.concatenate([_evenly(piece) for piece in pieces]) - corner) / CELL for pieces in lines]
    taken = np.zeros(size, np.int32)
    taken[tuple(np.concatenate(traces).astype(int).clip(0, size - 1).T)] = 1
    sums = np.pad(taken.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    ways = np.array([(0, 1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, -1)]) * (1, 1 if lowest else -1)
    placed: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    for index, (trace, width) in enumerate(zip(traces, widths)):
        half = np.array([width + 2, height]) / (2 * CELL)
        beside = trace[np.argsort(-trace[:, 1] if lowest else trace[:, 1])][:: 1 + len(trace) // 60]
        middles = (beside[:, None] + ways * (half + 1.2)).reshape(-1, 2)
        (x0, y0), (x1, y1) = ((middles + way).astype(int).clip(0, size).T for way in (-half, half + 1))
        free = sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0] == 0
        free &= ((middles >= half) & (middles <= size - 1 - half)).all(axis=1)
        for other, other_half in placed.values():
            free &= (np.abs(middles - other) >= half + other_half).any(axis=1)
        if not free.any():
            continue
        # Of the best spots, the first that keeps its distance from the other lines.
        middles = middles[free][:12]
        others = np.concatenate([np.full((1, 2), np.inf), *(t[::3] for n, t in enumerate(traces) if n != index)])
        room = (np.abs(middles[:, None] - others) - half).max(axis=2).min(axis=1)
        placed[index] = middles[room.clip(max=3).argmax()], half
    return {index: (float(x * CELL + box[0]), float(y * CELL + box[1])) for index, ((x, y), _) in placed.items()}


def _evenly(points: np.ndarray) -> np.ndarray:
    along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    stops = np.linspace(0, along[-1], 2 + int(along[-1] / CELL))
    return np.stack([np.interp(stops, along, column) for column in points.T], axis=1)


def _keys(entries: Sequence[Entry], ink: str) -> list[list[tuple[str, Look | None]]]:
    """Groups of a legend. Where colours stand for one setting and styles for another, each is listed once."""
    common = heading_parts(entries)
    heading: list[tuple[str, Look | None]] = [(f"{', '.join(common)}:", None)] if common else []

    def name(alike: list[Entry]) -> str:
        return without(", ".join(shared_parts([entry.label for entry in alike])), common)

    colours = {e.colour: (name([o for o in entries if o.colour == e.colour]), Look(e.look.colour, ())) for e in entries}
    styles = {e.style: (name([o for o in entries if o.style == e.style]), Look(ink, e.look.dashes)) for e in entries}
    complete = all(
        {*e.label.split(", ")} == {*common, *colours[e.colour][0].split(", "), *styles[e.style][0].split(", ")}
        for e in entries
    )
    if complete and len(colours) + len(styles) < len(entries):
        return [[*heading, *colours.values()], [*styles.values()]]
    return [[*heading, *((without(entry.label, common), entry.look) for entry in entries)]]


def draw_legend(sketch: Sketch, entries: Sequence[Entry], y: float) -> float:
    """In as many lines as it takes, up to a third of the picture. Returns the y below it."""
    theme, ink = sketch.theme, sketch.colours.ink
    for group in _keys(entries, ink) if entries else ():
        x = 6.0
        for index, (text, look) in enumerate(group):
            indent = SAMPLE + 5 if look else 0
            text = theme.cut(text, sketch.width - 12 - indent, theme.small)
            width = indent + theme.measure(text, theme.small, False) + theme.small
            if x + width > sketch.width and x > 6:
                x, y = 6.0, y + theme.line
                if y > sketch.height / 3:
                    more = f"and {len(group) - index} more"
                    sketch.text(3, x, y + theme.line / 2, more, sketch.colours.faint, theme.small, "w")
                    break
            if look:
                stroke(sketch, (x, y + theme.line / 2, x + SAMPLE, y + theme.line / 2), look, 2 if look.dashes else 3)
            sketch.text(3, x + indent, y + theme.line / 2, text, ink, theme.small, "w")
            x += width
        y += theme.line
    return y


def widest(texts: Sequence[str], theme: Theme) -> float:
    return max((theme.measure(text, theme.small, False) for text in texts), default=0)
