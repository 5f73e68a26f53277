"""A picture as a list of shapes, in pixels from the top left."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ui.drawing.theme import Theme

# Within a layer, shapes of a later kind lie above those of an earlier one.
KINDS = ("raster", "rectangle", "polygon", "line", "icon", "text")
Shape = tuple[Sequence[float], tuple[Any, ...]]  # coordinates, and the style that its method below lists


class Sketch:
    def __init__(self, theme: Theme, width: int, height: int) -> None:
        self.theme, self.colours, self.width, self.height = theme, theme.colours, width, height
        self.groups: dict[tuple[int, str], list[Shape]] = defaultdict(list)

    def rectangle(self, layer: int, box: Sequence[float], fill: str = "", outline: str = "", width: float = 1) -> None:
        self.groups[layer, "rectangle"].append((box, (fill, outline, width)))

    def polygon(self, layer: int, points: Sequence[float], fill: str, outline: str = "", width: float = 1) -> None:
        self.groups[layer, "polygon"].append((points, (fill, outline, width)))

    def line(
        self,
        layer: int,
        points: Sequence[float],
        fill: str,
        width: float = 1,
        dashed: bool = False,
        arrow: bool = False,
    ) -> None:
        self.groups[layer, "line"].append((points, (fill, width, dashed, arrow)))

    def dashed_box(self, layer: int, box: Sequence[float], fill: str) -> None:
        x0, y0, x1, y1 = box
        self.line(layer, (x0, y0, x1, y0, x1, y1, x0, y1, x0, y0), fill, 2, dashed=True)

    def icon(self, layer: int, x: float, y: float, name: str, size: float, colour: str, opacity: float = 1) -> None:
        self.groups[layer, "icon"].append(((x, y), (name, max(2, round(size)), colour, opacity)))

    def text(
        self,
        layer: int,
        x: float,
        y: float,
        text: str,
        fill: str,
        size: int,
        anchor: str = "center",
        bold: bool = False,
    ) -> None:
        self.groups[layer, "text"].append(((x, y), (text, fill, size, anchor, bold)))

    def raster(self, layer: int, x: int, y: int, pixels: np.ndarray) -> None:
        height, width, _ = pixels.shape
        self.groups[layer, "raster"].append(((x, y), (width, height, pixels.tobytes())))

    def paragraph(self, x: float, y: float, text: str, fill: str, size: int, bold: bool = False) -> float:
        """Wrapped to the sketch's width. Returns where the next line would start."""
        lines = [""]
        for word in text.split(" "):
            longer = f"{lines[-1]} {word}" if lines[-1] else word
            if (
                lines[-1]
                and sum(self.theme.measure(f"{w} ", size, bold) for w in longer.split(" ")) > self.width - 2 * x
            ):
                lines.append(word)
            else:
                lines[-1] = longer
        for line in filter(None, lines):
            self.text(5, x, y, line, fill, size, "nw", bold)
            y += round(size * 1.35)
        return y

    def paste(self, other: "Sketch", left: int, top: int) -> None:
        for group, shapes in other.groups.items():
            for points, style in shapes:
                moved = [point + (top if index % 2 else left) for index, point in enumerate(points)]
                self.groups[group].append((moved, style))

    def in_order(self) -> list[tuple[str, list[Shape]]]:
        return [(key[1], self.groups[key]) for key in sorted(self.groups, key=depth)]


def depth(group: tuple[int, str]) -> tuple[int, int]:
    return group[0], KINDS.index(group[1])
