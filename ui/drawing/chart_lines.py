"""How a chart's lines look, and which parts of them lie inside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ui.drawing.sketch import Sketch
from ui.drawing.theme import Palette, mix, rgb

# Pixels on and off. They differ in rhythm, so that they can be told apart in a short sample.
DASHES: tuple[tuple[int, ...], ...] = ((), (7, 4), (2, 3), (9, 3, 2, 3), (16, 4), (2, 3, 2, 9))
# Lightness rises along both, so their order shows with any kind of colour blindness, and in grey.
LIGHT_RAMP = ("#35105e", "#2f55b8", "#13908f", "#69ad2f", "#eda912")
DARK_RAMP = ("#9a5fe0", "#4a9be8", "#2fc8b0", "#a5e052", "#fff3a0")
FEWEST_IN_RAMP, MOST_SHADES = 5, 10


class Look(NamedTuple):
    colour: str
    dashes: tuple[int, ...]


def looks(keys: Sequence[tuple[int, int]], ordered: bool, palette: Palette) -> list[Look]:
    """For each (colour, style). Where colours run out and styles are free, dashes tell the lines apart."""
    count = 1 + max((colour for colour, _ in keys), default=0)
    styled, own = any(style for _, style in keys), len(palette.lines)
    if (ordered and count >= FEWEST_IN_RAMP) or (styled and count > own):
        ramp = DARK_RAMP if sum(rgb(palette.page)) < 384 else LIGHT_RAMP
        crowded = count > MOST_SHADES and not styled
        return [
            Look(_shade(ramp, colour / (count - 1)), DASHES[(colour if crowded else style) % len(DASHES)])
            for colour, style in keys
        ]
    return [Look(palette.lines[colour % own], DASHES[(style + colour // own) % len(DASHES)]) for colour, style in keys]


def _shade(ramp: Sequence[str], share: float) -> str:
    place = share * (len(ramp) - 1)
    index = min(int(place), len(ramp) - 2)
    return mix(ramp[index], ramp[index + 1], place - index)


def stroke(sketch: Sketch, points: Sequence[float], look: Look, width: float) -> None:
    """A line whose shape holds its pattern of dashes, where others only say whether they are dashed."""
    sketch.groups[2, "line"].append((points, (look.colour, width, look.dashes, False)))


def flat(points: np.ndarray) -> list[float]:
    return points.round(1).ravel().tolist()


def pieces_within(points: np.ndarray, top: float, bottom: float) -> list[np.ndarray]:
    """The parts of a line between two heights, cut where it crosses them and where a point is NaN."""
    if ((points[:, 1] >= top) & (points[:, 1] <= bottom)).all():
        return [points]
    for edge in (top, bottom):
        beyond = points[:, 1] - edge
        before = np.flatnonzero(beyond[:-1] * beyond[1:] < 0)
        share = beyond[before] / (beyond[before] - beyond[before + 1])
        x = points[before, 0] + share * (points[before + 1, 0] - points[before, 0])
        points = np.insert(points, before + 1, np.stack((x, np.full(len(x), edge)), axis=1), axis=0)
    inside = (points[:, 1] >= top) & (points[:, 1] <= bottom)
    changes = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    return [points[start:end] for start, end in zip(changes[::2], changes[1::2])]
