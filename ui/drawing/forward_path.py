"""The path ahead of a visit, with the returns reaching forward above it and the errors coming back below."""

from math import pi

import numpy as np

from training.analysis.episode import TERMINAL, Episode
from training.analysis.forward import Visit
from ui.drawing.sketch import Sketch
from ui.drawing.theme import mix
from ui.text.numbers import signed
from worlds.finite import World

ARCS, NODES, WORDS = range(3)
BEFORE = 1  # steps shown ahead of the visit, to click on
ARC = np.linspace(0, pi, 19)
Box = tuple[float, float, float, float]


def draw_path(
    sketch: Sketch, world: World, episode: Episode, index: int, visit: Visit, weights: np.ndarray, box: Box
) -> list[tuple[Box, int]]:
    """Returns where each visit on the path was drawn, with its index in the episode."""
    theme, colours, (left, top, right, bottom) = sketch.theme, sketch.colours, box
    first = max(0, index - BEFORE)
    reached = np.concatenate((episode.s[first : first + 1], episode.s2[first:]))  # place → state
    end = index - first + int(np.flatnonzero(weights)[-1]) + 1  # the place that the last return reaches
    names = {
        p: theme.cut(world.label(int(reached[p])), 6 * theme.size, theme.size, True)
        for p in [*range(len(reached))[:40], end]
    }
    half = max(0.9 * theme.size, *(theme.measure(name, theme.size, True) / 2 + 5 for name in names.values()))
    count = min(len(reached), 40, max(4, int((right - left - theme.size) // (2 * half + 1.9 * theme.size))))
    places = [*range(count - 1), max(end, count - 1)]  # where they do not all fit, the path leaps to its end
    pitch = min((right - left - theme.size) / count, 2 * half + 6 * theme.size)
    xs = [left + half + 4 + pitch * column for column in range(count)]
    y, tall, here = (top + bottom) / 2, 0.6 * theme.line, index - first
    room = (bottom - top) / 2 - tall - 2

    found = []
    for column, (x, place) in enumerate(zip(xs, places)):
        k, step = place - here, first + place
        is_end = step == len(episode.step) and episode.ending[-1] == TERMINAL
        fill = colours.lit if k == 0 else colours.wall if is_end else colours.floor
        node = x - half, y - tall, x + half, y + tall
        sketch.rectangle(NODES, node, fill, colours.ink if k == 0 else colours.faint, 2 if k == 0 else 1)
        ink = "#ffffff" if is_end else colours.faint if k < 0 else colours.ink
        sketch.text(WORDS, x, y, names[place], ink, theme.size, bold=k == 0)
        if step < len(episode.step):
            found.append((node, step))
        if column and places[column - 1] < place - 1:
            sketch.text(WORDS, x - pitch / 2, y, "…", colours.ink, theme.size, bold=True)
        elif column:
            sketch.line(ARCS, (x - pitch + half, y, x - half - 1, y), colours.faint, arrow=True)
        if column and (reward := float(episode.r[step - 1])):
            size = theme.fitted(signed(reward, 2), pitch - 2 * half - 2, theme.small, True)
            sketch.text(WORDS, x - pitch / 2, y - 0.62 * theme.small, signed(reward, 2), colours.ink, size, bold=True)
        if k > 0:
            height = room * (0.3 + 0.7 * (column - here) / max(1, count - 1 - here))
            _arc(sketch, xs[here] + 4, x, y - tall, -height, float(weights[k - 1] / weights.max()), colours.lines[0])
            _arc(sketch, x, xs[here] + 4, y + tall, height, float(visit.shares[k - 1]), colours.lines[2])
    if places[-1] < len(reached) - 1:
        sketch.text(WORDS, xs[-1] + half + 3, y, "…", colours.faint, theme.size, "w")
    return found


def _arc(sketch: Sketch, start: float, end: float, y: float, height: float, strength: float, colour: str) -> None:
    """As heavy as its share."""
    if strength > 0.004:
        points = np.stack(
            (start + (end - start) * (1 - np.cos(ARC)) / 2, y + height * np.abs(np.sin(ARC)) ** 0.8), axis=1
        )
        shade = mix(sketch.colours.page, colour, round(0.3 + 0.7 * strength**0.6, 1))
        sketch.line(
            ARCS, points.round().ravel().tolist(), shade, max(1, round(0.3 * sketch.theme.size * strength)), arrow=True
        )
