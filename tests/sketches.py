"""Reads a sketch as an eye would: what lies at a point, and what hue it has."""

from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from ui.drawing.sketch import Sketch
from ui.drawing.theme import Theme, rgb


class Mark(NamedTuple):
    """A text, or an icon by its name."""

    x: float
    y: float
    name: str
    style: tuple


def blank(width=800, height=600):
    return Sketch(Theme(), width, height)


def shapes(sketch, kind):
    return [shape for own, group in sketch.in_order() if own == kind for shape in group]


def marks(sketch, kind, box=(-np.inf, -np.inf, np.inf, np.inf)):
    """From the top down, and from left to right."""
    found = [Mark(x, y, style[0], style) for (x, y), style in shapes(sketch, kind)]
    inside = [mark for mark in found if box[0] <= mark.x < box[2] and box[1] <= mark.y < box[3]]
    return sorted(inside, key=lambda mark: (mark.y, mark.x))


def texts(sketch, *box):
    return [mark.name for mark in marks(sketch, "text", *box)]


def text_mark(sketch, text):
    return next(mark for mark in marks(sketch, "text") if mark.name == text)


def colour_at(sketch, x, y):
    """The red, green and blue of the uppermost fill."""
    colour = rgb(sketch.colours.page)
    for kind, group in sketch.in_order():
        for points, style in group:
            if kind == "raster" and 0 <= x - points[0] < style[0] and 0 <= y - points[1] < style[1]:
                pixels = np.frombuffer(style[2], np.uint8).reshape(style[1], style[0], 3)
                colour = tuple(pixels[int(y - points[1]), int(x - points[0])].tolist())
            elif kind in ("rectangle", "polygon") and style[0] and _covers(kind, points, x, y):
                colour = rgb(style[0])
    return colour


def _covers(kind, points, x, y):
    across, down = points[::2], points[1::2]
    if not (min(across) <= x <= max(across) and min(down) <= y <= max(down)):
        return False
    return kind == "rectangle" or Path(np.reshape(points, (-1, 2))).contains_point((x, y))


def hue(colour):
    """By the colour itself, and not by the palette's name for it."""
    red, green, blue = colour
    if max(colour) < 70:
        return "dark"
    if max(colour) - min(colour) < 8:
        return "plain"
    return "blue" if blue > green > red else "orange" if red > green > blue else "purple" if green < red < blue else "?"


def strength(colour):
    return 765 - sum(colour)
