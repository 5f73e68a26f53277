"""Small pictures, as polygons in a square from −1 to 1. Tk's own shapes have jagged edges, so Pillow draws these."""

from itertools import combinations
from math import cos, hypot, pi, sin

from PIL import Image, ImageDraw

from ui.drawing.theme import rgb
from worlds.cells import COMPASS, Direction

Points = list[tuple[float, float]]
Icon = list[tuple[Points, str | None]]  # each part has a colour of its own, or None for the one asked for
WHITE, NAVY, AGENT = "#ffffff", "#16202e", "#5ee0c0"


def _oval(x: float, y: float, rx: float, ry: float | None = None) -> Points:
    return [(x + rx * cos(i * pi / 18), y + (ry or rx) * sin(i * pi / 18)) for i in range(36)]


def _square(half: float) -> Points:
    return [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]


def _star(size: float) -> Points:
    return [((r := size * (0.46 if i % 2 else 1)) * sin(i * pi / 5), 0.08 - r * cos(i * pi / 5)) for i in range(10)]


def _turned(icon: Icon, direction: Direction) -> Icon:
    """An icon that points up, turned toward a direction."""
    length = hypot(direction.right, direction.down)
    sine, cosine = direction.right / length, -direction.down / length
    return [([(x * cosine - y * sine, x * sine + y * cosine) for x, y in points], colour) for points, colour in icon]


def _arrow(head: float, neck: float, stem: float, tail: float) -> Icon:
    """Pointing up: half the head's width, where the head ends, half the stem's width, and where the stem ends."""
    side = [(head, neck), (stem, neck), (stem, tail)]
    return [([(0, -1), *side, *((-x, y) for x, y in reversed(side))], None)]


_ARROW = _arrow(0.46, -0.42, 0.13, 0.13)
_TIED_ARROW = _arrow(0.32, -0.54, 0.09, 0.09)
_CROWDED_ARROW = _arrow(0.2, -0.64, 0.05, -0.28)
_FEET: Icon = [
    (part, None)
    for x, y in ((-0.4, 0.22), (0.4, -0.22))
    for part in (_oval(x, y - 0.26, 0.3, 0.48), _oval(x, y + 0.52, 0.23))
]
_BAR = [(-0.9, -0.62), (-0.62, -0.9), (0.9, 0.62), (0.62, 0.9)]
_GUST = [(-0.8, 0.0), (0, -0.75), (0.8, 0.0), (0.8, 0.42), (0, -0.33), (-0.8, 0.42)]

ICONS: dict[str, Icon] = {
    "agent": [
        (_oval(0, 0, 1), WHITE),
        (_oval(0, 0, 0.88), NAVY),
        (_oval(0, 0, 0.74), None),
        (_oval(-0.27, -0.14, 0.12, 0.18), NAVY),
        (_oval(0.27, -0.14, 0.12, 0.18), NAVY),
        ([(0.36 * cos(i * pi / 12), 0.22 + 0.26 * sin(i * pi / 12)) for i in range(13)], NAVY),
    ],
    "goal": [(_star(1.04), "#7a5200"), (_star(0.86), None)],
    "trap": [(_BAR, None), ([(-x, y) for x, y in _BAR], None)],
    "hole": [(_oval(0, 0, 1, 0.72), None), (_oval(0, 0.06, 0.82, 0.55), NAVY)],
    "cliff": [
        ([(x - 0.33, -0.55), (x + 0.33, -0.55), (x, tip)], None) for x, tip in ((-0.66, 0.4), (0, 0.9), (0.66, 0.4))
    ],
    "dashes": [([(x, -0.12), (x + 0.4, -0.12), (x + 0.4, 0.12), (x, 0.12)], None) for x in (-1, -0.3, 0.4)],
    "dot": [(_oval(0, 0, 1), WHITE), (_oval(0, 0, 0.78), None)],
    "ring": [([*_oval(0, 0, 1), (1, 0), (0.72, 0), *reversed(_oval(0, 0, 0.72))], None)],
    **{f"arrow {direction.name}": _turned(_ARROW, direction) for direction in COMPASS},
    **{f"feet {direction.name}": _turned(_FEET, direction) for direction in COMPASS},
    "arrow stay": [([*_oval(0, 0, 0.4), (0.4, 0), (0.2, 0), *reversed(_oval(0, 0, 0.2))], None)],
    "box": [([*_square(0.8), *reversed(_square(0.56))], None)],
    "feet": _FEET,
    "wind": [(_GUST, None)],
}


def parts(name: str) -> Icon:
    """Names joined by + are drawn together. Arrows are then slimmer, so that their heads stay apart."""
    names = name.split("+")
    if len(names) == 1:
        return ICONS[name]
    ways = {f"arrow {way.name}": way for way in COMPASS if f"arrow {way.name}" in names}
    neighbours = any(a.down * b.down + a.right * b.right > 0 for a, b in combinations(ways.values(), 2))
    arrow = _CROWDED_ARROW if neighbours else _TIED_ARROW
    return [part for one in names for part in (_turned(arrow, ways[one]) if one in ways else _small(ICONS[one]))]


def _small(icon: Icon) -> Icon:
    return [([(0.6 * x, 0.6 * y) for x, y in points], colour) for points, colour in icon]


def render(name: str, size: int, colour: str, opacity: float = 1) -> Image.Image:
    half = size * 2  # drawn four times too large, then shrunk
    image = Image.new("RGBA", (2 * half, 2 * half))
    draw = ImageDraw.Draw(image)
    for points, own in parts(name):
        draw.polygon(
            [(half + x * half, half + y * half) for x, y in points], (*rgb(own or colour), round(255 * opacity))
        )
    return image.reduce(4)
