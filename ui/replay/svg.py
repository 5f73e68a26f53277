"""Sketches as SVG elements."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from io import BytesIO

import numpy as np
from PIL import Image

from ui.drawing.icons import parts
from ui.drawing.sketch import Shape, Sketch
from ui.replay.nodes import Node, Nodes

TILE = 64  # pixels along a piece of an image. A step changes few of the pieces.
Points = Sequence[float]


class SvgWriter:
    """Remembers each shape's node, since most shapes are the same from one step to the next."""

    def __init__(self, nodes: Nodes) -> None:
        self.element = nodes.element
        self._makers = {
            "rectangle": self._rectangle, "polygon": self._polygon, "line": self._line, "icon": self._icon,
            "text": self._text,
        }  # fmt: skip
        self._known: dict[tuple[object, ...], Node] = {}
        self._last_tiles: dict[tuple[object, ...], tuple[bytes, Node]] = {}  # by place and size

    def picture(self, sketch: Sketch, label: str) -> Node:
        groups = [self.element("g", *self._shapes(kind, shapes)) for kind, shapes in sketch.in_order()]
        box = f"0 0 {sketch.width} {sketch.height}"
        return self.element("svg", *groups, viewBox=box, width=sketch.width, role="img", aria_label=label)

    def _shapes(self, kind: str, shapes: Sequence[Shape]) -> Iterator[Node]:
        for points, style in shapes:
            if kind == "raster":
                yield from self._tiles(points, *style)
                continue
            if (node := self._known.get(key := (kind, style, *points))) is None:
                node = self._known[key] = self._makers[kind](points, *style)  # type: ignore[operator]
            yield node

    def _rectangle(self, box: Points, fill: str, outline: str, width: float) -> Node:
        x0, y0, x1, y1 = box
        return self._polygon((x0, y0, x1, y0, x1, y1, x0, y1), fill, outline, width)

    def _polygon(self, points: Points, fill: str, outline: str = "", width: float = 0) -> Node:
        return self.element(
            "polygon", points=_listed(points), fill=fill or "none", stroke=outline or "none", stroke_width=width
        )

    def _line(self, points: Points, fill: str, width: float, dashed: bool, arrow: bool) -> Node:
        heads = []
        if arrow and (way := complex(*points[-2:]) - complex(*points[-4:-2])):
            tip, way = complex(*points[-2:]), way / abs(way)
            neck, wing = tip - way * (6 + 1.5 * width), 1j * way * (2.5 + 0.75 * width)
            heads.append(self._polygon([x for z in (tip, neck + wing, neck - wing) for x in (z.real, z.imag)], fill))
            points = [*points[:-2], neck.real, neck.imag]
        dashes = "4 3" if dashed else "none"
        line = self.element(
            "polyline", points=_listed(points), stroke=fill, stroke_width=width, stroke_dasharray=dashes
        )
        return self.element("g", line, *heads) if heads else line

    def _icon(self, at: Points, name: str, size: int, colour: str, opacity: float) -> Node:
        if (key := ("parts", name)) not in self._known:
            outlines = [(_listed(np.ravel(points).tolist(), 3), own or "currentColor") for points, own in parts(name)]
            self._known[key] = self.element("g", *(self.element("polygon", points=p, fill=c) for p, c in outlines))
        place = f"translate({_listed(at)}) scale({size / 2})"
        return self.element("g", self._known[key], transform=place, color=colour, opacity=opacity, data_icon=name)

    def _text(self, at: Points, text: str, fill: str, size: int, anchor: str, bold: bool) -> Node:
        anchor = anchor.replace("center", "")
        across = "start" if "w" in anchor else "end" if "e" in anchor else "middle"
        to_baseline = size * (0.93 if "n" in anchor else -0.24 if "s" in anchor else 0.35)
        x, y, weight = f"{at[0]:.1f}", f"{at[1] + to_baseline:.1f}", "bold" if bold else "normal"
        return self.element("text", text, x=x, y=y, fill=fill, font_size=size, font_weight=weight, text_anchor=across)

    def _tiles(self, at: Points, width: int, height: int, data: bytes) -> Iterator[Node]:
        """They overlap by a pixel, or a scaled page would show seams."""
        pixels = np.frombuffer(data, np.uint8).reshape(height, width, 3)
        for top in range(0, height, TILE):
            for left in range(0, width, TILE):
                tile, x, y = pixels[top : top + TILE + 1, left : left + TILE + 1], at[0] + left, at[1] + top
                place, content = (x, y, tile.shape), tile.tobytes()
                last = self._last_tiles.get(place)
                if last is None or last[0] != content:  # comparing is far quicker than a digest
                    last = self._last_tiles[place] = content, self._tile(tile, x, y)
                yield last[1]

    def _tile(self, tile: np.ndarray, x: float, y: float) -> Node:
        if (key := ("tile", x, y, tile.shape, blake2b(tile.tobytes()).digest())) not in self._known:
            Image.fromarray(tile).save(png := BytesIO(), "PNG")
            source, (rows, cols, _) = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}", tile.shape
            self._known[key] = self.element("image", href=source, x=x, y=y, width=cols, height=rows)
        return self._known[key]


def _listed(points: Points, decimals: int = 1) -> str:
    return " ".join([f"{point:.{decimals}f}" for point in points])
